package local

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/uuid"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/manifest"
	"remit.dev/remit/internal/record"
	"remit.dev/remit/internal/resolver"
	"remit.dev/remit/internal/run"
	"remit.dev/remit/internal/secret"
	"remit.dev/remit/internal/shim"
	"remit.dev/remit/internal/status"
	"remit.dev/remit/internal/workspace"
)

// inherited is all that a command gets of this process's environment. The rest is likely to hold
// credentials, and a pod would not have it either.
var inherited = []string{
	"PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR",
	"SystemRoot", "PATHEXT", "COMSPEC", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP",
}

// Task is an AgentTask that is ready to run here.
type Task struct {
	*v1alpha1.AgentTask
	header  *record.Header
	secrets secret.Values
}

// Resolve binds every task of the files to what this machine has.
func (f *Files) Resolve() (tasks []*Task, problems []manifest.Problem) {
	for _, original := range f.Tasks {
		task := original.DeepCopy()
		task.UID, task.Generation, task.CreationTimestamp = uuid.NewUUID(), 1, metav1.Now()
		if task.Name == "" {
			task.Name = task.GenerateName + rand.String(5)
		}
		header, found := resolver.Task(task, catalogue{Files: f, namespace: task.Namespace, here: true})
		for _, p := range found {
			problems = append(problems, f.Problem(original, p.Field, p.Message))
		}
		if header != nil {
			// The resolver chose only Executors that have their Secrets.
			secrets, _ := f.secretValues(task.Namespace, header.Resolution.Secrets())
			tasks = append(tasks, &Task{AgentTask: task, header: header, secrets: secrets})
		}
	}
	return tasks, problems
}

// Run runs the task to its end, and fills in its status, from which nothing is left out. The task works
// in dir if that is set, and else in a temporary folder.
func (t *Task) Run(ctx context.Context, dir string) (err error) {
	if t.Spec.Cancel {
		status.Abandoned(t.AgentTask, record.Failf(v1alpha1.ReasonCancelled, "the task was cancelled"), time.Now())
		return nil
	}
	scratch, err := os.MkdirTemp("", "remit-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove(scratch)) }()

	kept := &memory{}
	attempt := &run.Attempt{
		Header: t.header, Record: record.NewWriter(kept, 0), Secrets: &secret.Store{},
		Permit: func(context.Context, string, string) error { return nil },
	}
	attempt.Secrets.Set(t.secrets)
	if err := place(attempt, scratch, dir); err != nil {
		return err
	}
	attempt.Record.Write(record.Entry{Header: t.header})
	attempt.Record.Write(record.Entry{Start: &record.Start{Attempt: 1}})
	if err := attempt.Record.End(ctx, attempt.Run(ctx)); err != nil {
		return err
	}
	status.Report(t.AgentTask, &kept.outline)
	return nil
}

// place gives each Executor a folder to run in: the workspace, or an empty one.
func place(attempt *run.Attempt, scratch, dir string) error {
	var env []string
	for _, name := range inherited {
		if v, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+v)
		}
	}
	empty, files := shim.Local{Dir: filepath.Join(scratch, "empty"), Env: env}, shim.Local{Dir: dir, Env: env}
	if dir == "" {
		files.Dir = filepath.Join(scratch, "files")
	}
	if err := errors.Join(os.Mkdir(empty.Dir, 0o700), os.MkdirAll(files.Dir, 0o700)); err != nil {
		return err
	}

	r := attempt.Header.Resolution
	attempt.Hosts = map[string]shim.Host{}
	for _, executor := range r.Executors {
		attempt.Hosts[executor.Name] = empty
		if executor.Spec.UsesWorkspace() {
			attempt.Hosts[executor.Name], attempt.Workspace = files, files
		}
	}
	if dir == "" && r.UsesWorkspace() {
		attempt.Unpack = func(_ context.Context, fetched io.Reader) (string, error) {
			return workspace.Unpack(fetched, files.Dir)
		}
	}
	return nil
}

// remove also takes away the read-only folders that build tools leave.
func remove(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// memory is a record that is read as it is written.
type memory struct {
	mu      sync.Mutex
	outline record.Outline
	err     error
}

func (m *memory) Send(line []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.err = errors.Join(m.err, m.outline.ApplyLines(line))
}

func (m *memory) Sync(context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.err
}
