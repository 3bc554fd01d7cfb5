package main

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/collectors"
	"assay/collectors/terraform"
	"assay/controls/judge"
	"assay/internal/snapshot"
	"assay/internal/verdict"
)

// Ten resources, six of them stores.
const cloudEstate = `
provider "aws" { region = "eu-west-1" }
resource "aws_s3_bucket" "b" { count = %[1]d; bucket = "b${count.index}"; tags = { Name = "b${count.index}" } }
resource "aws_s3_bucket_versioning" "b" { count = %[1]d; bucket = aws_s3_bucket.b[count.index].id
  versioning_configuration { status = "Enabled" } }
resource "aws_s3_bucket_lifecycle_configuration" "b" { count = %[1]d; bucket = aws_s3_bucket.b[count.index].id
  rule { id = "r${count.index}"; status = "Enabled"; expiration { days = 1 + count.index %% %[2]d }
    noncurrent_version_expiration { noncurrent_days = 7 }; abort_incomplete_multipart_upload { days_after_initiation = 1 } } }
resource "aws_cloudwatch_log_group" "l" { count = %[1]d; name = "l${count.index}"; retention_in_days = 30 }
resource "aws_sqs_queue" "q" { count = %[1]d; name = "q${count.index}" }
resource "aws_db_instance" "d" { count = %[1]d; identifier = "d${count.index}"; backup_retention_period = 7; storage_encrypted = true }
resource "google_storage_bucket" "g" { count = %[1]d; name = "g${count.index}"; location = "EU"
  lifecycle_rule { action { type = "Delete" }; condition { age = 1 + count.index %% %[2]d } } }
resource "azurerm_application_insights" "i" { count = %[1]d; name = "i${count.index}"; location = "West Europe" }
resource "aws_iam_role" "r" { count = %[1]d; name = "r${count.index}" }
resource "aws_subnet" "s" { count = %[1]d; cidr_block = "10.0.0.0/24" }
`

const cloudEstateConfig = `
system "estate" {}
class "data" { max_age = "100y"; personal = true; jurisdictions = ["EU"] }
terraform "infra" { path = "."; class = "data" }
`

// BenchmarkCloudControls gives the CPU time in which expiry, residency and encryption at rest are judged, on
// ASSAY_BENCH_RESOURCES resources. Growth is the cost of a resource there, over its cost among a quarter as many.
// Stores that are set up alike are judged once, so it also runs with no two buckets alike.
func BenchmarkCloudControls(b *testing.B) {
	size, err := strconv.Atoi(cmp.Or(os.Getenv("ASSAY_BENCH_RESOURCES"), "10000"))
	require.NoError(b, err)
	for _, periods := range []int{50, size} {
		b.Run(fmt.Sprint("periods=", periods), func(b *testing.B) {
			for b.Loop() {
				small, large := judgeEstate(b, size/4, periods), judgeEstate(b, size, periods)
				b.ReportMetric(large.Seconds(), "cpu-s")
				b.ReportMetric(large.Seconds()/small.Seconds()/4, "growth")
			}
		})
	}
}

func judgeEstate(b *testing.B, resources, periods int) time.Duration {
	w := newWorkspace(b, map[string]string{
		"assay.hcl": expandBlocks(cloudEstateConfig), "main.tf": expandBlocks(fmt.Sprintf(cloudEstate, resources/10, periods)),
	})
	cfg, p, err := (&configFlag{w.path("assay.hcl")}).loadWithPack()
	require.NoError(b, err)
	j := &judge.Judge{Pack: p, Only: []string{"storage-expiry", "residency-placement", "encryption-at-rest"}}
	job := &collectors.Job{Config: cfg, Now: time.Now(), Progress: func(string, ...any) {}}
	job.Plan, err = j.Plan(b.Context(), cfg, job.Now)
	require.NoError(b, err)
	snap := &snapshot.Snapshot{Version: snapshot.Version, Now: job.Now, Config: cfg}
	snap.Terraform = map[string]*snapshot.Terraform{"infra": terraform.Collect(b.Context(), job, cfg.Terraform["infra"])}

	before := processTime(b)
	input, err := judge.NewInput(snap)
	require.NoError(b, err)
	results, err := j.Decide(b.Context(), input)
	spent := processTime(b) - before
	require.NoError(b, err)
	require.Equal(b, verdict.Pass, results.Status)
	return spent
}

func processTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
