package session

import (
	"strings"

	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/recorder"
)

// flagWeakened tells a reviewer of checks that prove less than they did.
func (s *Session) flagWeakened(edits []recorder.Change) {
	gained := s.gainedByTests(edits)
	for _, change := range edits {
		before, after := change.Text()
		if after == nil {
			continue
		}
		if s.isTestFile(change.Path) {
			// What went to another test file is not lost.
			after = new(*after + "\n" + gained.take(linesOnlyIn(before, after)))
		}
		var whys []string
		for _, match := range s.pipeline.Judge(happened(change.Path, before, after)).Matches {
			if s.weakens(match.Rule) {
				detail, _, _ := strings.Cut(match.Detail, "\n")
				whys = append(whys, strings.TrimSuffix(match.Why+" ("+detail+")", " ()"))
			}
		}
		if len(whys) > 0 {
			s.record.Flag(recorder.Look{Kind: recorder.LookWeakened, Subject: s.shortPath(change.Path), Text: strings.Join(whys, "; ")})
		}
	}
}

func (s *Session) weakens(id string) bool {
	rule := s.Policy.Rule(id)
	return rule != nil && (rule.WeakensChecks() || rule.When == policy.EmptiesTests)
}

// flagUnchecked tells a reviewer of edits that no check has seen.
func (s *Session) flagUnchecked(edits []recorder.Change) {
	pass := s.checkLog.latest()
	if pass.End.IsZero() {
		return
	}
	var later []string
	for _, change := range edits {
		if s.checkLog.changedAt(change.Path).After(pass.End) && !recorder.IsProse(change.Path) {
			later = append(later, s.shortPath(change.Path))
		}
	}
	if len(later) == 0 {
		s.record.Unflag(recorder.LookUnchecked, "")
		return
	}
	text := wording.Few(later, 5) + " changed after the last passing check, `" + wording.Clip(pass.Line, 80) + "`"
	s.record.Flag(recorder.Look{Kind: recorder.LookUnchecked, Text: text})
}
