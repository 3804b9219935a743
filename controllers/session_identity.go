package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/link"
	"remit.dev/remit/internal/record"
	"remit.dev/remit/internal/workload"
)

// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create

// errUnknown says no more than that, whoever asks. A real runner may be ahead of the caches, and tries again.
var errUnknown = errors.New("the token is not that of a task's pod")

// caller is the pod that a token is bound to, with what owns it.
type caller struct {
	pod  *corev1.Pod
	job  *batchv1.Job
	task *v1alpha1.AgentTask
}

// identify follows a token to its pod, the pod to its Job, and the Job to its task, each by UID.
func (s *sessions) identify(ctx context.Context, token, audience string, role workload.Role) (*caller, error) {
	review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token, Audiences: []string{audience}}}
	if err := s.Create(ctx, review); err != nil {
		return nil, fmt.Errorf("reviewing the token: %w", err)
	}
	user := review.Status.User
	names, uids := user.Extra[serviceaccount.PodNameKey], user.Extra[serviceaccount.PodUIDKey]
	namespace, _, err := serviceaccount.SplitUsername(user.Username)
	if err != nil || !review.Status.Authenticated || !slices.Contains(review.Status.Audiences, audience) || len(names) != 1 || len(uids) != 1 {
		return nil, errUnknown
	}

	pod, job, task := &corev1.Pod{}, &batchv1.Job{}, &v1alpha1.AgentTask{}
	if s.Get(ctx, client.ObjectKey{Namespace: namespace, Name: names[0]}, pod) != nil || string(pod.UID) != uids[0] ||
		!s.getOwner(ctx, pod, job) || !s.getOwner(ctx, job, task) {
		return nil, errUnknown
	}
	// Only one Job can have this name, so another that claims the same owner is not the manager's.
	if job.Name != workload.JobName(task, workload.Attempt(job), role) {
		return nil, errUnknown
	}
	return &caller{pod, job, task}, nil
}

// open returns the session of the runner that has shown a token.
func (s *sessions) open(token string, stream link.Stream) (*session, error) {
	runner, err := s.identify(stream.Context(), token, link.Audience, workload.RoleRunner)
	if err != nil {
		return nil, err
	}
	if runner.task.Status.Phase.Finished() {
		return nil, fmt.Errorf("%w: its task has ended", link.ErrDismissed)
	}
	l := s.ledgers.Find(client.ObjectKeyFromObject(runner.task))
	if l == nil || l.UID() != runner.task.UID {
		return nil, errors.New("the manager has yet to take up the task")
	}
	return &session{
		sessions: s, stream: stream, ledger: l, namespace: runner.task.Namespace, awaited: workload.Awaits(runner.job), tokens: map[string]accountToken{},
		start: record.Start{Attempt: workload.Attempt(runner.job), Pod: runner.pod.Name, PodUID: string(runner.pod.UID)},
	}, nil
}

// vouch answers only if a token is that of the work pod of this runner's own attempt.
func (s *session) vouch(ctx context.Context, token string) error {
	work, err := s.identify(ctx, token, link.WorkAudience, workload.RoleWork)
	if err != nil {
		return err
	}
	if work.task.UID != s.ledger.UID() || workload.Attempt(work.job) != s.start.Attempt {
		return errUnknown
	}
	return s.stream.Send(&link.Down{})
}

func (s *sessions) getOwner(ctx context.Context, owned, owner client.Object) bool {
	ref := metav1.GetControllerOf(owned)
	return ref != nil && s.Get(ctx, client.ObjectKey{Namespace: owned.GetNamespace(), Name: ref.Name}, owner) == nil && owner.GetUID() == ref.UID
}
