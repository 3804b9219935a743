package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"remit.dev/remit/internal/adapter"
	"remit.dev/remit/internal/run"
	"remit.dev/remit/internal/shim"
)

// UnpackCommand is the argument with which the runner's program unpacks a workspace from its standard
// input, in the container that holds the files.
const UnpackCommand = "unpack"

// connect waits for the shim of every container. They all end when this process does.
func connect(ctx context.Context, config Config, attempt *run.Attempt) error {
	group, ctx := errgroup.WithContext(ctx)
	var mu sync.Mutex
	attempt.Hosts = map[string]shim.Host{}
	for executor, socket := range config.Tools {
		group.Go(func() error {
			host, err := accept(ctx, socket)
			mu.Lock()
			defer mu.Unlock()
			attempt.Hosts[executor] = host
			return err
		})
	}
	if config.Workspace != "" {
		group.Go(func() error {
			host, err := accept(ctx, config.Workspace)
			attempt.Workspace = host
			attempt.Unpack = func(ctx context.Context, fetched io.Reader) (string, error) { return unpack(ctx, host, fetched) }
			return err
		})
	}
	return group.Wait()
}

// accept takes one connection and removes the socket, before any command has run that could dial it.
func accept(ctx context.Context, socket string) (shim.Host, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	conn, err := listener.Accept()
	if err != nil {
		return nil, errors.Join(context.Cause(ctx), err)
	}
	return shim.NewRemote(conn), nil
}

func unpack(ctx context.Context, host shim.Host, fetched io.Reader) (string, error) {
	// That container has this one's image, and so this program at the same path.
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	process, err := host.Start(ctx, shim.Command{Args: []string{self, UnpackCommand}})
	if err != nil {
		return "", err
	}
	go func() {
		// If either side fails, the other sees its stream end early and says so.
		_, _ = io.Copy(process.Stdin, fetched)
		_ = process.Stdin.Close()
	}()
	complaint, readErr := adapter.ReadAll(process.Stderr)
	commit, err := adapter.ReadAll(process.Stdout)
	exit, waitErr := process.Wait()
	switch err := errors.Join(waitErr, readErr, err); {
	case waitErr != nil:
		return "", waitErr
	case err != nil:
		return "", err
	case exit.Signal != "":
		return "", fmt.Errorf("the checkout was %s; if the repository is large, set a depth", exit.Signal)
	case exit.Code != 0:
		return "", errors.New(strings.TrimSpace(string(complaint)))
	}
	return strings.TrimSpace(string(commit)), nil
}
