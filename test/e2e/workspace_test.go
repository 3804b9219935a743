package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"remit.dev/remit/api/v1alpha1"
)

var _ = Describe("The workspace", func() {
	const cloned = "workspace: {git: {url: " + repositoryURL + "}}"

	It("can't be left by a workspace-path", func() {
		serveRepository()
		inRepository(`ln -s /bin/fixture absolute; ln -s ../../bin upward; ln -s LICENSE inward
			git add .; git commit --quiet --message Links; git push --quiet /tmp/repositories/shop.git main`)
		create(executor("cli", "workspace: ReadOnly"))
		create(capability("cli.cat", "input: {type: object, properties: {args: {type: array, items: {type: string, format: workspace-path}}}}"))

		inside := start(taskOf(call("cli.cat", "inward")), cloned)
		outside := map[string]*v1alpha1.AgentTask{}
		for _, path := range []string{"../../bin/fixture", "/bin/fixture", "absolute", "upward/fixture"} {
			outside[path] = start(taskOf(call("cli.cat", path)), cloned)
		}
		Expect(finished(inside)).To(HaveResult(`"MIT License\n"`))
		for path, task := range outside {
			Expect(finished(task)).To(And(HaveFailed(v1alpha1.ReasonDenied, `"`+path+`"`, "workspace"), HaveOutcomes(v1alpha1.OutcomeDenied)))
		}
	})

	It("gives each Executor the access that it declares, and no more", func() {
		create(executor("writer", "workspace: ReadWrite"))
		create(executor("reader", "workspace: ReadOnly"))
		task := run(taskOf(call("writer.write", "note"), call("reader.cat", "note"), call("cli.exists", "/workspace"), call("reader.write", "note")))
		Expect(task).To(HaveFailed(v1alpha1.ReasonStepFailed, `step "step4"`, "read-only file system"))
		Expect(task.Status.Observations[1:3]).To(HaveExactElements(HaveField("Summary", "written"), HaveField("Summary", MatchJSON("[]"))))
	})

	It("names a repository that can't be cloned", func() {
		create(executor("cli", "workspace: ReadOnly"))
		Expect(run(taskOf(call("cli.args")), "workspace: {git: {url: "+newEndpoint().URL+"/shop.git}}")).
			To(And(HaveFailed(v1alpha1.ReasonWorkspaceFailed, "spec.workspace.git"), HaveOutcomes()))
	})
})
