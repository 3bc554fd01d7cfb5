package eval

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/uuid"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// A function that is in none of the tables gives an unknown value: timestamp, uuid and bcrypt, and those of providers.

var conversions = map[string]cty.Type{
	"tobool": cty.Bool, "tonumber": cty.Number, "tostring": cty.String,
	"tolist": cty.List(cty.DynamicPseudoType), "tomap": cty.Map(cty.DynamicPseudoType), "toset": cty.Set(cty.DynamicPseudoType),
}

var rearrangers = map[string]function.Function{
	"chunklist": stdlib.ChunklistFunc, "concat": stdlib.ConcatFunc, "flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc,
	"merge": stdlib.MergeFunc, "reverse": stdlib.ReverseListFunc, "setproduct": stdlib.SetProductFunc,
	"slice": stdlib.SliceFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
}

var computers = map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc, "max": stdlib.MaxFunc,
	"min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "signum": stdlib.SignumFunc,
	"sum": define(sum, cty.DynamicPseudoType),

	"chomp": stdlib.ChompFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc, "indent": stdlib.IndentFunc,
	"join": stdlib.JoinFunc, "lower": stdlib.LowerFunc, "regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc,
	"split": stdlib.SplitFunc, "strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc,
	"trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc,
	"trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc, "replace": define(replace, cty.String, cty.String, cty.String),
	"startswith": textTest(strings.HasPrefix), "endswith": textTest(strings.HasSuffix), "strcontains": textTest(strings.Contains),

	"contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc, "range": stdlib.RangeFunc, "sort": stdlib.SortFunc,
	"setintersection": stdlib.SetIntersectionFunc, "setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc,
	"alltrue": define(allTrue, cty.List(cty.Bool)), "anytrue": define(anyTrue, cty.List(cty.Bool)),
	"index":     define(indexOf, cty.DynamicPseudoType, cty.DynamicPseudoType),
	"matchkeys": define(matchKeys, cty.List(cty.DynamicPseudoType), cty.List(cty.DynamicPseudoType), cty.List(cty.DynamicPseudoType)),
	"transpose": define(transpose, cty.Map(cty.List(cty.String))),

	"csvdecode": stdlib.CSVDecodeFunc, "jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc,
	"yamldecode": yaml.YAMLDecodeFunc, "yamlencode": yaml.YAMLEncodeFunc, "urlencode": textChange(url.QueryEscape),
	"base64decode": define(base64Decode, cty.String),
	"base64encode": textChange(base64Text),

	"md5": digest(md5.New, hex.EncodeToString), "sha1": digest(sha1.New, hex.EncodeToString), "uuidv5": uuid.V5Func,
	"sha256": digest(sha256.New, hex.EncodeToString), "base64sha256": digest(sha256.New, base64.StdEncoding.EncodeToString),
	"sha512": digest(sha512.New, hex.EncodeToString), "base64sha512": digest(sha512.New, base64.StdEncoding.EncodeToString),

	"basename": textChange(filepath.Base), "dirname": textChange(filepath.Dir),
	"formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc, "timecmp": define(timeCompare, cty.String, cty.String),
	"cidrhost": cidr.HostFunc, "cidrnetmask": cidr.NetmaskFunc, "cidrsubnet": cidr.SubnetFunc, "cidrsubnets": cidr.SubnetsFunc,
}
