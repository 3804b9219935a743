package controllers

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/record"
	"remit.dev/remit/internal/resolution"
	"remit.dev/remit/internal/resolver"
	"remit.dev/remit/internal/status"
	"remit.dev/remit/internal/workload"
)

// retryRefused is how often a Job or pod that the cluster refuses is asked about again.
const retryRefused = 5 * time.Second

// start brings an attempt to the point where its runner can claim it. Until then the task follows the
// catalogue; from then on it is frozen.
func (p *pass) start(ctx context.Context) error {
	header := p.outline.Header
	if header == nil {
		var problems resolver.Problems
		if header, problems = resolver.Task(p.task, p.catalogue(ctx, p.task.Namespace)); len(problems) > 0 {
			return p.unresolved(ctx, problems)
		}
		if problems = p.unconnected(ctx, header.Resolution); len(problems) > 0 {
			return p.unresolved(ctx, problems)
		}
		// These reasons quote latencies, which change with every call of any task. Writing each would have this
		// task reconciled again at once, without end.
		if header.Resolution.Contract.Prefer != v1alpha1.PreferFastest || header.Digest != p.task.Status.Resolution {
			status.Resolved(p.task, header.Resolution, header.Digest)
		}
	}
	if git := header.Task.Git; git != nil && (!strings.Contains(git.URL, "://") || strings.HasPrefix(git.URL, "file:")) {
		return p.end(ctx, v1alpha1.ReasonInvalid, "spec.workspace.git.url: %q is a folder, which only `remit run` can clone; use an https URL", git.URL)
	}

	found, err := p.launch(ctx, header)
	switch {
	case err != nil:
		return err
	case !found.Lost:
		return p.wait(ctx, found.Reason, found.Message)
	}
	if err := p.ledger.Retract(ctx, p.attempt()); err != nil {
		return err
	}
	if p.last(found) {
		return p.end(ctx, found.Reason, "%s", p.explain(found))
	}
	p.restart(found.Message)
	return nil
}

func (p *pass) unresolved(ctx context.Context, problems resolver.Problems) error {
	if err := p.abandonJob(ctx); err != nil {
		return err
	}
	main := problems.Main()
	status.Unresolved(p.task, main.Reason, problems.String())
	if main.Permanent() {
		return p.end(ctx, main.Reason, "%s", problems)
	}
	return p.wait(ctx, main.Reason, problems.String())
}

// abandonJob gives up an attempt that has not started. A later pass removes its Job.
func (p *pass) abandonJob(ctx context.Context) error {
	if err := p.ledger.Retract(ctx, p.attempt()); err != nil {
		return err
	}
	if p.job != nil {
		p.task.Status.Attempt = p.attempt() + 1
	}
	return nil
}

// launch sees to it that the attempt has its Jobs, and returns how they are doing.
func (p *pass) launch(ctx context.Context, header *record.Header) (workload.Finding, error) {
	p.task.Status.Attempt = p.attempt()
	r := header.Resolution
	want := workload.Job(p.task, p.attempt(), r, p.settings)
	if p.job != nil && !workload.SamePod(p.job, want) {
		return workload.Finding{Reason: v1alpha1.ReasonStarting, Message: "replacing the Job, whose containers have changed"}, p.abandonJob(ctx)
	}
	p.ledger.Offer(p.attempt(), header)

	found, err := p.ensure(ctx, p.job, want, workload.Policy(p.task, p.attempt(), r, p.settings), r)
	if err == nil && p.job != nil && workload.HasWorkPod(r, p.settings) {
		found, err = p.launchWork(ctx, r, found)
	}
	if err != nil || found.Unpulled == "" {
		return found, err
	}
	executor := r.Executor(found.Unpulled)
	p.unpulled(p.task.Namespace, executor, found.Message)
	if executor.Spare {
		return workload.Finding{Reason: v1alpha1.ReasonStarting, Message: "moving to another binding, since " + found.Message}, p.abandonJob(ctx)
	}
	return found, nil
}

// launchWork makes the work Job once the runner has said where it listens, and returns the worse of the two findings.
func (p *pass) launchWork(ctx context.Context, r *resolution.Resolution, runner workload.Finding) (workload.Finding, error) {
	job, err := p.workJob(ctx)
	door := p.ledger.Door(p.attempt())
	if err != nil || job == nil && (door == nil || runner.Lost) {
		return runner, err
	}
	want := job
	var policy *networkingv1.NetworkPolicy
	if job == nil {
		want = workload.WorkJob(p.task, p.attempt(), workload.Awaiting(p.job, r), *door, p.settings)
		policy = workload.WorkPolicy(p.task, p.attempt(), r, *door, p.settings)
	}
	work, err := p.ensure(ctx, job, want, policy, r)
	if work.Lost && (work.Final || !runner.Lost) || runner.Reason == v1alpha1.ReasonStarting {
		return work, err
	}
	return runner, err
}

// ensure creates the Job that is wanted if there is none, and returns how it is doing.
func (p *pass) ensure(ctx context.Context, job, want *batchv1.Job, policy *networkingv1.NetworkPolicy, r *resolution.Resolution) (workload.Finding, error) {
	if job == nil {
		err := p.createFenced(ctx, want, policy)
		if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
			p.before(time.Now().Add(retryRefused))
			return workload.Finding{Reason: v1alpha1.ReasonPodRefused, Message: err.Error()}, nil
		}
		return workload.Starting(want, nil, r), err
	}

	pod, err := p.podOf(ctx, job)
	if err != nil {
		return workload.Finding{}, err
	}
	found := workload.Starting(job, pod, r)
	if pod != nil || found.Lost || p.before(after(job.CreationTimestamp, time.Second)) {
		return found, nil
	}
	p.before(time.Now().Add(retryRefused))
	return p.refusal(ctx, job, found)
}

// refusal looks for why a Job has no pod. A quota or an admission policy says so only in an Event.
func (p *pass) refusal(ctx context.Context, job *batchv1.Job, otherwise workload.Finding) (workload.Finding, error) {
	events := &corev1.EventList{}
	err := p.List(ctx, events, client.InNamespace(job.Namespace), client.MatchingFields{"involvedObject.uid": string(job.UID), "reason": "FailedCreate"})
	if err != nil || len(events.Items) == 0 {
		return otherwise, err
	}
	first := slices.MinFunc(events.Items, func(a, b corev1.Event) int { return strings.Compare(a.Name, b.Name) })
	return workload.Finding{Reason: v1alpha1.ReasonPodRefused, Message: fmt.Sprintf("Job %q: %s", job.Name, first.Message)}, nil
}

// wait leaves the task pending, or ends it with the same cause once its startTimeout has passed.
func (p *pass) wait(ctx context.Context, reason v1alpha1.Reason, message string) error {
	timeout := p.task.Spec.StartTimeout.Or(workload.DefaultStartTimeout)
	deadline := after(p.task.CreationTimestamp, timeout)
	if p.outline.Header != nil {
		deadline = p.outline.Since.Add(timeout)
	}
	if p.before(deadline) {
		status.Pending(p.task, reason, message)
		return nil
	}
	if reason == v1alpha1.ReasonStarting {
		reason = v1alpha1.ReasonStartTimeout
	}
	return p.end(ctx, reason, "not started within its startTimeout of %s: %s", timeout, message)
}
