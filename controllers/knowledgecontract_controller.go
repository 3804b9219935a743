package controllers

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/resolver"
	"remit.dev/remit/internal/status"
)

// +kubebuilder:rbac:groups=remit.dev,resources=knowledgecontracts,verbs=get;list;watch
// +kubebuilder:rbac:groups=remit.dev,resources=knowledgecontracts/status,verbs=update

// KnowledgeContractReconciler says whether a task could run a contract now.
type KnowledgeContractReconciler struct{ *cluster }

func (r *KnowledgeContractReconciler) setup(ctx context.Context, mgr ctrl.Manager) error {
	err := index(ctx, mgr.GetFieldIndexer(), &v1alpha1.KnowledgeContract{}, byNeed, func(contract *v1alpha1.KnowledgeContract) []string {
		spec := &contract.Spec
		keys := needs(contract.Namespace, &contract.Status, &spec.KnowledgeNames, spec.Capabilities)
		// Any Knowledge may bring a review.
		reviewed := len(namesIn(&spec.KnowledgeNames)) > 0 || slices.ContainsFunc(spec.SuccessCriteria, func(c v1alpha1.Criterion) bool { return c.Review != "" })
		if reviewed || spec.Plan.Kind() == "" || spec.Plan.Agent != nil {
			keys = append(keys, anyModel)
		}
		return keys
	})
	if err != nil {
		return err
	}
	return r.following(mgr, &v1alpha1.KnowledgeContract{}, &v1alpha1.KnowledgeContractList{}).WatchesRawSource(&r.contracts).
		Watches(&v1alpha1.Model{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, model client.Object) []ctrl.Request {
			return r.indexed(ctx, &v1alpha1.KnowledgeContractList{}, model.GetNamespace(), byNeed, anyModel)
		})).Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *KnowledgeContractReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	contract := &v1alpha1.KnowledgeContract{}
	if err := r.Get(ctx, request.NamespacedName, contract); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	before := contract.DeepCopy()

	catalogue := r.catalogue(ctx, contract.Namespace)
	_, problems := resolver.Contract(contract, catalogue)
	judge(status.For(&contract.Status, contract.Generation), problems, describe(&contract.Spec, catalogue))

	_, err := r.settle(ctx, before, contract, &before.Status, &contract.Status)
	return ctrl.Result{}, err
}

// describe sums up a contract with all that its Knowledge brings. It is shown only if there are no problems.
func describe(spec *v1alpha1.KnowledgeContractSpec, catalogue resolver.Catalogue) string {
	composed, _ := resolver.Compose(spec, field.NewPath("spec"), catalogue)
	text := resolver.DescribeContract(&composed.Contract)
	if n := len(composed.Knowledge); n > 0 {
		text = status.Count(n, "piece", "pieces") + " of Knowledge, " + text
	}
	return text
}
