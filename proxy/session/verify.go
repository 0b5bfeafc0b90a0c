package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"guard/interceptors"
	"guard/interceptors/git"
	"guard/interceptors/kernel"
	"guard/interceptors/lists"
	"guard/interceptors/policy"
	"guard/proxy/internal/orphans"
	"guard/proxy/session/approval"
	"guard/proxy/session/live"
)

// Verification describes a run of a plan's commands.
type Verification struct {
	Project git.Project
	Policy  *policy.Policy
	Role    string
	// Kernel asks for the kernel interceptor, where it can be had.
	Kernel bool
	// Notice shows one of guard's remarks.
	Notice func(text string)
}

// Verify calls work with a function that runs a line and reports whether it
// passed. The lines are judged by a session with no agent, no record and nobody to
// ask. They are this process's own children: handing them to a supervisor would
// let an agent out of its sandbox.
//
// Call it from the main goroutine, locked to its thread since init.
func Verify(v Verification, work func(run func(ctx context.Context, line string) bool)) (err error) {
	allowed := func() []string { return nil }
	// A session has the one filter that a tree has room for, or was meant to have none.
	if outer, inside := live.Around(); inside {
		v.Kernel, allowed = false, outer.Allowed
	}
	orphans.Adopt(func() {
		config := Config{
			Live: &live.Session{Info: live.Info{Role: v.Role}}, Env: os.Environ(), Project: v.Project, Policy: v.Policy, Unattended: true,
		}
		var s *Session
		if s, err = assemble(config, Protection{Kernel: v.Kernel && v.kernelWorks()}, allowed); err != nil {
			return
		}
		lines := &planLines{session: s, notice: v.Notice}
		s.checks.judge = lines
		defer lines.close()
		work(lines.run)
	})
	return err
}

func (v Verification) kernelWorks() bool {
	launch, err := kernel.NewLaunch()
	if err == nil {
		if err = launch.Command().Start(); err == nil {
			defer func() { _ = launch.Command().Wait() }()
			err = launch.Ready(v.Project.Root)
		}
		launch.Close()
	}
	if err != nil && runtime.GOOS == "linux" {
		v.Notice(fmt.Sprintf("warning: the kernel interceptor is off: %v; only each command's text is judged", err))
	}
	return err == nil
}

// planLines runs lines, and shows the session's rulings on them.
type planLines struct {
	session *Session
	notice  func(text string)
	// refused is set once the kernel interceptor has stopped a part of the running line.
	refused atomic.Bool
}

func (p *planLines) run(ctx context.Context, line string) bool {
	s := p.session
	s.pipeline.Refresh()
	defer s.approvals.EndTask()
	at := attempt{
		action: interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Shell, Line: line, Dir: s.Project.Root},
		scope:  approval.Scope{Call: line},
	}
	at.verdict = s.judgeProposal(ctx, at)
	refused, message := s.settleShell(ctx, at)
	tell(message)
	if refused {
		return false
	}
	p.refused.Store(false)
	err := p.bash(ctx, line)
	if err == nil && p.refused.Load() {
		err = errors.New("a part of it was refused")
	}
	if err != nil {
		p.notice(fmt.Sprintf("%s: %v", line, err))
	}
	return err == nil
}

func (p *planLines) bash(ctx context.Context, line string) (err error) {
	// Without pipefail, "pnpm test | tail" could never fail.
	cmd := exec.Command("bash", "-o", "pipefail", "-c", line)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.session.Project.Root, os.Stderr, os.Stderr
	if p.session.has.Kernel && cmd.Err == nil {
		cmd, err = p.session.checks.start(cmd)
	} else {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	// Ctrl-C reaches the command too, and its traps need the filter served.
	defer context.AfterFunc(ctx, func() {
		for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			time.Sleep(orphans.Grace)
			_ = cmd.Process.Signal(sig)
		}
	})()
	return cmd.Wait()
}

// Judge passes on the session's answer, and prints its message here: a script
// may be sending its own stderr to /dev/null.
func (p *planLines) Judge(action interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
	passed, later := checkJudge{p.session}.Judge(action)
	if later == nil {
		return passed, nil
	}
	return passed, func(ctx context.Context) kernel.Answer {
		answer := later(ctx)
		p.refused.CompareAndSwap(false, answer.Refuse)
		tell(answer.Message)
		return kernel.Answer{Refuse: answer.Refuse}
	}
}

// Unseen says that a process's calls cannot be read.
func (p *planLines) Unseen(pid int, why string) {
	p.notice(fmt.Sprintf("warning: process %d goes unseen: %s", pid, why))
}

// tell puts a rule's own words among the commands' output.
func tell(message string) {
	if message != "" {
		fmt.Fprintln(os.Stderr, strings.TrimSuffix(message, "\n"))
	}
}

// close ends what the lines have left running under the kernel interceptor.
func (p *planLines) close() {
	gone := make(chan struct{})
	go func() {
		p.session.checks.serving.Wait()
		close(gone)
	}()
	if names := orphans.End(gone); len(names) > 0 {
		p.notice("ended what was left running: " + strings.Join(lists.AppendNew(nil, names...), ", "))
	}
	p.session.pipeline.Close()
}
