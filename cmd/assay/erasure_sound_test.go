package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"assay/internal/pgtest"
	"assay/internal/verdict"
)

// User 2 has been erased, and every other table has a row 2 of its own.
func TestASoundShopWithOverlappingIDsPasses(t *testing.T) {
	server := pgtest.New(t)
	server.Setup(t, `CREATE TABLE erasures AS SELECT 2 AS user_id, now() - interval '40 days' AS requested_at, 'gone@example.org' AS email;
		CREATE TABLE holds (subject int, started_at date, released_at date);
		CREATE TABLE user_role (id int PRIMARY KEY, name text); INSERT INTO user_role VALUES (1, 'guest'), (2, 'member');
		CREATE TABLE "user" (id int PRIMARY KEY, name text, email text, role int REFERENCES user_role);
		INSERT INTO "user" VALUES (1, 'Ada', 'ada@example.org', 2), (3, 'Bo', 'bo@example.org', 2);
		CREATE TABLE staff (id int PRIMARY KEY); CREATE TABLE products (id int PRIMARY KEY);
		INSERT INTO staff VALUES (2); INSERT INTO products VALUES (2);
		CREATE TABLE orders (id int PRIMARY KEY, user_id int REFERENCES "user"); INSERT INTO orders VALUES (1, 1), (2, 1), (3, 3);
		CREATE TABLE items (id int, order_id int REFERENCES orders, product int REFERENCES products); INSERT INTO items VALUES (2, 2, 2);
		CREATE TABLE refunds (order_id int REFERENCES orders, user_id int REFERENCES staff); INSERT INTO refunds VALUES (2, 2);
		CREATE TABLE reviews (order_id int REFERENCES orders, user_id int); INSERT INTO reviews VALUES (2, 1);
		CREATE TABLE events (id int, target text, doc jsonb);
		INSERT INTO events VALUES (1, 'order:2', '{"by": 1, "product": 2}'), (2, '/users/1/orders/2', '{"by": 3}'), (3, 'cron-2', '{}');
		CREATE MATERIALIZED VIEW sales AS SELECT product, count(DISTINCT user_id) AS buyers, max(o.id) AS latest
			FROM items JOIN orders o ON o.id = order_id GROUP BY 1;
		CREATE MATERIALIZED VIEW ranking AS SELECT user_id, count(*), rank() OVER (ORDER BY user_id), array_agg(id) FROM orders GROUP BY 1;
		CREATE MATERIALIZED VIEW seen AS SELECT (doc->>'product')::int AS product, count(DISTINCT doc->>'by') FROM events GROUP BY 1`)
	files := erasureConfig(server, "", `table "public.events" { subject = { user = ["target", "doc->>'by'"] } }`, "")
	files["assay.hcl"] = strings.Replace(files["assay.hcl"], "public.users.id", "public.user.id", 1)
	control := newWorkspace(t, files).control("erasure-effective")
	assert.Empty(t, erasureFindings(control))
	assert.Equal(t, verdict.Pass, control.Status)
}
