package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/kernel"
	"guard/interceptors/policy"
	"guard/proxy/session/process"
	"guard/recorder"
)

// Judge answers the kernel interceptor. It runs on the notification loop, so
// whatever could wait is left to the function that it returns.
func (s *Session) Judge(action interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
	return s.judgeCall(action, !s.has.Hooks)
}

// Unseen notes a process whose calls cannot be read.
func (s *Session) Unseen(pid int, why string) {
	s.audit.UnseenWork()
	s.record.Event(recorder.Event{Interceptor: interceptors.Kernel, Note: fmt.Sprintf("process %d went unseen: %s", pid, why)})
}

func (s *Session) judgeCall(action interceptors.Action, scripted bool) (kernel.Answer, func(context.Context) kernel.Answer) {
	s.approvals.BindProcess(action)
	action.Role = s.members.roleOf(action)
	if action.Op == interceptors.Run {
		s.sawExec(action)
	}
	verdict, err := s.engine.Quick(action)
	quick := err == nil
	if quick && s.routine(action, verdict, scripted) {
		s.passRoutine(action, verdict)
		return kernel.Answer{}, nil
	}
	return kernel.Answer{}, func(ctx context.Context) kernel.Answer {
		if !quick {
			verdict = s.engine.Judge(action)
		}
		r := s.settleCall(ctx, attempt{action: action, verdict: verdict}, scripted)
		if r.message != "" && s.drawsScreen(action) {
			s.tellLater(r.message)
			r.message = ""
		}
		return kernel.Answer{Refuse: r.refused, Message: r.message}
	}
}

// drawsScreen reports whether the caller is a known agent's own process, whose
// stderr is its screen and not its model. A shell that it keeps, and a child on
// the way to an exec, have the stderr of a tool.
func (s *Session) drawsScreen(action interceptors.Action) bool {
	return s.OnScreen && s.Agent != nil && s.Agent.Dialect != "" && !s.finished.Load() && action.Op != interceptors.Run &&
		action.Caller != nil && !process.IsShell(action.Caller.Argv) && s.isAgent(action.Caller)
}

// tellLater gives a message to the model with its next hook, and without hooks
// to the user, once the screen is free.
func (s *Session) tellLater(message string) {
	if s.hookFired.Load() {
		s.members.get("").hold("", message)
		return
	}
	headline, _, _ := strings.Cut(strings.TrimPrefix(message, "guard: "), "\n")
	s.User.Notice(headline + "; without hooks, " + s.Live.Agent + " was not told why")
}

// outsiders hand their work to a daemon, which the kernel interceptor never sees.
var outsiders = []string{"docker", "docker-compose", "podman", "nerdctl", "tmux", "screen", "systemd-run", "at", "ssh"}

func (s *Session) sawExec(action interceptors.Action) {
	if slices.Contains(outsiders, process.Name(action.Argv)) {
		s.audit.UnseenWork()
	}
	if !s.worked.Load() && action.Caller != nil {
		if _, proposed := s.outermost(action); proposed {
			s.worked.Store(true)
		}
	}
	s.task.started(action.Argv, s.record.Waited)
}

// routine reports whether the action needs nothing but counting: nearly every
// exec, and every write of build output or outside the project.
func (s *Session) routine(action interceptors.Action, v interceptors.Verdict, scripted bool) bool {
	if len(v.Matches) > 0 || slices.ContainsFunc(v.Writes, func(w interceptors.Write) bool { return !w.Output }) {
		return false
	}
	if action.Op != interceptors.Run {
		return true
	}
	if scripted && s.gate.HasScripts(action, v) {
		if _, proposed := s.outermost(action); proposed {
			return false
		}
	}
	return !s.gate.HasCommit(v)
}

func (s *Session) passRoutine(action interceptors.Action, v interceptors.Verdict) {
	if action.Op == interceptors.Run {
		s.note(attempt{action: action}, v, "")
	} else {
		for _, w := range v.Writes {
			s.record.Wrote(w)
		}
	}
	s.engine.Allowed(action, v)
}

func (s *Session) settleCall(ctx context.Context, d attempt, scripted bool) ruling {
	if s.routine(d.action, d.verdict, scripted) {
		s.passRoutine(d.action, d.verdict)
		return ruling{}
	}
	// guard memory add and guard plan take a lock, and so need no claim.
	shared := d.action.Op != interceptors.Run && d.action.Caller != nil && process.IsGuard(d.action.Caller.Path)
	// With hooks, a direct edit has been judged there, where its author is known.
	if !shared {
		d.verdict = d.verdict.With(s.conflicts(d, func() bool { return !s.hookFired.Load() && s.direct(d.action) })...)
	}
	if scripted {
		d.verdict = d.verdict.With(s.scriptsOnCall(ctx, d)...)
	}
	r := s.gated(ctx, d)
	if r.refused {
		return r
	}
	// An exec's writes will each arrive by themselves.
	if d.action.Op != interceptors.Run {
		s.attribute(ctx, d.verdict)
		// Between prompts only watchers and servers write, and no task's end is near.
		if !shared && !s.task.idle.Load() {
			s.claim(d.verdict, "", "")
		}
	}
	s.engine.Allowed(d.action, d.verdict)
	return r
}

// scriptsOnCall shows hook scripts what an agent without hooks proposed: its
// outermost commands, and each file outside ignored folders once in a task.
func (s *Session) scriptsOnCall(ctx context.Context, d attempt) []interceptors.Match {
	if !s.gate.HasScripts(d.action, d.verdict) || d.verdict.Inherited {
		return nil
	}
	if d.action.Op != interceptors.Run {
		if len(sources(d.verdict)) == 0 || s.engine.Ledger().WrittenInTask(d.action.Path) {
			return nil
		}
		return s.gate.Scripts(ctx, d.action, d.verdict)
	}
	line, proposed := s.outermost(d.action)
	if !proposed {
		return nil
	}
	d.action.Line, d.action.Argv, d.verdict.Writes = line, nil, nil
	return s.gate.Scripts(ctx, d.action, d.verdict)
}

// gated is decide with the commit gate. Checks are slow, so they do not run for
// a commit that is refused anyway.
func (s *Session) gated(ctx context.Context, d attempt) ruling {
	if s.gate.HasCommit(d.verdict) {
		if open, _ := s.approvals.Unsettled(d.scope, d.action, d.verdict.Matches); open.Decision != policy.Deny {
			d.verdict = d.verdict.With(s.gate.Commit(ctx, d.action, d.verdict, s.has.Kernel)...)
		}
	}
	return s.decide(ctx, d)
}
