package expr

import (
	"context"
	"fmt"
	"runtime/metrics"
	"time"

	"remit.dev/remit/internal/value"
)

const (
	// MaxMemory is how far the heap may grow under one evaluation of CEL or jq.
	MaxMemory = 384 << 20

	weighEvery = 5 * time.Millisecond
)

var errMemory = fmt.Errorf("passed the limit of %s of memory", value.Size(MaxMemory))

// withMemoryLimit returns a context that ends once the heap has grown by MaxMemory. Neither library counts
// its own, so the process is weighed, and only under an evaluation that is not over at once.
func withMemoryLimit(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	watch := time.AfterFunc(weighEvery, func() {
		ticker := time.NewTicker(weighEvery)
		defer ticker.Stop()
		for least := heap(); ; least = min(least, heap()) {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			if heap() > least+MaxMemory {
				cancel(errMemory)
			}
		}
	})
	return ctx, func() {
		watch.Stop()
		cancel(nil)
	}
}

// heap is what the last collection found in use, so that garbage counts against nobody.
func heap() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
