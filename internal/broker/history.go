package broker

import (
	"slices"
	"sync"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/expr"
	"remit.dev/remit/internal/record"
	"remit.dev/remit/internal/value"
)

// history is the observations as expressions see them, with whole inputs and values. It is nil, and
// holds nothing, where no expression looks.
type history struct {
	mu    sync.Mutex
	seqs  []int32
	items []any
}

func (h *history) add(o *record.Observation, input map[string]any, v any) {
	if h == nil {
		return
	}
	item := map[string]any{
		"seq": int(o.Seq), "parent": int(o.Parent), "step": o.Step, "criterion": o.Criterion, "capability": o.Capability,
		"effect": string(o.Effect), "binding": o.Binding, "outcome": string(o.Outcome), "duration": o.Duration.Duration,
		"bytes": int(o.Bytes), "digest": o.Digest, "summary": o.Summary, "input": input, "value": v,
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	at, _ := slices.BinarySearch(h.seqs, o.Seq)
	h.seqs = slices.Insert(h.seqs, at, o.Seq)
	if at < len(h.items) {
		// An expression may be reading the list that list gave it, so only an append may be in place.
		h.items = slices.Clip(h.items)
	}
	h.items = slices.Insert(h.items, at, any(item))
}

func (h *history) list() []any {
	if h == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clip(h.items)
}

func (h *history) forgetChecks() {
	if h == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	seqs, items := h.seqs, h.items
	h.seqs, h.items = nil, nil
	for i, item := range items {
		if fields, _ := item.(map[string]any); fields["criterion"] == "" {
			h.seqs, h.items = append(h.seqs, seqs[i]), append(h.items, item)
		}
	}
}

func criteriaReadObservations(criteria []v1alpha1.Criterion) bool {
	for _, criterion := range criteria {
		refs := expr.RefsOf(criterion.Expect)
		if criterion.Check != nil {
			refs = slices.Concat(refs, expr.RefsIn(value.Of(criterion.Check.With)))
		}
		if slices.ContainsFunc(refs, func(ref expr.Ref) bool { return ref.Variable == expr.Observations }) {
			return true
		}
	}
	return false
}
