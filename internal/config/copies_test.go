package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"assay/internal/config"
)

func TestMistakesInStores(t *testing.T) {
	const main = "system \"s\" {}\npostgres \"main\" {\n subject \"user\" { key = \"public.users.id\" }\n}\n"
	const other = "\npostgres \"other\" {\n subject \"user\" { key = \"public.users.id\" }\n}"
	for text, want := range map[string]string{
		`bucket "b" { subject = { user = "users/*" } }`:                 "Write {key} once",
		`bucket "b" { subject = { user = "users/{key}*" } }`:            "separates the key from the star",
		`bucket "b" { subject = { user = "users/{key}/" } }`:            `write "users/{key}/*"`,
		`bucket "b" { subject = { usr = "{key}" } }`:                    "Unknown kind of subject",
		`bucket "b" { subject = { user = "{key}" } }` + other:           `ledger = "main"`,
		`bucket "b" { endpoint = "https://me:secret@example.com" }`:     "with no credentials",
		`bucket "b" { access_key = "a" }`:                               "both access_key and secret_key",
		`bucket "main" {}`:                                              "Two stores are called main",
		`command "c" { run = [] }`:                                      "Invalid run",
		`command "c" { run = "./check --json" }`:                        "Write a list",
		"index \"i\" {\n url = \"u\"\n subject = { user = \"a=b\" }\n}": "Write {key} once",
	} {
		_, err := config.Parse([]byte(main+text), "assay.hcl")
		assert.ErrorContains(t, err, want, text)
	}
}

func TestMistakesInSubjects(t *testing.T) {
	for setting, want := range map[string]string{
		`ledger = "main"`:       "No such ledger",
		`identifier_words = 31`: "from 1 to 30",
		`copies = ["a", "a"]`:   "Name each copy once",
		`copy = "mian"`:         "Unknown copy",
	} {
		text := "system \"s\" {}\npostgres \"main\" {\nsubject \"user\" {\nkey = \"public.users.id\"\n" + setting + "\n}\n}"
		_, err := config.Parse([]byte(text), "assay.hcl")
		assert.ErrorContains(t, err, want, setting)
	}
}
