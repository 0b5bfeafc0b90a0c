package backtest

import (
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/engine"
	"guard/interceptors/files/glob"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/recorder"
	"guard/recorder/report/internal/deed"
)

// trial is a project with the policy that is tried in it.
type trial struct {
	project git.Project
	policy  *policy.Policy
	engines map[setting]*engine.Engine
}

type setting struct {
	kernelLive bool
	// noExceptions leaves out the [[allow]] tables, to learn whether one made the difference.
	noExceptions bool
}

func (b *trial) engine(s setting) *engine.Engine {
	if b.engines[s] == nil {
		rules := *b.policy
		if s.noExceptions {
			rules.Exceptions = nil
		}
		b.engines[s] = engine.New(engine.Config{Policy: &rules, Project: b.project, KernelLive: s.kernelLive, InSession: true})
	}
	return b.engines[s]
}

func hasRule(matches []interceptors.Match, id string) bool {
	return slices.ContainsFunc(matches, func(m interceptors.Match) bool { return m.Rule == id })
}

// judge returns the verdict under the new policy. Where today's tree alone would
// change it, the recorded verdict stands, and the difference is a doubt.
func (r *run) judge(e recorder.Event, action interceptors.Action) (verdict interceptors.Verdict, doubts []Change) {
	action.Branch = r.task.Branch
	today := r.engine(setting{kernelLive: r.kernelLive}).Judge(action)
	for _, trace := range today.Traces {
		if trace.Kind == interceptors.SwitchedBranch && !e.Refused() {
			r.task.Branch = trace.Subject
		}
	}
	fresh := today.Matches
	var matches []interceptors.Match
	for _, m := range fresh {
		rule := r.policy.Rule(m.Rule)
		switch {
		case hasRule(e.Matches, m.Rule) || m.Rule == "role":
			matches = append(matches, m)
		case rule == nil || r.onlyDrafts(rule, m):
			// With no rule, it is a line that the record cut short or redacted.
		case r.heard != nil && r.heard.Asked(r.policy, r.project.Root, today, m):
		case rule.Origin.Layer == policy.Builtin && r.treeGone(e, m):
			if m.Decision.Stricter(e.Decision) {
				doubts = append(doubts, Change{Rule: m.Rule, Subject: m.Deed(), Before: e.Decision, After: m.Decision, TreeGone: true})
			}
		default:
			matches = append(matches, m)
		}
	}
	for _, m := range e.Matches {
		if hasRule(fresh, m.Rule) {
			continue
		}
		rule := r.policy.Rule(m.Rule)
		switch {
		case rule == nil:
			if deed.Unwritten(m.Rule) && (m.Rule != "role" || action.Role == "") {
				matches = append(matches, m)
			}
		case r.excepted(action, m):
		case readsContent(rule):
			m.Decision = rule.Action
			matches = append(matches, m)
		case rule.Origin.Layer == policy.Builtin && r.treeGone(e, m):
			doubts = append(doubts, Change{Rule: m.Rule, Subject: m.Deed(), Before: m.Decision, After: policy.Allow, TreeGone: true})
			m.Decision = rule.Action
			matches = append(matches, m)
		}
	}
	return interceptors.NewVerdict(matches...), doubts
}

// excepted reports whether an [[allow]] table is why a recorded match is gone.
func (r *run) excepted(action interceptors.Action, m interceptors.Match) bool {
	if hasRule(r.engine(setting{r.kernelLive, true}).Judge(action).Matches, m.Rule) {
		return true
	}
	// Today's tree gives the rule no cause, so only the tables' words can tell.
	commands := deed.Commands(m.Subject)
	return slices.ContainsFunc(r.policy.Exceptions, func(x policy.Exception) bool {
		return x.Rule == m.Rule && (len(x.Command) == 0 && glob.Covers(x.Path, m.Subject) ||
			slices.ContainsFunc(x.Command, func(p shell.Pattern) bool { return slices.ContainsFunc(commands, p.Matches) }))
	})
}

// onlyDrafts reports whether a match is about changing files that the session
// itself had made. They exist today, but the rule would not have covered them.
func (r *run) onlyDrafts(rule *policy.Rule, m interceptors.Match) bool {
	return m.Op != "" && m.Op != interceptors.Create && !slices.Contains(rule.On, shell.Op(interceptors.Create)) && len(m.Targets) > 0 &&
		!slices.ContainsFunc(m.Targets, func(path string) bool { return !r.created[path] })
}

func readsContent(rule *policy.Rule) bool {
	return rule.OnContent() || rule.When == policy.EmptiesTests || rule.When == policy.ChangesAgentHooks
}

// treeGone reports whether a match rests on more than the recorded words.
func (r *run) treeGone(e recorder.Event, m interceptors.Match) bool {
	rule := r.policy.Rule(m.Rule)
	if rule == nil {
		rule = (&policy.Policy{Rules: r.policy.Off}).Rule(m.Rule)
	}
	part := m.Command
	if m.Op == "" {
		part = m.Subject
	}
	switch {
	case len(m.Loses) > 0, r.moved && !r.task.Imported:
		return true
	case e.Line != "" && !strings.Contains(e.Line, part):
		// It comes from a script that the line runs.
		return true
	case rule == nil:
		return false
	case rule.Branch != nil:
		// The branch is worked out from the one that the task began on, and its commands since.
		return true
	case rule.When != "":
		return rule.When != policy.RunsDownload
	}
	// Whether a write creates or modifies depends on what was there; the kernel recorded which.
	return len(rule.Path) > 0 && (len(rule.On) < 3 && e.Interceptor != interceptors.Kernel || e.Recursive)
}
