package snapshot

// Access is who can do what in a database.
type Access struct{}

// Directories holds the exports of identity providers.
type Directories struct{}

// Role is a role of the cluster.
type Role struct {
	Quoted      string       `json:"quoted"`
	Login       bool         `json:"login,omitempty"`
	Superuser   bool         `json:"superuser,omitempty"`
	BypassRLS   bool         `json:"bypass_rls,omitempty"`
	CreateRole  bool         `json:"create_role,omitempty"`
	Replication bool         `json:"replication,omitempty"`
	MemberOf    []Membership `json:"member_of"`
}

// Membership says whether a member has a role's privileges, may switch to it, and may grant it.
type Membership struct {
	Role    string `json:"role"`
	Inherit bool   `json:"inherit,omitempty"`
	Set     bool   `json:"set,omitempty"`
	Admin   bool   `json:"admin,omitempty"`
}
