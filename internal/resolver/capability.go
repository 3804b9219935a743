package resolver

import (
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/expr"
	"remit.dev/remit/internal/schema"
	"remit.dev/remit/internal/script"
	"remit.dev/remit/internal/value"
)

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// CapabilitySpec checks what can be known of a Capability without any other object.
func CapabilitySpec(spec *v1alpha1.CapabilitySpec) Problems { return checkCapability(spec) }

func checkCapability(spec *v1alpha1.CapabilitySpec) (problems Problems) {
	path := field.NewPath("spec")
	problems.checkDuration(path.Child("timeout"), spec.Timeout)
	input, err := schema.Compile(spec.Input)
	if !problems.check(path.Child("input"), err) {
		return problems
	}
	_, err = schema.Compile(spec.Output)
	problems.check(path.Child("output"), err)

	for i, example := range spec.Examples {
		if example.With != nil {
			_, _, err := input.Admit(value.ObjectOf(example.With))
			problems.check(path.Child("examples").Index(i).Child("with"), err)
		}
	}
	s := newScope(&problems, input)
	for i := range spec.Bindings {
		checkBinding(&spec.Bindings[i], spec.Effect, path.Child("bindings").Index(i), s)
	}
	return problems
}

func checkBinding(binding *v1alpha1.Binding, effect v1alpha1.Effect, path *field.Path, s scope) {
	if binding.Transform != "" {
		_, err := expr.CompileFilter(binding.Transform)
		s.problems.check(path.Child("transform"), err)
	}
	path = path.Child(string(binding.Mechanism()))
	switch {
	case binding.MCP != nil:
		s.tree(value.Of(binding.MCP.Arguments), path.Child("arguments"))
	case binding.HTTP != nil:
		checkRequest(binding.HTTP, effect, path, s)
	case binding.A2A != nil:
		s.tree(value.Of(&binding.A2A.Message), path.Child("message"))
		if binding.A2A.Pin != nil && binding.A2A.Skill == "" {
			s.problems.invalid(path.Child("pin"), "pins nothing without a skill")
		}
	case binding.Code != nil:
		s.problems.check(path.Child("script"), script.Check(binding.Code.Script, binding.Code.Uses))
	case binding.CLI != nil:
		checkCommand(binding.CLI, path, s)
		for _, name := range slices.Sorted(maps.Keys(binding.CLI.Env)) {
			if !identifier.MatchString(name) {
				s.problems.invalid(path.Child("env").Key(name), "a variable's name has only letters, digits and _")
			}
			s.template(binding.CLI.Env[name], path.Child("env").Key(name))
		}
	}
}
