package expr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"

	"github.com/itchyny/gojq"

	"remit.dev/remit/internal/value"
)

// Filter is a jq filter. It has no environment, files or modules.
type Filter struct {
	source string
	code   *gojq.Code
}

// CompileFilter checks a jq filter.
func CompileFilter(source string) (*Filter, error) {
	query, err := gojq.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("jq filter %s: %w", quote(source), err)
	}
	code, err := gojq.Compile(query)
	if err != nil {
		return nil, fmt.Errorf("jq filter %s: %w", quote(source), err)
	}
	return &Filter{source: source, code: code}, nil
}

// Apply returns the one value that the filter makes of v, or null if it makes none.
func (f *Filter) Apply(ctx context.Context, v any) (any, error) {
	outputs := f.code.RunWithContext(ctx, v)
	var first any
	for n := 0; ; n++ {
		output, ok := outputs.Next()
		if !ok {
			return settle(first), nil
		}
		err, failed := output.(error)
		switch {
		case failed && ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case !failed && n > 0:
			err = errors.New("it gives several values; wrap it in [ ] to make a list of them")
		case !failed:
			first = output
			continue
		}
		return nil, fmt.Errorf("jq filter %s: %w", quote(f.source), err)
	}
}

// settle brings jq's numbers into the form of a value, so that 4/2 is the same 2 as any other.
func settle(v any) any {
	settled, _ := value.Map(v, func(leaf any) (any, bool) {
		switch n := leaf.(type) {
		case float64:
			return value.Float(n), true
		case json.Number:
			return value.Number(string(n)), true
		case *big.Int:
			return value.Number(n.String()), true
		default:
			return leaf, false
		}
	})
	return settled
}
