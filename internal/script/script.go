// Package script is the sandbox in which JavaScript runs, with the capabilities that it is given and nothing else.
package script

import (
	"context"
	"errors"
)

// Admit holds a call to the contract, without making it. Calls are admitted one at a time, in the order in
// which the script makes them. Each do that it returns must be called, once, and may overlap others.
type Admit func(ctx context.Context, capability string, input map[string]any) (do func(context.Context) (any, error), err error)

// Program is a script and what it is given.
type Program struct {
	// Source is the body of an async function.
	Source       string
	Input        map[string]any
	Capabilities []string
	Admit        Admit
	// Log takes each line of console.log. It may be nil.
	Log func(line string)
}

// Run returns what the script returns. If the script lets a call's error escape, the error wraps that one.
func Run(ctx context.Context, program Program) (any, error) { return nil, errors.New("draft") }

// Check reports a syntax error with its line, or two capabilities that would have the same function. It runs nothing.
func Check(source string, capabilities []string) error { return nil }
