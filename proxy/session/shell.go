package session

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors"
	"guard/interceptors/shell"
	"guard/proxy/session/approval"
	"guard/proxy/session/process"
	"guard/proxy/session/wire"
)

// shell answers the shell interceptor. Each shell that passes gets a token,
// which the shells below it hand back: that is their ancestry.
func (s *Session) shell(ctx context.Context, m *member, call wire.Shell) wire.Reply {
	if process.ReadsCommands(call.Argv) {
		return wire.Reply{ShellChain: call.ShellChain}
	}
	token := strconv.FormatInt(s.shells.Add(1), 10)
	tokens := append(strings.Fields(call.ShellChain), token)
	reply := wire.Reply{ShellChain: strings.Join(tokens, " ")}
	if call.ShellChain == "" {
		// The hook has judged this very line, and the rest is the agent's wrapping.
		if line, ok := s.task.pickUp(call.Argv); ok {
			s.approvals.BindShell(token, line)
			s.shellLines.Store(token, line)
			return reply
		}
	}

	d := attempt{scope: approval.Scope{Shells: slices.Insert(tokens, 0, m.launchToken())}, action: shellAction(m, call)}
	if call.ShellChain == "" {
		if d.action.Line = proposedIn(d.action.Line, m.agent); d.action.Line == "" {
			return reply
		}
		s.worked.Store(true)
	}
	for _, above := range d.scope.Shells {
		if line, ok := s.shellLines.Load(above); ok {
			d.action.Within = append(d.action.Within, line.(string))
		}
	}
	s.shellLines.Store(token, d.action.Line)
	s.engine.Refresh()
	if call.ShellChain == "" && !s.has.Hooks && !m.isCommand.Load() {
		d.verdict = s.judgeProposal(ctx, d)
	} else {
		d.verdict = s.engine.Judge(d.action)
		d.verdict = d.verdict.With(s.conflicts(d, func() bool { return false })...)
	}
	reply.Refuse, reply.Message = s.settleShell(ctx, d)
	return reply
}

func shellAction(m *member, call wire.Shell) interceptors.Action {
	action := interceptors.Action{
		Op: interceptors.Run, Interceptor: interceptors.Shell, Line: shell.Join(call.Argv),
		Dir: call.Dir, Env: func() []string { return call.Env }, Role: m.role,
	}
	if text, ok := process.ShellText(call.Argv); ok && text == call.Argv[len(call.Argv)-1] {
		action.Line = text
	}
	return action
}

func (s *Session) settleShell(ctx context.Context, d attempt) (refused bool, message string) {
	r := s.gated(ctx, d)
	if !r.refused {
		s.proceed(ctx, d.action, d.verdict, "")
	}
	return r.refused, r.message
}

// Admit judges the launched command itself, where no kernel interceptor will see
// its exec. It may wait for the user.
func (s *Session) Admit(command wire.Shell) (refused bool, message string) {
	return s.admit(context.Background(), s.members.get(""), command)
}

// admit judges a command as guard check would. A shell that is named by its path
// goes past the shell interceptor here as anywhere, and counts as the agent.
func (s *Session) admit(ctx context.Context, m *member, command wire.Shell) (refused bool, message string) {
	if s.has.Kernel || len(command.Argv) == 0 || process.IsShell(command.Argv) && strings.Contains(command.Argv[0], "/") {
		return false, ""
	}
	d := attempt{scope: approval.Scope{Shells: []string{m.launchToken()}}, action: shellAction(m, command)}
	s.engine.Refresh()
	if m.agent == nil {
		_, isLine := process.ShellText(command.Argv)
		m.isCommand.Store(isLine || slices.Contains(builders, process.Name(command.Argv)))
		s.shellLines.Store(m.launchToken(), d.action.Line)
		d.verdict = s.judgeProposal(ctx, d)
	} else if d.verdict = s.engine.Judge(d.action); len(d.verdict.Matches) == 0 {
		// An agent's own start is no attempt, and must not open a task before its prompt.
		return false, ""
	}
	return s.settleShell(ctx, d)
}

// launchToken ties an answer about a member's own command to the shells below it.
func (m *member) launchToken() string { return "launch" + m.id }
