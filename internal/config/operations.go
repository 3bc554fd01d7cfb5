package config

// Operations holds scheduled jobs, recurring duties and manual evidence.
type Operations struct {
	Jobs     map[string]*Job      `hcl:"job" json:"jobs"`
	Duties   map[string]*Duty     `hcl:"duty" json:"duties"`
	Evidence map[string]*Evidence `hcl:"evidence" json:"evidence"`
}

// Job is a scheduled job. Its label is its name in the scheduler, unless ScheduledAs says otherwise.
type Job struct {
	Block
	Every       Duration `hcl:"every,required" json:"every"`
	Grace       Duration `hcl:"grace" json:"grace,omitzero"`
	ScheduledAs string   `hcl:"scheduled_as" json:"scheduled_as,omitempty"`
	ScheduledBy string   `hcl:"scheduled_by" json:"scheduled_by,omitempty"` // a scheduler outside Terraform
	Source      string   `hcl:"source" json:"source,omitempty"`
	LastSuccess string   `hcl:"last_success" json:"last_success,omitempty"` // SQL that gives a time
}

// Duty is a drill, a review or a rotation. When it was last done is read from a database, or is someone's word.
type Duty struct {
	Block
	Every    Duration `hcl:"every,required" json:"every"`
	Grace    Duration `hcl:"grace" json:"grace,omitzero"`
	Source   string   `hcl:"source" json:"source,omitempty"`
	LastDone string   `hcl:"last_done" json:"last_done,omitempty"` // SQL that gives a time
	DoneOn   Date     `hcl:"done_on" json:"done_on,omitempty"`
}

// Evidence is a file that a person vouches for. The bundle holds its digest, and not its content.
type Evidence struct {
	Block
	File    string `hcl:"file,required" json:"file"`
	Owner   string `hcl:"owner,required" json:"owner"`
	Date    Date   `hcl:"date,required" json:"date"`
	Expires Date   `hcl:"expires,required" json:"expires"`
}

func checkOperations(cfg *Config, mistakes *Mistakes) {
	// A query needs no source where there is only one database.
	resolve := func(block *Block, source *string, sql string) {
		if *source == "" && len(cfg.Postgres) == 1 {
			for *source = range cfg.Postgres {
				break
			}
		}
		if sql != "" && cfg.Postgres[*source] == nil {
			mistakes.Add(block.At("source"), "No database for this query", "Set source to the name of a postgres block.%s", Suggest(*source, cfg.Postgres))
		}
	}
	for _, job := range cfg.Jobs {
		resolve(&job.Block, &job.Source, job.LastSuccess)
	}
	for _, duty := range cfg.Duties {
		resolve(&duty.Block, &duty.Source, duty.LastDone)
		if duty.LastDone != "" && duty.DoneOn != "" {
			mistakes.Add(duty.At("done_on"), "Two records of one duty", "Keep either last_done or done_on.")
		}
	}
}
