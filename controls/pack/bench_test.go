package pack_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/controls/pack"
)

// BenchmarkLoad is the cost that every command pays before it reads anything.
func BenchmarkLoad(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		_, err := pack.Load(pack.Builtin())
		require.NoError(b, err)
	}
}
