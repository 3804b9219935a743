package pin_test

import (
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/pin"
	"remit.dev/remit/internal/value"
)

func TestDifference(t *testing.T) {
	const schema = `{"properties":{"a":{"type":"string"}},"required":["a"]}`
	description := "Reads a file. " + strings.Repeat("Really. ", 40)
	of := func(text string) any { return value.Of(&apiextensionsv1.JSON{Raw: []byte(text)}) }
	pinned := pin.Of(pin.Tool{Description: description, Input: of(schema)})
	capability := &v1alpha1.CapabilitySpec{Description: description, Input: &apiextensionsv1.JSON{Raw: []byte(schema)}}

	for _, c := range []struct {
		name string
		tool pin.Tool
		want string
	}{
		{"the same, in another order", pin.Tool{Description: description, Input: of(`{"required":["a"], "properties":{"a":{"type":"string"}}}`)}, ""},
		{"a new description", pin.Tool{Description: "Écrit.", Input: of(schema)}, `its description now reads "Écrit."`},
		{"an addition after much of the old", pin.Tool{Description: description + "Also this.", Input: of(schema)},
			`its description now reads "…ly. Really. Really. Also this."`},
		{"a field for another", pin.Tool{Description: description, Input: of(`{"properties":{"b":{}},"required":["b"]}`)},
			`its schema adds "b", drops "a", now requires ["b"]`},
		{"another type", pin.Tool{Description: description, Input: of(`{"properties":{"a":{"type":"integer"}},"required":["a"]}`)},
			`its schema changes "a" to {"type":"integer"}`},
		{"an output schema", pin.Tool{Description: description, Input: of(schema), Output: of(`{}`)}, "its schema has changed outside the input's fields"},
		{"both", pin.Tool{Description: "New.", Input: of(`{"required":["a"]}`)}, `its description now reads "New.", and its schema drops "a"`},
	} {
		if got := pin.Difference(pinned, c.tool, capability); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestASkillHasNoSchemaToPin(t *testing.T) {
	if got := pin.Of(pin.Tool{Description: "A skill."}); got.Schema != "" || got.Description != value.Digest("A skill.") {
		t.Errorf("got %+v", got)
	}
}
