package code

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// SideBySide does n jobs on all processors. Its goroutines last, since parsing and evaluating need deep stacks.
func SideBySide(n int, job func(i int)) {
	var taken atomic.Int64
	work := func() {
		for i := int(taken.Add(1)) - 1; i < n; i = int(taken.Add(1)) - 1 {
			job(i)
		}
	}
	var others sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}
