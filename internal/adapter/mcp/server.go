package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"remit.dev/remit/internal/adapter"
	"remit.dev/remit/internal/shim"
)

const (
	// lastWithHandshake is the last version of the protocol that opens with `initialize`.
	lastWithHandshake = "2025-11-25"

	stderrKept = 2 << 10
	// exitWait is how long a server that has closed its output is given to exit, and so to say why.
	exitWait = time.Second
)

// server is one process of a stdio server, and its one session.
type server struct {
	session *sdk.ClientSession
	conn    *stdio
	// why waits for the process to end, and explains that.
	why func() error
}

func (s *server) ended() bool { return s.conn.failure() != nil }

// start opens with the handshake, which a server of any age either takes or refuses with an error. An
// older server that is sent server/discover first may exit, or never answer.
func (a *Adapter) start(ctx context.Context) (*server, error) {
	s, err := a.launch(ctx, lastWithHandshake)
	if _, refused := errors.AsType[*jsonrpc.Error](err); refused {
		s, err = a.launch(ctx, "")
	}
	if err != nil {
		return nil, adapter.NotSentf("starting the MCP server: %w", err)
	}
	return s, nil
}

func (a *Adapter) launch(ctx context.Context, version string) (*server, error) {
	life, kill := context.WithCancel(a.life)
	process, err := a.container.Start(life, a.command, nil)
	if err != nil {
		kill()
		return nil, err
	}
	a.running.Go(func() { _, _ = process.Wait() })
	s := &server{conn: newStdio(process, func() { time.AfterFunc(exitWait, kill) })}
	said := make(chan struct{})
	var stderr string
	go func() {
		defer close(said)
		stderr = tail(process.Stderr)
	}()
	s.why = func() error {
		if cause := s.conn.failure(); errors.Is(cause, adapter.ErrTooLarge) {
			return cause
		}
		exit, err := process.Wait()
		<-said
		return a.explain(exit, err, stderr)
	}

	// Neither roots nor sampling is offered: a server gets what its Executor gives it.
	client := sdk.NewClient(&sdk.Implementation{Name: "remit", Version: "v1alpha1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	s.session, err = client.Connect(ctx, s.conn, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if err == nil {
		return s, nil
	}
	defer kill()
	switch cause := s.conn.failure(); {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("executor %q: %w", a.container.Executor, context.Cause(ctx))
	case cause != nil && !errors.Is(cause, errHungUp):
		return nil, s.why()
	default:
		return nil, fmt.Errorf("executor %q: %w", a.container.Executor, err)
	}
}

func (a *Adapter) explain(exit shim.Exit, err error, stderr string) error {
	if errors.Is(err, context.Canceled) {
		err = fmt.Errorf("%s, the server of executor %q, closed its output", a.command[0], a.container.Executor)
	}
	err = cmp.Or(a.container.Died(a.command[0], exit, err),
		fmt.Errorf("%s, the server of executor %q, exited with code %d", a.command[0], a.container.Executor, exit.Code))
	if stderr == "" {
		return err
	}
	return fmt.Errorf("%w: %s", err, stderr)
}

// tail reads to the end, and returns the last lines. It never begins in mid-line, where the rest of a
// credential would escape masking.
func tail(r io.Reader) string {
	var kept []byte
	cut := false
	for buffer := make([]byte, 4<<10); ; {
		n, err := r.Read(buffer)
		if kept = append(kept, buffer[:n]...); len(kept) > stderrKept {
			kept, cut = kept[len(kept)-stderrKept:], true
		}
		if err != nil {
			break
		}
	}
	text := string(kept)
	if cut {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.TrimSpace(text)
}
