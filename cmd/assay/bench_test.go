package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/fixtures"
	"assay/internal/pgtest"
)

// timeProcess runs a command several times, as a user would, and reports the median and the peak of memory.
func timeProcess(b *testing.B, times int, command func() *exec.Cmd) {
	var walls, cpus []float64
	var peak int64
	for range times {
		cmd, started := command(), time.Now()
		output, err := cmd.CombinedOutput()
		require.Contains(b, []int{0, 1, 3}, cmd.ProcessState.ExitCode(), "%v: %s", err, output)
		walls = append(walls, time.Since(started).Seconds())
		cpus = append(cpus, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
		peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	slices.Sort(walls)
	slices.Sort(cpus)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(walls[times/2], "wall-s")
	b.ReportMetric(cpus[times/2], "cpu-s")
	b.ReportMetric(float64(peak)/1024, "peak-MB")
}

// BenchmarkCommands times each command on the shop, with the binary that `make build` leaves.
func BenchmarkCommands(b *testing.B) {
	binary, err := filepath.Abs(repository + "bin/assay")
	require.NoError(b, err)
	require.FileExists(b, binary, "run `make build` first")
	w := newWorkspace(b, nil)
	system, err := fixtures.Install("shop", w.dir, pgtest.New(b))
	require.NoError(b, err)
	first := filepath.Join(w.out, "shop-00000001.zip")
	for _, args := range [][]string{
		{"run", "--out", w.out, "--key", w.key}, {"check"}, {"judge", first}, {"judge", first, "--only", "retention-ceiling"},
		{"replay", first}, {"verify", first, "--key", w.pub}, {"lint"}, {"test"}, {"steps"}, {"explain", "retention-ceiling"},
		{"doctor"}, {"inventory"}, {"forecast"}, {"expiry-sql"}, {"version"},
	} {
		b.Run(args[0], func(b *testing.B) {
			timeProcess(b, 7, func() *exec.Cmd {
				cmd := exec.Command(binary, args...)
				cmd.Dir, cmd.Env = w.dir, append(os.Environ(), "ASSAY_DEMO_DSN="+system.DSN())
				return cmd
			})
		})
	}
}

// BenchmarkFleet times a tenth of a fleet of databases of 50 tables, and all of it; and compares four shards with that.
func BenchmarkFleet(b *testing.B) {
	size, err := strconv.Atoi(cmp.Or(os.Getenv("ASSAY_BENCH_DATABASES"), "200"))
	require.NoError(b, err)
	for _, databases := range []int{size / 10, size} {
		b.Run(fmt.Sprint(databases), func(b *testing.B) {
			w := newFleet(b, pgtest.New(b), databases, 50)
			timeProcess(b, 1, func() *exec.Cmd { return w.process("run") })
			require.Equal(b, verdictsOf(w.results()), verdictsOf(w.results("--shards", w.collectShards(4))))
		})
	}
}
