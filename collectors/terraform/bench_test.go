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

var (
	checkouts = flag.String("checkouts", "", "absolute paths of repositories to time beside the scanners, with commas between")
	scanners  = flag.String("scanners", "trivy,checkov", "the scanners to run; Checkov can take minutes on a repository")
)

const bucketCode = `
resource "aws_s3_bucket" "NAME" {
  bucket = "shop-${KEY}"
  tags   = merge(local.tags, { name = KEY })
}
resource "aws_s3_bucket_versioning" "NAME" {
  bucket = aws_s3_bucket.NAME.id
  versioning_configuration { status = "Enabled" }
}
resource "aws_s3_bucket_lifecycle_configuration" "NAME" {
  bucket = aws_s3_bucket.NAME.id
  rule {
    id     = "all"
    status = "Enabled"
    filter {}
    expiration { days = lookup(local.days, "objects", 30) }
    noncurrent_version_expiration { noncurrent_days = 7 }
    abort_incomplete_multipart_upload { days_after_initiation = 1 }
  }
}
resource "aws_cloudwatch_log_group" "NAME" {
  name              = "/shop/${aws_s3_bucket.NAME.bucket}"
  retention_in_days = try(local.days.logs, 14)
}
`

// estate is a root module of that many resources. Half are written out, and half come from a module with for_each.
func estate(resources int) files {
	const locals = "locals {\n tags = { team = \"shop\" }\n days = { objects = 60 }\n}\n"
	groups := resources / 8
	folder := files{
		"main.tf": locals + fmt.Sprintf(`provider "aws" { region = "eu-west-1" }
			module "tenant" {
			  source   = "./tenant"
			  for_each = toset(flatten([for a in range(%d) : [for b in range(25) : "t${a}-${b}"]]))
			  name     = each.key
			}`, groups/25),
		"tenant/main.tf": locals + `variable "name" { type = string }` + strings.NewReplacer("NAME", "this", "KEY", "var.name").Replace(bucketCode),
	}
	for i := range groups {
		name := fmt.Sprint("b", i)
		folder[fmt.Sprintf("part%d.tf", i/25)] += strings.NewReplacer("NAME", name, "KEY", `"`+name+`"`).Replace(bucketCode)
	}
	return folder
}

// deployed is a state of that many resources, with as many attributes that no control reads as real ones have.
func deployed(resources int) files {
	var unread strings.Builder
	for i := range 20 {
		fmt.Fprintf(&unread, `, "setting_%d": "some value"`, i)
	}
	instances := make([]string, resources)
	for i := range instances {
		instances[i] = fmt.Sprintf(`{"index_key": %d, "attributes": {"arn": "arn:aws:logs:eu-west-1:1:log-group:g%[1]d",
			"name": "g%[1]d", "retention_in_days": 30%s}}`, i, &unread)
	}
	return files{"state.json": `{"version": 4, "resources": [{"mode": "managed", "type": "aws_cloudwatch_log_group", "name": "g",
		"instances": [` + strings.Join(instances, ",") + `]}]}`}
}

// cost is what a process used.
type cost struct {
	cpu     time.Duration
	peakMiB float64
}

func measure(b *testing.B, command *exec.Cmd, exits ...int) cost {
	home := b.TempDir()
	command.Env = append(os.Environ(), "HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home)
	out, err := command.CombinedOutput()
	require.True(b, slices.Contains(exits, command.ProcessState.ExitCode()), "%v: %s", err, out)
	used := command.ProcessState
	return cost{used.UserTime() + used.SystemTime(), float64(used.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
}

// wholeRun times `assay run`, from PATH, with every control that Terraform bears on, and its signed bundle.
func wholeRun(b *testing.B, path string, exits ...int) cost {
	dir := files{"assay.hcl": fmt.Sprintf(`
		system "bench" {}
		class "data" {
		  max_age       = "90d"
		  jurisdictions = ["EU"]
		}
		terraform "infra" {
		  path  = %q
		  class = "data"
		}`, path)}.write(b)
	var total cost
	for b.Loop() {
		command := exec.Command("assay", "run", "--out", b.TempDir())
		command.Dir = dir
		run := measure(b, command, exits...)
		total = cost{total.cpu + run.cpu, max(total.peakMiB, run.peakMiB)}
	}
	total.cpu /= time.Duration(b.N)
	b.ReportMetric(total.cpu.Seconds(), "cpu-s")
	b.ReportMetric(total.peakMiB, "MiB")
	return total
}

// atTwoSizes also reports how much more CPU the larger takes: 10 is linear.
func atTwoSizes(b *testing.B, usual int, run func(b *testing.B, resources int) cost) {
	var small cost
	b.Run(fmt.Sprint(usual), func(b *testing.B) { small = run(b, usual) })
	b.Run(fmt.Sprint(10*usual), func(b *testing.B) {
		if large := run(b, 10*usual); small.cpu > 0 {
			b.ReportMetric(large.cpu.Seconds()/small.cpu.Seconds(), "x-growth")
		}
	})
}

func besideScanners(b *testing.B, dir string) cost {
	assay := wholeRun(b, dir, 0, 1, 3)
	arguments := map[string][]string{
		"trivy": {
			"config", "--quiet", "--skip-check-update", "--skip-version-check", "--disable-telemetry",
			"--misconfig-scanners", "terraform", "--format", "json", "--output", os.DevNull, dir,
		},
		"checkov": {"--framework", "terraform", "--skip-download", "--soft-fail", "--quiet", "--compact", "--directory", dir},
	}
	for name := range strings.SplitSeq(*scanners, ",") {
		scanner := measure(b, offline(b, name, arguments[name]...), 0)
		b.ReportMetric(scanner.cpu.Seconds()/assay.cpu.Seconds(), "x-"+name+"-cpu")
		b.ReportMetric(scanner.peakMiB/assay.peakMiB, "x-"+name+"-memory")
	}
	return assay
}

// BenchmarkBesideTrivy reports how many times assay's CPU and memory Trivy and Checkov take.
func BenchmarkBesideTrivy(b *testing.B) {
	if *checkouts == "" {
		atTwoSizes(b, 200, func(b *testing.B, resources int) cost { return besideScanners(b, estate(resources).write(b)) })
		return
	}
	for dir := range strings.SplitSeq(*checkouts, ",") {
		b.Run(filepath.Base(dir), func(b *testing.B) { besideScanners(b, dir) })
	}
}

func BenchmarkWholeRun(b *testing.B) {
	atTwoSizes(b, 10_000, func(b *testing.B, resources int) cost { return wholeRun(b, estate(resources).write(b), 0, 1) })
}

func BenchmarkWholeRunOfAState(b *testing.B) {
	atTwoSizes(b, 2_000, func(b *testing.B, resources int) cost {
		return wholeRun(b, filepath.Join(deployed(resources).write(b), "state.json"), 0, 1)
	})
}
