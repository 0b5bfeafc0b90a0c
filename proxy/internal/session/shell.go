package session

import (
	"context"
	"strconv"
	"strings"

	"guard/interceptors"
	"guard/interceptors/shell"
	"guard/proxy/internal/wire"
)

// shell answers the shell interceptor. Each shell that passes gets a token,
// which the shells below it hand back: that is their ancestry.
func (s *Session) shell(ctx context.Context, m *member, call wire.Shell) wire.Reply {
	if readsCommands(call.Argv) {
		return wire.Reply{Deed: call.Deed}
	}
	s.sawCommand(shell.Join(call.Argv))
	token := strconv.FormatInt(s.shells.Add(1), 10)
	tokens := append(strings.Fields(call.Deed), token)
	reply := wire.Reply{Deed: strings.Join(tokens, " ")}
	if line, ok := s.task.pickUp(call.Argv); ok && call.Deed == "" {
		// The hook has judged this very line, and the rest is the agent's wrapping.
		s.approvals.handTo(token, line)
		return reply
	}

	d := deed{scope: scope{tokens: tokens}, action: interceptors.Action{
		Op: interceptors.Run, Interceptor: interceptors.Shell, Line: shell.Join(call.Argv),
		Dir: call.Dir, Env: func() []string { return call.Env }, Role: m.role,
	}}
	if text, ok := shellText(call.Argv); ok && text == call.Argv[len(call.Argv)-1] {
		d.action.Line = text
	}
	s.engine.Refresh()
	if call.Deed == "" && !s.has.Hooks {
		d.verdict = s.judgeProposal(ctx, d)
	} else {
		d.verdict = s.engine.Judge(d.action)
		d.verdict = d.verdict.With(s.conflicts(d, func() bool { return false })...)
	}
	r := s.gated(ctx, d)
	if !r.refused {
		s.proceed(ctx, d.action, d.verdict, "")
	}
	reply.Refuse, reply.Message = r.refused, r.message
	return reply
}
