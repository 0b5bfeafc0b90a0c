package session

import (
	"context"
	"errors"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
	"guard/proxy/session/process"
	"guard/recorder"
	"guard/recorder/keep"
)

// ruleNoCopy is what an action meets when it would destroy a person's work that guard cannot keep.
const ruleNoCopy = "no-copy"

// smallFile is the size up to which a full store asks only once a session.
const smallFile = 1 << 20

// hasCopy reports whether guard will have a copy of all the work of a person's that an action destroys.
func (s *Session) hasCopy(v interceptors.Verdict) bool {
	isSecret := func(stake interceptors.Stake) bool { return stake.Owner == interceptors.Secret }
	saysNone := func(match interceptors.Match) bool { return match.Rule == ruleNoCopy }
	return s.record.Recorder != nil && !slices.ContainsFunc(v.Matches, saysNone) &&
		(s.record.KeepsSecrets() || !slices.ContainsFunc(v.Stakes, isSecret)) && len(s.record.Unkeepable(v.Stakes)) == 0
}

// decideAndKeep is decide for an action that goes ahead unless it is refused. What it
// would destroy is on disk when this returns, or a person has agreed to do without.
func (s *Session) decideAndKeep(ctx context.Context, at attempt) ruling {
	if s.record.Recorder == nil || len(at.verdict.Stakes)+len(at.verdict.GitStakes) == 0 {
		return s.decide(ctx, at)
	}
	// What is known beforehand shares a question with the rules.
	foreseen := s.worthAsking(s.record.Unkeepable(at.verdict.Stakes))
	at.verdict = at.verdict.With(s.noCopy(foreseen)...)
	r := s.decide(ctx, at)
	if r.refused {
		return r
	}
	s.record.atStake(at.verdict)
	s.record.awaitSnapshot(ctx)
	asked := map[string]bool{}
	for _, u := range foreseen {
		asked[u.Path] = true
	}
	unkept := s.record.Keep(ctx, at.verdict, s.cause(at))
	unforeseen := slices.DeleteFunc(slices.Clone(unkept), func(u recorder.Unkept) bool { return asked[u.Path] })
	if late := s.worthAsking(unforeseen); len(late) > 0 {
		at.verdict = interceptors.Verdict{Stakes: at.verdict.Stakes, GitStakes: at.verdict.GitStakes}.With(s.noCopy(late)...)
		if again := s.decide(ctx, at); again.refused {
			return again
		}
	}
	if slices.ContainsFunc(unkept, isSmall) {
		s.doesWithoutCopies.Store(true)
	}
	return r
}

func isSmall(u recorder.Unkept) bool {
	return u.Size >= 0 && u.Size <= smallFile && !errors.Is(u.Why, keep.ErrUnreadable)
}

// worthAsking leaves out small files once the person has let one go with no copy, or every edit would ask.
func (s *Session) worthAsking(unkept []recorder.Unkept) []recorder.Unkept {
	if s.doesWithoutCopies.Load() {
		return slices.DeleteFunc(unkept, isSmall)
	}
	return unkept
}

func (s *Session) noCopy(unkept []recorder.Unkept) []interceptors.Match {
	if len(unkept) == 0 {
		return nil
	}
	match := interceptors.Match{
		Rule: ruleNoCopy, Decision: policy.Ask, Why: "guard can keep no copy of what this destroys: " + unkept[0].Why.Error(),
		Instead: "leave it as it is, and tell the user; guard prune, a larger keep_max or free disk space would make room",
	}
	for _, u := range unkept {
		match.Targets, match.Loses = append(match.Targets, u.Path), append(match.Loses, s.shortPath(u.Path))
	}
	match.Subject = wording.Few(match.Loses, 3)
	return []interceptors.Match{match}
}

func (s *Session) cause(at attempt) recorder.Cause {
	action := at.action
	// The kernel interceptor would see a write that came first. Without it, only a line of one command has none.
	by := recorder.Cause{Command: "edit", Alone: s.has.Kernel || len(at.edits) < 2 && !strings.ContainsAny(action.Line, ";&|\n`(>")}
	by.Witness = s.pipeline.Ledger().Witness()
	switch {
	case action.Op == interceptors.Run:
		by.Command = commandLine(action)
	case action.Caller != nil && !s.lineage.isAgent(action.Caller):
		by.Command = shell.Join(action.Caller.Argv)
		by.ByGit = at.verdict.Inherited && process.Name(action.Caller.Argv) == "git"
	}
	return by
}

// tellUncovered names, once, what a script could destroy with no copy.
func (s *Session) tellUncovered() {
	if names := s.record.Uncovered(); len(names) > 0 {
		s.User.Notice("too large for guard's snapshot, so what a script does there cannot be undone: " + wording.Few(names, 5))
	}
}
