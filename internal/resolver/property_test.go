package resolver

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/value"
)

func forAll(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

func freeForm(v any) *apiextensionsv1.JSON { return &apiextensionsv1.JSON{Raw: value.Encode(v)} }

func TestFirstReadyBindingIsChosen(t *testing.T) {
	forAll(t, func(r *rapid.T) {
		o := catalogue(t)
		executors := rapid.SliceOfN(rapid.SampledFrom([]string{"git", "other", "down", "files", "missing"}), 1, 16).Draw(r, "executors")
		spec := &o.capabilities["repo.read"].Spec
		cli := spec.Bindings[0].CLI
		spec.Bindings = nil
		for i, executor := range executors {
			spec.Bindings = append(spec.Bindings, v1alpha1.Binding{Name: fmt.Sprint(i), Executor: executor, CLI: cli})
		}
		header, problems := Task(task(t), o)
		first := slices.IndexFunc(executors, func(name string) bool { return name == "git" || name == "other" })
		if first < 0 {
			if header != nil || problems.Main().Reason != v1alpha1.ReasonCapabilityNotReady {
				r.Fatalf("got %v, %v", header, problems)
			}
			return
		}
		if got := header.Resolution.Chosen()[0]; got.Binding != fmt.Sprint(first) || got.Executor != executors[first] {
			r.Fatalf("got %v, want binding %d", got, first)
		}

		for _, name := range rapid.SliceOf(rapid.StringMatching(`z[0-9]{1,5}`)).Draw(r, "unrelated") {
			o.capabilities[name], o.executors[name] = &v1alpha1.Capability{}, o.executors["git"]
		}
		if again, _ := Task(task(t), o); !reflect.DeepEqual(again, header) {
			r.Fatalf("unrelated objects changed %v to %v", header, again)
		}
	})
}

func TestAnyObjectGetsOneVerdict(t *testing.T) {
	words := rapid.SampledFrom([]string{
		"", "sh", "-c", "--", "-", "env", "awk", "-o", "${", "}", "$${", "'", "${input.path}", "${input.?path}", "${steps.first}",
		"true", "call.effect", " == ", "'Read'", " in ", "[", "]", "#", "#/not", "object",
	})
	text := rapid.Map(rapid.SliceOfN(words, 1, 3), func(parts []string) string { return strings.Join(parts, "") })
	keys := rapid.SampledFrom([]string{"properties", "path", "$ref", "not", "default", "type", "pattern", "title"})
	var tree *rapid.Generator[any]
	object := rapid.MapOfN(keys, rapid.Deferred(func() *rapid.Generator[any] { return tree }), 0, 2)
	tree = rapid.OneOf(text.AsAny(), rapid.Bool().AsAny(), rapid.Int().AsAny(), object.AsAny())

	forAll(t, func(r *rapid.T) {
		o, task := catalogue(t), task(t)
		capability, contract := &o.capabilities["repo.read"].Spec, task.Spec.Contract
		switch rapid.IntRange(0, 4).Draw(r, "field") {
		case 0:
			capability.Bindings[0].CLI = &v1alpha1.CLIBinding{Command: rapid.SliceOfN(text, 1, 6).Draw(r, "command"), Stdin: text.Draw(r, "stdin")}
		case 1:
			contract.Input, task.Spec.Input = freeForm(object.Draw(r, "schema")), freeForm(object.Draw(r, "input"))
		case 2:
			contract.Constraints = []v1alpha1.Constraint{{Deny: text.Draw(r, "deny")}}
		case 3:
			contract.Plan.Steps[0].With = freeForm(object.Draw(r, "with"))
		case 4:
			contract.Plan.Result = freeForm(tree.Draw(r, "result"))
		}
		before := task.DeepCopy()
		header, problems := Task(task, o)
		again, same := Task(task, o)
		if (header == nil) == (len(problems) == 0) || !reflect.DeepEqual(header, again) || !slices.Equal(problems, same) || !reflect.DeepEqual(task, before) {
			r.Fatalf("got %v, %v and then %v, %v", header, problems, again, same)
		}
	})
}
