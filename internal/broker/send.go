package broker

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/adapter"
	"remit.dev/remit/internal/expr"
	"remit.dev/remit/internal/record"
	"remit.dev/remit/internal/resolution"
	"remit.dev/remit/internal/shim"
)

// Admitted is a call that the contract allows.
type Admitted struct {
	broker     *Broker
	capability *capability
	call       Call
	seq        int32
	began      time.Time
	paths      []string
	binding    string
}

// Do makes the call and observes it.
func (a *Admitted) Do(ctx context.Context) (Answer, error) {
	binding := &a.capability.Spec.Bindings[0]
	a.binding = binding.Name
	return a.observe(a.through(ctx, binding))
}

func (a *Admitted) through(ctx context.Context, binding *v1alpha1.Binding) (any, error) {
	b, writes := a.broker, a.capability.Spec.Effect == v1alpha1.EffectWrite
	if err := b.Permit(ctx, a.call.Capability, binding.Executor); err != nil {
		return nil, err
	}
	if err := a.confine(ctx); err != nil {
		return nil, err
	}
	send, err := b.Adapters[binding.Executor].Prepare(ctx, binding, b.Vars.With(expr.Input, a.call.Input))
	if adapter.Is[adapter.Unsafe](err) {
		return nil, deny("%v", err)
	} else if err != nil {
		return nil, err
	}
	if writes {
		intent := record.Intent{Seq: a.seq, Step: a.call.Step, Capability: a.call.Capability, Binding: binding.Name}
		if err := b.Record.Intend(ctx, intent, a.call.Input); err != nil {
			return nil, fmt.Errorf("not sent, since its intent could not be stored: %w", err)
		}
		// Storing can outlast a break in the stream, and what was withdrawn in it is known only now.
		if err := b.Permit(ctx, a.call.Capability, binding.Executor); err != nil {
			return nil, err
		}
	}

	timeout := a.capability.Spec.Timeout.Or(resolution.DefaultCallTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, noAnswer(timeout))
	defer cancel()
	reply, err := send(ctx)
	if err != nil {
		if writes && !adapter.Is[adapter.NotSent](err) && !adapter.Is[adapter.Answered](err) {
			return nil, record.Failf(v1alpha1.ReasonOutcomeUnknown, "it was sent, and may or may not have taken effect: %v", err)
		}
		// A call that the end of the run cut short was not denied, whatever the reason for that end.
		return nil, errors.New(err.Error())
	}
	// Admit has compiled it.
	compiled, _ := a.capability.compiled()
	return compiled.valueOf(ctx, binding.Name, reply, b.Secrets.MaskValue)
}

// noAnswer is the cause of a call's timeout.
type noAnswer time.Duration

func (d noAnswer) Error() string {
	return fmt.Sprintf("timed out after %s, the capability's timeout", time.Duration(d))
}

// confine looks at the workspace as late as it can, since an earlier call may have made a link.
func (a *Admitted) confine(ctx context.Context) error {
	if len(a.paths) == 0 {
		return nil
	}
	if a.broker.Workspace == nil {
		for _, path := range a.paths {
			if clean := filepath.Clean(path); !filepath.IsLocal(clean) || strings.HasPrefix(path, "~") || strings.HasPrefix(clean, "~") {
				return deny("%q %v", path, shim.ErrOutside)
			}
		}
		return nil
	}
	err := a.broker.Workspace.Confine(ctx, a.paths)
	if errors.Is(err, shim.ErrOutside) {
		return deny("%v", err)
	}
	return err
}

func (a *Admitted) observe(v any, err error) (Answer, error) {
	o := &record.Observation{Observation: v1alpha1.Observation{
		Seq: a.seq, Step: a.call.Step, Criterion: a.call.Criterion, Capability: a.call.Capability, Binding: a.binding,
		Outcome: outcomeOf(err), Duration: metav1.Duration{Duration: rounded(time.Since(a.began))},
	}}
	if a.capability != nil {
		o.Effect = a.capability.Spec.Effect
	}
	var failure *record.Failure
	if err != nil {
		failure = record.FailureOf(err, v1alpha1.ReasonStepFailed)
		failure.Message = abridge(a.broker.Secrets.Mask(failure.Message))
		err = failure
	}
	a.broker.Record.Observe(o, a.call.Input, v, err)
	a.broker.history.add(o, a.call.Input, v)
	return Answer{Value: v, Bytes: o.Bytes}, err
}

func rounded(d time.Duration) time.Duration {
	if d < 10*time.Millisecond {
		return d.Round(10 * time.Microsecond)
	}
	return d.Round(time.Millisecond)
}

// abridge keeps both ends of a long message: a tool names its fault first, or last.
func abridge(message string) string {
	const head, tail = 500, 300
	if len(message) <= head+tail+50 {
		return message
	}
	return strings.ToValidUTF8(fmt.Sprintf("%s … (%d bytes left out) … %s", message[:head], len(message)-head-tail, message[len(message)-tail:]), "")
}
