package runner

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"time"
)

const (
	// fencePatience is how long a work pod waits for a policy that is not required. A cluster that enforces none pays it in full.
	fencePatience = 5 * time.Second
	// probeTime is how long a connection may take before it counts as dropped.
	probeTime = 250 * time.Millisecond
)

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
	// Required makes it an error that the policy is not enforced.
	Required bool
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
		case !f.Required && time.Since(open) > fencePatience:
			slog.Warn("going on, though nothing has enforced this pod's NetworkPolicy", "waited", fencePatience)
			return nil
		}
	}
	return context.Cause(ctx)
}
