package controllers

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"remit.dev/remit/api/v1alpha1"
)

// Contracts and Knowledge are indexed by what they name, under these keys.
const (
	byNeed = "need"
	// anything indexes one that is not ready: it may call a capability that it does not grant.
	anything = "*"
	// anyModel indexes a contract that may use a Model. A change of labels can bring any Model into its choice.
	anyModel = "model:*"
	// The name of the object follows these.
	aCapability = "capability:"
	aKnowledge  = "knowledge:"
)

// needs returns the keys of a contract or a Knowledge.
func needs(namespace string, health *v1alpha1.Health, knowledge *v1alpha1.KnowledgeNames, capabilities []string) (keys []string) {
	if !meta.IsStatusConditionTrue(health.Conditions, v1alpha1.ConditionReady) {
		keys = append(keys, anything)
	}
	for _, name := range namesIn(knowledge) {
		keys = append(keys, aKnowledge+strings.TrimPrefix(name, namespace+"/"))
	}
	for _, name := range capabilities {
		keys = append(keys, aCapability+strings.TrimPrefix(name, namespace+"/"))
	}
	return append(keys, sharedKeys(keys)...)
}

func namesIn(knowledge *v1alpha1.KnowledgeNames) []string {
	names := slices.Concat(knowledge.Skills, knowledge.Blueprints)
	if knowledge.Role != "" {
		names = append(names, knowledge.Role)
	}
	return names
}

// following begins the controller of a kind that is indexed by its needs.
func (c *cluster) following(mgr ctrl.Manager, kind client.Object, list client.ObjectList) *builder.Builder {
	dependents := func(prefix string) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) (requests []ctrl.Request) {
			// Each call has a list of its own, since handlers run at the same time.
			found, _ := list.DeepCopyObject().(client.ObjectList)
			for _, key := range append(c.leadingTo(ctx, changed.GetNamespace(), prefix+changed.GetName()), anything) {
				requests = append(requests, c.indexed(ctx, found, changed.GetNamespace(), byNeed, key)...)
			}
			return requests
		})
	}
	return ctrl.NewControllerManagedBy(mgr).For(kind).
		Watches(&v1alpha1.Capability{}, dependents(aCapability), unlessMeasured).
		Watches(&v1alpha1.Knowledge{}, dependents(aKnowledge), whenEdited).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers})
}

// leadingTo returns a key, and those of all the Knowledge that names it, directly or through other Knowledge.
func (c *cluster) leadingTo(ctx context.Context, namespace, key string) []string {
	keys, seen := []string{key}, map[string]bool{key: true}
	for i := 0; i < len(keys); i++ {
		for _, naming := range c.indexed(ctx, &v1alpha1.KnowledgeList{}, namespace, byNeed, keys[i]) {
			if next := aKnowledge + naming.Name; !seen[next] {
				keys, seen[next] = append(keys, next), true
			}
		}
	}
	return keys
}

// edited reports whether an update is more than one of status or annotations. Asking for an object's
// deletion raises its generation too.
func edited(e event.UpdateEvent) bool {
	a, b := e.ObjectOld, e.ObjectNew
	return a.GetUID() != b.GetUID() || a.GetGeneration() != b.GetGeneration() || !maps.Equal(a.GetLabels(), b.GetLabels())
}

var whenEdited = builder.WithPredicates(predicate.Funcs{UpdateFunc: edited})
