package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"unicode/utf8"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/broker"
	"remit.dev/remit/internal/expr"
	"remit.dev/remit/internal/record"
	"remit.dev/remit/internal/value"
)

// mediaTypes does not ask the machine's table of types, so that a record is the same everywhere.
var mediaTypes = map[string]string{
	".patch": "text/x-diff", ".diff": "text/x-diff", ".md": "text/markdown", ".json": "application/json", ".csv": "text/csv",
	".yaml": "application/yaml", ".html": "text/html", ".png": "image/png", ".pdf": "application/pdf",
}

// HandBack puts a contract's artifacts in the record.
func HandBack(ctx context.Context, artifacts []v1alpha1.Artifact, result any, b *broker.Broker) error {
	vars := b.Vars.With(expr.Result, result)
	for i := range artifacts {
		if err := handBack(ctx, &artifacts[i], vars, b); err != nil {
			return record.FailureOf(fmt.Errorf("artifact %q: %w", artifacts[i].Name, err), v1alpha1.ReasonInvalidResult)
		}
	}
	return nil
}

func handBack(ctx context.Context, artifact *v1alpha1.Artifact, vars *expr.Vars, b *broker.Broker) error {
	source := any(artifact.Path)
	if artifact.Path == "" {
		source = value.Of(artifact.Value)
	}
	v, err := expr.Expand(ctx, source, vars)
	if errors.Is(err, expr.ErrAbsent) || err == nil && v == nil {
		return nil
	} else if err != nil {
		return err
	}
	content := value.Text(v)
	if artifact.Path != "" {
		// The resolver has made sure that there is a workspace.
		if err := b.Workspace.Confine(ctx, []string{content}); err != nil {
			return err
		}
		if content, err = b.Workspace.Get(ctx, content, record.MaxBytes); err != nil {
			return err
		}
	}
	content = b.Secrets.Mask(content)

	fallback := "application/octet-stream"
	if utf8.ValidString(content) {
		fallback = "text/plain"
	}
	file := v1alpha1.File{
		Name: artifact.Name, MediaType: cmp.Or(mediaTypes[path.Ext(artifact.Name)], fallback), Bytes: int64(len(content)), Digest: value.Digest(content),
	}
	if err := b.Record.File(file, content); err != nil {
		return record.Failf(v1alpha1.ReasonRecordFull, "%v", err)
	}
	return nil
}
