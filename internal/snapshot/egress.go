package snapshot

// Egress is one egress source.
type Egress struct {
	Source Source `json:"source"`
}
