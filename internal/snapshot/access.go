package snapshot

// Access is who can do what in a database.
type Access struct {
	Roles    map[string]*Role        `json:"roles"`
	Classes  map[string]*ClassAccess `json:"classes"`  // those that some table or column has
	Definers map[string]*Definer     `json:"definers"` // by signature
	TLS      *TLS                    `json:"tls"`
}

// Definer is a function that runs with its owner's rights, together with all that it calls and sets off.
type Definer struct {
	Execute []string `json:"execute"` // who may call it, if they are also in Usage
	Usage   []string `json:"usage"`   // who can name it
	// Attaching is who can put a trigger on some table, a temporary one too. That is the only way to call a trigger function.
	Attaching  []string  `json:"attaching,omitempty"`
	Triggering []string  `json:"triggering"` // who may make a write that runs it as a trigger, which needs neither
	Reads      []string  `json:"reads"`      // relations
	Writes     []string  `json:"writes"`
	Openings   []Opening `json:"openings"`
}

// Opening says that some roles, if they can run a definer, may be able to do whatever Owner can.
type Opening struct {
	Roles []string `json:"roles"`
	Owner string   `json:"owner"` // of that definer, or of one that it calls
	Why   string   `json:"why"`
}

// Role is a role of the cluster.
type Role struct {
	Quoted      string       `json:"quoted"`
	Login       bool         `json:"login,omitempty"`
	Superuser   bool         `json:"superuser,omitempty"`
	BypassRLS   bool         `json:"bypass_rls,omitempty"`
	CreateRole  bool         `json:"create_role,omitempty"`
	Replication bool         `json:"replication,omitempty"`
	Owns        bool         `json:"owns,omitempty"` // a function or a relation in this database
	MemberOf    []Membership `json:"member_of"`
}

// Membership says whether a member has a role's privileges, may switch to it, and may grant it.
type Membership struct {
	Role    string `json:"role"`
	Inherit bool   `json:"inherit,omitempty"`
	Set     bool   `json:"set,omitempty"`
	Admin   bool   `json:"admin,omitempty"`
}

// ClassAccess lists the tables and views that show data of one class, and by grantee those that it was given.
// A partition stands under its table's name, and an owner counts as a grantee.
type ClassAccess struct {
	Relations []string            `json:"relations"`
	Read      map[string][]string `json:"read"`
	Write     map[string][]string `json:"write"`
}

// TLS is what decides whether a client can connect in the clear.
type TLS struct {
	Enforced string `json:"enforced,omitempty"` // the managed service's setting that refuses such clients
	// Rules is the lines of pg_hba.conf that can match a client without TLS. It is nil if the role may not read them.
	Rules []HostRule `json:"rules"`
	Clear []string   `json:"clear"` // the roles that are connected from another host without encryption now
}

// HostRule is a line of pg_hba.conf.
type HostRule struct {
	Line       int      `json:"line"`
	Type       string   `json:"type"`
	Reject     bool     `json:"reject,omitempty"`
	Matches    []string `json:"matches"`     // the connections that it may be for: database (this one), replication or both
	MatchesAll []string `json:"matches_all"` // those that it is for whatever the role
	Loopback   bool     `json:"loopback,omitempty"`
	Families   []int    `json:"families"`           // 4, 6 or both
	Anywhere   bool     `json:"anywhere,omitempty"` // it is for every address of those families
}
