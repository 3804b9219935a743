package local

import (
	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/resolver"
)

func (c catalogue) Namespace() string { return c.namespace }

// Lender asks for no right: whoever gave the files can read them all.
func (c catalogue) Lender(_ v1alpha1.SharedResource, namespace, _ string) (resolver.Catalogue, error) {
	return c.Catalogue(namespace), nil
}

// readyForTenant reports whether a Capability's binding is ready in some other namespace of the files.
func (f *Files) readyForTenant(capability *v1alpha1.Capability, binding int) bool {
	for namespace := range f.executors {
		if namespace == capability.Namespace {
			continue
		}
		tenant := f.Catalogue(namespace)
		if shared, err := resolver.FindCapability(tenant, capability.Namespace+"/"+capability.Name); err == nil {
			if states, _ := resolver.Capability(shared, tenant); states[binding].Ready {
				return true
			}
		}
	}
	return false
}

// rejected reports whether the object that a reference names was kept out of the set.
func (f *Files) rejected(kind, namespace, reference string) bool {
	owner, name := v1alpha1.SplitName(reference)
	if owner == "" {
		owner = namespace
	}
	return f.Rejected(kind, owner, name)
}
