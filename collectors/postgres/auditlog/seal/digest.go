package seal

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"assay/internal/snapshot"
)

// A digest of a few rows would let anyone with the bundle confirm a guess at them, so it is keyed.
// A digest of at least this many is plain, and so outlasts the key.
const crowd = 16

// day is the hours of one UTC day that have rows, by their number in it. It is nil if there are none.
type day map[int]tally

func dateOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func dateOfHour(h hour) string { return dateOf(time.Unix(h*3600, 0)) }

func startOf(date string) time.Time {
	start, _ := time.Parse(time.DateOnly, date) // from dateOf
	return start
}

func byDay(hours []tally) map[string]day {
	days := map[string]day{}
	for _, t := range hours {
		date := dateOfHour(t.Hour)
		if days[date] == nil {
			days[date] = day{}
		}
		days[date][time.Unix(t.Hour*3600, 0).UTC().Hour()] = t
	}
	return days
}

func (d day) rows() (n int64) {
	for _, t := range d {
		n += t.Rows
	}
	return n
}

// content stands for the day's rows. Like the hours' own digests it is never stored.
func (d day) content() []byte {
	var all []byte
	for _, number := range slices.Sorted(maps.Keys(d)) {
		all = fmt.Appendf(all, "%d %d %x\n", d[number].Hour, d[number].Rows, d[number].Digest)
	}
	return all
}

// stamp makes the seals of one table.
type stamp struct {
	table string
	key   []byte
}

func (s stamp) mac(purpose string, content []byte) string {
	mac := hmac.New(sha256.New, s.key)
	_, _ = fmt.Fprintf(mac, "assay %s %q\n%s", purpose, s.table, content) // a hash takes any write
	return hex.EncodeToString(mac.Sum(nil))
}

func (s stamp) plain(purpose string, content []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "assay %s %q\n%s", purpose, s.table, content)))
}

func (s stamp) keyID() string { return s.mac("seal key", nil)[:16] }

func (s stamp) seal(d day) *snapshot.Seal {
	if d.rows() >= crowd {
		return &snapshot.Seal{Rows: d.rows(), Digest: s.plain("seal", d.content())}
	}
	return &snapshot.Seal{Rows: d.rows(), Digest: s.mac("seal", d.content()), Key: s.keyID()}
}

// hours seals each hour of a day. All are keyed: with the plain day's digest they would narrow a guess.
func (s stamp) hours(d day) map[int]*snapshot.Seal {
	seals := map[int]*snapshot.Seal{}
	for number, t := range d {
		seals[number] = &snapshot.Seal{Rows: t.Rows, Digest: s.mac("hour", day{number: t}.content()), Key: s.keyID()}
	}
	return seals
}

// opens reports whether this run can compute the seal again.
func (s stamp) opens(seal *snapshot.Seal) bool { return seal.Key == "" || seal.Key == s.keyID() }

// bridge gives each date a plain digest of its day together with all the later ones among the dates,
// or "" while those are too few rows to hide in. Earlier days expire first, which leaves the later links whole.
func (s stamp) bridge(dates []string, days map[string]day) map[string]string {
	links := map[string]string{}
	var rows int64
	var chained string
	for _, date := range slices.Backward(slices.Sorted(slices.Values(dates))) {
		rows += days[date].rows()
		chained = s.plain("chain", append(days[date].content(), chained...))
		links[date] = ""
		if rows >= crowd {
			links[date] = s.plain("bridge", []byte(chained))
		}
	}
	return links
}

// vouched says, for each date of an earlier bridge that has a link at or before it, whether that link still holds.
func (s stamp) vouched(bridge map[string]string, days map[string]day) map[string]bool {
	dates := slices.Sorted(maps.Keys(bridge))
	links, holds := s.bridge(dates, days), map[string]bool{}
	linked, intact := false, false
	for _, date := range dates {
		linked = linked || bridge[date] != ""
		intact = intact || bridge[date] != "" && links[date] == bridge[date]
		if linked {
			holds[date] = intact
		}
	}
	return holds
}
