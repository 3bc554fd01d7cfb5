package snapshot

import "assay/internal/config"

// Relation is a table, a partition, a materialised view or a foreign table.
type Relation struct {
	Schema      string        `json:"schema"`
	Name        string        `json:"name"`
	Kind        string        `json:"kind"` // table, partitioned, matview or foreign
	Partition   bool          `json:"partition"`
	Parents     []string      `json:"parents"` // what it is a partition of, or inherits from
	Columns     []Column      `json:"columns"`
	ForeignKeys []ForeignKey  `json:"foreign_keys"`
	Declared    *config.Table `json:"declared"` // the settings that govern it; nil if there are none
}

// Column is one column of a relation.
type Column struct {
	Name       string `json:"name"`
	Type       string `json:"type"`      // as format_type spells it
	BaseType   string `json:"base_type"` // the catalog's name of the type behind domains and arrays: int8, jsonb
	Array      bool   `json:"array"`
	NotNull    bool   `json:"not_null"`
	HasDefault bool   `json:"has_default"`
	Checked    bool   `json:"checked"` // a validated CHECK constraint mentions it
}

// ForeignKey is a reference from the relation that lists it.
type ForeignKey struct {
	Name          string   `json:"name"`
	Columns       []string `json:"columns"`
	Target        string   `json:"target"`
	TargetColumns []string `json:"target_columns"`
	OnDelete      string   `json:"on_delete"` // no action, restrict, cascade, set null or set default
}
