// Package workload turns a Resolution into the Job that runs it, and reads from that Job's pod what has
// become of it. It reads nothing but its arguments.
package workload

import (
	"encoding/json"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/resolution"
	"remit.dev/remit/internal/value"
)

const (
	// ManagedByLabel has the value ManagedBy on every Job and pod, and the manager caches no others.
	ManagedByLabel = "app.kubernetes.io/managed-by"
	// ManagedBy is that value.
	ManagedBy = "remit"

	// TaskAnnotation on a pod is the name of its task.
	TaskAnnotation = "remit.dev/task"

	// DefaultStartTimeout is a task's startTimeout if it sets none.
	DefaultStartTimeout = 24 * time.Hour

	attemptLabel        = "remit.dev/attempt"
	podDigestAnnotation = "remit.dev/pod-digest"

	// deadlineMargin keeps a Job's deadline a backstop, which acts only where no manager does.
	deadlineMargin = time.Hour
)

// Settings are what the installation adds to every pod.
type Settings struct {
	// Image holds /runner and /shim.
	Image string
	// Manager is the address that runners dial, and Certificate the one that they expect there.
	Manager     string
	Certificate string
}

// Job returns the Job of one attempt.
func Job(task *v1alpha1.AgentTask, attempt int32, r *resolution.Resolution, settings Settings) *batchv1.Job {
	// The quick way to install the shim fails if the runner's image is late, so a later attempt takes the sure one.
	spec := podSpec(r, settings, attempt > 1)
	// A pod spec is made of plain structs, which always encode.
	encoded, _ := json.Marshal(spec)

	meta := task.Child(attempt)
	meta.Labels[ManagedByLabel] = ManagedBy
	meta.Labels[attemptLabel] = strconv.Itoa(int(attempt))
	meta.Annotations = map[string]string{podDigestAnnotation: value.Digest(value.Own(encoded))}
	deadline := task.Spec.StartTimeout.Or(DefaultStartTimeout) + r.Time() + deadlineMargin
	return &batchv1.Job{
		ObjectMeta: meta,
		Spec: batchv1.JobSpec{
			// Only the controller may start an attempt, since only it knows whether a Write was sent.
			BackoffLimit:          new(int32(0)),
			PodReplacementPolicy:  new(batchv1.Failed),
			ActiveDeadlineSeconds: new(int64(deadline.Seconds())),
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{
					Labels:      map[string]string{ManagedByLabel: ManagedBy, v1alpha1.TaskUIDLabel: string(task.UID)},
					Annotations: map[string]string{TaskAnnotation: task.Name, "kubectl.kubernetes.io/default-container": runnerName},
				},
				Spec: spec,
			},
		},
	}
}

// Attempt returns the number of a Job's attempt, or 0 if it has none.
func Attempt(job *batchv1.Job) int32 {
	n, _ := strconv.ParseInt(job.Labels[attemptLabel], 10, 32)
	return int32(n)
}

// SamePod reports whether two Jobs were made with the same pod.
func SamePod(a, b *batchv1.Job) bool {
	return a.Annotations[podDigestAnnotation] == b.Annotations[podDigestAnnotation]
}
