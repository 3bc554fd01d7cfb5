//go:build external && linux

package terraform_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var checkouts = flag.String("checkouts", "", "absolute paths of repositories to time beside Trivy, with commas between; else generated code")

// cost is what a process used.
type cost struct {
	cpu, wall time.Duration
	peakKiB   int64
}

func (c *cost) add(b *testing.B, command *exec.Cmd, exits ...int) {
	command.Env = append(os.Environ(), "XDG_CONFIG_HOME="+b.TempDir(), "XDG_CACHE_HOME="+b.TempDir())
	start := time.Now()
	out, err := command.CombinedOutput()
	require.True(b, slices.Contains(exits, command.ProcessState.ExitCode()), "%v: %s", err, out)
	c.wall += time.Since(start)
	c.cpu += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	c.peakKiB = max(c.peakKiB, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
}

// wholeRun is `assay run`, from PATH, with every control that Terraform bears on, and its signed bundle.
func wholeRun(b *testing.B, code string) *exec.Cmd {
	command := exec.Command("assay", "run", "--out", "out")
	command.Dir = files{"assay.hcl": fmt.Sprintf(`
		system "bench" {}
		class "data" {
		  max_age       = "90d"
		  jurisdictions = ["EU"]
		}
		terraform "infra" {
		  path  = %q
		  class = "data"
		}`, code)}.write(b)
	return command
}

func BenchmarkBesideTrivy(b *testing.B) {
	dirs := strings.FieldsFunc(*checkouts, func(r rune) bool { return r == ',' })
	if len(dirs) == 0 {
		dirs = []string{estate(*benchResources / 10).write(b)}
	}
	for _, dir := range dirs {
		b.Run(filepath.Base(dir), func(b *testing.B) {
			var assay, trivy cost
			for b.Loop() {
				assay.add(b, wholeRun(b, dir), 0, 1, 3)
				trivy.add(b, offline(b, "trivy", "config", "--quiet", "--skip-check-update", "--skip-version-check", "--disable-telemetry",
					"--misconfig-scanners", "terraform", "--format", "json", "--output", os.DevNull, dir), 0)
			}
			b.ReportMetric(assay.cpu.Seconds()/float64(b.N), "cpu-s")
			b.ReportMetric(trivy.cpu.Seconds()/assay.cpu.Seconds(), "x-less-cpu")
			b.ReportMetric(float64(trivy.peakKiB)/float64(assay.peakKiB), "x-less-memory")
		})
	}
}

// BenchmarkWholeRun is BenchmarkGrowth with the judge, the reports and the bundle.
func BenchmarkWholeRun(b *testing.B) {
	usual, tenfold := estate(*benchResources).write(b), estate(*benchResources*10).write(b)
	var small, large cost
	for b.Loop() {
		small.add(b, wholeRun(b, usual), 0, 1)
		large.add(b, wholeRun(b, tenfold), 0, 1)
	}
	b.ReportMetric(small.wall.Seconds()/float64(b.N), "s/usual")
	b.ReportMetric(small.cpu.Seconds()/float64(b.N), "cpu-s/usual")
	b.ReportMetric(large.cpu.Seconds()/small.cpu.Seconds(), "x-tenfold")
	b.ReportMetric(float64(large.peakKiB)/1024, "MiB/tenfold")
}
