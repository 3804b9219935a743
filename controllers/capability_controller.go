package controllers

import (
	"context"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/resolver"
	"remit.dev/remit/internal/status"
)

// +kubebuilder:rbac:groups=remit.dev,resources=capabilities,verbs=get;list;watch
// +kubebuilder:rbac:groups=remit.dev,resources=capabilities/status,verbs=update

const byExecutor = "executor"

// CapabilityReconciler says whether a Capability is valid, and which of its bindings are ready.
type CapabilityReconciler struct{ *cluster }

func (r *CapabilityReconciler) setup(ctx context.Context, mgr ctrl.Manager) error {
	err := index(ctx, mgr.GetFieldIndexer(), &v1alpha1.Capability{}, byExecutor, func(capability *v1alpha1.Capability) (names []string) {
		for _, binding := range capability.Spec.Bindings {
			names = append(names, binding.Executor)
		}
		return names
	})
	if err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).For(&v1alpha1.Capability{}).
		Watches(&v1alpha1.Executor{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, executor client.Object) []ctrl.Request {
			return r.indexed(ctx, &v1alpha1.CapabilityList{}, executor.GetNamespace(), byExecutor, executor.GetName())
		})).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *CapabilityReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	capability := &v1alpha1.Capability{}
	err := r.Get(ctx, request.NamespacedName, capability)
	if err != nil || capability.DeletionTimestamp != nil {
		r.deleted.Announce()
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before := capability.DeepCopy()

	bindings, problems := resolver.Capability(capability, r.catalogue(ctx, capability.Namespace))
	capability.Status.Bindings = bindings
	judge(status.For(&capability.Status.Health, capability.Generation), problems, resolver.Describe(bindings))

	_, err = r.settle(ctx, before, capability, &before.Status.Health, &capability.Status.Health)
	return ctrl.Result{}, err
}
