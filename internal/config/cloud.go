package config

// ClassCloud holds what a class asks of cloud stores.
type ClassCloud struct {
	Backups          string   `hcl:"backups" oneof:"periodic point_in_time" json:"backups,omitempty"`
	WriteOnce        bool     `hcl:"write_once" json:"write_once,omitempty"`
	EncryptAtRest    *bool    `hcl:"encrypt_at_rest" json:"encrypt_at_rest,omitempty"` // if absent, whether the class is personal
	CustomerKey      bool     `hcl:"customer_key" json:"customer_key,omitempty"`
	EncryptInTransit bool     `hcl:"encrypt_in_transit" json:"encrypt_in_transit,omitempty"`
	KeyRotation      Duration `hcl:"key_rotation" json:"key_rotation,omitzero"`
}

// TerraformCloud holds what is declared about the stores of one Terraform source.
type TerraformCloud struct {
	// ApplicationExpiry gives, by resource address, the age by which the application removes what it put in a store.
	ApplicationExpiry map[string]Duration `hcl:"application_expiry" json:"application_expiry,omitempty"`
}

// PostgresResidency says where a database lies, which PostgreSQL cannot tell.
type PostgresResidency struct {
	Region string `hcl:"region" json:"region,omitempty"`
	// PeerRegions gives the region of each standby, subscriber, publisher and foreign server, by name or host.
	PeerRegions map[string]string `hcl:"peer_regions" json:"peer_regions,omitempty"`
	// TenantRegions lists the values of tenant_region that belong in this database; if absent, that is Region alone.
	TenantRegions []string `hcl:"tenant_regions" json:"tenant_regions,omitempty"`
}

// TableResidency says whose region a table's rows belong in.
type TableResidency struct {
	TenantRegion string `hcl:"tenant_region" json:"tenant_region,omitempty"` // a column's name, else SQL in which t is the row
}

func checkCloud(cfg *Config, mistakes *Mistakes) {
	for _, class := range cfg.Classes {
		if class.CustomerKey && class.EncryptAtRest != nil && !*class.EncryptAtRest {
			mistakes.Add(class.At("customer_key"), "A key without encryption", "Remove customer_key, or encrypt_at_rest = false.")
		}
	}
}
