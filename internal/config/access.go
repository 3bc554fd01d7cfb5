package config

// Access is who is approved for what in a database.
type Access struct {
	Block
	Roles      map[string]*ApprovedRole `hcl:"role" json:"roles"`
	RequireTLS *bool                    `hcl:"require_tls" json:"require_tls,omitempty"` // true if absent
}

// ApprovedRole is what one role may hold. "public" is everyone.
type ApprovedRole struct {
	Block
	Read       List     `hcl:"read" json:"read"` // classes, or tables as SCHEMA.TABLE
	Write      List     `hcl:"write" json:"write"`
	MemberOf   List     `hcl:"member_of" json:"member_of"`
	Attributes []string `hcl:"attributes" oneof:"superuser bypass_rls create_role replication" json:"attributes"`
}
