package catalog

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"assay/internal/config"
	"assay/internal/snapshot"
)

// govern hands each declaration down to partitions, inheritance children and detached partitions.
func (db *Database) govern() {
	relations := db.Facts.Relations
	keys := slices.Sorted(maps.Keys(relations))
	db.apart = map[string][]*snapshot.Relation{}
	db.descend(keys, func(*snapshot.Relation) bool { return true })

	families := db.families(keys)
	detached := map[*snapshot.Relation]bool{}
	for _, key := range keys {
		if relation := relations[key]; len(relation.Parents) == 0 && (relation.Kind == "table" || relation.Kind == "partitioned") {
			detached[relation] = adopt(relation, families)
		}
	}
	db.descend(keys, func(root *snapshot.Relation) bool { return detached[root] })
}

// descend visits, parents first, the relations below the chosen roots.
func (db *Database) descend(keys []string, chosen func(root *snapshot.Relation) bool) {
	below := map[*snapshot.Relation]bool{}
	var visit func(*snapshot.Relation) bool
	visit = func(relation *snapshot.Relation) bool {
		if is, seen := below[relation]; seen || relation == nil {
			return is
		}
		is := len(relation.Parents) == 0 && chosen(relation)
		for _, parent := range relation.Parents {
			is = visit(db.Facts.Relations[parent]) || is
		}
		if is && len(relation.Parents) > 0 {
			db.inherit(relation)
		}
		below[relation] = is
		return is
	}
	for _, key := range keys {
		visit(db.Facts.Relations[key])
	}
}

func (db *Database) inherit(child *snapshot.Relation) {
	ownClass := child.Governor == nil && child.Declared != nil && child.Declared.Class != ""
	for _, key := range child.Parents {
		parent := db.Facts.Relations[key]
		if parent == nil {
			continue
		}
		if parent.Declared != nil {
			take(child, parent, map[bool]snapshot.Tie{true: snapshot.TiePartition, false: snapshot.TieInherits}[child.Partition])
			if class := parent.Declared.Class; !ownClass && !child.Partition && class != "" && class != child.Declared.Class {
				child.Flaws = append(child.Flaws, config.Flaw{
					Setting: "class", Cause: "it inherits from tables of different classes", Remedy: "Give it a class of its own.",
				})
			}
		}
		if child.Partition {
			db.assignScan(child, parent)
		}
	}
}

// assignScan leaves a partition to its parent's scan, unless it has settings of its own or that scan cannot see all of it.
func (db *Database) assignScan(partition, parent *snapshot.Relation) {
	scan := cmp.Or(parent.ScannedWith, KeyOf(parent))
	alike := partition.Declared == parent.Declared && len(partition.Flaws) == len(parent.Flaws)
	if alike && partition.Kind != "foreign" && !partition.Detaching {
		partition.ScannedWith = scan
	} else if !slices.Contains(db.apart[scan], partition) {
		db.apart[scan] = append(db.apart[scan], partition)
	}
}

func take(child, parent *snapshot.Relation, why snapshot.Tie) {
	child.Declared = child.Declared.Under(parent.Declared)
	for _, flaw := range parent.Flaws {
		if !slices.Contains(child.Flaws, flaw) {
			child.Flaws = append(child.Flaws, flaw)
		}
	}
	if child.Governor == nil {
		child.Governor = &snapshot.Governor{Relation: KeyOf(parent), Why: why}
	}
}

// family is a declared table, with what tells its former partitions.
type family struct {
	parent     *snapshot.Relation
	stems      map[string]bool // its children's names without their numbers
	remembered []uint32
}

var (
	digits     = regexp.MustCompile(`\d+`)
	dateSuffix = regexp.MustCompile(`^_?[py]?\d{4}[\d_mdwq]*$`)
)

func (db *Database) families(keys []string) []*family {
	var all []*family
	byKey := map[string]*family{}
	for _, key := range keys {
		if r := db.Facts.Relations[key]; r.Declared != nil && r.Declared.OutOfScope == "" && (r.Governor == nil || r.Kind == "partitioned") {
			byKey[key] = &family{parent: r, stems: map[string]bool{}, remembered: db.Memory.Retention.Partitions[key]}
			all = append(all, byKey[key])
		}
	}
	for _, child := range db.Facts.Relations {
		for _, parent := range child.Parents {
			if f := byKey[parent]; f != nil {
				f.stems[digits.ReplaceAllString(child.Name, "0")] = true
			}
		}
	}
	return all
}

// adopt puts a table under the declared one that it was detached from, and reports whether there is one.
// A table with a class or a scope of its own was declared as what it is, and stands alone.
func adopt(table *snapshot.Relation, families []*family) bool {
	if own := table.Declared; own != nil && (own.Class != "" || own.OutOfScope != "") {
		return false
	}
	stem := digits.ReplaceAllString(table.Name, "0")
	var best *family
	bestScore := 0
	for _, f := range families {
		if score := f.claim(table, stem); score > bestScore {
			best, bestScore = f, score
		}
	}
	switch {
	case bestScore > byShapeAlone:
		take(table, best.parent, snapshot.TieDetached)
	case bestScore == byShapeAlone && table.Declared == nil:
		table.Resembles = KeyOf(best.parent)
	}
	return bestScore > byShapeAlone
}

// The strength of a claim. Between claims by name the longer name wins, and then the same schema.
const (
	byShapeAlone = 1
	byName       = 2
	byStem       = 1000
	byMemory     = 2000
)

func (f *family) claim(table *snapshot.Relation, stem string) int {
	parent := f.parent
	divided := parent.Kind == "partitioned" || len(f.stems) > 0
	suffix, prefixed := strings.CutPrefix(table.Name, parent.Name)
	score := 0
	switch {
	case parent == table:
	case slices.Contains(f.remembered, table.OID):
		score = byMemory
	case f.stems[stem]:
		score = byStem
	case divided && strings.Contains(table.Name, parent.Name), prefixed && dateSuffix.MatchString(suffix):
		score = byName + 2*len(parent.Name)
	case parent.Kind == "partitioned" && len(table.Columns) == len(parent.Columns) && sharedColumns(table, parent) == len(parent.Columns):
		return byShapeAlone
	}
	if score == 0 || !shapedAlike(table, parent, score > byName+2*len(parent.Name) || dateSuffix.MatchString(suffix)) {
		return 0
	}
	if table.Schema == parent.Schema {
		score++
	}
	return score
}

// shapedAlike allows for columns that the parent has gained since and, where the name is telling, for some that it has lost.
func shapedAlike(table, parent *snapshot.Relation, telling bool) bool {
	shared := sharedColumns(table, parent)
	if telling {
		return 2*shared > len(table.Columns)
	}
	return shared == len(table.Columns) && 2*shared > len(parent.Columns)
}

func sharedColumns(a, b *snapshot.Relation) (n int) {
	for _, column := range a.Columns {
		if b.Column(column.Name) != nil {
			n++
		}
	}
	return n
}
