package controllers

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/resolver"
	"remit.dev/remit/internal/status"
)

// +kubebuilder:rbac:groups=remit.dev,resources=knowledgecontracts,verbs=get;list;watch
// +kubebuilder:rbac:groups=remit.dev,resources=knowledgecontracts/status,verbs=update

const (
	byNeed = "need"
	// anything indexes a contract that is not ready: it may name a capability that it does not grant.
	anything = "*"
	// anyModel indexes one that has an agent. A change of labels can bring any Model into its choice.
	anyModel = "model:*"
)

// KnowledgeContractReconciler says whether a task could run a contract now.
type KnowledgeContractReconciler struct{ *cluster }

func (r *KnowledgeContractReconciler) setup(ctx context.Context, mgr ctrl.Manager) error {
	err := index(ctx, mgr.GetFieldIndexer(), &v1alpha1.KnowledgeContract{}, byNeed, func(contract *v1alpha1.KnowledgeContract) []string {
		if !meta.IsStatusConditionTrue(contract.Status.Conditions, v1alpha1.ConditionReady) {
			return []string{anything}
		}
		if contract.Spec.Plan.Agent != nil {
			return append([]string{anyModel}, contract.Spec.Capabilities...)
		}
		return contract.Spec.Capabilities
	})
	if err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).For(&v1alpha1.KnowledgeContract{}).
		Watches(&v1alpha1.Capability{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, capability client.Object) []ctrl.Request {
			return r.needing(ctx, capability.GetNamespace(), capability.GetName())
		}), unlessMeasured).
		Watches(&v1alpha1.Model{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, model client.Object) []ctrl.Request {
			return r.needing(ctx, model.GetNamespace(), anyModel)
		})).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).Complete(r)
}

// needing returns the contracts that a change to what is indexed under a key can affect.
func (r *KnowledgeContractReconciler) needing(ctx context.Context, namespace, key string) []ctrl.Request {
	return slices.Concat(
		r.indexed(ctx, &v1alpha1.KnowledgeContractList{}, namespace, byNeed, key),
		r.indexed(ctx, &v1alpha1.KnowledgeContractList{}, namespace, byNeed, anything),
	)
}

// Reconcile implements reconcile.Reconciler.
func (r *KnowledgeContractReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	contract := &v1alpha1.KnowledgeContract{}
	if err := r.Get(ctx, request.NamespacedName, contract); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before := contract.DeepCopy()

	_, problems := resolver.Contract(contract, r.catalogue(ctx, contract.Namespace))
	judge(status.For(&contract.Status, contract.Generation), problems, resolver.DescribeContract(&contract.Spec))

	_, err := r.settle(ctx, before, contract, &before.Status, &contract.Status)
	return ctrl.Result{}, err
}
