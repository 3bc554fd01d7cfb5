package erasure

import "testing"

func TestPseudonymisedRows(t *testing.T) {
	checkSweeps(t, []sweepCase{
		{
			"addresses as keys and names, and a document as the tombstone",
			`CREATE TABLE t (who int, login text, a jsonb, b jsonb, c jsonb); CREATE TABLE logins (login text PRIMARY KEY); INSERT INTO logins VALUES ('a@b.example'), ('u2');
			ALTER TABLE t ADD FOREIGN KEY (login) REFERENCES logins;
			INSERT INTO t VALUES (2, 'a@b.example', '{"a@b.example": null}', '{"erased": true}', '[{"erased": true}, "Ada"]'), (2, 'u2', '{"@id": null}', NULL, NULL)`,
			user(byKey) + `table "public.t" {
				class      = "personal"
				subject    = { user = "who" }
				on_erasure = "pseudonymize"
				tombstone  = "[{].erased.: true[}]"
			}`,
			[]string{"t=1(a c login)"},
		},
		{
			"pseudonymised in part",
			`CREATE TABLE people (id int, user_id int, name text, phone text, tags text[], doc jsonb, extra json, notes jsonb, at date);
			INSERT INTO people VALUES (1, 2, 'erased', NULL, '{erased}', '{"plan": "pro", "a": {"name": null}}', '{}', '{"x": "erased"}', now()),
				(2, 2, 'erased', '555', NULL, '{"a": [{"name": {"first": "Ada"}}]}', '{"n": 5}', NULL, NULL), (3, 1, 'Kept', '1', '{a}', NULL, NULL, NULL, NULL)`,
			user(byKey) + `table "public.people" {
				class         = "personal"
				clock         = "at"
				subject       = { user = "user_id" }
				on_erasure    = "pseudonymize"
				tombstone     = "^erased$"
				personal_keys = { doc = ["name", "e-mail"] }
			}`,
			[]string{"people=1(doc extra phone)"},
		},
	})
}
