package ledger

import (
	"context"

	"remit.dev/remit/internal/record"
)

// Decide stores the decision on a held call, unless that no longer waits. The runner can't hear of it sooner.
func (l *Ledger) Decide(ctx context.Context, decision record.Decision) error {
	return l.with(ctx, func() error {
		if !l.outline.Waits(decision.Seq) {
			return nil
		}
		l.add(record.Entry{Decision: &decision})
		l.changed.Announce()
		return l.flush(ctx)
	})
}
