package ledger

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/record"
)

// read returns a task's record from the API server, and the number of its chunks.
func read(ctx context.Context, reader client.Reader, task *v1alpha1.AgentTask) ([]byte, int32, error) {
	return record.Read(task, func(name string) (*v1alpha1.Record, error) {
		chunk := &v1alpha1.Record{}
		return chunk, reader.Get(ctx, client.ObjectKey{Namespace: task.Namespace, Name: name}, chunk)
	})
}

// flush stores the pending lines. Creating a chunk is exclusive, so of two managers that both believe
// that they lead, only one can add to a record.
func (l *Ledger) flush(ctx context.Context) error {
	// The write must not be left in doubt merely because the runner that asked for it has hung up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	for continues := false; len(l.pending) > 0; l.chunks++ {
		data := l.pending[:record.Cut(l.pending)]
		chunk := &v1alpha1.Record{
			ObjectMeta: l.task.Child(l.chunks),
			Spec:       v1alpha1.RecordSpec{Task: l.task.Name, Index: l.chunks, Continues: continues, Data: data},
		}
		continues = data[len(data)-1] != '\n'
		l.pending = l.pending[len(data):]
		if err := l.shelf.Client.Create(ctx, chunk); err != nil {
			return l.failed(err)
		}
	}
	l.pending, l.stored = nil, l.outline.Reported
	return nil
}

// failed forgets what is in memory, since nobody knows whether the chunk was stored. The next use reads
// the record again, and the runner sends again what it lacks.
func (l *Ledger) failed(err error) error {
	err = fmt.Errorf("storing the record: %w", err)
	l.loaded = false
	if apierrors.IsForbidden(err) || apierrors.ReasonForError(err) == metav1.StatusReasonInvalid {
		l.refusal = err
	}
	l.shelf.Notify(l.task, 0)
	return err
}
