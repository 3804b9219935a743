// Command remit checks and runs manifests without a cluster, and reads tasks in one.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"remit.dev/remit/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal ends the work in good order, and a second ends the process.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
