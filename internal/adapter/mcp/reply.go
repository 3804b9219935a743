package mcp

import (
	"cmp"
	"fmt"
	"strings"

	"remit.dev/remit/internal/adapter"
	"remit.dev/remit/internal/value"
)

// reply makes {text, data} of a tool's result. The text is masked before it is read as JSON, after which
// a credential that is a number or an object would not be recognised.
func reply(tool string, result map[string]any, mask func(string) string) (adapter.Reply, error) {
	blocks, _ := result["content"].([]any)
	texts := make([]string, 0, len(blocks))
	failed := result["isError"] == true
	for _, block := range blocks {
		if text, err := textOf(block); err == nil {
			texts = append(texts, text)
		} else if !failed {
			return adapter.Reply{}, adapter.Answeredf("the call was made, but tool %q sent %w", tool, err)
		}
	}
	text, data := mask(strings.Join(texts, "\n")), result["structuredContent"]
	if failed {
		return adapter.Reply{}, adapter.Answeredf("tool %q failed: %s", tool, cmp.Or(text, value.Text(data)))
	}
	if data == nil {
		// Text that is not JSON leaves data null.
		data, _ = value.DecodeText(text)
	}
	r := adapter.Reply{Whole: map[string]any{"text": text, "data": data}, Default: data}
	if data == nil {
		r.Default = text
	}
	return r, nil
}

func textOf(block any) (string, error) {
	fields, _ := block.(map[string]any)
	resource, _ := fields["resource"].(map[string]any)
	for _, candidate := range []any{fields["text"], resource["text"], fields["uri"]} {
		if text, ok := candidate.(string); ok {
			return text, nil
		}
	}
	return "", fmt.Errorf("content of type %v, which has no text", fields["type"])
}
