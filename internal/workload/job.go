// Package workload turns a Resolution into the Jobs that run it, and reads from their pods what has
// become of them. It reads nothing but its arguments.
package workload

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/link"
	"remit.dev/remit/internal/resolution"
	"remit.dev/remit/internal/value"
)

const (
	// ManagedByLabel has the value ManagedBy on every Job and pod, and the manager caches no others.
	ManagedByLabel = "app.kubernetes.io/managed-by"
	// ManagedBy is that value.
	ManagedBy = "remit"

	// RoleLabel on a pod is its Role.
	RoleLabel = "remit.dev/role"

	// TaskAnnotation on a pod is the name of its task.
	TaskAnnotation = "remit.dev/task"

	// DefaultStartTimeout is a task's startTimeout if it sets none.
	DefaultStartTimeout = 24 * time.Hour

	attemptLabel        = "remit.dev/attempt"
	podDigestAnnotation = "remit.dev/pod-digest"
	awaitsAnnotation    = "remit.dev/awaits"

	// deadlineMargin keeps a Job's deadline a backstop, which acts only where no manager does.
	deadlineMargin = time.Hour
)

// Role tells an attempt's two pods apart.
type Role string

// The roles.
const (
	RoleRunner Role = "runner"
	RoleWork   Role = "work"
)

// Settings are what the installation adds to every pod.
type Settings struct {
	// Image holds /runner, /shim and /cap.
	Image string
	// Manager is the address that runners dial, and Certificate the one that they expect there.
	Manager     string
	Certificate string
	// Policies says whether pods get a NetworkPolicy. RuntimeClass is that of a pod whose Executors name none.
	Policies     Policies
	RuntimeClass string
}

// Job returns the Job of one attempt's runner.
func Job(task *v1alpha1.AgentTask, attempt int32, r *resolution.Resolution, settings Settings) *batchv1.Job {
	return newJob(task, attempt, r, RoleRunner, runnerPod(r, settings, sure(attempt)), settings)
}

// WorkJob returns the Job of an attempt's work pod, which dials the runner's door.
func WorkJob(task *v1alpha1.AgentTask, attempt int32, r *resolution.Resolution, door link.Door, settings Settings) *batchv1.Job {
	return newJob(task, attempt, r, RoleWork, workPod(r, door, settings, sure(attempt)), settings)
}

// JobName returns the name of an attempt's Job in a role.
func JobName(task *v1alpha1.AgentTask, attempt int32, role Role) string {
	if role == RoleWork {
		return task.Child(attempt).Name + "-work"
	}
	return task.Child(attempt).Name
}

// sure reports whether the shim is installed by an init container. The quick way fails if Remit's image is
// late, so a later attempt takes the sure one.
func sure(attempt int32) bool { return attempt > 1 }

// podDigest identifies an attempt's containers and what they may reach. It passes over which are spare, since that can change with
// every measured latency, and a runner can call any container that it has.
func podDigest(r *resolution.Resolution, settings Settings) string {
	plain := withSpares(r, func(string) bool { return false })
	// A pod spec is made of plain structs, which always encode.
	encoded, _ := json.Marshal([]any{runnerPod(plain, settings, false), workPod(plain, link.Door{}, settings, false), egress(plain)})
	return value.Digest(value.Own(encoded))
}

func objectMeta(task *v1alpha1.AgentTask, attempt int32, role Role) metav1.ObjectMeta {
	meta := task.Child(attempt)
	meta.Name = JobName(task, attempt, role)
	meta.Labels[ManagedByLabel] = ManagedBy
	meta.Labels[attemptLabel] = strconv.Itoa(int(attempt))
	return meta
}

func newJob(task *v1alpha1.AgentTask, attempt int32, r *resolution.Resolution, role Role, spec corev1.PodSpec, settings Settings) *batchv1.Job {
	var awaited []string
	for _, e := range slices.Concat(tools(r, HasWorkPod(r, settings))) {
		if !e.Spare {
			awaited = append(awaited, e.Name)
		}
	}
	meta := objectMeta(task, attempt, role)
	meta.Annotations = map[string]string{podDigestAnnotation: podDigest(r, settings), awaitsAnnotation: strings.Join(awaited, " ")}
	deadline := new(int64((task.Spec.StartTimeout.Or(DefaultStartTimeout) + r.Time() + deadlineMargin).Seconds()))
	if r.MayHold() {
		// A Job's deadline can't be paused while a call waits for a person, so the manager's is the only backstop.
		deadline, meta.Annotations[podDigestAnnotation] = nil, meta.Annotations[podDigestAnnotation]+" without a deadline"
	}
	return &batchv1.Job{
		ObjectMeta: meta,
		Spec: batchv1.JobSpec{
			// Only the controller may start an attempt, since only it knows whether a Write was sent.
			BackoffLimit:          new(int32(0)),
			PodReplacementPolicy:  new(batchv1.Failed),
			ActiveDeadlineSeconds: deadline,
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{
					Labels:      map[string]string{ManagedByLabel: ManagedBy, v1alpha1.TaskUIDLabel: string(task.UID), RoleLabel: string(role)},
					Annotations: map[string]string{TaskAnnotation: task.Name, "kubectl.kubernetes.io/default-container": spec.Containers[0].Name},
				},
				Spec: spec,
			},
		},
	}
}

// Attempt returns the number of a Job's or a policy's attempt, or 0 if it has none.
func Attempt(object metav1.Object) int32 {
	n, _ := strconv.ParseInt(object.GetLabels()[attemptLabel], 10, 32)
	return int32(n)
}

// Awaits returns the Executors for whose containers the runner of a Job's attempt waits.
func Awaits(job *batchv1.Job) []string { return strings.Fields(job.Annotations[awaitsAnnotation]) }

// ExpectsWorkPod reports whether a runner's Job was made to have a work pod.
func ExpectsWorkPod(job *batchv1.Job) bool {
	return slices.Contains(job.Spec.Template.Spec.Containers[0].Command, doorFlag)
}

// SamePod reports whether two Jobs were made with the same containers.
func SamePod(a, b *batchv1.Job) bool {
	return a.Annotations[podDigestAnnotation] == b.Annotations[podDigestAnnotation]
}

// Awaiting returns r with the spares that it had when a Job was made from it.
func Awaiting(job *batchv1.Job, r *resolution.Resolution) *resolution.Resolution {
	awaited := Awaits(job)
	return withSpares(r, func(name string) bool { return !slices.Contains(awaited, name) })
}

func withSpares(r *resolution.Resolution, spare func(executor string) bool) *resolution.Resolution {
	changed := *r
	changed.Executors = slices.Clone(r.Executors)
	for i := range changed.Executors {
		changed.Executors[i].Spare = spare(changed.Executors[i].Name)
	}
	return &changed
}
