package config

// Derived holds what is computed from people's data, and can still point to them.
type Derived struct {
	Aggregates   map[string]*Aggregate   `hcl:"aggregate" json:"aggregates"`
	FeatureSets  map[string]*FeatureSet  `hcl:"feature_set" json:"feature_sets"`
	TrainingSets map[string]*TrainingSet `hcl:"training_set" json:"training_sets"`
}

// Listing is a query, and the database that it runs in.
type Listing struct {
	Block
	Source string `hcl:"source" json:"source"`
	Query  string `hcl:"query,required" json:"query"`
}

// Aggregate has a query that gives, as size, the number of people behind each cell.
type Aggregate struct {
	Listing
	MinCellSize int `hcl:"min_cell_size,required" json:"min_cell_size"`
}

// FeatureSet has a query that gives each feature's computed_at.
type FeatureSet struct {
	Listing
	MaxAge Duration `hcl:"max_age,required" json:"max_age"`
}

// TrainingSet has a query that gives the snapshot_at of each set that is kept or in use.
type TrainingSet struct {
	Listing
	MaxAge        Duration `hcl:"max_age,required" json:"max_age"`
	Subject       string   `hcl:"subject" json:"subject,omitempty"`
	RetrainWithin Duration `hcl:"retrain_within" json:"retrain_within,omitzero"`
}

func checkDerived(cfg *Config, mistakes *Mistakes) {
	for _, aggregate := range cfg.Aggregates {
		cfg.resolveSource(&aggregate.Block, &aggregate.Source, aggregate.Query, mistakes)
		if aggregate.MinCellSize < 1 {
			mistakes.Add(aggregate.At("min_cell_size"), "No cell can be that small", "Give the fewest people that a cell may stand for.")
		}
	}
	for _, set := range cfg.FeatureSets {
		cfg.resolveSource(&set.Block, &set.Source, set.Query, mistakes)
	}
	for _, set := range cfg.TrainingSets {
		cfg.resolveSource(&set.Block, &set.Source, set.Query, mistakes)
		if (set.Subject == "") != set.RetrainWithin.IsZero() {
			mistakes.Add(set.At("subject"), "Half a retraining rule", "Set both subject and retrain_within, or neither.")
		}
	}
}
