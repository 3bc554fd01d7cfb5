package session_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"assay/collectors/postgres/session"
)

func TestEnclose(t *testing.T) {
	for written, enclosed := range map[string]string{
		"SELECT 1;\r\n":               "(SELECT 1)",
		"SELECT 1 -- one)":            "(SELECT 1)",
		"SELECT 1; -- it's\r\n-- one": "(SELECT 1)",
		"SELECT 'a; -- b'":            "(SELECT 'a; -- b')",
		"a -- (\nOR \")\" /* ) */":    "(a -- (\nOR \")\")",
		`f(E'\')', $a$ ) $a$, '\')`:   `(f(E'\')', $a$ ) $a$, '\'))`,
	} {
		assert.Equal(t, enclosed, session.Enclose(written))
		assert.Nil(t, session.Check(enclosed))
	}
	for _, written := range []string{
		"a) OR (b", "(a", "a)", "a = 'b", `"a`, "a /* b", "a /* /* */", "$$a", `E'\'`, "a --\r) OR (b", "SELECT 1; -- a\nSELECT 2",
	} {
		assert.NotNil(t, session.Check(session.Enclose(written)), written)
	}
}

// What is enclosed stays enclosed, whatever stands round it.
func FuzzEnclose(f *testing.F) {
	for _, seed := range []string{"a) OR (b", "f(E'\\')', $a$ ) $a$) /* ( */; -- )", "'a'\n'b' \"c\"\"\""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		if once := session.Enclose(written); session.Check(once) == nil {
			assert.Equal(t, "("+once+" OR "+once+")", session.Enclose(once+" OR "+once))
		}
	})
}
