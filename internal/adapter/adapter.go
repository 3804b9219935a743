// Package adapter is what the broker asks of a mechanism. Each mechanism is a package below it.
package adapter

import (
	"context"
	"errors"
	"fmt"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/expr"
	"remit.dev/remit/internal/value"
)

// MaxReply is the size of the largest reply to one call.
const MaxReply = 32 << 20

// Adapter makes the calls of one Executor. It must be safe for concurrent use.
type Adapter interface {
	// Prepare makes a request from a binding and the call's variables, and sends nothing.
	Prepare(ctx context.Context, binding *v1alpha1.Binding, vars *expr.Vars) (Send, error)
	// Close ends whatever the adapter has started.
	Close()
}

// Send sends a prepared request, once. Unless its error is a NotSent or an Answered, nobody knows
// whether the request took effect.
type Send func(ctx context.Context) (Reply, error)

// Reply is a mechanism's answer.
type Reply struct {
	// Whole is what a binding's transform is given.
	Whole map[string]any
	// Default is the call's value if there is no transform.
	Default any
}

// Unsafe marks an input that a request can't carry as mere data.
type Unsafe struct{ error }

// Unsafef makes an Unsafe.
func Unsafef(format string, args ...any) error { return Unsafe{fmt.Errorf(format, args...)} }

// NotSent marks a request that provably never reached its tool.
type NotSent struct{ error }

// NotSentf makes a NotSent.
func NotSentf(format string, args ...any) error { return NotSent{fmt.Errorf(format, args...)} }

// Answered marks a tool's own word that it failed.
type Answered struct{ error }

// Answeredf makes an Answered.
func Answeredf(format string, args ...any) error { return Answered{fmt.Errorf(format, args...)} }

// Is reports whether err is marked as an E.
func Is[E Unsafe | NotSent | Answered](err error) bool {
	var target E
	return errors.As(err, &target)
}

// ErrTooLarge says that a reply passed MaxReply.
var ErrTooLarge = fmt.Errorf("the output passed the limit of %s for one call; have the tool filter or page it", value.Size(MaxReply))
