// Package schema holds values to the JSON Schemas of manifests.
package schema

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"remit.dev/remit/internal/value"
)

const (
	// PathFormat marks a string that must stay inside the workspace.
	PathFormat = "workspace-path"

	// A few nested anyOf can make validation exponential, so it gets a number of steps that is
	// proportional to the value.
	baseSteps    = 50_000
	stepsPerLeaf = 200

	maxDepth       = 100
	maxCachedBytes = 8 << 10
	location       = "remit:///schema"
)

// Schema is a compiled JSON Schema. A nil Schema takes every value.
type Schema struct {
	root     *jsonschema.Schema
	hasPaths bool

	// mu guards the validation under way, which the library's callbacks have no other way to reach.
	mu      sync.Mutex
	current validation
}

type validation struct {
	subject  any
	steps    int
	extended bool
	paths    []string
}

var errTooComplex = errors.New("checking it takes too many steps; flatten the schema's anyOf, oneOf and allOf")

// Each task resolves the same few schemas again, and its run then uses them.
var compiled, _ = lru.New[string, *Schema](512)

// Compile reads a schema, of draft 2020-12 unless its $schema names another. It loads nothing from outside.
func Compile(field *apiextensionsv1.JSON) (*Schema, error) {
	if field == nil {
		return nil, nil
	}
	if s, ok := compiled.Get(string(field.Raw)); ok {
		return s, nil
	}
	s, err := compile(value.ObjectOf(field))
	if err == nil && len(field.Raw) <= maxCachedBytes {
		compiled.Add(string(field.Raw), s)
	}
	return s, err
}

func compile(document map[string]any) (*Schema, error) {
	if depth(document) > maxDepth {
		return nil, fmt.Errorf("the schema is nested more than %d levels deep", maxDepth)
	}
	formats := map[*jsonschema.Schema]any{}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(closedLoader{})
	compiler.AssertVocabs()
	compiler.RegisterVocabulary(&jsonschema.Vocabulary{
		URL: "remit:///vocabulary",
		Compile: func(ctx *jsonschema.CompilerContext, node map[string]any) (jsonschema.SchemaExt, error) {
			formats[ctx.Enqueue(nil)] = node["format"]
			return nil, nil
		},
	})
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	root, err := compiler.Compile(location)
	if err != nil {
		return nil, explainSchema(err)
	}
	s := &Schema{root: root}
	for node, format := range formats {
		s.watch(node, format == PathFormat)
	}
	return s, nil
}

// watch has every visit to a node counted. The format check is the one hook that the library calls
// before it descends, whatever the outcome.
func (s *Schema) watch(node *jsonschema.Schema, isPath bool) {
	s.hasPaths = s.hasPaths || isPath
	asserted := node.Format
	node.Format = &jsonschema.Format{Validate: func(v any) error {
		s.current.step()
		if path, ok := v.(string); ok && isPath {
			s.current.paths = append(s.current.paths, path)
		}
		if asserted != nil {
			return asserted.Validate(v)
		}
		return nil
	}}
	if asserted != nil {
		node.Format.Name = asserted.Name
	}
}

func (v *validation) step() {
	if v.steps--; v.steps >= 0 {
		return
	}
	if v.extended {
		panic(errTooComplex)
	}
	v.extended = true
	value.Map(v.subject, func(leaf any) (any, bool) {
		v.steps += stepsPerLeaf
		return leaf, false
	})
}

// Validate holds v to the schema, and returns the workspace paths in it.
func (s *Schema) Validate(v any) (paths []string, err error) {
	if s == nil {
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		s.current = validation{}
		switch cause := recover(); cause {
		case nil:
		case any(errTooComplex):
			err = errTooComplex
		default:
			panic(cause)
		}
	}()
	s.current = validation{subject: v, steps: baseSteps}
	if err := s.root.Validate(v); err != nil {
		return nil, explainValue(err)
	}
	return s.current.paths, nil
}

// HasPaths reports whether any string of the schema is a workspace path.
func (s *Schema) HasPaths() bool { return s != nil && s.hasPaths }

type closedLoader struct{}

func (closedLoader) Load(string) (any, error) {
	return nil, errors.New("a schema can refer only to its own parts, such as #/$defs/name")
}

func depth(v any) int {
	deepest := 0
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			deepest = max(deepest, depth(item))
		}
	case map[string]any:
		for _, field := range v {
			deepest = max(deepest, depth(field))
		}
	}
	return deepest + 1
}

func explainSchema(err error) error {
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return fmt.Errorf("not a JSON Schema: %w", explainValue(invalid.Err))
	}
	return errors.New(value.Line(strings.ReplaceAll(err.Error(), location, ""), 300))
}
