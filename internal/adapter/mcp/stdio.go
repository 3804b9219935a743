package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"remit.dev/remit/internal/adapter"
	"remit.dev/remit/internal/shim"
	"remit.dev/remit/internal/value"
)

var errHungUp = errors.New("the session was closed")

// stdio carries a session over a process's standard streams. It stands in for the SDK's own transport so
// that a tool's result is decoded once, with its integers whole, and so that a server which logs to its
// standard output still works.
type stdio struct {
	process *shim.Process
	lines   *bufio.Reader
	hangUp  func()
	writing chan struct{}

	mu     sync.Mutex
	taps   map[jsonrpc.ID]*map[string]any
	failed error
}

func newStdio(process *shim.Process, hangUp func()) *stdio {
	return &stdio{
		process: process, lines: bufio.NewReaderSize(process.Stdout, 64<<10), hangUp: sync.OnceFunc(hangUp),
		writing: make(chan struct{}, 1), taps: map[jsonrpc.ID]*map[string]any{},
	}
}

type tapKey struct{}

// tap makes the result of a call that is sent with the returned context appear in the returned place.
func tap(ctx context.Context) (context.Context, *map[string]any) {
	result := new(map[string]any)
	return context.WithValue(ctx, tapKey{}, result), result
}

func (s *stdio) Connect(context.Context) (sdk.Connection, error) { return s, nil }

func (*stdio) SessionID() string { return "" }

func (s *stdio) Close() error {
	_ = s.fail(errHungUp)
	return s.process.Stdin.Close()
}

// fail keeps the first cause for which the connection ended.
func (s *stdio) fail(err error) error {
	s.hangUp()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failed == nil {
		s.failed = err
	}
	return err
}

func (s *stdio) failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failed
}

func (s *stdio) Write(ctx context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	request, _ := message.(*jsonrpc.Request)
	if result, ok := ctx.Value(tapKey{}).(*map[string]any); ok && request != nil && request.IsCall() {
		s.mu.Lock()
		s.taps[request.ID] = result
		s.mu.Unlock()
	}

	// A server that has stopped reading must not hold the caller past its deadline.
	select {
	case s.writing <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	written := make(chan error, 1)
	go func() {
		defer func() { <-s.writing }()
		_, err := s.process.Stdin.Write(append(line, '\n'))
		if err != nil {
			err = s.fail(err)
		}
		written <- err
	}()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *stdio) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, err := s.readLine()
		if err != nil {
			return nil, s.fail(err)
		}
		decoded, _ := value.Decode(line)
		fields, _ := decoded.(map[string]any)
		if fields["jsonrpc"] == nil {
			continue
		}
		if response := s.divert(fields); response != nil {
			return response, nil
		}
		if message, err := jsonrpc.DecodeMessage(line); err == nil {
			return message, nil
		}
	}
}

// divert hands a tool's finished result to its tap, and returns an empty one for the SDK.
func (s *stdio) divert(fields map[string]any) *jsonrpc.Response {
	number, ok := fields["id"].(int)
	if !ok || fields["method"] != nil {
		return nil
	}
	id, _ := jsonrpc.MakeID(float64(number))
	s.mu.Lock()
	place := s.taps[id]
	delete(s.taps, id)
	s.mu.Unlock()

	result, ok := fields["result"].(map[string]any)
	if place == nil || !ok || result["resultType"] == "input_required" {
		return nil
	}
	*place = result
	return &jsonrpc.Response{ID: id, Result: json.RawMessage(`{"content":[]}`)}
}

func (s *stdio) readLine() ([]byte, error) {
	var parts [][]byte
	for size := 0; ; {
		part, err := s.lines.ReadSlice('\n')
		if size += len(part); size > adapter.MaxReply {
			return nil, adapter.ErrTooLarge
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			parts = append(parts, slices.Clone(part))
		case err != nil && (size == 0 || !errors.Is(err, io.EOF)):
			return nil, err
		default:
			return slices.Concat(append(parts, part)...), nil
		}
	}
}
