package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"guard/interceptors"
	"guard/interceptors/engine"
	"guard/interceptors/gate"
	"guard/interceptors/git"
	"guard/interceptors/kernel"
	"guard/interceptors/policy"
	"guard/proxy/agents"
	"guard/proxy/internal/orphans"
	"guard/proxy/session/approval"
)

// RunnerConfig describes a [Runner].
type RunnerConfig struct {
	Project git.Project
	Policy  *policy.Policy
	Role    string
	// Kernel asks for the kernel interceptor, where it can be had.
	Kernel bool
	// Lifted reports whether a person has set a rule aside.
	Lifted func(rule string) bool
	// Notice shows one of guard's remarks, and Tell a rule's own words.
	Notice, Tell func(text string)
}

// Runner runs command lines under the rules as this process's own children. It
// is a session with no agent, no record and nobody to ask.
type Runner struct {
	RunnerConfig
	engine *engine.Engine
	gate   *gate.Gate

	refusals approval.Refusals
	serving  sync.WaitGroup
	// refused counts what the kernel interceptor has stopped.
	refused atomic.Int64
	// warned holds the warnings that the running line has had.
	warned sync.Map
}

// NewRunner returns a runner. Use it within [orphans.Adopt], and close it there.
func NewRunner(config RunnerConfig) (_ *Runner, err error) {
	r := &Runner{RunnerConfig: config, refusals: approval.Refusals{Now: time.Now}}
	if r.Kernel {
		if err := tryKernel(r.Project.Root); err != nil {
			if r.Kernel = false; runtime.GOOS == "linux" {
				r.Notice(fmt.Sprintf("warning: the kernel interceptor is off: %v; only each command's text is judged", err))
			}
		}
	}
	// The lines are text that an agent writes, so they get a session's limits everywhere.
	r.engine = engine.New(engine.Config{
		Policy: r.Policy, Project: r.Project, Env: os.Environ(), Agents: agents.Facts(),
		KernelLive: r.Kernel, InSession: true, Role: r.Role,
	})
	r.gate, err = gate.New(gate.Config{Policy: r.Policy, Project: r.Project, Start: r.start, Lifted: r.Lifted})
	return r, err
}

func tryKernel(project string) error {
	launch, err := kernel.NewLaunch()
	if err != nil {
		return err
	}
	if err = launch.Command().Start(); err == nil {
		defer func() { _ = launch.Command().Wait() }()
		err = launch.Ready(project)
	}
	launch.Close()
	return err
}

// Run runs a line with bash in the project's root, its output going to stderr,
// and reports whether it ended well with nothing refused on the way.
func (r *Runner) Run(ctx context.Context, line string) bool {
	r.engine.Refresh()
	r.warned.Clear()
	action := interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Shell, Line: line, Dir: r.Project.Root}
	verdict := r.unlifted(r.engine.Judge(action))
	if !verdict.Decision.Stops() {
		verdict = verdict.With(r.gate.Scripts(ctx, action, verdict)...)
	}
	verdict = r.gated(ctx, action, verdict)
	if reason := r.reason(verdict); reason != "" {
		r.Tell(reason)
	}
	if verdict.Decision.Stops() {
		return false
	}
	r.engine.Allowed(action, verdict)
	before := r.refused.Load()
	err := r.bash(ctx, line)
	if err == nil && r.refused.Load() > before {
		err = errors.New("a part of it was refused")
	}
	if err != nil {
		r.Notice(fmt.Sprintf("%s: %v", line, err))
	}
	return err == nil
}

func (r *Runner) bash(ctx context.Context, line string) error {
	// Without pipefail, "pnpm test | tail" could never fail.
	cmd := exec.Command("bash", "-o", "pipefail", "-c", line)
	if cmd.Err != nil {
		return cmd.Err
	}
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.Project.Root, os.Stderr, os.Stderr
	started, err := r.start(cmd)
	if err != nil {
		return err
	}
	// Ctrl-C reaches the command too, and its traps need the filter served.
	defer context.AfterFunc(ctx, func() {
		for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			time.Sleep(orphans.Grace)
			_ = started.Process.Signal(sig)
		}
	})()
	return started.Wait()
}

func (r *Runner) start(cmd *exec.Cmd) (*exec.Cmd, error) {
	if !r.Kernel {
		return cmd, cmd.Start()
	}
	launch, err := startFiltered(cmd, r.Project.Root)
	if err != nil {
		return nil, err
	}
	// A failed loop closes the filter, and the command then fails by itself.
	r.serving.Go(func() { _ = launch.Serve(r) })
	return launch.Command(), nil
}

// Judge answers the kernel interceptor.
func (r *Runner) Judge(action interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
	verdict, err := r.engine.Quick(action)
	quick := err == nil
	if quick && len(verdict.Matches) == 0 && len(sources(verdict)) == 0 && !r.gate.HasCommit(verdict) {
		r.engine.Allowed(action, verdict)
		return kernel.Answer{}, nil
	}
	return kernel.Answer{}, func(ctx context.Context) kernel.Answer {
		if !quick {
			verdict = r.engine.Judge(action)
		}
		return r.settle(action, r.gated(ctx, action, r.unlifted(verdict)))
	}
}

// Unseen says that a process's calls cannot be read.
func (r *Runner) Unseen(pid int, why string) {
	r.Notice(fmt.Sprintf("warning: process %d goes unseen: %s", pid, why))
}

func (r *Runner) settle(action interceptors.Action, verdict interceptors.Verdict) kernel.Answer {
	if verdict.Decision.Stops() {
		r.refused.Add(1)
		if r.refusals.Repeats(action, verdict) {
			return kernel.Answer{Refuse: true}
		}
		r.refusals.Add(action, verdict)
		// A script may be sending its own stderr to /dev/null.
		r.Tell(r.reason(verdict))
		return kernel.Answer{Refuse: true}
	}
	r.engine.Allowed(action, verdict)
	if reason := r.reason(verdict); reason != "" {
		r.Tell(reason)
	}
	return kernel.Answer{}
}

func (r *Runner) unlifted(verdict interceptors.Verdict) interceptors.Verdict {
	verdict.Matches = slices.DeleteFunc(slices.Clone(verdict.Matches), func(m interceptors.Match) bool { return r.Lifted(m.Rule) })
	verdict.Decision = interceptors.NewVerdict(verdict.Matches...).Decision
	return verdict
}

func (r *Runner) gated(ctx context.Context, action interceptors.Action, verdict interceptors.Verdict) interceptors.Verdict {
	if verdict.Decision.Stops() {
		return verdict
	}
	return verdict.With(r.gate.Commit(ctx, action, verdict, r.Kernel)...)
}

// reason gives a rule's warning once in a line, which is judged both as text and as it runs.
func (r *Runner) reason(verdict interceptors.Verdict) string {
	if verdict.Decision == policy.Warn {
		if _, had := r.warned.LoadOrStore(verdict.Matches[0].Rule, true); had {
			return ""
		}
	}
	return strings.TrimSuffix(verdict.Reason(), "\n")
}

// Close ends what the lines have left running under the kernel interceptor.
func (r *Runner) Close() {
	gone := make(chan struct{})
	go func() {
		r.serving.Wait()
		close(gone)
	}()
	if names := orphans.End(gone); len(names) > 0 {
		r.Notice("ended what was left running: " + strings.Join(appendNew(nil, names...), ", "))
	}
	r.gate.Close()
}
