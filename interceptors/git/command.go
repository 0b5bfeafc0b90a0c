package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"guard/interceptors/files/mounts"
)

// defaultTimeout is well below any agent's own patience with a hook.
const defaultTimeout = 20 * time.Second

// Command is one run of git, for guard's own use. It starts when one of its
// results is asked for. A failure comes with what git wrote to standard error.
type Command struct {
	ctx     context.Context
	project Project
	args    []string
	input   string
	env     []string
	timeout time.Duration
	silent  mounts.Set
}

// Command prepares git to run in the project's root; begin args with -C to point
// it elsewhere. It takes no optional lock, which would collide with the agent's
// git, and runs none of the repository's code: no hook, monitor, filter, diff
// program or transport. Unless ctx has a deadline, it gets 20 seconds.
//
// With filters off, git takes a filtered file for modified once its time stamp
// changes; see [Project.DropUnchangedLFS].
func (p Project) Command(ctx context.Context, args ...string) Command {
	c := Command{ctx: ctx, project: p, args: args}
	if _, ok := ctx.Deadline(); !ok {
		c.timeout = defaultTimeout
	}
	return c
}

// Input gives git text on its standard input.
func (c Command) Input(text string) Command {
	c.input = text
	return c
}

// Env adds NAME=value pairs to git's environment.
func (c Command) Env(pairs ...string) Command {
	c.env = pairs
	return c
}

// NoTimeout leaves it to the context to end git, for work that grows with the project.
func (c Command) NoTimeout() Command {
	c.timeout = 0
	return c
}

// Stream hands git's output to read as it comes. What read leaves is dropped.
func (c Command) Stream(read func(*bufio.Reader)) error {
	ctx := c.ctx
	if c.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout)
		defer cancel()
	}
	if len(c.silent) > 0 {
		dir, err := os.MkdirTemp("", "guard-index-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		if c, err = c.fenced(ctx, dir); err != nil {
			return err
		}
	}
	return c.stream(ctx, c.silent, read)
}

func (c Command) stream(ctx context.Context, silent mounts.Set, read func(*bufio.Reader)) error {
	var stderr bytes.Buffer
	cmd := c.project.process(ctx, silent, c.args)
	// Some of git's output is read by its English words.
	cmd.Stderr, cmd.Env = &stderr, append(append(cmd.Env, "LC_ALL=C"), c.env...)
	if c.input != "" {
		cmd.Stdin = strings.NewReader(c.input)
	}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		read(bufio.NewReader(out))
		_, _ = io.Copy(io.Discard, out)
		err = cmd.Wait()
	}
	if err == nil {
		return nil
	}
	if reason := strings.TrimSpace(stderr.String()); reason != "" {
		err = errors.New(reason)
	}
	_, rest := splitGlobal(c.args)
	return fmt.Errorf("git %s: %w", strings.Join(rest[:min(1, len(rest))], ""), cmp.Or(ctx.Err(), err))
}

// Text returns all that git wrote, even where it then failed.
func (c Command) Text() (string, error) {
	var text strings.Builder
	err := c.Stream(func(out *bufio.Reader) { _, _ = out.WriteTo(&text) })
	return text.String(), err
}

// Run is for a command whose status is its answer.
func (c Command) Run() error { return c.Stream(func(*bufio.Reader) {}) }

// Line returns git's one line, with no space around it.
func (c Command) Line() (string, error) {
	text, err := c.Text()
	return strings.TrimSpace(text), err
}

// Lines returns the lines of git's output.
func (c Command) Lines() ([]string, error) {
	text, err := c.Text()
	return split(text, "\n"), err
}

// List returns the items in the output of a command that was given -z.
func (c Command) List() ([]string, error) {
	text, err := c.Text()
	return split(text, "\x00"), err
}

// split cuts up text in which each item ends with end.
func split(text, end string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, end), end)
}
