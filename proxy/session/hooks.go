package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
	"guard/proxy/agents"
	"guard/proxy/session/approval"
	"guard/recorder"
)

// ruleUnreadable is what a hook call meets when its payload cannot be read.
const ruleUnreadable = "unreadable-hook"

// hook answers one event of an agent's hook, as far as it concerns this project.
func (s *Session) hook(ctx context.Context, call Call) agents.Reply {
	s.heardHook()
	agent, event := call.Agent, call.Event
	m := s.hookCaller(s.members.get(call.Member), agent, event.Dir)
	s.noteUnknown(event.Unknown)
	s.trackTask(m, event)
	s.hear(m, event)

	m.delegate(event)
	reader := m.reader(event)
	if event.Forgot {
		m.briefing.Forget(reader)
	}
	reply := s.react(ctx, m, event)
	if !event.TakesContext && !reply.Deny {
		m.hold(reader, reply.Context)
		reply.Context = ""
	} else if !reply.Deny {
		reply.Context = wording.Paragraphs(s.instructions(m, agent, event), m.takeHeld(reader), reply.Context)
		s.recordHanded(m, reader)
	}
	return reply
}

func (s *Session) heardHook() {
	s.hookFired.Store(true)
	s.record.HookFired()
}

func (s *Session) refuseUnreadable(ctx context.Context, cause error) agents.Reply {
	s.heardHook()
	r := s.decide(ctx, attempt{
		action: interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Hook},
		verdict: interceptors.NewVerdict(interceptors.Match{
			Rule: ruleUnreadable, Decision: policy.Deny, Subject: "this tool call",
			Why:     "guard could not read it: " + cause.Error(),
			Instead: "make the change in smaller steps; if every call fails, tell the user to run guard doctor",
		}),
	})
	return agents.Reply{Deny: r.refused, Reason: r.message}
}

// firstSight reports whether this is the first that was heard of what these words name.
func (s *Session) firstSight(words ...string) bool {
	_, met := s.sighted.LoadOrStore(strings.Join(words, "\x00"), true)
	return !met
}

func (s *Session) noteUnknown(names []string) {
	for _, name := range names {
		if s.firstSight("unknown", name) {
			s.record.Event(recorder.Event{Interceptor: interceptors.Hook, Note: "unknown " + name})
		}
	}
}

func (s *Session) react(ctx context.Context, m *member, event agents.Event) agents.Reply {
	switch event.Kind {
	case agents.Prompt:
		return agents.Reply{Context: s.changeLog.news()}
	case agents.BeforeTool:
		return s.beforeTool(ctx, m, event)
	case agents.AfterTool:
		return agents.Reply{Context: s.afterTool(ctx, m, event)}
	case agents.Stop:
		if s.leads(m) {
			return s.stop(ctx, event)
		}
	case agents.SubagentStop:
		s.claims.Release(m.actor(event))
	}
	return agents.Reply{}
}

// instructions returns the parts of the briefing that are due with this event.
func (s *Session) instructions(m *member, agent *agents.Agent, event agents.Event) string {
	var owed, role string
	if m.briefByHook.Load() {
		owed = agent.Owed(event, m.briefing.Text, s.firstSight("transcript", m.id, event.Transcript, event.Conversation))
	}
	if event.Subagent.ID != "" && s.firstSight("subagent", m.id, event.Subagent.ID) {
		role = m.briefing.RoleText(event.Subagent.Type)
	}
	return wording.Paragraphs(owed, role)
}

func callID(m *member, event agents.Event) string {
	return strings.Join([]string{m.id, event.Subagent.ID, cmp.Or(event.Call, event.Tool)}, "/")
}

func (s *Session) beforeTool(ctx context.Context, m *member, event agents.Event) agents.Reply {
	s.pipeline.Refresh()
	at := attempt{subagent: m.actor(event), scope: approval.Scope{Call: callID(m, event)}, verdict: interceptors.NewVerdict()}
	at.edits = event.Actions
	at.scope.Conversation, _ = conversationOfEvent(m, event)
	event.Actions = append(event.Actions, s.ruledUses(ctx, event)...)
	verdicts := make([]interceptors.Verdict, len(event.Actions))
	for i, action := range event.Actions {
		action = withinProject(ctx, action)
		action.Role = m.role
		if _, isRole := s.Policy.Roles[event.Subagent.Type]; isRole {
			action.Role = event.Subagent.Type
		}
		event.Actions[i] = action
		verdicts[i] = s.judgeProposal(ctx, attempt{action: action, subagent: at.subagent})
		if i == 0 || verdicts[i].Decision.Stricter(at.verdict.Decision) {
			at.action = action
		}
		at.verdict = merge(at.verdict, verdicts[i])
	}

	var r ruling
	if len(event.Actions) > 0 {
		if r = s.decideAndKeep(ctx, at); r.refused {
			return agents.Reply{Deny: true, Reason: r.message}
		}
	}
	m.briefing.Opened(m.reader(event), event.Opens...)
	touched := slices.Clone(event.Paths)
	for i, action := range event.Actions {
		s.proceed(ctx, action, verdicts[i], at.subagent)
		s.task.proposed(action.Line)
		if action.Line != "" {
			s.beginCommand(at.scope.Call, action)
		}
		touched = append(touched, s.mentioned(action, verdicts[i])...)
	}
	return agents.Reply{Context: wording.Paragraphs(r.message, m.briefing.OnDemand(m.reader(event), ownPaths(ctx, touched)...))}
}

// beginCommand spares a line that only reads the two snapshots that would tell what it changed.
func (s *Session) beginCommand(call string, action interceptors.Action) {
	if !s.has.Kernel && shell.OnlyReads(action.Line, shell.Context{Dir: action.Dir, Env: s.Env}) {
		s.record.BeginReading(call)
	} else {
		s.record.BeginCommand(call, action.Line)
	}
}

// ruledUses returns the reads and calls that meet a rule. The others leave no mark.
func (s *Session) ruledUses(ctx context.Context, event agents.Event) []interceptors.Action {
	return slices.DeleteFunc(slices.Clone(event.Uses), func(use interceptors.Action) bool {
		return len(s.pipeline.Judge(withinProject(ctx, use)).Matches) == 0
	})
}

// judgeProposal judges a line or an edit as the agent proposed it.
func (s *Session) judgeProposal(ctx context.Context, at attempt) interceptors.Verdict {
	at.verdict = s.pipeline.Judge(at.action)
	return s.pipeline.Scripts(ctx, at.action, at.verdict.With(s.conflicts(at, func() bool { return true })...))
}

// proceed does the bookkeeping for a line or edit that may go ahead.
func (s *Session) proceed(ctx context.Context, action interceptors.Action, v interceptors.Verdict, subagent string) {
	s.claim(v, subagent, action.Role)
	s.record.atStake(v)
	// The kernel interceptor will see the real writes.
	if !s.has.Kernel {
		s.record.awaitSnapshot(ctx)
		s.attribute(ctx, attempt{action: action, verdict: v})
		s.audit.RanLine(action.Line)
	}
	s.pipeline.Allowed(action, v)
}

// merge makes one verdict of a patch's several files, with one match a rule.
func merge(whole, part interceptors.Verdict) interceptors.Verdict {
	whole.Commits = append(whole.Commits, part.Commits...)
	whole.Writes = append(whole.Writes, part.Writes...)
	whole.Stakes, whole.GitStakes = append(whole.Stakes, part.Stakes...), append(whole.GitStakes, part.GitStakes...)
	earlier := len(whole.Matches)
	for _, match := range part.Matches {
		i := slices.IndexFunc(whole.Matches[:earlier], func(m interceptors.Match) bool {
			return m.Rule == match.Rule && m.Why == match.Why && m.Detail == match.Detail
		})
		if i < 0 {
			whole.Matches = append(whole.Matches, match)
			continue
		}
		same := &whole.Matches[i]
		same.Subject += ", " + match.Subject
		same.Targets, same.Loses = slices.Concat(same.Targets, match.Targets), slices.Concat(same.Loses, match.Loses)
	}
	return whole.With()
}
