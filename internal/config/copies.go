package config

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

// KeyMark stands for a subject's key in a pattern of names.
const KeyMark = "{key}"

// Copies holds the stores outside PostgreSQL.
type Copies struct {
	Buckets  map[string]*Bucket  `hcl:"bucket" json:"buckets"`
	Caches   map[string]*Cache   `hcl:"redis" json:"redis"`
	Indexes  map[string]*Index   `hcl:"index" json:"indexes"`
	Commands map[string]*Command `hcl:"command" json:"commands"`
}

// Store is what all of them have in common.
type Store struct {
	Block
	Class   string   `hcl:"class" ref:"class" json:"class,omitempty"`
	Ledger  string   `hcl:"ledger" ref:"postgres" json:"ledger,omitempty"` // whose subjects are meant, if several databases have that kind
	Copy    string   `hcl:"copy" json:"copy,omitempty"`                    // what receipts call it
	Timeout Duration `hcl:"timeout" json:"timeout,omitzero"`
}

// Names says what the names of a store's objects or keys mean.
type Names struct {
	Subject map[string]List   `hcl:"subject" json:"subject"`             // patterns, by kind of subject
	Classes map[string]string `hcl:"classes" ref:"class" json:"classes"` // by pattern; the rest has the store's class
}

// Bucket is object storage that speaks the S3 API.
type Bucket struct {
	Store
	Names
	Bucket       string           `hcl:"bucket" json:"bucket,omitempty"` // the label if absent
	Prefix       string           `hcl:"prefix" json:"prefix,omitempty"`
	Endpoint     string           `hcl:"endpoint" json:"endpoint,omitempty"`
	Region       string           `hcl:"region" json:"region,omitempty"`
	AccessKey    Secret           `hcl:"access_key" json:"-"`
	SecretKey    Secret           `hcl:"secret_key" json:"-"`
	InstanceRole bool             `hcl:"instance_role" json:"instance_role,omitempty"`
	Rows         map[string]*Rows `hcl:"rows" json:"rows"`
}

// Rows are those of a table that point at a bucket's objects.
type Rows struct {
	Block
	Source string   `hcl:"source,required" ref:"postgres" json:"source"`
	Query  string   `hcl:"query,required" json:"query"`
	Match  string   `hcl:"match" json:"match,omitempty"` // the objects that must have a row; all if absent
	Settle Duration `hcl:"settle" json:"settle,omitzero"`
}

// Cache is a Redis server or cluster.
type Cache struct {
	Store
	Names
	URL    Secret `hcl:"url,required" json:"-"`
	CAFile string `hcl:"ca_file" json:"ca_file,omitempty"`
}

// Index is indices of OpenSearch or Elasticsearch.
type Index struct {
	Store
	URL      Secret          `hcl:"url,required" json:"-"`
	Username string          `hcl:"username" json:"username,omitempty"`
	Password Secret          `hcl:"password" json:"-"`
	APIKey   Secret          `hcl:"api_key" json:"-"`
	CAFile   string          `hcl:"ca_file" json:"ca_file,omitempty"`
	Indices  List            `hcl:"indices" json:"indices"` // the label if absent
	Subject  map[string]List `hcl:"subject" json:"subject"` // each FIELD or FIELD=PATTERN
	Clock    string          `hcl:"clock" json:"clock,omitempty"`
}

// Command is a program that reports on any other store.
type Command struct {
	Store
	Run         []string `hcl:"run,required" json:"-"` // an argument may come from env()
	PassEnv     List     `hcl:"pass_env" json:"pass_env"`
	Subjects    List     `hcl:"subjects" json:"subjects"`
	Attestation Duration `hcl:"attestation" json:"attestation,omitzero"` // the facts are a vendor's word, good for so long
}

// Homes lists the databases that a store can mean by a kind of subject. After Load there is exactly one.
func (c *Config) Homes(store *Store, kind string) []string {
	homes := map[string]bool{}
	for name := range c.Postgres {
		if home, _ := c.LedgerOf(name, kind); home != nil && (store.Ledger == "" || store.Ledger == name) {
			homes[home.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(homes))
}

// SplitField takes apart an index's FIELD or FIELD=PATTERN.
func SplitField(link string) (field, pattern string) {
	if field, pattern, ok := strings.Cut(link, "="); ok {
		return field, pattern
	}
	return link, KeyMark
}

func checkCopies(cfg *Config, mistakes *Mistakes) {
	c := copyCheck{cfg, mistakes, map[string]bool{}}
	for _, bucket := range cfg.Buckets {
		c.named(&bucket.Store, bucket.Names)
		c.bucket(bucket)
	}
	for _, cache := range cfg.Caches {
		c.named(&cache.Store, cache.Names)
	}
	for _, index := range cfg.Indexes {
		c.store(&index.Store, "subject", slices.Collect(maps.Keys(index.Subject)))
		for _, link := range slices.Concat(slices.Collect(maps.Values(index.Subject))...) {
			_, pattern := SplitField(link)
			c.keyPattern(&index.Store, pattern)
		}
	}
	for _, command := range cfg.Commands {
		c.store(&command.Store, "subjects", command.Subjects)
		if command.Run != nil && (len(command.Run) == 0 || command.Run[0] == "") {
			c.Add(command.At("run"), "Invalid run", `Write the program and its arguments: ["./check", "--json"].`)
		}
	}
}

type copyCheck struct {
	cfg *Config
	*Mistakes
	taken map[string]bool
}

func (c copyCheck) store(store *Store, setting string, kinds []string) {
	if c.taken[store.Name] || c.cfg.Postgres[store.Name] != nil {
		c.Add(store.At(""), "Two stores are called "+store.Name, "Rename one, since findings and waivers go by that name.")
	}
	c.taken[store.Name] = true
	for _, kind := range kinds {
		switch homes := c.cfg.Homes(store, kind); {
		case len(homes) == 0:
			c.Add(store.At(setting), "Unknown kind of subject", "Declare subject %q in a postgres block.", kind)
		case len(homes) > 1:
			c.Add(store.At(setting), "Several databases have subject "+kind, "Say which is meant: ledger = %q.", homes[0])
		}
	}
}

func (c copyCheck) named(store *Store, names Names) {
	c.store(store, "subject", slices.Collect(maps.Keys(names.Subject)))
	for _, pattern := range slices.Concat(slices.Collect(maps.Values(names.Subject))...) {
		c.keyPattern(store, pattern)
	}
}

// A star beside the key would let user 4 match user 42.
func (c copyCheck) keyPattern(store *Store, pattern string) {
	before, after, _ := strings.Cut(pattern, KeyMark)
	switch {
	case strings.Count(pattern, KeyMark) != 1:
		c.Add(store.At("subject"), "Invalid pattern "+pattern, `Write %s once, where the subject's key stands: "users/%[1]s/*".`, KeyMark)
	case strings.HasSuffix(before, "*") || strings.HasPrefix(after, "*"):
		c.Add(store.At("subject"), "Invalid pattern "+pattern, "Write what separates the key from the star, such as a slash or a colon.")
	case strings.HasSuffix(after, "/") || strings.HasSuffix(after, ":"):
		c.Add(store.At("subject"), "Invalid pattern "+pattern, "A pattern matches the whole name; for all that begins so, write %q.", pattern+"*")
	}
}

func (c copyCheck) bucket(bucket *Bucket) {
	if endpoint, err := url.Parse(bucket.Endpoint); err != nil || endpoint.User != nil || endpoint.RawQuery != "" {
		c.Add(bucket.At("endpoint"), "Invalid endpoint", `Write a scheme and a host, with no credentials: "https://s3.example.com".`)
	}
	given := func(setting string) bool { return bucket.body.Attributes[setting] != nil }
	if given("access_key") != given("secret_key") || given("access_key") && bucket.InstanceRole {
		c.Add(bucket.At("access_key"), "Invalid credentials", "Give both access_key and secret_key, or instance_role = true, or none of them.")
	}
}
