package main

import (
	"fmt"
	"time"
)

// instantFlag is a time in RFC 3339, or a UTC day's start.
type instantFlag struct{ time.Time }

func (f *instantFlag) Type() string { return "time" }

func (f *instantFlag) String() string {
	if f.IsZero() {
		return ""
	}
	return f.Format(time.RFC3339)
}

func (f *instantFlag) Set(text string) error {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil && at.Year() >= 1970 && at.Year() <= 2200 {
			f.Time = at.UTC()
			return nil
		}
	}
	return fmt.Errorf("write it as 2027-03-31T00:00:00Z or 2027-03-31, between 1970 and 2200")
}
