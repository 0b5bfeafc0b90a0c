package session

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"guard/interceptors"
	"guard/interceptors/shell"
	"guard/proxy/session/approval"
	"guard/proxy/session/process"
	"guard/proxy/session/wire"
)

// shellCount serves all projects, since one chain may hold the tokens of several.
var shellCount atomic.Int64

func newShellToken() string { return strconv.FormatInt(shellCount.Add(1), 10) }

// linesOf returns the lines that these shells were given.
func (s *Session) linesOf(tokens []string) (lines []string) {
	for _, token := range tokens {
		if line, ok := s.shellLines.Load(token); ok {
			lines = append(lines, line.(string))
		}
	}
	return lines
}

// shell answers the shell interceptor. Each shell that passes gets a token,
// which the shells below it hand back: that is their ancestry.
func (s *Session) shell(ctx context.Context, m *member, call wire.Shell) wire.Reply {
	if process.ReadsCommands(call.Argv) {
		return wire.Reply{ShellChain: call.ShellChain}
	}
	token := newShellToken()
	tokens := append(strings.Fields(call.ShellChain), token)
	reply := wire.Reply{ShellChain: strings.Join(tokens, " ")}
	at := attempt{scope: approval.Scope{Shells: slices.Insert(tokens, 0, m.launchToken())}, action: withinProject(ctx, shellAction(m, call))}
	if call.ShellChain == "" {
		if at.action.Line = unwrapLine(at.action.Line, m.agent); at.action.Line == "" {
			return reply
		}
		s.worked.Store(true)
		if !s.has.Hooks {
			s.pipeline.Ledger().Lapse()
		}
	}
	at.action.Within = s.linesOf(at.scope.Shells)
	if call.ShellChain != "" && handsOn(at.action, m) {
		return wire.Reply{ShellChain: call.ShellChain}
	}
	s.shellLines.Store(token, at.action.Line)
	s.pipeline.Refresh()
	if call.ShellChain == "" && !s.has.Hooks && !m.isCommand.Load() {
		at.verdict = s.judgeProposal(ctx, at)
	} else {
		at.verdict = s.pipeline.Judge(at.action)
		at.verdict = at.verdict.With(s.conflicts(at, func() bool { return false })...)
	}
	reply.Refuse, reply.Message = s.settleShell(ctx, at)
	if call.ShellChain == "" && !reply.Refuse {
		s.beginRelayed(call.Argv, call.Dir)
	}
	return reply
}

// handsOn reports whether a shell is a further layer of a sandbox's wrapping: around the line
// that an outer shell was judged by, or around the agent's own housekeeping.
func handsOn(action interceptors.Action, m *member) bool {
	line := unwrapLine(action.Line, m.agent)
	return line != action.Line && (slices.Contains(action.Within, line) || line == "" && len(action.Within) == 0)
}

// shellOfHook passes a shell whose very line a hook has judged. The rest of its text is the agent's wrapping.
func (s *Session) shellOfHook(call wire.Shell) (token string, ok bool) {
	if call.ShellChain != "" || process.ReadsCommands(call.Argv) {
		return "", false
	}
	line, ok := s.task.pickUp(call.Argv)
	if ok {
		token = newShellToken()
		s.approvals.BindShell(token, line)
		s.shellLines.Store(token, line)
	}
	return token, ok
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

func (s *Session) settleShell(ctx context.Context, at attempt) (refused bool, message string) {
	r := s.decideAndKeep(ctx, at)
	if !r.refused {
		s.proceed(ctx, at.action, at.verdict, "")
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
	at := attempt{scope: approval.Scope{Shells: []string{m.launchToken()}}, action: shellAction(m, command)}
	s.pipeline.Refresh()
	if m.agent == nil {
		_, isLine := process.ShellText(command.Argv)
		m.isCommand.Store(isLine || slices.Contains(builders, process.Name(command.Argv)))
		s.shellLines.Store(m.launchToken(), at.action.Line)
		at.verdict = s.judgeProposal(ctx, at)
	} else if at.verdict = s.pipeline.Judge(at.action); len(at.verdict.Matches) == 0 {
		// An agent's own start is no attempt, and must not open a task before its prompt.
		return false, ""
	}
	return s.settleShell(ctx, at)
}

// launchToken ties an answer about a member's own command to the shells below it.
func (m *member) launchToken() string { return "launch" + m.id }
