package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/kernel"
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
	if action.Stage == interceptors.Exec {
		s.sawExec(action)
	}
	verdict, err := s.pipeline.Quick(action)
	quick := err == nil
	if quick && s.routine(action, verdict, scripted) {
		s.passRoutine(action, verdict)
		return kernel.Answer{}, nil
	}
	return kernel.Answer{}, func(ctx context.Context) kernel.Answer {
		if !quick {
			verdict = s.pipeline.Judge(action)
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
	return s.OnScreen && s.Agent != nil && s.Agent.Dialect != "" && !s.finished.Load() && action.Stage == interceptors.SystemCall &&
		action.Caller != nil && !process.IsShell(action.Caller.Argv) && s.lineage.isAgent(action.Caller)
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

// daemonClients hand their work to a daemon, which the kernel interceptor never sees.
var daemonClients = []string{"docker", "docker-compose", "podman", "nerdctl", "tmux", "screen", "systemd-run", "at", "ssh"}

func (s *Session) sawExec(action interceptors.Action) {
	if slices.Contains(daemonClients, process.Name(action.Argv)) {
		s.audit.UnseenWork()
	}
	if !s.worked.Load() && action.Caller != nil {
		if _, proposed := s.lineage.proposedLine(action); proposed {
			s.worked.Store(true)
		}
	}
	s.task.started(action.Argv, s.record.Waited)
}

// routine reports whether the action needs nothing but counting: nearly every
// exec, and every write of build output or outside the project.
func (s *Session) routine(action interceptors.Action, v interceptors.Verdict, scripted bool) bool {
	if len(v.Matches)+len(v.Stakes)+len(v.GitStakes) > 0 || s.startsRelayed(action) ||
		slices.ContainsFunc(v.Writes, func(w interceptors.Write) bool { return !w.Output }) {
		return false
	}
	if action.Stage == interceptors.SystemCall {
		return !slices.ContainsFunc(v.Traces, movesWork)
	}
	if scripted && s.pipeline.Gate.HasScripts(action, v) {
		if _, proposed := s.lineage.proposedLine(action); proposed {
			return false
		}
	}
	return !s.pipeline.Gate.HasCommit(v)
}

func (s *Session) passRoutine(action interceptors.Action, v interceptors.Verdict) {
	if action.Stage == interceptors.Exec {
		s.note(attempt{action: action}, v, "")
	} else {
		for _, w := range v.Writes {
			s.record.Wrote(w, recorder.Cause{})
		}
	}
	s.pipeline.Allowed(action, v)
}

func (s *Session) settleCall(ctx context.Context, at attempt, scripted bool) ruling {
	if s.routine(at.action, at.verdict, scripted) {
		s.passRoutine(at.action, at.verdict)
		return ruling{}
	}
	// guard memory add and guard plan take a lock, and so need no claim.
	shared := at.action.Stage == interceptors.SystemCall && at.action.Caller != nil && process.IsGuard(at.action.Caller.Path)
	// With hooks, a direct edit has been judged there, where its author is known.
	if !shared {
		at.verdict = at.verdict.With(s.conflicts(at, func() bool { return !s.hookFired.Load() && s.lineage.isDirectEdit(at.action) })...)
	}
	if scripted {
		at.verdict = at.verdict.With(s.scriptsOnCall(ctx, at)...)
	}
	r := s.decideAndKeep(ctx, at)
	if r.refused {
		return r
	}
	s.record.atStake(at.verdict)
	if s.startsRelayed(at.action) {
		s.beginRelayed(at.action.Argv, at.action.Dir)
	}
	// An exec's writes will each arrive by themselves.
	if at.action.Stage == interceptors.SystemCall {
		s.attribute(ctx, at)
		// Between prompts only watchers and servers write, and no task's end is near.
		if !shared && !s.task.idle.Load() {
			s.claim(at.verdict, "", "")
		}
	}
	s.pipeline.Allowed(at.action, at.verdict)
	return r
}

// scriptsOnCall shows hook scripts what an agent without hooks proposed: its
// outermost commands, and each file outside ignored folders once in a task.
func (s *Session) scriptsOnCall(ctx context.Context, at attempt) []interceptors.Match {
	if !s.pipeline.Gate.HasScripts(at.action, at.verdict) || at.verdict.Inherited {
		return nil
	}
	if at.action.Stage == interceptors.SystemCall {
		if len(at.verdict.Sources()) == 0 || s.pipeline.Ledger().WrittenInTask(at.action.Path) {
			return nil
		}
		return s.pipeline.Gate.Scripts(ctx, at.action, at.verdict)
	}
	line, proposed := s.lineage.proposedLine(at.action)
	if !proposed {
		return nil
	}
	at.action.Stage, at.action.Line, at.action.Argv, at.verdict.Writes = interceptors.Proposal, line, nil, nil
	return s.pipeline.Gate.Scripts(ctx, at.action, at.verdict)
}
