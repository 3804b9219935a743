package script

import (
	"context"
	"fmt"
)

// places bound the sandboxes of a process, by how many scripts wait above them: a plan's, and eight code bindings.
// A script waits only for a place at the next depth, so those that hold one never wait for each other in a circle.
var places = func() (depths []chan struct{}) {
	for _, size := range []int{16, 16, 4, 4, 4, 4, 4, 4, 4} {
		depths = append(depths, make(chan struct{}, size))
	}
	return depths
}()

type depthKey struct{}

// takePlace waits for a script's turn, and returns the context for its calls.
func takePlace(ctx context.Context) (_ context.Context, leave func(), _ error) {
	depth, _ := ctx.Value(depthKey{}).(int)
	if depth == len(places) {
		return nil, nil, fmt.Errorf("scripts call one another past the limit of %d deep", len(places))
	}
	select {
	case places[depth] <- struct{}{}:
		return context.WithValue(ctx, depthKey{}, depth+1), func() { <-places[depth] }, nil
	case <-ctx.Done():
		return nil, nil, context.Cause(ctx)
	}
}
