// Package mcp is the adapter that calls the tools of MCP servers.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"remit.dev/remit/internal/adapter"
	"remit.dev/remit/internal/expr"
	"remit.dev/remit/internal/remote"
	"remit.dev/remit/internal/value"
)

// Adapter calls the tools of one Executor's server, which it starts, and starts again if it ends.
type Adapter struct {
	container *adapter.Container
	command   []string

	// life ends every server that the adapter has started.
	life    context.Context
	close   context.CancelFunc
	running sync.WaitGroup
	// current is a lock that a caller can stop waiting for, around the latest server, which may be nil.
	current chan *server
}

// New returns the adapter of a stdio server.
func New(container *adapter.Container, command []string) *Adapter {
	a := &Adapter{container: container, command: command, current: make(chan *server, 1)}
	a.life, a.close = context.WithCancel(context.Background())
	a.current <- nil
	return a
}

// Close ends the server, and waits for that: a host that exited first would leave the server's children.
func (a *Adapter) Close() {
	a.close()
	// Once the lock has been free, no server is starting, and none can.
	a.current <- <-a.current
	a.running.Wait()
}

// Warm starts the server ahead of the first call, which reports any failure by trying again.
func (a *Adapter) Warm(ctx context.Context) { _, _ = a.server(ctx) }

func (a *Adapter) server(ctx context.Context) (s *server, err error) {
	select {
	case s = <-a.current:
	case <-ctx.Done():
		return nil, adapter.NotSentf("the MCP server of executor %q is still starting: %w", a.container.Executor, context.Cause(ctx))
	}
	if s == nil || s.ended() {
		s, err = a.start(ctx)
	}
	a.current <- s
	return s, err
}

// Prepare fills in a binding's arguments.
func (a *Adapter) Prepare(ctx context.Context, request *adapter.Request) (adapter.Send, error) {
	binding, vars := request.Binding, request.Vars
	arguments, _ := vars.ResolveName(expr.Input)
	if binding.MCP.Arguments != nil {
		var err error
		if arguments, err = expr.Expand(ctx, value.Of(binding.MCP.Arguments), vars); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context) (adapter.Reply, error) {
		return a.call(ctx, &sdk.CallToolParams{Name: binding.MCP.Tool, Arguments: arguments})
	}, nil
}

func (a *Adapter) call(ctx context.Context, params *sdk.CallToolParams) (adapter.Reply, error) {
	s, err := a.server(ctx)
	if err != nil {
		return adapter.Reply{}, err
	}
	tapped, result := tap(ctx)
	_, err = s.session.CallTool(tapped, params)
	if err == nil && *result == nil {
		return adapter.Reply{}, fmt.Errorf("tool %q answered without a finished result", params.Name)
	}
	if err == nil {
		return reply(params.Name, *result, a.container.Secrets.Mask)
	}
	if ctx.Err() != nil {
		return adapter.Reply{}, context.Cause(ctx)
	}
	if s.ended() {
		return adapter.Reply{}, s.why()
	}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return adapter.Reply{}, adapter.Answeredf("tool %q: %s (MCP error %d)", params.Name, refusal.Message, refusal.Code)
	}
	return adapter.Reply{}, err
}

// NewRemote returns the adapter of a remote server.
func NewRemote(*remote.Endpoint) *Adapter { panic("draft") }
