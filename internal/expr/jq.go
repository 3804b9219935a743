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

// maxOutputDepth is that of a JSON decoder, to which the code that walks values is written.
const maxOutputDepth = 10_000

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
	// jq's own fromjson is slower, and makes numbers that must then be settled in a copy of the whole.
	query.FuncDefs = append([]*gojq.FuncDef{{Name: "fromjson", Body: &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: "_decode"}}}}}, query.FuncDefs...)
	code, err := gojq.Compile(query, gojq.WithFunction("_decode", 0, 0, fromJSON))
	if err != nil {
		return nil, fmt.Errorf("jq filter %s: %w", quote(source), err)
	}
	return &Filter{source: source, code: code}, nil
}

func fromJSON(v any, _ []any) any {
	text, ok := v.(string)
	if !ok {
		return fmt.Errorf("fromjson takes a string, not %s", value.Kind(v))
	}
	decoded, err := value.DecodeText(text)
	if err != nil {
		return fmt.Errorf("fromjson: %q is not JSON: %w", value.Line(text, 60), err)
	}
	return decoded
}

// Apply returns the one value that the filter makes of v, or null if it makes none.
func (f *Filter) Apply(ctx context.Context, v any) (any, error) {
	bounded, release := withMemoryLimit(ctx)
	defer release()
	outputs := f.code.RunWithContext(bounded, v)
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
		case failed && bounded.Err() != nil:
			err = errMemory
		case !failed && value.Deeper(output, maxOutputDepth):
			err = fmt.Errorf("its value is nested more than %d levels deep", maxOutputDepth)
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
