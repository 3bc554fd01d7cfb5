package erasure

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"assay/collectors/postgres/catalog"
	"assay/collectors/postgres/subjects"
	"assay/internal/snapshot"
)

// A pseudonym need only tell the subjects of one ledger apart. Among a million, one lost request in 280 million
// would be taken for another.
const pseudonymSize = 6

type pseudonym [pseudonymSize]byte

// entry is a subject in the ledger now, with the day of their earliest request in Unix seconds.
type entry struct {
	pseudonym pseudonym
	day       int64
}

func compareCluster(db *catalog.Database) *snapshot.ClusterHistory {
	history := &snapshot.ClusterHistory{Before: db.Memory.Erasure.Cluster}
	if server := db.Facts.Server; server.ClusterID != "" {
		history.Now = fmt.Sprintf("%s timeline %d", server.ClusterID, server.Timeline)
		db.Memory.Erasure.Cluster = history.Now
	}
	return history
}

// compareLedger holds a ledger against the memory of it, and brings the memory up to date.
func compareLedger(db *catalog.Database, search *subjects.Search) *snapshot.LedgerHistory {
	kind, stored := search.Kind, search.Records.Ledger
	if slices.ContainsFunc(stored, func(r *snapshot.Relation) bool { return kind.HasKey(r) && erasureDeletes(r) }) {
		return &snapshot.LedgerHistory{Basis: snapshot.Transient}
	}
	mac := hmac.New(sha256.New, db.Job.PseudonymKey)
	var buffer []byte
	name := func(text string) pseudonym {
		mac.Reset()
		buffer = fmt.Appendf(buffer[:0], "erasure ledger\x00%s\x00%s", kind.Name, text)
		mac.Write(buffer)
		return pseudonym(mac.Sum(buffer[:0]))
	}
	keyID := name("") // no subject has an empty key
	c := comparison{keyID: keyID[:], today: db.Job.Now.Format(time.DateOnly), expiredBefore: expiry(db, stored)}
	c.entries = make([]entry, len(search.Ledger.Requests))
	for i, request := range search.Ledger.Requests {
		c.entries[i] = entry{name(request.Key), request.Day().Unix()}
	}
	if db.Memory.Erasure.Ledgers == nil {
		db.Memory.Erasure.Ledgers = map[string]*snapshot.LedgerMemory{}
	}
	facts, memory := c.run(db.Memory.Erasure.Ledgers[kind.Name])
	db.Memory.Erasure.Ledgers[kind.Name] = memory
	return facts
}

// expiry is the time before which a request may have left the ledger with age: by the longest class of its tables.
func expiry(db *catalog.Database, stored []*snapshot.Relation) (before time.Time) {
	now := slices.MaxFunc([]time.Time{db.Job.Now, db.Facts.Server.Clock}, time.Time.Compare)
	for i, relation := range stored {
		class := db.Job.Config.Classes[declared(relation).Class]
		if class == nil || class.MaxAge.IsZero() {
			return time.Time{}
		}
		if cutoff := class.MaxAge.Before(now); i == 0 || cutoff.Before(before) {
			before = cutoff
		}
	}
	return before
}

// comparison is a ledger as it is now.
type comparison struct {
	entries       []entry
	keyID         []byte
	today         string
	expiredBefore time.Time
}

func (c *comparison) run(earlier *snapshot.LedgerMemory) (*snapshot.LedgerHistory, *snapshot.LedgerMemory) {
	slices.SortFunc(c.entries, func(a, b entry) int { return bytes.Compare(a.pseudonym[:], b.pseudonym[:]) })
	days := map[int64]*snapshot.LedgerDay{}
	on := func(unix int64) *snapshot.LedgerDay {
		if days[unix] == nil {
			days[unix] = &snapshot.LedgerDay{Day: time.Unix(unix, 0).UTC()}
		}
		return days[unix]
	}
	for _, e := range c.entries {
		day := on(e.day)
		day.Present = append(day.Present, e.pseudonym[:]...)
	}
	facts := &snapshot.LedgerHistory{Basis: snapshot.Pseudonyms, Lost: map[string]int64{}}
	switch {
	case earlier == nil:
		facts.Basis, earlier = snapshot.FirstSight, &snapshot.LedgerMemory{}
	case !bytes.Equal(earlier.KeyID, c.keyID):
		facts.Basis = snapshot.CountsOnly
	}
	for _, then := range earlier.Days {
		facts.Compared += int64(size(then.Present) + size(then.Lost))
		now := on(then.Day.Unix())
		if lost := c.carry(then, now, facts.Basis); lost > 0 {
			facts.Lost[now.Noticed] += int64(lost)
		}
	}
	memory := &snapshot.LedgerMemory{KeyID: c.keyID}
	for _, unix := range slices.Sorted(maps.Keys(days)) {
		if day := days[unix]; day.Present != nil || day.Noticed != "" {
			memory.Days = append(memory.Days, *day)
		}
	}
	return facts, memory
}

// carry moves one day's losses, old and new, into the new memory, and counts them.
func (c *comparison) carry(then snapshot.LedgerDay, now *snapshot.LedgerDay, basis snapshot.LedgerBasis) int {
	present, mayLeave := size(now.Present), then.Day.Before(c.expiredBefore)
	now.Floor = then.Floor
	var fresh bool
	switch {
	case basis == snapshot.CountsOnly && mayLeave:
		now.Floor = max(now.Floor, present+size(then.Lost))
	case basis == snapshot.CountsOnly:
		now.Floor, fresh = max(now.Floor, size(then.Present)+size(then.Lost)), present < size(then.Present)
	default:
		now.Lost = c.absent(then.Lost, then.Day)
		if gone := c.absent(then.Present, then.Day); !mayLeave && gone != nil {
			now.Lost, fresh = append(now.Lost, gone...), true
		}
	}
	if now.Floor <= present {
		now.Floor = 0
	}
	lost := max(size(now.Lost), now.Floor-present)
	if lost > 0 {
		if now.Noticed = then.Noticed; fresh {
			now.Noticed = c.today
		}
	}
	return lost
}

// absent picks the subjects who have no request on that day or before. A later one does not make up for it,
// since it would move the deadline.
func (c *comparison) absent(pseudonyms []byte, day time.Time) (gone []byte) {
	for p := range slices.Chunk(pseudonyms, pseudonymSize) {
		i, found := slices.BinarySearchFunc(c.entries, p, func(e entry, p []byte) int { return bytes.Compare(e.pseudonym[:], p) })
		if !found || c.entries[i].day > day.Unix() {
			gone = append(gone, p...)
		}
	}
	return gone
}

func size(pseudonyms []byte) int { return len(pseudonyms) / pseudonymSize }
