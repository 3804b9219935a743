package runner

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"
)

const (
	// FencePatience is how long a work pod's network may stay open before the cluster is taken to enforce nothing.
	FencePatience = 30 * time.Second
	// probeTime is how long a connection may take before it counts as dropped.
	probeTime = 250 * time.Millisecond
)

var errUnfenced = errors.New("the work pod's NetworkPolicy is not enforced, or another policy opens its network, so no workspace code has run; " +
	"install an enforcer, or accept an open network with the manager's --network-policy=off")

// openCanary listens on a port that serves only to be forbidden to the work pod.
func openCanary(ctx context.Context, ip string) (uint16, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(ip, "0"))
	if err != nil {
		return 0, err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	address, err := netip.ParseAddrPort(listener.Addr().String())
	return address.Port(), err
}

// Fence is a work pod's NetworkPolicy, which an enforcer applies only some time after the pod has started.
type Fence struct {
	// Canary is an address of the runner that the policy forbids. It is empty if there is no policy.
	Canary string
	// Patience is how long that address may stay within reach.
	Patience time.Duration
}

// Await returns once the policy is enforced. No command reaches the pod before its relay starts, so none runs unfenced.
func (f Fence) Await(ctx context.Context, door string) error {
	if f.Canary == "" {
		return nil
	}
	reaches := func(address string) bool {
		conn, err := (&net.Dialer{Timeout: probeTime}).DialContext(ctx, "tcp", address)
		if err == nil {
			_ = conn.Close()
		}
		return err == nil
	}
	var open time.Time
	for began := time.Now(); ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		// The runner's own policy shuts both ports until it knows this pod, so the canary counts only while the door is open.
		switch {
		case time.Since(began) > relayPatience:
			return fmt.Errorf("the work pod's NetworkPolicy was not seen to be enforced within %s: the pod must reach its runner at %s, and not at %s", relayPatience, door, f.Canary)
		case !reaches(door):
			open = time.Time{}
		case !reaches(f.Canary):
			if reaches(door) {
				return nil
			}
		case open.IsZero():
			open = time.Now()
		case time.Since(open) > f.Patience:
			return errUnfenced
		}
	}
	return context.Cause(ctx)
}
