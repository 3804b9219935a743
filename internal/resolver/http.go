package resolver

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/value"
)

func checkRequest(binding *v1alpha1.HTTPBinding, path *field.Path, s scope) {
	s.template(binding.Path, path.Child("path"))
	s.tree(value.Of(binding.Query), path.Child("query"))
	s.tree(value.Of(binding.Body), path.Child("body"))
}
