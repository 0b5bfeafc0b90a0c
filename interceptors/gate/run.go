package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"guard/interceptors/git"
)

// Occasion is why a check runs.
type Occasion string

// The occasions.
const (
	AtDone   Occasion = "done"
	AtCommit Occasion = "commit"
	AtPush   Occasion = "push"
)

// Result is how one check went.
type Result struct {
	Occasion Occasion
	Check    string
	// Worktree is where a done check ran, if that is not the session's own.
	Worktree string
	Start    time.Time
	Took     time.Duration
	// Status is the exit status, and -1 for a check that did not end by itself.
	Status int
	// Fault completes a sentence about a check that did not pass, and is "" for one that did.
	Fault  string
	Output string
	// Stopped is set where guard ended it, and Remembered where it had passed on this tree and did not run.
	Stopped, Remembered bool
}

// Passed reports whether the check succeeded.
func (r Result) Passed() bool { return r.Fault == "" }

// String names the check, and says what became of it.
func (r Result) String() string {
	name := "`" + r.Check + "` "
	if r.Worktree != "" {
		name += "in " + r.Worktree + " "
	}
	return name + cmp.Or(r.Fault, "passed")
}

// Watcher hears of checks as they run.
type Watcher interface {
	// Checking is called as a check starts, and the function that it returns as the check ends.
	Checking(check string) (ended func())
	// Checked takes each result, but for that of a check whose caller gave up on it.
	Checked(Result)
}

type unwatched struct{}

func (unwatched) Checking(string) func() { return func() {} }
func (unwatched) Checked(Result)         {}

// pass is a check that succeeded on one exact tree, at whichever gate.
type pass struct {
	check string
	tree  treeID
}

// treeID identifies all the files that a check can read, less the ignored ones.
// The zero value is a tree that cannot be told from another.
type treeID struct {
	root  string
	files git.Digest
}

func (g *Gate) remember(tree treeID, checks ...string) {
	if tree == (treeID{}) {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, check := range checks {
		g.passed[pass{check, tree}] = true
	}
}

// recall returns the result of a check that need not run again.
func (g *Gate) recall(at Occasion, check string, tree treeID) (Result, bool) {
	g.mu.Lock()
	passed := g.passed[pass{check, tree}]
	g.mu.Unlock()
	result := Result{Occasion: at, Check: check, Start: time.Now(), Remembered: true}
	if passed {
		g.config.Watcher.Checked(result)
	}
	return result, passed
}

// statusNotFound is a shell's status for a program that is not there.
const statusNotFound = 127

func (g *Gate) runCheck(ctx context.Context, at Occasion, check, dir string) Result {
	limit := g.config.Policy.Commit.Timeout
	if at == AtDone {
		limit = g.config.Policy.Done.Timeout
	}
	cmd := exec.Command("/bin/sh", "-c", check)
	cmd.Dir, cmd.Env = dir, g.environment(dir)
	result := Result{Occasion: at, Check: check, Start: time.Now()}
	ended := g.config.Watcher.Checking(check)
	out, err := run(ctx, cmd, limit, g.config.Start)
	ended()
	result.Took, result.Output, result.Stopped = time.Since(result.Start), out, stopped(err)
	if err != nil {
		result.Status, result.Fault = -1, failure(err)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		result.Status = exit.ExitCode()
	}
	if result.Status == statusNotFound {
		result.Fault = fmt.Sprintf("failed (exit status %d: a program that it needs was not found)", statusNotFound)
	}
	if err == nil || ctx.Err() == nil {
		g.config.Watcher.Checked(result)
	}
	return result
}

// takeTurn keeps two runs of the checks from tripping over each other's files.
// The context that it returns also ends when the gate closes.
func (g *Gate) takeTurn(ctx context.Context, root string) (_ context.Context, release func(), err error) {
	g.mu.Lock()
	if err := g.open.Err(); err != nil {
		g.mu.Unlock()
		return nil, nil, err
	}
	g.working.Add(1)
	turn := g.turns[root]
	if turn == nil {
		turn = make(chan struct{}, 1)
		g.turns[root] = turn
	}
	g.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	unlink := context.AfterFunc(g.open, cancel)
	leave := func() {
		unlink()
		cancel()
		g.working.Done()
	}
	select {
	case turn <- struct{}{}:
		return ctx, func() {
			<-turn
			leave()
		}, nil
	case <-ctx.Done():
		leave()
		return nil, nil, ctx.Err()
	}
}
