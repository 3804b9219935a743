package v1alpha1

import "strings"

// VerbUse is the RBAC verb that lets a namespace name another's Capability or Knowledge.
const VerbUse = "use"

// SharedResource is a resource, as RBAC names it, that one namespace can share with others.
type SharedResource string

// The resources that can be shared. Executors, Models and Secrets never are.
const (
	SharedCapabilities SharedResource = "capabilities"
	SharedKnowledge    SharedResource = "knowledge"
)

// SplitName takes apart "namespace/name". The namespace is empty for a bare name.
func SplitName(reference string) (namespace, name string) {
	if namespace, name, shared := strings.Cut(reference, "/"); shared {
		return namespace, name
	}
	return "", reference
}
