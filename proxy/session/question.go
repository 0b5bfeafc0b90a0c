package session

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/lists"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
	"guard/proxy/agents"
	"guard/proxy/terminal"
	"guard/recorder"
)

// longestQuestion keeps an answer ahead of the agent's own time-out, after
// which it would run the command.
const longestQuestion = agents.HookTimeout / 2

// longestCaller clips a command that is only named, not asked about.
const longestCaller = 200

// question words what a person needs in order to answer for these matches.
func (s *Session) question(at attempt, asked []interceptors.Match, offer []policy.Remembered) terminal.Question {
	var rules, whys, subjects, loses, paths []string
	for _, match := range asked {
		rules, whys = lists.AppendNew(rules, match.Rule), lists.AppendNew(whys, match.Why)
		subjects, loses = lists.AppendNew(subjects, match.Subject), append(loses, match.Loses...)
		for _, change := range at.verdict.Changes(match) {
			paths = append(paths, change.Path)
		}
	}
	slices.Sort(paths)
	paths, action := slices.Compact(paths), at.action
	q := terminal.Question{
		Agent: s.Live.Agent, Verb: string(action.Op), Subject: strings.Join(subjects, ", "),
		Rule: strings.Join(rules, ", "), Why: strings.Join(whys, "; "),
		Copy: s.copyNote(at.verdict, paths), Diff: s.diffs(at, paths),
		YesCovers: s.yesCovers(at, asked, len(paths)), ProjectCovers: projectCovers(offer),
		Timeout: min(s.Policy.Settings.AskTimeout, longestQuestion),
	}
	if !slices.ContainsFunc(asked, func(m interceptors.Match) bool { return m.Op != interceptors.Read }) {
		q.Copy = ""
	} else if q.Copy != noCopy && q.Copy != "" && slices.ContainsFunc(asked, s.isBeyondUndo) {
		q.Copy = "of the files only: guard cannot undo the rest"
	}
	named := map[string]bool{}
	for _, loss := range loses {
		if !named[loss] {
			q.Loses, named[loss] = append(q.Loses, loss), true
		}
	}
	for _, path := range paths {
		if name := s.shortPath(path); !named[name] && (action.Op == interceptors.Run || !slices.Contains(strings.Split(q.Subject, ", "), name)) {
			q.Files = append(q.Files, name)
		}
	}
	if action.Op == interceptors.Run {
		q.Subject = commandLine(action)
	} else if action.Caller != nil && !s.lineage.isAgent(action.Caller) {
		q.Subject += "\nby " + wording.Clip(shell.Join(action.Caller.Argv), longestCaller)
	}
	return q
}

// shortPath returns a path from the project's root, where it lies below that.
func (s *Session) shortPath(path string) string { return files.NameFrom(s.Project.Root, path) }

const noCopy = "none: guard cannot undo this"

// isBeyondUndo reports whether a match is about something other than this machine's files and repositories.
func (s *Session) isBeyondUndo(match interceptors.Match) bool {
	rule := s.Policy.Rule(match.Rule)
	return match.Op == interceptors.Read || match.Op == "" && len(match.Targets) == 0 && rule != nil &&
		!slices.Contains([]policy.Condition{policy.DiscardsChanges, policy.DropsCommits, policy.DropsStash}, rule.When)
}

// copyNote says what could bring things back after a yes.
func (s *Session) copyNote(v interceptors.Verdict, paths []string) string {
	atStake := len(v.Stakes)+len(v.GitStakes) > 0
	switch {
	case atStake && s.hasCopy(v):
		return "guard keeps one, and guard undo brings it back"
	case atStake, len(paths) == 0:
		return noCopy
	}
	note := ""
	for _, path := range paths {
		info, err := os.Lstat(path)
		switch name := s.shortPath(path); {
		case err != nil:
		case info.IsDir():
			return "not certain: guard cannot tell which files this changes"
		case name == path, strings.HasPrefix(name, ".git/"), s.pipeline.Dirty(path):
			return noCopy
		default:
			note = "git has it"
		}
	}
	return note
}

func (s *Session) yesCovers(at attempt, asked []interceptors.Match, files int) string {
	sameFiles, command := true, true
	for _, match := range asked {
		reach := s.approvals.ReachOf(at.scope, match)
		sameFiles, command = sameFiles && reach.Files, command && reach.Command
	}
	switch {
	case command && sameFiles:
		return these(files) + " for the session, and this command's further ones"
	case command:
		return "this, and this command's further files under the rule"
	case sameFiles:
		return these(files) + " for the session"
	}
	return ""
}

func projectCovers(offer []policy.Remembered) string {
	paths := map[string]bool{}
	for _, r := range offer {
		paths[r.Path] = true
	}
	switch {
	case len(offer) == 0:
		return ""
	case paths[""] && len(paths) > 1:
		return "this exact command, and these files"
	case paths[""]:
		return "this exact command"
	case slices.ContainsFunc(offer, func(r policy.Remembered) bool { return r.Output }):
		return "treat it as build output"
	case len(paths) == 1:
		return offer[0].Path
	}
	return "these files"
}

func these(files int) string {
	if files == 1 {
		return "this file"
	}
	return "these files"
}

// diffs returns the edits to these files, as far as their new text is known.
func (s *Session) diffs(at attempt, paths []string) string {
	edits := at.edits
	if edits == nil {
		edits = []interceptors.Action{at.action}
	}
	var out strings.Builder
	for _, edit := range edits {
		if edit.Op == interceptors.Run || !slices.Contains(paths, edit.Path) && !slices.Contains(paths, files.Resolve(edit.Path)) {
			continue
		}
		if diff := s.diff(at.verdict, edit); diff != "" && len(paths) > 1 {
			out.WriteString(s.shortPath(edit.Path) + "\n" + diff)
		} else {
			out.WriteString(diff)
		}
	}
	return out.String()
}

func (s *Session) diff(v interceptors.Verdict, edit interceptors.Action) string {
	target, after := files.Resolve(edit.Path), edit.Content
	// Many programs write a file beside the real one, and then move it there.
	if after == nil && edit.From != "" {
		after, _ = readText(edit.From)
	}
	before, known := readText(target)
	if after == nil || !known {
		return ""
	}
	isSecret := func(path string) bool { return path != "" && files.IsSecret(s.shortPath(path)) }
	staked := func(stake interceptors.Stake) bool { return stake.Path == target && stake.Owner == interceptors.Secret }
	if slices.ContainsFunc([]string{edit.Path, target, edit.From}, isSecret) || slices.ContainsFunc(v.Stakes, staked) {
		return "(not shown: the file holds secrets)\n"
	}
	return recorder.Preview(*cmp.Or(before, new("")), *after, s.record.Secrets())
}
