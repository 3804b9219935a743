package shim

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// maxPipeSize is the most that an unprivileged process can make a pipe hold.
const maxPipeSize = 1 << 20

// pipes are the standard streams of a local command.
type pipes struct {
	stdin          input
	stdout, stderr *output
	childEnds      []*os.File
}

func openPipes(cmd *exec.Cmd, killed func() bool) (*pipes, error) {
	var r, w [3]*os.File
	for i := range r {
		var err error
		if r[i], w[i], err = os.Pipe(); err != nil {
			for j := range i {
				err = errors.Join(err, r[j].Close(), w[j].Close())
			}
			return nil, err
		}
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = r[0], w[1], w[2]
	return &pipes{
		stdin:     input{w[0]},
		stdout:    &output{pipe: r[1], killed: killed, ended: make(chan struct{})},
		stderr:    &output{pipe: r[2], killed: killed, ended: make(chan struct{})},
		childEnds: []*os.File{r[0], w[1], w[2]},
	}, nil
}

func (p *pipes) closeChildEnds() {
	for _, f := range p.childEnds {
		_ = f.Close()
	}
}

// end releases every descriptor once the command is gone. Readers get what is
// left, and then cause, or io.EOF if that is nil.
func (p *pipes) end(cause error) {
	_ = p.stdin.Close()
	p.stdout.end(cause)
	p.stderr.end(cause)
}

// input is a command's standard input, which either side may be first to close.
type input struct{ pipe *os.File }

func (in input) Write(b []byte) (int, error) {
	n, err := in.pipe.Write(b)
	if err != nil {
		return n, io.ErrClosedPipe
	}
	return n, nil
}

func (in input) Close() error {
	if err := in.pipe.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}

// output reads a pipe while its command runs, and afterwards what the pipe
// held at the end. A daemon that inherited the pipe can thus not delay EOF.
type output struct {
	reading sync.Mutex
	pipe    *os.File
	killed  func() bool

	ended chan struct{}
	rest  bytes.Buffer
	err   error
}

func (o *output) Read(b []byte) (int, error) {
	o.reading.Lock()
	n, err := o.pipe.Read(b)
	o.reading.Unlock()
	if err == nil {
		return n, nil
	}
	// An EOF that comes of killing the command must not pass for a whole output.
	if errors.Is(err, io.EOF) && !o.killed() {
		return 0, io.EOF
	}
	<-o.ended
	if o.rest.Len() > 0 {
		return o.rest.Read(b)
	}
	return 0, o.err
}

func (o *output) end(cause error) {
	// The deadline makes a blocked Read give up the lock.
	_ = o.pipe.SetReadDeadline(time.Unix(1, 0))
	o.reading.Lock()
	defer o.reading.Unlock()
	_, err := o.rest.ReadFrom(io.LimitReader(leftovers(o.pipe), maxPipeSize))
	o.err = cmp.Or(cause, err, o.pipe.Close(), io.EOF)
	close(o.ended)
}
