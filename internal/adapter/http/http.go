// Package http is a draft.
package http

import (
	"context"
	"errors"

	"remit.dev/remit/internal/adapter"
	"remit.dev/remit/internal/remote"
)

// Adapter is a draft.
type Adapter struct{ endpoint *remote.Endpoint }

// New returns the adapter of a server.
func New(endpoint *remote.Endpoint) *Adapter { return &Adapter{endpoint} }

// Close drops the connections.
func (a *Adapter) Close() { a.endpoint.Close() }

// Prepare fills in a binding.
func (a *Adapter) Prepare(context.Context, *adapter.Request) (adapter.Send, error) {
	return nil, errors.New("draft")
}
