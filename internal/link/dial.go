package link

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const (
	beat = 500 * time.Millisecond
	// silence is how long an open stream may go unanswered before it is given up for a new one.
	silence = 10 * time.Second

	firstRetry = 10 * time.Millisecond
	lastRetry  = time.Second
)

// Target is how a runner reaches the manager.
type Target struct {
	Address string
	// Certificate is the manager's, in PEM.
	Certificate []byte
	// Token is asked each time, since the kubelet renews it.
	Token func() ([]byte, error)
}

// Run keeps the stream open, across breaks and changes of leader, until ctx ends or the runner is
// dismissed. It asks for the task once ready is closed.
func (c *Client) Run(ctx context.Context, target Target, ready <-chan struct{}) error {
	trust, err := Trusting(target.Certificate)
	if err != nil {
		return err
	}
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		began := time.Now()
		err := c.session(ctx, target, trust, ready)
		if status.Code(err) == codes.PermissionDenied {
			return fmt.Errorf("the manager says: %s", status.Convert(err).Message())
		}
		if time.Since(began) > lastRetry {
			wait = firstRetry
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(wait/2 + rand.N(wait/2)):
			slog.Info("reconnecting to the manager", "cause", err)
		}
	}
}

// open dials afresh: only the leader listens, and each new connection may reach another replica. The
// stream lasts until ctx ends.
func (t Target) open(ctx context.Context, trust *tls.Config) (grpc.ClientStream, error) {
	token, err := t.Token()
	if err != nil {
		return nil, err
	}
	conn, err := grpc.NewClient("passthrough:///"+t.Address, grpc.WithTransportCredentials(credentials.NewTLS(trust)), grpc.WithNoProxy(),
		grpc.WithConnectParams(grpc.ConnectParams{MinConnectTimeout: 3 * time.Second}),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(codec{}), grpc.MaxCallRecvMsgSize(maxMessage)))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return conn.NewStream(metadata.AppendToOutgoingContext(ctx, tokenHeader, string(token)), &attach, "/"+service+"/"+attach.StreamName)
}

// Vouch returns nil only if the manager says that a token is that of this runner's work pod.
func (t Target) Vouch(ctx context.Context, token string) error {
	if token == "" {
		return errors.New("no token")
	}
	_, err := t.exchange(ctx, &Up{Vouch: token})
	return err
}

func (c *Client) session(ctx context.Context, target Target, trust *tls.Config, ready <-chan struct{}) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	stream, err := target.open(ctx, trust)
	if err != nil {
		return err
	}
	// Each stream repeats the door, since a manager keeps it only in memory.
	if c.Door != nil && !c.assigned() {
		_ = stream.SendMsg(&Up{Door: c.Door})
	}

	watchdog := time.AfterFunc(silence, func() { end(errors.New("the manager has gone silent")) })
	watchdog.Stop()
	defer watchdog.Stop()
	answered := make(chan struct{})
	go func() {
		select {
		case <-ready:
			watchdog.Reset(silence)
			c.report(ctx, stream, answered)
		case <-ctx.Done():
		}
	}()
	for first := true; ; first = false {
		var down Down
		if err := stream.RecvMsg(&down); err != nil {
			return err
		}
		watchdog.Reset(silence)
		c.receive(&down)
		if first {
			close(answered)
		}
	}
}

// report sends what the manager has not stored, then each new entry, and a beat while there is none. It
// leaves a failure to the receiving side, which learns its cause.
func (c *Client) report(ctx context.Context, stream grpc.ClientStream, answered <-chan struct{}) {
	if stream.SendMsg(&Up{Resume: c.assigned()}) != nil {
		return
	}
	select {
	case <-answered:
	case <-ctx.Done():
		return
	}
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for sent := 0; ; {
		up := c.unsent(sent)
		if stream.SendMsg(up) != nil {
			return
		}
		sent = up.From + len(up.Entries)
		select {
		case <-c.news:
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}
