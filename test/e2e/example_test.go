package e2e_test

import (
	"encoding/json"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"remit.dev/remit/api/v1alpha1"
)

var _ = Describe("The release-readiness example", func() {
	const (
		example = "examples/release-readiness"
		result  = "{head: Add a basket, licences: [MIT License], releases: [Unreleased, 1.0.0], unfinished: []}"
	)
	var first *v1alpha1.AgentTask

	next := func(revision string) *v1alpha1.AgentTask {
		task := &v1alpha1.AgentTask{ObjectMeta: named("next"), Spec: *first.Spec.DeepCopy()}
		task.Spec.Workspace.Git.Revision = revision
		return finished(create(task))
	}
	readThrough := func(binding string, mechanism v1alpha1.Mechanism) OmegaMatcher {
		read := And(HaveField("Capability", "repository.read"), HaveField("Binding", binding))
		return And(
			HaveField("Status.Bindings", ContainElement(And(read, HaveField("Mechanism", mechanism)))),
			HaveField("Status.Observations", ContainElement(read)),
		)
	}

	BeforeEach(func() {
		serveRepository()
		kubectl("apply", "--filename", example)
		first = finished(&v1alpha1.AgentTask{ObjectMeta: named("release-check")})
	})

	It("succeeds on a ready repository, and names the criterion that another breaks", func() {
		Expect(first).To(HaveResult(result))
		Expect(first.Status.Criteria).To(And(HaveLen(4), HaveEach(HaveField("Passed", true))))
		Expect(first.Status.Commit).To(Equal(strings.TrimSpace(inRepository("git rev-parse main"))))

		Expect(next("half-merged")).To(HaveFailed(v1alpha1.ReasonCriteriaFailed, `criterion "no-conflict-markers" failed`))
	})

	It("gives one result through MCP, through the CLI and from `remit run`", func() {
		Expect(first).To(And(HaveResult(result), readThrough("sidecar", v1alpha1.MechanismMCP)))

		By("reordering the bindings")
		read := &v1alpha1.Capability{ObjectMeta: named("repository.read")}
		kubectl("patch", "capability", read.Name, "--type", "json", "--patch", `[{"op": "move", "from": "/spec/bindings/1", "path": "/spec/bindings/0"}]`)
		Eventually(current(read)).Should(HaveField("Status.ObservedGeneration", BeEquivalentTo(2)))
		Expect(next("main")).To(And(HaveResult(result), readThrough("shell", v1alpha1.MechanismCLI)))

		By("running the same files with no cluster")
		clone, local := filepath.Join(GinkgoT().TempDir(), "shop"), &v1alpha1.AgentTask{}
		kubectl("cp", "git-host:/tmp/shop", clone)
		Expect(json.Unmarshal([]byte(remit("run", "-f", example, "--workspace", clone, "-o", "json")), local)).To(Succeed())
		Expect(local).To(HaveResult(result))
		Expect(local.Status.Resolution).To(Equal(first.Status.Resolution))
	})
})
