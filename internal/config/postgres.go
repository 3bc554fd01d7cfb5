package config

// Postgres is one database.
type Postgres struct {
	Block
	DSN              Secret              `hcl:"dsn" json:"-"`
	AppRoles         []string            `hcl:"app_roles" json:"app_roles"`
	StatementTimeout Duration            `hcl:"statement_timeout" json:"statement_timeout,omitzero"`
	MaxLag           Duration            `hcl:"max_lag" json:"max_lag,omitzero"`
	Subjects         map[string]*Subject `hcl:"subject" json:"subjects"`
	Tables           map[string]*Table   `hcl:"table" json:"tables"`
	PostgresRetention
	PostgresErasure
	PostgresLogs
	PostgresResidency
}

// Subject is a kind of person.
type Subject struct {
	Block
	Key   string `hcl:"key,required" json:"key"`
	Holds string `hcl:"holds" json:"holds,omitempty"`
	SubjectRetention
	SubjectErasure
}

// Table is what is declared about one relation. Its label is SCHEMA.TABLE as the catalog spells them.
type Table struct {
	Block
	Class      string            `hcl:"class" ref:"class" json:"class,omitempty"`
	Columns    map[string]string `hcl:"columns" ref:"class" json:"columns"`
	Clock      string            `hcl:"clock" json:"clock,omitempty"`
	ClockUnit  string            `hcl:"clock_unit" oneof:"s ms us ns" json:"clock_unit,omitempty"`
	ClockZone  Zone              `hcl:"clock_zone" json:"clock_zone,omitempty"`
	Subject    map[string]List   `hcl:"subject" json:"subject"`
	Tombstone  Pattern           `hcl:"tombstone" json:"tombstone,omitempty"`
	AppendOnly bool              `hcl:"append_only" json:"append_only"`
	TableRetention
	TableErasure
	TableLog
	TableResidency
}

func checkPostgres(cfg *Config, mistakes *Mistakes) {
	for _, db := range cfg.Postgres {
		for _, table := range db.Tables {
			for kind := range table.Subject {
				if db.Subjects[kind] == nil {
					mistakes.Add(table.At("subject"), "Unknown kind of subject", "Declare subject %q in postgres %q.%s", kind, db.Name, Suggest(kind, db.Subjects))
				}
			}
		}
	}
}
