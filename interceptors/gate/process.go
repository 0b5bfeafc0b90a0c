package gate

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// outputGrace is how long to read on after a program has ended. It may have
// left a daemon holding its output, so the end of that might never come.
const outputGrace = time.Second

// stoppedError says that the gate ended a program, and completes a sentence
// about it.
type stoppedError string

func (e stoppedError) Error() string { return string(e) }

// run runs cmd to its end or its limit, and returns what it printed. A nil start
// stands for cmd.Start.
func run(ctx context.Context, cmd *exec.Cmd, limit time.Duration, start func(*exec.Cmd) (*exec.Cmd, error)) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, stoppedError("timed out after "+limit.String()))
	defer cancel()
	var out output
	cmd.Stdout, cmd.Stderr = &out, &out
	// A session of its own keeps it from the terminal, and is a group to end.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var err error
	if start == nil {
		err = cmd.Start()
	} else {
		cmd, err = start(cmd)
	}
	if err != nil {
		return "", err
	}
	cmd.WaitDelay = outputGrace
	stop := context.AfterFunc(ctx, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
	err = cmd.Wait()
	stop()
	switch {
	case cmd.ProcessState != nil && cmd.ProcessState.Success():
		err = nil
	case ctx.Err() != nil:
		if err = context.Cause(ctx); !stopped(err) {
			err = stoppedError("was stopped before it finished, since the caller could wait no longer")
		}
	}
	return out.String(), err
}

func stopped(err error) bool {
	_, ok := errors.AsType[stoppedError](err)
	return ok
}

// failure completes a sentence about a program for which run returned err.
func failure(err error) string {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return fmt.Sprintf("failed (%s)", exit)
	}
	if stopped(err) {
		return err.Error()
	}
	return "could not be started: " + err.Error()
}

// How much output reaches the agent. A compiler's first error is at the start,
// and a test runner's summary at the end.
const (
	headKept = 2000
	tailKept = 4000
)

// output keeps the two ends of what is written to it.
type output struct {
	head, tail []byte
	dropped    int
}

func (o *output) Write(p []byte) (int, error) {
	room := min(headKept-len(o.head), len(p))
	o.head = append(o.head, p[:room]...)
	o.tail = append(o.tail, p[room:]...)
	if extra := len(o.tail) - tailKept; extra > 0 {
		o.tail, o.dropped = o.tail[extra:], o.dropped+extra
	}
	return len(p), nil
}

func (o *output) String() string {
	gap := ""
	if o.dropped > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", o.dropped)
	}
	text := ansi.Strip(strings.ToValidUTF8(string(o.head)+gap+string(o.tail), "?"))
	return strings.Trim(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
}
