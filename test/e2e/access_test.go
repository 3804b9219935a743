package e2e_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"remit.dev/remit/api/v1alpha1"
)

const managerUser = "system:serviceaccount:remit-system:remit-manager"

// impersonating returns another user's client for the spec's namespace.
func impersonating(user string) client.Client {
	GinkgoHelper()
	as := rest.CopyConfig(config)
	as.Impersonate.UserName = user
	return client.NewNamespacedClient(must(client.New(as, client.Options{Mapper: cluster.RESTMapper()})), namespace)
}

var _ = Describe("A tenant's roles", func() {
	It("let each user do their part of a task, and no other", func() {
		users := map[string]client.Client{}
		for _, role := range []string{"viewer", "submitter", "author", "approver", "admin"} {
			create(&rbacv1.RoleBinding{
				ObjectMeta: named(role), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "remit-" + role},
				Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: role}},
			})
			users[role] = impersonating(role)
			Eventually(func() error { return users[role].List(ctx, &v1alpha1.AgentTaskList{}) }).Should(Succeed())
		}
		only := func(allowed, action string, do func(client.Client) error) {
			GinkgoHelper()
			for role, user := range users {
				want := Satisfy(apierrors.IsForbidden)
				if slices.Contains(strings.Fields(allowed), role) {
					want = Succeed()
				}
				Expect(do(client.NewDryRunClient(user))).To(want, "%s: %s", role, action)
			}
		}
		creating := func(o client.Object) func(client.Client) error {
			return func(c client.Client) error { return c.Create(ctx, o.DeepCopyObject().(client.Object)) }
		}
		merge := func(change string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(change)) }

		greeting := &v1alpha1.KnowledgeContract{ObjectMeta: named("greeting"), Spec: *overlay(
			contract(call("cli.sleep", "1ms")), `plan: {result: "${requester.name}"}`)}
		task := &v1alpha1.AgentTask{ObjectMeta: named("task"), Spec: *overlay(
			&v1alpha1.AgentTaskSpec{}, `{contractRef: {name: greeting}, requester: {name: submitter}}`)}
		only("admin", "write an Executor", creating(executor("cli")))
		only("", "name a Secret", creating(executor("cli", `cli: {env: [{name: KEY, secretKeyRef: {name: model, key: key}}]}`)))
		only("admin", "write a Capability", creating(capability("cli.sleep")))
		only("author admin", "write a contract", creating(greeting))
		only("author admin", "run an inline contract", creating(taskOf(call("cli.sleep", "1ms"))))
		only("submitter", "run a contract for the submitter", creating(task))

		Expect(users["admin"].Create(ctx, executor("cli"))).To(Succeed())
		Expect(users["admin"].Create(ctx, capability("cli.sleep"))).To(Succeed())
		Expect(users["author"].Create(ctx, greeting)).To(Succeed())
		Expect(users["submitter"].Create(ctx, task)).To(Succeed())
		Expect(finished(task)).To(And(HaveSucceeded(), HaveResult(`"submitter"`)))

		chunk, held := &v1alpha1.Record{ObjectMeta: task.Child(0)}, overlay(&v1alpha1.Approval{ObjectMeta: named("held")},
			`spec: {call: {task: task, seq: 1, capability: c, input: "{}", reason: r, expires: "2100-01-01T00:00:00Z"}}`)
		only("", "create an Approval", creating(held))
		Expect(impersonating(managerUser).Create(ctx, held)).To(Succeed())
		only("approver", "decide", func(c client.Client) error {
			return c.Patch(ctx, held.DeepCopy(), merge(`{"spec": {"decision": "Approved", "approver": "approver"}}`))
		})
		only("submitter author admin", "cancel", func(c client.Client) error { return c.Patch(ctx, task.DeepCopy(), merge(`{"spec": {"cancel": true}}`)) })
		only("", "write a status", func(c client.Client) error {
			return c.Status().Patch(ctx, task.DeepCopy(), merge(`{"status": {"phase": "Failed"}}`))
		})
		only("", "delete a Record", func(c client.Client) error { return c.Delete(ctx, chunk) })
		only("admin", "delete a task", func(c client.Client) error { return c.Delete(ctx, task) })

		By("leaving a deleted task's Records to the garbage collector")
		Expect(current(chunk)()).NotTo(BeNil())
		Expect(users["admin"].Delete(ctx, task)).To(Succeed())
		Eventually(func() error { return k8s.Get(ctx, client.ObjectKeyFromObject(chunk), &v1alpha1.Record{}) }).Should(Satisfy(apierrors.IsNotFound))
	})
})
