package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"remit.dev/remit/api/v1alpha1"
)

var _ = Describe("A running task", func() {
	var gate, witness *endpoint
	BeforeEach(func() { gate, witness = newGate(), newEndpoint() })

	It("shows each observation in its status as it happens", func() {
		task := start(taskOf(call("cli.sleep", "0s"), call("mcp.get", gate.URL)))
		Eventually(current(task)).Should(And(BeRunning(), HaveOutcomes(v1alpha1.OutcomeOk)))
		Expect(must(current(task)()).Status.Observations[0]).
			To(And(HaveField("Step", "step1"), HaveField("Capability", "cli.sleep"), HaveField("Summary", "awake")))
		gate.release()
		Expect(finished(task)).To(And(HaveResult("done"), HaveOutcomes(v1alpha1.OutcomeOk, v1alpha1.OutcomeOk)))
	})

	It("stops when it is cancelled", func() {
		task := start(taskOf(call("cli.get", gate.URL), call("cli.post", witness.URL)))
		gate.reached()
		patch(task, "spec: {cancel: true}")
		Expect(finished(task)).To(BeCancelled())
		Expect(witness.requests()).To(BeEmpty())
	})

	It("says that a Write is in doubt when it is cancelled in the midst of one", func() {
		task := start(taskOf(call("cli.post", gate.URL)))
		gate.reached()
		patch(task, "spec: {cancel: true}")
		Expect(finished(task)).To(And(
			beIn(v1alpha1.PhaseCancelled, v1alpha1.ReasonCancelled, "may or may not have taken effect"), HaveOutcomes(v1alpha1.OutcomeUnknown)))
	})

	It("takes its pod with it when it is deleted", func() {
		task := start(taskOf(call("cli.get", gate.URL)))
		gate.reached()
		remove(task)
		Eventually(pods).Should(BeEmpty())
	})

	It("is refused its next call to an Executor that has been deleted", func() {
		// A Write waits for the manager's answer to its intent, and that answer names what has been withdrawn.
		task := start(taskOf(call("cli.get", gate.URL), call("mcp.post", witness.URL)))
		gate.reached()
		remove(executor("mcp"))
		Eventually(current(capability("mcp.post"))).Should(HaveField("Status.Conditions", ContainElement(HaveField("Reason", "NoReadyBinding"))))
		gate.release()
		Expect(finished(task)).To(And(
			HaveFailed(v1alpha1.ReasonDenied, `executor "mcp" was deleted`), HaveOutcomes(v1alpha1.OutcomeOk, v1alpha1.OutcomeDenied)))
		Expect(witness.requests()).To(BeEmpty())
	})
})
