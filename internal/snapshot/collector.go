package snapshot

// Collector is what the role that assay reads with could do besides reading.
type Collector struct {
	Powers []CollectorPower `json:"powers"` // empty, and not nil, if there are none
	// Unbounded says, for each definer function that it can run, why that may do more than its text shows.
	Unbounded map[string]string `json:"unbounded"`
}

// CollectorPower is one way to change the database.
type CollectorPower struct {
	Role      string   `json:"role"` // the collector's own, or one that it is a member of
	Power     string   `json:"power"`
	Objects   int      `json:"objects"`
	First     string   `json:"first,omitempty"`     // one of those objects
	Functions []string `json:"functions,omitempty"` // all of them, if they are definer functions
}
