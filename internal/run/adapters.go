package run

import (
	"context"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/adapter"
	"remit.dev/remit/internal/adapter/cli"
	"remit.dev/remit/internal/adapter/mcp"
	"remit.dev/remit/internal/resolution"
)

// adapters is the one place that knows every mechanism.
func (a *Attempt) adapters(ctx context.Context) map[string]adapter.Adapter {
	adapters := map[string]adapter.Adapter{}
	for i := range a.Header.Resolution.Executors {
		executor := &a.Header.Resolution.Executors[i]
		switch executor.Spec.Mechanism() {
		case v1alpha1.MechanismCLI:
			adapters[executor.Name] = cli.New(a.container(executor))
		case v1alpha1.MechanismMCP:
			server := mcp.New(a.container(executor), executor.Spec.MCP.Command)
			go server.Warm(ctx)
			adapters[executor.Name] = server
		}
	}
	return adapters
}

func (a *Attempt) container(executor *resolution.Executor) *adapter.Container {
	_, options := executor.Spec.Container()
	c := &adapter.Container{Executor: executor.Name, Host: a.Hosts[executor.Name], Env: options.Env, Secrets: a.Secrets}
	if a.Limited {
		limits := resolution.Resources(options.Resources).Limits
		c.MemoryLimit = limits.Memory().String()
	}
	return c
}
