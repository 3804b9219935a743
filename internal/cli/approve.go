package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/record"
	"remit.dev/remit/internal/status"
	"remit.dev/remit/internal/value"
)

func approveCommand() *cobra.Command {
	return decideCommand("approve", "Let a held call go ahead", v1alpha1.DecisionApproved)
}

func rejectCommand() *cobra.Command {
	return decideCommand("reject", "Deny a held call", v1alpha1.DecisionRejected)
}

func decideCommand(verb, short string, decision v1alpha1.Decision) *cobra.Command {
	command := &cobra.Command{
		Use:   verb + " NAME",
		Short: short,
		Long: short + ", in your own name. The call is printed first. A decision is final, and covers that one call.\n\n" +
			"NAME is that of an Approval, or of a task that waits for exactly one.",
		Args: cobra.ExactArgs(1),
	}
	flags := addClusterFlags(command)
	comment := command.Flags().String("comment", "", "the reason, which is recorded; with a rejection it reaches the agent")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, out := command.Context(), command.OutOrStdout()
		c, err := flags.connect()
		if err != nil {
			return err
		}
		approval, err := c.openApproval(ctx, args[0])
		if err != nil {
			return failed{err}
		}
		call := &approval.Spec.Call
		fmt.Fprintln(out, value.Inert("task "+call.Task+detail("requester", call.Requester)))
		fmt.Fprint(out, describeHold(&record.Hold{Seq: call.Seq, Capability: call.Capability, Input: call.Input, Reason: call.Reason, Show: call.Show}))
		if err := c.decide(ctx, approval, decision, *comment); err != nil {
			return failed{err}
		}
		_, err = fmt.Fprintf(out, "%s %s by %s\n", approval.Name, decision, value.Inert(approval.Spec.Approver))
		return err
	}
	return command
}

// openApproval returns the Approval of a name, or the only one of the task of that name, if it can still be decided.
func (c *cluster) openApproval(ctx context.Context, name string) (*v1alpha1.Approval, error) {
	approval := &v1alpha1.Approval{}
	err := c.get(ctx, "approvals", name, approval)
	if apierrors.IsNotFound(err) {
		task := &v1alpha1.AgentTask{}
		switch err := c.get(ctx, "agenttasks", name, task); {
		case apierrors.IsNotFound(err):
			return nil, fmt.Errorf("namespace %q has no Approval or task %q", c.namespace, name)
		case err != nil:
			return nil, err
		case len(task.Status.Approvals) == 0:
			return nil, fmt.Errorf("task %q waits for no approval", name)
		case len(task.Status.Approvals) > 1:
			return nil, fmt.Errorf("task %q waits for several approvals; name one of %s", name, strings.Join(task.Status.Approvals, ", "))
		}
		err = c.get(ctx, "approvals", task.Status.Approvals[0], approval)
	}
	if err != nil {
		return nil, err
	}
	if ready := status.ReadyOf(&approval.Status); ready.Reason != "" && ready.Reason != string(v1alpha1.ReasonPending) {
		return nil, fmt.Errorf("approval %q is closed: %s", approval.Name, ready.Message)
	}
	return approval, nil
}

// decide writes the caller's decision into the very object that was shown.
func (c *cluster) decide(ctx context.Context, approval *v1alpha1.Approval, decision v1alpha1.Decision, comment string) error {
	approver, err := c.whoami(ctx)
	if err != nil {
		return err
	}
	patch, err := json.Marshal(map[string]map[string]string{
		"metadata": {"uid": string(approval.UID)},
		"spec":     {"decision": string(decision), "approver": approver, "comment": comment},
	})
	if err != nil {
		return err
	}
	return c.client.Patch(types.MergePatchType).Namespace(c.namespace).Resource("approvals").Name(approval.Name).Body(patch).Do(ctx).Into(approval)
}

// whoami returns the caller's user name.
func (c *cluster) whoami(ctx context.Context) (string, error) {
	var review authenticationv1.SelfSubjectReview
	answer, err := c.client.Post().AbsPath("/apis/authentication.k8s.io/v1/selfsubjectreviews").SetHeader("Content-Type", "application/json").
		Body([]byte(`{"apiVersion":"authentication.k8s.io/v1","kind":"SelfSubjectReview"}`)).DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(answer, &review)
	}
	if err != nil {
		return "", fmt.Errorf("asking the cluster who you are: %w", err)
	}
	return review.Status.UserInfo.Username, nil
}
