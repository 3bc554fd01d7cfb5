package terraform_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var benchResources = flag.Int("resources", 10_000, "the size of the generated root module in benchmarks")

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

// BenchmarkGrowth reports how much longer ten times the resources take to collect: 10 is linear.
func BenchmarkGrowth(b *testing.B) {
	timed := func(dir string, resources int) time.Duration {
		start := time.Now()
		source := collect(b, dir, "", "aws_s3_bucket bucket region tags.data_class",
			"aws_s3_bucket_versioning bucket versioning_configuration",
			"aws_s3_bucket_lifecycle_configuration bucket rule", "aws_cloudwatch_log_group name retention_in_days")
		took := time.Since(start)
		require.Empty(b, causes(source))
		require.InEpsilon(b, resources, len(valuesOf(source)), 0.1)
		return took
	}
	usual, tenfold := estate(*benchResources).write(b), estate(*benchResources*10).write(b)
	var small, large time.Duration
	for b.Loop() {
		small += timed(usual, *benchResources)
		large += timed(tenfold, *benchResources*10)
	}
	b.ReportMetric(small.Seconds()/float64(b.N), "s/usual")
	b.ReportMetric(large.Seconds()/small.Seconds(), "x-tenfold")
}
