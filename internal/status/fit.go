package status

import (
	"encoding/json"
	"slices"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/value"
)

const (
	// MaxObservations is how many of the latest observations a stored status shows.
	MaxObservations = 64

	maxBytes       = 63 << 10
	maxResultBytes = 32 << 10
)

// Fit trims a status to under 64 KiB, and says in it what was left to the record.
func Fit(s *v1alpha1.AgentTaskStatus) {
	if s.Result != nil && (len(s.Result.Raw) > maxResultBytes || !storable(value.Of(s.Result))) {
		omitResult(s)
	}
	for size(s) > maxBytes {
		switch {
		case len(s.Files) > 16:
			keep := len(s.Files) / 2
			s.Omitted.Files += int32(len(s.Files) - keep)
			s.Files = s.Files[:keep]
		case len(s.Bindings) > 16:
			keep := len(s.Bindings) / 2
			s.Omitted.Bindings += int32(len(s.Bindings) - keep)
			s.Bindings = s.Bindings[:keep]
		case len(s.Observations) > 4:
			drop := len(s.Observations) / 4
			s.Omitted.Observations += int32(drop)
			s.Observations = s.Observations[drop:]
		case s.Result != nil:
			omitResult(s)
		default:
			shorten(s)
			return
		}
	}
}

func omitResult(s *v1alpha1.AgentTaskStatus) {
	s.Omitted.ResultBytes, s.Result = int64(len(s.Result.Raw)), nil
}

// storable reports whether the API server would keep a result as it is: it rounds integers past 64 bits.
func storable(result any) bool {
	_, rounded := value.Map(result, func(leaf any) (any, bool) {
		_, huge := leaf.(json.Number)
		return leaf, huge
	})
	return !rounded
}

// shorten is the last resort, for messages that JSON's escapes have made several times their length.
func shorten(s *v1alpha1.AgentTaskStatus) {
	s.Omitted.Bindings += int32(len(s.Bindings))
	s.Bindings = nil
	s.Criteria = slices.Clone(s.Criteria)
	for i := range s.Criteria {
		s.Criteria[i].Message = value.Line(s.Criteria[i].Message, 32)
	}
	for i := range s.Conditions {
		s.Conditions[i].Message = value.Line(s.Conditions[i].Message, 256)
	}
}

func size(s *v1alpha1.AgentTaskStatus) int {
	// Its one raw part, the result, came from a JSON encoder.
	encoded, _ := json.Marshal(s)
	return len(encoded)
}
