package agents

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"guard/interceptors/wording"
)

// toolless is how an agent answers one question, on its standard input, with no tools.
type toolless struct {
	args, env []string
	files     []file
	// answer finds the answer in its standard output; nil where that is all of it.
	answer func(output []byte) (string, error)
}

// toollessAdapter is an adapter whose agent can be run so. dir is where its files will be.
type toollessAdapter interface {
	toolless(ctx context.Context, in Invocation, schema, dir string) toolless
}

// longestOutput is far above any answer that a caller would take.
const longestOutput = 4 << 20

// followTheInput stands where an agent wants a prompt beside its standard input.
const followTheInput = "Follow the instructions in the input, and answer with JSON alone."

// CanAnswer reports whether [Agent.Answer] knows how to run the agent.
func (a *Agent) CanAnswer() bool {
	_, ok := a.adapter.(toollessAdapter)
	return ok
}

// Answer runs the agent headless, with no tools and none of guard's hooks, in the
// empty folder in.Dir. It asks for JSON of this schema, which the caller must check.
func (a *Agent) Answer(ctx context.Context, in Invocation, question, schema string) (string, error) {
	adapter, ok := a.adapter.(toollessAdapter)
	if !ok {
		return "", fmt.Errorf("guard does not know how to run %s with no tools", a.Name)
	}
	dir, err := os.MkdirTemp("", "guard-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	in.Env = append(in.Env, "GUARD_DISABLE=1", "PWD="+in.Dir)
	run := adapter.toolless(ctx, in, schema, dir)
	for _, f := range run.files {
		if err := os.WriteFile(filepath.Join(dir, f.name), []byte(f.text), 0o600); err != nil {
			return "", err
		}
	}
	cmd := exec.CommandContext(ctx, in.Path, run.args...)
	output, said := &cappedBuffer{}, &cappedBuffer{}
	cmd.Dir, cmd.Env = in.Dir, slices.Concat(in.Env, run.env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(question), output, said
	// Most agents are a launcher with a child, and both must end.
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s was stopped: %w", a.Name, context.Cause(ctx))
	case output.full:
		return "", fmt.Errorf("%s's answer is too long", a.Name)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		lines := strings.Split(strings.TrimSpace(string(said.bytes)+"\n"+string(output.bytes)), "\n")
		return "", fmt.Errorf("%s failed (%w): %s", a.Name, err, wording.Clip(lines[len(lines)-1], 300))
	case run.answer == nil:
		return string(output.bytes), nil
	}
	return run.answer(output.bytes)
}

// cappedBuffer keeps the start of what is written to it.
type cappedBuffer struct {
	bytes []byte
	full  bool
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.full = b.full || len(b.bytes)+len(p) > longestOutput; !b.full {
		b.bytes = append(b.bytes, p...)
	}
	return len(p), nil
}
