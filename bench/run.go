package main

import (
	"context"
	"errors"
	"os/exec"
)

// benchRun times `remit run`, from the start of its process, beside its commands run one after another.
func benchRun(ctx context.Context) ([]row, error) {
	ours := timed(func() error {
		return execute(exec.CommandContext(ctx, "bin/remit", "run", "-f", "bench/manifests/run.yaml", "--workspace", "."))
	})
	direct := timed(func() (err error) {
		for _, file := range []string{"go.mod", "LICENSE", "Makefile", "PROJECT", "README.md"} {
			err = errors.Join(err, execute(exec.CommandContext(ctx, "git", "hash-object", "--", file)))
		}
		return err
	})
	times, err := race(31, ours, direct)
	if err != nil {
		return nil, err
	}
	return []row{{"remit run, five commands", seconds, times[0].median(), times[1].median(), "the commands", addsAtMost(0.1)}}, nil
}
