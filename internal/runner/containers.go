package runner

import (
	"context"
	"errors"
	"net"
	"sync"

	"golang.org/x/sync/errgroup"

	"remit.dev/remit/internal/run"
	"remit.dev/remit/internal/shim"
)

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
			attempt.Workspace, attempt.Unpack = files{host}, files{host}.unpack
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
