package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"remit.dev/remit/api/v1alpha1"
)

var _ = Describe("Access", func() {
	DescribeTable("ends a submitter's task before any pod, if its workspace", func(git, message string) {
		createCatalogue(executorSpec)
		setSecret("stored token")
		create("Executor", "forge", `{http: {url: "https://forge.example.com/shop"}, auth: {bearer: {secretKeyRef: {name: login, key: token}}}}`)
		submitted := object("AgentTask", "task", with(taskSpec, `workspace: {git: {`+git+`}}`))
		Expect(holderOf("remit-submitter", "user").Create(ctx, submitted)).To(Succeed())
		Eventually(statusOf(&v1alpha1.AgentTask{ObjectMeta: named("task")})).Should(standAt(v1alpha1.PhaseFailed, v1alpha1.ReasonInvalid, message))
		Expect(jobs()).To(BeEmpty())
	},
		Entry("would take a token to another host", `url: "https://forge.example.org/shop/a.git", executor: forge`, "is not under"),
		Entry("would take a token to another path", `url: "https://forge.example.com/shopping/a.git", executor: forge`, "is not under"),
		Entry("has an option for a revision", `url: "https://forge.example.com/shop/a.git", revision: --all`, `revision: must not begin with "-"`),
		Entry("has an option for a URL", `url: --all`, `url: must not begin with "-"`),
	)

	It("has no field that patches a pod", func() {
		user := holderOf("remit-admin", "user")
		for _, setting := range []string{`podSpecPatch: {hostPID: true}`, `podTemplate: {}`, `securityContext: {privileged: true}`, `serviceAccountName: other`} {
			for _, o := range [][2]string{
				{"AgentTask", with(taskSpec, setting)},
				{"Executor", with(executorSpec, setting)},
				{"Executor", `{cli: {image: i, ` + setting + `}}`},
				{"KnowledgeContract", `{task: t, plan: {agent: {container: {image: i, command: [c], ` + setting + `}}}}`},
			} {
				Expect(user.Create(ctx, object(o[0], "o", o[1]))).To(MatchError(ContainSubstring("unknown field")), o[1])
			}
		}
	})
})
