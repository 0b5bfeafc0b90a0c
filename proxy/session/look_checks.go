package session

import (
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/recorder"
)

// flagChecks tells a reviewer what the task's checks do not prove. It goes by what
// the task left, so that what the agent has put right shows nothing.
func (s *Session) flagChecks(changes []recorder.Change) {
	edits := s.edits(changes)
	s.flagWeakened(edits)
	s.flagUnchecked(edits)
}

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
		if name, _ := files.Within(s.Project.Root, change.Path); len(whys) > 0 {
			s.record.Flag(recorder.Look{Kind: recorder.LookWeakened, Subject: name, Text: strings.Join(whys, "; ")})
		}
	}
}

func (s *Session) weakens(id string) bool {
	return slices.ContainsFunc(s.Policy.Rules, func(rule policy.Rule) bool {
		return rule.ID == id && (rule.WeakensChecks() || rule.When == policy.EmptiesTests)
	})
}

func (s *Session) flagUnchecked(edits []recorder.Change) {
	pass := s.checkLog.latest()
	if pass.End.IsZero() {
		return
	}
	var later []string
	for _, change := range edits {
		if s.checkLog.changedAt(change.Path).After(pass.End) && !recorder.IsProse(change.Path) {
			name, _ := files.Within(s.Project.Root, change.Path)
			later = append(later, name)
		}
	}
	if len(later) == 0 {
		s.record.Unflag(recorder.LookUnchecked, "")
		return
	}
	text := wording.Few(later, 5) + " changed after the last passing check, `" + wording.Clip(pass.Line, 80) + "`"
	s.record.Flag(recorder.Look{Kind: recorder.LookUnchecked, Text: text})
}
