package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"

	"remit.dev/remit/api/v1alpha1"
)

const patience = 2 * time.Minute

// tenant is a namespace of the benchmark's own.
type tenant struct {
	client.WithWatch
	namespace *corev1.Namespace
}

// newTenant makes a namespace, applies manifests to it, and waits for its contracts.
func newTenant(ctx context.Context, manifests string) (*tenant, error) {
	rest, err := config.GetConfig()
	if err = errors.Join(err, v1alpha1.AddToScheme(scheme.Scheme)); err != nil {
		return nil, err
	}
	t := &tenant{namespace: &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "bench-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}}
	if t.WithWatch, err = client.NewWithWatch(rest, client.Options{}); err != nil {
		return nil, err
	}
	if err := t.Create(ctx, t.namespace); err != nil {
		return nil, err
	}
	return t, errors.Join(
		t.kubectl(ctx, "wait", "--for=create", "serviceaccount/default"),
		t.kubectl(ctx, "apply", "--filename", manifests),
		t.kubectl(ctx, "wait", "--for=condition=Ready", "knowledgecontracts", "--all"),
	)
}

func (t *tenant) close() { _ = t.Delete(context.Background(), t.namespace) }

func (t *tenant) kubectl(ctx context.Context, args ...string) error {
	return execute(exec.CommandContext(ctx, "kubectl", append(args, "--namespace", t.namespace.Name)...))
}

func (t *tenant) meta(prefix string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: prefix + "-" + rand.String(8), Namespace: t.namespace.Name}
}

// until creates an object, and returns the time until a watch shows it done.
func until[T client.Object](ctx context.Context, t *tenant, object T, list client.ObjectList, done func(T) (bool, error)) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	watch, err := t.Watch(ctx, list, client.InNamespace(t.namespace.Name), client.MatchingFields{"metadata.name": object.GetName()},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	if err != nil {
		return 0, err
	}
	defer watch.Stop()
	start := time.Now()
	if err := t.Create(ctx, object); err != nil {
		return 0, err
	}
	for event := range watch.ResultChan() {
		if seen, ok := event.Object.(T); ok {
			if finished, err := done(seen); finished || err != nil {
				return time.Since(start), err
			}
		}
	}
	return 0, fmt.Errorf("%s did not finish within %s", object.GetName(), patience)
}

// settle waits until no pod is left, so that one sample's clean-up is not counted in the next.
func (t *tenant) settle(ctx context.Context) error {
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, patience, false, func(ctx context.Context) (bool, error) {
		pods := &corev1.PodList{}
		err := t.List(ctx, pods, client.InNamespace(t.namespace.Name))
		return len(pods.Items) == 0, err
	})
}

// execute runs a command, and gives its output only as part of an error.
func execute(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", command, err, output)
	}
	return nil
}
