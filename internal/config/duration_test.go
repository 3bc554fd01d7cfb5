package config_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/internal/config"
)

func TestPeriodsFollowTheCalendar(t *testing.T) {
	for _, c := range []struct{ start, period, end string }{
		{"2019-06-01 00:00:00", "7y", "2026-06-01 00:00:00"},
		{"2019-06-01 00:00:00", "2555d", "2026-05-30 00:00:00"},
		{"2026-01-28 23:00:00", "1mo", "2026-02-28 23:00:00"},
		{"2026-01-31 12:00:00", "1mo", "2026-03-01 00:00:00"},
		{"2024-02-29 08:00:00", "1y", "2025-03-01 00:00:00"},
		{"2026-03-28 12:00:00", "2w", "2026-04-11 12:00:00"},
	} {
		start, _ := time.Parse(time.DateTime, c.start)
		period, err := config.ParseDuration(c.period)
		require.NoError(t, err)
		assert.Equal(t, c.end, period.After(start).Format(time.DateTime), c)
	}
}

func TestTheCutOffSplitsRunningPeriodsFromEndedOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		period, err := config.ParseDuration(fmt.Sprint(random.IntN(30), []string{"h", "d", "w", "mo", "y"}[random.IntN(5)]))
		require.NoError(t, err)
		start := time.Date(2020+random.IntN(8), time.Month(1+random.IntN(12)), 26+random.IntN(7), random.IntN(24), 0, 0, 0, time.UTC)
		now := period.After(start).Add(time.Duration(random.IntN(200)-100)*time.Hour + time.Minute)
		require.Equal(t, period.After(start).Before(now), start.Before(period.Before(now)), "%s from %s at %s", period, start, now)
	}
}

func FuzzParseDuration(f *testing.F) {
	for _, seed := range []string{"90d", "0s", " 2 Y ", "1m", "-1d", "1.5h", "999999999999w", "200y", "201y", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		period, err := config.ParseDuration(text)
		if err != nil {
			return
		}
		again, err := config.ParseDuration(period.Text)
		require.NoError(t, err)
		assert.Equal(t, period, again)
		start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
		assert.False(t, period.After(start).Before(start))
	})
}
