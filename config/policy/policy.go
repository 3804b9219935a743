// Package policy embeds the admission policies, so that the manager knows which ones a cluster must have.
package policy

import (
	"embed"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

//go:embed *.yaml
var files embed.FS

// Names returns those of the policies that the kustomization installs. Each has a binding of the same name.
func Names() (names []string, err error) {
	var kustomization struct{ Resources []string }
	text, err := files.ReadFile("kustomization.yaml")
	if err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal(text, &kustomization); err != nil {
		return nil, err
	}
	for _, file := range kustomization.Resources {
		if text, err = files.ReadFile(file); err != nil {
			return nil, err
		}
		for document := range strings.SplitSeq(string(text), "\n---\n") {
			var object metav1.PartialObjectMetadata
			if err := yaml.Unmarshal([]byte(document), &object); err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			if object.Kind == "ValidatingAdmissionPolicy" {
				names = append(names, object.Name)
			}
		}
	}
	return names, nil
}
