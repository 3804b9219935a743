package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"remit.dev/remit/api/v1alpha1"
)

var _ = Describe("Knowledge", func() {
	It("has all that leads to it follow its health, and that of its capabilities", func() {
		task := create("AgentTask", "task", taskSpec)
		contract := create("KnowledgeContract", "contract", `{task: t, blueprints: [blueprint]}`)
		blueprint := create("Knowledge", "blueprint", `{type: Blueprint, description: d, role: role, plan: {steps: [{name: s, call: capability}]}}`)
		role := create("Knowledge", "role", `{type: Role, description: d, skills: [skill]}`)
		allWaitFor := func(message string) {
			GinkgoHelper()
			for _, o := range []*unstructured.Unstructured{role, blueprint, contract, task} {
				reaches(o, kstatus.InProgressStatus, message)
			}
		}
		allRecover := func() {
			GinkgoHelper()
			for _, o := range []*unstructured.Unstructured{role, blueprint, contract} {
				reaches(o, kstatus.CurrentStatus, "")
			}
			reaches(task, kstatus.InProgressStatus, "starting Job")
		}
		allWaitFor(`knowledge "skill"`)
		Eventually(events).Should(ContainElement(And(HaveField("InvolvedObject.UID", role.GetUID()), HaveField("Reason", "KnowledgeNotFound"))))

		// The skill names itself, which must not be followed for ever.
		skill := create("Knowledge", "skill", `{type: Skill, description: d, skills: [skill], capabilities: [capability]}`)
		allWaitFor(`capability "capability" not found`)
		create("Executor", "executor", executorSpec)
		capability := create("Capability", "capability", capabilitySpec)
		allRecover()
		Expect(kubectl("get", "knowledgecontracts", "-n", namespace)).To(ContainSubstring("3 pieces of Knowledge, 1 capability bound"))

		Expect(admin.Delete(ctx, capability)).To(Succeed())
		allWaitFor(`capability "capability" not found`)
		create("Capability", "capability", capabilitySpec)
		allRecover()

		Expect(edit(skill, `{constraints: [{name: c, deny: "1 +"}]}`)).To(Succeed())
		reaches(skill, kstatus.FailedStatus, "spec.constraints[0].deny")
		allWaitFor(`knowledge "skill": spec.constraints[0].deny`)
		Expect(edit(skill, `{constraints: null}`)).To(Succeed())
		allRecover()

		Expect(admin.Delete(ctx, skill)).To(Succeed())
		allWaitFor(`knowledge "skill"`)
		Expect(latest(&v1alpha1.AgentTask{ObjectMeta: named("task")}).Status.Contract).To(Equal("contract"))
	})

	DescribeTable("and contracts that need a Model follow it", func(spec string) {
		createCatalogue(executorSpec)
		create("Knowledge", "skill", `{type: Skill, description: d, successCriteria: [{name: sound, review: Is it sound}]}`)
		model := create("Model", "model", modelSpec)
		contract := create("KnowledgeContract", "needy", spec)
		reaches(contract, kstatus.CurrentStatus, "")
		Expect(admin.Delete(ctx, model)).To(Succeed())
		reaches(contract, kstatus.InProgressStatus, "the namespace has none")
	},
		Entry("for want of a plan", `{task: t}`),
		Entry("for a review", `{task: t, plan: {script: "return 1"}, successCriteria: [{name: sound, review: Is it sound}]}`),
		Entry("for a review that Knowledge brings", with(contractSpec, `skills: [skill]`)),
	)
})
