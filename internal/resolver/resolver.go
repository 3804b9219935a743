// Package resolver decides what a contract runs with. It checks objects, picks a binding for each
// capability, and freezes the outcome as a Resolution. It reads nothing but its arguments.
package resolver

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/resolution"
	"remit.dev/remit/internal/suggest"
	"remit.dev/remit/internal/value"
)

// MaxResolutionBytes is the size of the largest Resolution.
const MaxResolutionBytes = 2 << 20

// Catalogue is the objects of one namespace: a cluster's, or those of some files. A look-up returns nil
// for an object that does not exist. The resolver never changes what it is given.
type Catalogue interface {
	Contract(name string) *v1alpha1.KnowledgeContract
	Capability(name string) *v1alpha1.Capability
	Executor(name string) *v1alpha1.Executor

	ContractNames() []string
	CapabilityNames() []string
	ExecutorNames() []string

	// Unavailable says what keeps a valid binding from working where it would run, or returns nil.
	Unavailable(executor *v1alpha1.Executor, binding *v1alpha1.Binding) error
}

// Contract resolves a KnowledgeContract.
func Contract(contract *v1alpha1.KnowledgeContract, catalogue Catalogue) (*resolution.Resolution, Problems) {
	return resolve(contract.Name, &contract.Spec, field.NewPath("spec"), catalogue)
}

func resolve(name string, spec *v1alpha1.KnowledgeContractSpec, path *field.Path, catalogue Catalogue) (*resolution.Resolution, Problems) {
	r := &resolution.Resolution{ContractName: name, Contract: *spec}
	problems := checkContract(spec, path, catalogue)
	for i, granted := range spec.Capabilities {
		at := path.Child("capabilities").Index(i)
		capability := catalogue.Capability(granted)
		if capability == nil {
			problems.need(granted, v1alpha1.ReasonCapabilityNotFound, at, "capability %q not found%s", granted, suggest.Hint(granted, catalogue.CapabilityNames()))
			continue
		}
		states, broken := Capability(capability, catalogue)
		if len(broken) > 0 {
			problems.need(granted, v1alpha1.ReasonCapabilityNotReady, at, "capability %q is not ready: %s", granted, broken)
			continue
		}
		bind(r, capability, states, catalogue)
	}
	if len(problems) > 0 {
		return nil, problems
	}
	if encoded, err := json.Marshal(r); err != nil || len(encoded) > MaxResolutionBytes {
		problems.invalid(path.Child("capabilities"), "with its capabilities the contract has %s, and the limit is %s; grant fewer",
			value.Size(len(encoded)), value.Size(MaxResolutionBytes))
		return nil, problems
	}
	return r, nil
}

// bind adds a capability to r with its first ready binding, and that binding's Executor.
func bind(r *resolution.Resolution, capability *v1alpha1.Capability, states []v1alpha1.BindingStatus, catalogue Catalogue) {
	best := slices.IndexFunc(states, func(s v1alpha1.BindingStatus) bool { return s.Ready })
	spec := capability.Spec
	spec.Bindings = spec.Bindings[best : best+1]
	r.Capabilities = append(r.Capabilities, resolution.Capability{Name: capability.Name, Spec: spec, Reason: reason(states, best)})

	name := spec.Bindings[0].Executor
	if !slices.ContainsFunc(r.Executors, func(e resolution.Executor) bool { return e.Name == name }) {
		r.Executors = append(r.Executors, resolution.Executor{Name: name, Spec: catalogue.Executor(name).Spec})
	}
}

func reason(states []v1alpha1.BindingStatus, best int) string {
	text := "the only one ready"
	if n := countReady(states); n > 1 {
		text = fmt.Sprintf("first of %d ready", n)
	}
	if best > 0 {
		text += "; passed over " + whyNot(states[:best])
	}
	return value.Line(text, 512)
}

// Capability checks a Capability, and says which of its bindings are ready. It has problems if it is
// invalid, or if none is.
func Capability(capability *v1alpha1.Capability, catalogue Catalogue) ([]v1alpha1.BindingStatus, Problems) {
	problems := checkCapability(&capability.Spec)
	if len(problems) > 0 {
		return nil, problems
	}
	states := make([]v1alpha1.BindingStatus, len(capability.Spec.Bindings))
	for i := range capability.Spec.Bindings {
		binding := &capability.Spec.Bindings[i]
		states[i] = v1alpha1.BindingStatus{Name: binding.Name, Ready: true}
		if err := usable(binding, catalogue); err != nil {
			states[i].Ready, states[i].Message = false, value.Line(err.Error(), 512)
		}
	}
	if countReady(states) == 0 {
		problems.add(v1alpha1.ReasonNoReadyBinding, nil, "no binding is ready: %s", whyNot(states))
	}
	return states, problems
}

func usable(binding *v1alpha1.Binding, catalogue Catalogue) error {
	executor := catalogue.Executor(binding.Executor)
	if executor == nil {
		return fmt.Errorf("executor %q not found%s", binding.Executor, suggest.Hint(binding.Executor, catalogue.ExecutorNames()))
	}
	if have, want := executor.Spec.Mechanism(), binding.Mechanism(); have != want {
		return fmt.Errorf("executor %q has the mechanism %s, and the binding has %s", executor.Name, have, want)
	}
	if problems := Executor(executor); len(problems) > 0 {
		return fmt.Errorf("executor %q is invalid: %s", executor.Name, problems)
	}
	if err := catalogue.Unavailable(executor, binding); err != nil {
		return fmt.Errorf("executor %q: %w", executor.Name, err)
	}
	return nil
}

// Describe sums up the bindings of a Capability that has a ready one.
func Describe(states []v1alpha1.BindingStatus) string {
	text := fmt.Sprintf("%d of %d bindings ready", countReady(states), len(states))
	if broken := whyNot(states); broken != "" {
		text += "; not " + broken
	}
	return text
}

func countReady(states []v1alpha1.BindingStatus) (n int) {
	for _, s := range states {
		if s.Ready {
			n++
		}
	}
	return n
}

func whyNot(states []v1alpha1.BindingStatus) string {
	var reasons []string
	for _, s := range states {
		if !s.Ready {
			reasons = append(reasons, fmt.Sprintf("%s (%s)", s.Name, s.Message))
		}
	}
	return strings.Join(reasons, ", ")
}
