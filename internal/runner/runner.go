// Package runner hosts the engine in a task's pod: its tools are other containers, and its record goes
// to the manager. It also holds the relay, which stands in for the runner in a work pod.
package runner

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/link"
	"remit.dev/remit/internal/record"
	"remit.dev/remit/internal/run"
	"remit.dev/remit/internal/secret"
	"remit.dev/remit/internal/shim"
)

// lastWords is how long a runner that is told to stop may take to hand in what it has observed.
const lastWords = 3 * time.Second

// workPodSilence is how long a work pod may leave a question unanswered before it counts as lost.
const workPodSilence = 10 * time.Second

// Config is what a pod's spec tells its runner.
type Config struct {
	Manager link.Target
	// Tools has the socket that each Executor's shim dials, by name. A harness is among them, or the WorkTools, as link.Harness.
	Tools map[string]string
	// Workspace is the socket of the container that holds the task's files, if there is one.
	Workspace string
	// Door is the pod's IP if there is a work pod, which then has the task's files and the WorkTools.
	Door      string
	WorkTools []string
	// Spares are the Executors for whose containers the runner does not wait.
	Spares []string
}

// Run does one task. When ctx ends, as it does when the pod is being removed, or when the work pod is lost,
// it stops without a verdict: whether to try again is the manager's decision.
func Run(ctx context.Context, config Config) error {
	work, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	secrets := &secret.Store{Grants: config.Manager}
	client := link.NewClient(secrets, func() { stop(record.Failf(v1alpha1.ReasonCancelled, "the task was cancelled")) })

	linked, unlink := context.WithCancelCause(context.WithoutCancel(ctx))
	defer unlink(nil)
	context.AfterFunc(ctx, func() { time.AfterFunc(lastWords, func() { unlink(context.Cause(ctx)) }) })
	all := listen(work, config.Tools, config.Workspace)
	desk := &desk{arrival: newArrival()}
	if all[link.Harness] != nil {
		desk.open(work)
	}
	if config.Door != "" {
		var err error
		if client.Door, err = openDoor(work, config, all, desk); err != nil {
			return err
		}
		go func() {
			if all[theWorkspace].wait(work) == nil {
				<-all[theWorkspace].shim.Done()
				stop(errWorkPodLost)
			}
		}()
	}
	ready := make(chan struct{})
	go func() {
		err := client.Run(linked, config.Manager, ready)
		unlink(err)
		stop(err)
	}()

	attempt := &run.Attempt{Secrets: secrets, Permit: client.Permit, Ask: client.Ask, Progress: client.Show, Limited: true}
	if err := all.connect(work, config.Spares, attempt); err != nil {
		return err
	}
	if c := all[link.Harness]; c != nil {
		var err error
		if attempt.Harness, err = desk.place(work, c); err != nil {
			return err
		}
	}
	close(ready)
	assignment, err := client.Assignment(work)
	if err != nil {
		return err
	}
	attempt.Header, attempt.LastSeq, attempt.ClusterCA = assignment.Header, assignment.LastSeq, assignment.ClusterCA
	attempt.Record, attempt.Spent = record.NewWriter(client, assignment.RecordBytes), assignment.Spent
	if !attempt.Header.Resolution.UsesWorkspace() {
		// The work pod is there for the harness alone, and nothing would see its files.
		attempt.Workspace, attempt.Unpack = nil, nil
	}

	slog.Info("running", "task", attempt.Header.Task.Name, "resolution", attempt.Header.Digest)
	failure := attempt.Run(work)
	if failure != nil && ctx.Err() != nil {
		return errors.Join(context.Cause(ctx), client.Sync(linked))
	}
	if failure != nil && config.Door != "" && isGone(linked, all[theWorkspace]) {
		return errors.Join(errWorkPodLost, client.Sync(linked))
	}
	return attempt.Record.End(linked, failure)
}

var errWorkPodLost = errors.New("the connection to the work pod was lost")

// isGone asks, since a call can fail with the work pod before the loss itself is seen: a moment before, or
// minutes if its node has died.
func isGone(ctx context.Context, workspace *container) bool {
	ctx, cancel := context.WithTimeout(ctx, workPodSilence)
	defer cancel()
	return errors.Is(workspace.Confine(ctx, []string{"."}), shim.ErrLost) || ctx.Err() != nil
}
