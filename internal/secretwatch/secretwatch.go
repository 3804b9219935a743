// Package secretwatch keeps the manager's copy of the Secrets that Executors name, and of no others. Each
// has a watch of its own, as in the kubelet, so a task costs no read and a rotation is seen at once.
package secretwatch

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/broadcast"
)

// Idle is how long a Secret stays watched after it was last asked for.
const Idle = 20 * time.Minute

// Watcher is the watched Secrets.
type Watcher struct {
	life     context.Context
	client   corev1client.SecretsGetter
	onChange func(types.NamespacedName)

	mu      sync.Mutex
	secrets map[types.NamespacedName]*watched
	changed broadcast.Signal
}

type watched struct {
	known  chan struct{}
	expiry *time.Timer

	version string
	data    map[string][]byte
	err     error
}

// New returns a Watcher whose watches end with life. It calls onChange when a Secret comes, changes or goes.
func New(life context.Context, client corev1client.SecretsGetter, onChange func(types.NamespacedName)) *Watcher {
	return &Watcher{life: life, client: client, onChange: onChange, secrets: map[types.NamespacedName]*watched{}}
}

// Changed is closed at the next change to any watched Secret.
func (w *Watcher) Changed() <-chan struct{} { return w.changed.Next() }

// Get returns one value of a Secret.
func (w *Watcher) Get(namespace string, ref v1alpha1.SecretKeyRef) ([]byte, error) {
	s := w.watch(types.NamespacedName{Namespace: namespace, Name: ref.Name})
	<-s.known
	w.mu.Lock()
	defer w.mu.Unlock()
	if s.err != nil {
		return nil, s.err
	}
	return ref.In(s.data)
}

func (w *Watcher) watch(key types.NamespacedName) *watched {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s := w.secrets[key]; s != nil {
		s.expiry.Reset(Idle)
		return s
	}
	ctx, stop := context.WithCancel(w.life)
	s := &watched{known: make(chan struct{})}
	s.expiry = time.AfterFunc(Idle, func() {
		stop()
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.secrets[key] == s {
			delete(w.secrets, key)
		}
	})
	w.secrets[key] = s
	go func() {
		w.read(ctx, key, s)
		close(s.known)
		wait.UntilWithContext(ctx, func(ctx context.Context) { w.follow(ctx, key, s) }, time.Second)
	}()
	return s
}

// follow needs no right to list: a watch without a version begins with the Secret as it is, if it is.
// The read after it has opened covers a deletion that fell between two watches.
func (w *Watcher) follow(ctx context.Context, key types.NamespacedName, s *watched) {
	events, err := w.client.Secrets(key.Namespace).Watch(ctx, metav1.SingleObject(metav1.ObjectMeta{Name: key.Name}))
	if err != nil {
		return
	}
	defer events.Stop()
	w.read(ctx, key, s)
	for event := range events.ResultChan() {
		secret, ok := event.Object.(*corev1.Secret)
		if !ok {
			return
		}
		if event.Type == watch.Deleted {
			secret = nil
		}
		w.set(key, s, secret, nil)
	}
}

func (w *Watcher) read(ctx context.Context, key types.NamespacedName, s *watched) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	secret, err := w.client.Secrets(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	switch {
	case err == nil:
		w.set(key, s, secret, nil)
	case apierrors.IsNotFound(err):
		w.set(key, s, nil, nil)
	default:
		w.set(key, s, nil, fmt.Errorf("reading Secret %q: %w", key.Name, err))
	}
}

func (w *Watcher) set(key types.NamespacedName, s *watched, secret *corev1.Secret, err error) {
	version := ""
	var data map[string][]byte
	if secret != nil {
		version, data = secret.ResourceVersion, map[string][]byte{}
		maps.Copy(data, secret.Data)
	}
	w.mu.Lock()
	// An API server that can't be reached is no reason to take a credential away.
	same := err != nil && s.data != nil || err == nil && s.err == nil && version == s.version
	if !same {
		s.version, s.data, s.err = version, data, err
		w.changed.Announce()
	}
	w.mu.Unlock()
	if !same {
		w.onChange(key)
	}
}
