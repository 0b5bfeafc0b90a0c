package session

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/proxy/agents"
	"guard/proxy/session/approval"
	"guard/recorder"
)

// largestText is the size above which a file's content is not judged.
const largestText = 1 << 20

// readText returns a file's text, and nil for a file that is not there. It
// reports false for what cannot be judged as text.
func readText(path string) (*string, bool) {
	info, err := os.Lstat(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, true
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestText {
		return nil, false
	}
	content, err := files.Read(path)
	return new(string(content)), err == nil
}

// afterTool judges what could not be known before the call: the text that it
// wrote, and the messages of its commits. It returns what the agent must put right.
func (s *Session) afterTool(ctx context.Context, m *member, event agents.Event) string {
	s.approvals.EndCall(callID(m, event))
	s.pipeline.Ledger().Settle()
	var line string
	if len(event.Actions) > 0 {
		line = event.Actions[0].Line
	}
	s.checkLog.returned(line)
	written := s.task.returned(line)
	if line != "" {
		changes := s.record.EndCommand(callID(m, event))
		s.noteAppeared(changes)
		s.addUnnamed(written, changes)
	}
	s.record.Returned()

	var faults []interceptors.Match
	for _, path := range slices.Sorted(maps.Keys(written)) {
		after, ok := readText(path)
		if !ok || after == nil || written[path] != nil && *after == *written[path] {
			continue
		}
		action := happened(path, written[path], after)
		action.Interceptor = interceptors.Hook
		if matches := s.audit.Untold(path, s.contentMatches(action)); len(matches) > 0 {
			s.noteAfter(action, matches, m.actor(event))
			faults = append(faults, matches...)
		}
	}
	if s.pipeline.Gate.Pending() {
		if matches := s.pipeline.Gate.AfterCommit(ctx); len(matches) > 0 {
			ran := interceptors.Action{Op: interceptors.Run, Stage: interceptors.Past, Interceptor: interceptors.Hook, Line: line}
			s.noteAfter(ran, matches, m.actor(event))
			faults = append(faults, matches...)
		}
	}
	return wording.Paragraphs(complaint(faults), m.briefing.OnDemand(m.reader(event), slices.Collect(maps.Keys(written))...))
}

// addUnnamed adds what a command wrote without naming it, which only the kernel
// interceptor would have seen.
func (s *Session) addUnnamed(written map[string]*string, changes []recorder.Change) {
	for _, change := range changes {
		if _, known := written[change.Path]; known || change.Ignored {
			continue
		}
		if before, after := change.Text(); after != nil && !s.audit.ExplainedByGit(change.Path) {
			written[change.Path] = before
		}
	}
}

// noteAppeared tells the ledger of a command's new files. An ignored one may only have been out of
// the snapshot's sight, and what git brings back, as from a stash, may be a person's.
func (s *Session) noteAppeared(changes []recorder.Change) {
	for _, change := range changes {
		if change.Op == interceptors.Create && !change.Ignored && !change.Older && !change.CheckedOut {
			s.pipeline.Ledger().Appeared(change.Path)
		}
	}
}

// happened returns the action of a write that is already done.
func happened(path string, before, after *string) interceptors.Action {
	action := interceptors.Action{Op: interceptors.Modify, Stage: interceptors.Past, Path: path, Before: before, Content: after}
	if before == nil {
		action.Op, action.Before = interceptors.Create, new("")
	}
	return action
}

// contentMatches returns the rules that the new text meets, as opposed to those
// that any write to the file would.
func (s *Session) contentMatches(action interceptors.Action) []interceptors.Match {
	v := s.pipeline.Judge(action)
	matches := slices.Clone(v.Matches)
	if len(matches) == 0 {
		return nil
	}
	action.Content = nil
	regardless := s.pipeline.Judge(action).Matches
	return slices.DeleteFunc(matches, func(match interceptors.Match) bool {
		return s.approvals.Lifted(match.Rule) || s.approvals.Covered(approval.Scope{}, action, v, match) == recorder.Granted ||
			slices.ContainsFunc(regardless, func(m interceptors.Match) bool { return m.Rule == match.Rule })
	})
}

// noteAfter records faults that were found too late to refuse, as the warnings
// that they became.
func (s *Session) noteAfter(action interceptors.Action, matches []interceptors.Match, subagent string) {
	matches = slices.Clone(matches)
	for i := range matches {
		matches[i].Decision = policy.Warn
	}
	s.note(attempt{action: action, subagent: subagent}, interceptors.NewVerdict(matches...), "")
}

func complaint(faults []interceptors.Match) string {
	if len(faults) == 0 {
		return ""
	}
	lines := []string{"guard: this has already happened, and it goes against the project's rules."}
	for _, match := range faults {
		lines = append(lines, "- "+match.Subject+" (rule "+match.Rule+"): "+match.Why)
		for _, more := range []string{match.Detail, match.Instead} {
			if more != "" {
				lines = append(lines, "  "+more)
			}
		}
	}
	if interceptors.NewVerdict(faults...).Decision.Stops() {
		lines = append(lines, "Put it right now, before you go on.")
	}
	return strings.Join(lines, "\n")
}
