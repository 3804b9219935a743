package expr

import (
	"encoding/json"
	"strings"
	"testing"

	"remit.dev/remit/internal/value"
)

func TestHugeIntegersStayApart(t *testing.T) {
	vars := (*Vars)(nil).With(Input, map[string]any{"a": json.Number("18446744073709551617"), "b": json.Number("18446744073709551618")})
	got, err := Expand(t.Context(), "${[input.a == input.b, input.a == input.a, input.b > input.a, input.a > 5, input.a == 5, [input.a]]}", vars)
	if want := "[false,true,true,true,false,[18446744073709551617]]"; err != nil || value.Text(got) != want {
		t.Errorf("got %v (%v), want %s", got, err, want)
	}
}

func TestAFilterCannotOutgrowTheProcess(t *testing.T) {
	for source, want := range map[string]string{
		`reduce range(20000) as $i (1; [.])`: "nested more than 10000 levels",
		`[range(1e9) | "x" * 100000]`:        "384 MiB of memory",
	} {
		filter, err := CompileFilter(source)
		if err == nil {
			_, err = filter.Apply(t.Context(), nil)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}
