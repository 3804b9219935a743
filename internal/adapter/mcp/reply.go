package mcp

import (
	"cmp"
	"fmt"
	"strings"

	"remit.dev/remit/internal/adapter"
	"remit.dev/remit/internal/value"
)

// reply makes {text, data} of a tool's result.
func reply(tool string, result map[string]any) (adapter.Reply, error) {
	blocks, _ := result["content"].([]any)
	texts := make([]string, 0, len(blocks))
	for _, block := range blocks {
		text, err := textOf(block)
		if err != nil {
			return adapter.Reply{}, adapter.Answeredf("tool %q: %w", tool, err)
		}
		texts = append(texts, text)
	}
	text, data := strings.Join(texts, "\n"), result["structuredContent"]
	if result["isError"] == true {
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
	return "", fmt.Errorf("it sent content of type %v, which has no text", fields["type"])
}
