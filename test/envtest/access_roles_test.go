package envtest_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"remit.dev/remit/api/v1alpha1"
)

const (
	chunkSpec    = `{task: t, index: 0, data: YQ==}`
	heldCallSpec = `{call: {task: t, seq: 1, capability: c, input: "{}", reason: r, expires: "2100-01-01T00:00:00Z"}}`
)

var _ = Describe("Access", func() {
	It("gives each role its actions and no others", func() {
		type action struct {
			name, allowed string
			do            func(c client.Client, user string) error
		}
		const everyone, submitters, authors = "viewer submitter author approver admin", "submitter author admin", "author admin"
		creating := func(kind, spec string) func(client.Client, string) error {
			return func(c client.Client, user string) error {
				return c.Create(ctx, object(kind, "new", strings.ReplaceAll(spec, "ME", user)))
			}
		}
		patching := func(kind, change string) func(client.Client, string) error {
			return func(c client.Client, user string) error {
				return c.Patch(ctx, object(kind, "old", "{}"), mergePatch(strings.ReplaceAll(change, "ME", user)))
			}
		}
		const adopt = `metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: gone, uid: gone}]}`
		actions := []action{
			{"run an inline contract", authors, creating("AgentTask", `{contract: {task: t}}`)},
			{"run a goal", authors, creating("AgentTask", goalSpec)},
			{"run as themselves", submitters, creating("AgentTask", with(taskSpec, `requester: {name: ME}`))},
			{"run as another", "", creating("AgentTask", with(taskSpec, `requester: {name: other}`))},
			{"claim attributes", "", creating("AgentTask", with(taskSpec, `requester: {name: ME, attributes: {org: a}}`))},
			{"cancel another's inline task", submitters, patching("AgentTask", `spec: {cancel: true}`)},
			{"give a task an owner", "admin", patching("AgentTask", adopt)},
			{"pass a task off as a question", "", patching("AgentTask", `metadata: {labels: {remit.dev/question: choose}}`)},
			{"approve", "approver", patching("Approval", `spec: {decision: Approved, approver: ME}`)},
			{"reject", "approver", patching("Approval", `spec: {decision: Rejected, approver: ME, comment: never}`)},
			{"approve as another", "", patching("Approval", `spec: {decision: Approved, approver: other}`)},
			{"comment without deciding", "", patching("Approval", `spec: {comment: looks fine}`)},
			{"give an Approval an owner", "", patching("Approval", adopt)},
			{"read a Secret", "", func(c client.Client, _ string) error {
				return c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "login"}, &corev1.Secret{})
			}},
			{"read another namespace", "", func(c client.Client, _ string) error {
				return c.List(ctx, &v1alpha1.AgentTaskList{}, client.InNamespace(system))
			}},
			{"read a Grant", "", func(c client.Client, _ string) error {
				return c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "old"}, object("Grant", "old", "{}"))
			}},
		}
		for _, k := range []struct{ kind, spec, create, change, remove string }{
			{"AgentTask", taskSpec, submitters, submitters, "admin"},
			{"KnowledgeContract", contractSpec, authors, authors, authors},
			{"Knowledge", `{type: Skill, description: d}`, authors, authors, authors},
			{"Executor", executorSpec, "admin", "admin", "admin"},
			{"Capability", capabilitySpec, "admin", "admin", "admin"},
			{"Model", modelSpec, "admin", "admin", "admin"},
			{"Approval", heldCallSpec, "", "approver", ""},
			{"Record", chunkSpec, "", "", ""},
		} {
			switch k.kind {
			case "Approval", "Record":
				Expect(asManager().Create(ctx, object(k.kind, "old", k.spec))).To(Succeed())
			case "AgentTask":
				create(k.kind, "old", `{contract: `+contractSpec+`, requester: {name: other}}`)
			default:
				create(k.kind, "old", k.spec)
			}
			actions = append(actions,
				action{"read " + k.kind, everyone, func(c client.Client, _ string) error {
					return c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "old"}, object(k.kind, "old", "{}"))
				}},
				action{"create " + k.kind, k.create, creating(k.kind, k.spec)},
				action{"annotate " + k.kind, k.change, patching(k.kind, `metadata: {annotations: {a: b}}`)},
				action{"delete " + k.kind, k.remove, func(c client.Client, _ string) error { return c.Delete(ctx, object(k.kind, "old", "{}")) }},
				action{"write the status of " + k.kind, "", func(c client.Client, _ string) error {
					return c.Status().Patch(ctx, object(k.kind, "old", "{}"), mergePatch(`status: {observedGeneration: 9}`))
				}},
			)
		}

		for role := range strings.FieldsSeq(everyone + " stranger") {
			user := impersonating(role)
			if role != "stranger" {
				user = holderOf("remit-"+role, role)
			}
			for _, a := range actions {
				want := beForbidden("")
				if slices.Contains(strings.Fields(a.allowed), role) {
					want = Succeed()
				}
				Expect(a.do(client.NewDryRunClient(user), role)).To(want, "%s: %s", role, a.name)
			}
		}
	})

	It("names the right that an inline contract or another requester takes, and honours it", func() {
		backEnd := holderOf("remit-submitter", "back-end")
		Expect(backEnd.Create(ctx, object("AgentTask", "task", goalSpec))).To(beForbidden("create on knowledgecontracts"))
		forCustomer := object("AgentTask", "task", with(taskSpec, `requester: {name: customer-7, attributes: {org: a}}`))
		Expect(backEnd.Create(ctx, forCustomer)).To(beForbidden("impersonate on requesters.remit.dev"))
		giveRight("back-end", "impersonate", "remit.dev", "requesters")
		Expect(backEnd.Create(ctx, forCustomer)).To(Succeed())
	})

	It("keeps Records, Approvals and status from a namespace's owner, but lets Kubernetes clean up", func() {
		owner, chunk := holderOf("cluster-admin", "owner"), object("Record", "chunk", chunkSpec)
		Expect(asManager().Create(ctx, chunk)).To(Succeed())
		task, refused := createTask("task", taskSpec), beForbidden("only Remit's manager")
		for _, c := range []client.Client{owner, admin} {
			Expect(c.Create(ctx, object("Record", "forged", chunkSpec))).To(refused)
			Expect(c.Create(ctx, object("Approval", "forged", heldCallSpec))).To(refused)
			Expect(c.Status().Patch(ctx, task, mergePatch(`status: {phase: Succeeded}`))).To(refused)
		}
		relabel := mergePatch(`metadata: {labels: {a: b}}`)
		Expect(owner.Patch(ctx, chunk, relabel)).To(refused)
		Expect(owner.Delete(ctx, chunk)).To(refused)
		Expect(owner.DeleteAllOf(ctx, &v1alpha1.Record{}, client.InNamespace(namespace))).To(refused)

		const kubeSystem = "system:serviceaccount:kube-system:"
		collector := impersonating(kubeSystem + "generic-garbage-collector")
		Expect(collector.Patch(ctx, chunk, relabel)).To(Succeed())
		Expect(collector.Delete(ctx, chunk, client.DryRunAll)).To(Succeed())
		Expect(impersonating(kubeSystem+"namespace-controller").DeleteAllOf(ctx, &v1alpha1.Record{}, client.InNamespace(namespace))).To(Succeed())
	})
})
