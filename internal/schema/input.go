package schema

import (
	"fmt"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"remit.dev/remit/internal/suggest"
)

// Admit fills an input's defaults, and holds it to the schema. It returns the workspace paths in it.
//
// Unlike Validate it refuses a field that the schema does not list, unless the schema says what to do
// with such fields: a mistyped name must not fall back to a default, nor an unreviewed one reach a tool.
func (s *Schema) Admit(input map[string]any) (filled map[string]any, paths []string, err error) {
	if s == nil {
		return input, nil, nil
	}
	for _, name := range slices.Sorted(maps.Keys(input)) {
		if err := s.Knows(name); err != nil {
			return nil, nil, err
		}
	}
	filled = withDefaults(s.root, input)
	paths, err = s.Validate(filled)
	return filled, paths, err
}

// Knows returns an error, with the likely fix, if an input can't have a field of this name.
func (s *Schema) Knows(name string) error {
	if s == nil || property(s.root, name) != nil {
		return nil
	}
	var names []string
	listed := false
	for _, node := range gather(s.root, true) {
		allowed, isBool := node.AdditionalProperties.(bool)
		open := allowed || !isBool && node.AdditionalProperties != nil
		if open || len(node.PatternProperties) > 0 || node.UnevaluatedProperties != nil ||
			node.Properties[name] != nil || slices.Contains(node.Required, name) {
			return nil
		}
		listed = listed || node.Properties != nil
		names = slices.AppendSeq(names, maps.Keys(node.Properties))
	}
	if !listed {
		return nil
	}
	hint := suggest.Hint(name, names)
	if hint == "" {
		slices.Sort(names)
		hint = fmt.Sprintf("; its fields are %q", names[:min(len(names), 20)])
	}
	return fmt.Errorf("the input has no field %q%s", name, hint)
}

// Required returns the fields that a caller must give.
func (s *Schema) Required() []string {
	if s == nil {
		return nil
	}
	var names []string
	for _, node := range gather(s.root, false) {
		for _, name := range node.Required {
			if defaultOf(property(s.root, name)) == nil {
				names = append(names, name)
			}
		}
	}
	return names
}

// MayBeEmpty reports whether the input's field at path can be absent, null or a list without items.
func (s *Schema) MayBeEmpty(path []string) bool {
	if s == nil {
		return len(path) > 0
	}
	node := s.root
	for _, name := range path {
		required := slices.ContainsFunc(gather(node, false), func(n *jsonschema.Schema) bool {
			return slices.Contains(n.Required, name)
		})
		if node = property(node, name); !required && defaultOf(node) == nil {
			return true
		}
	}
	return slices.ContainsFunc(gather(node, false), func(n *jsonschema.Schema) bool {
		if n.Types == nil {
			return false
		}
		types := n.Types.ToStrings()
		return slices.Contains(types, "null") || slices.Contains(types, "array") && (n.MinItems == nil || *n.MinItems == 0)
	})
}

// gather returns node and the schemas that apply to the same value: always, or also in some cases.
func gather(node *jsonschema.Schema, alternatives bool) []*jsonschema.Schema {
	var nodes []*jsonschema.Schema
	seen := map[*jsonschema.Schema]bool{nil: true}
	for queue := []*jsonschema.Schema{node}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if seen[n] {
			continue
		}
		seen[n] = true
		nodes = append(nodes, n)
		queue = append(append(queue, n.Ref), n.AllOf...)
		if alternatives {
			queue = append(append(append(queue, n.Then, n.Else), n.AnyOf...), n.OneOf...)
		}
	}
	return nodes
}

func property(node *jsonschema.Schema, name string) *jsonschema.Schema {
	for _, n := range gather(node, false) {
		if p := n.Properties[name]; p != nil {
			return p
		}
	}
	return nil
}

// defaultOf passes over `default: null`, with which generated schemas say that a field is optional.
func defaultOf(node *jsonschema.Schema) any {
	for _, n := range gather(node, false) {
		if n.Default != nil && *n.Default != nil {
			return *n.Default
		}
	}
	return nil
}

func withDefaults(node *jsonschema.Schema, object map[string]any) map[string]any {
	filled := make(map[string]any, len(object))
	maps.Copy(filled, object)
	for _, n := range gather(node, false) {
		for name, p := range n.Properties {
			given, ok := object[name]
			if nested, isObject := given.(map[string]any); isObject && p == property(node, name) {
				filled[name] = withDefaults(p, nested)
			} else if fallback := defaultOf(p); !ok && fallback != nil {
				filled[name] = fallback
			}
		}
	}
	return filled
}
