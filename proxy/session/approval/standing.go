package approval

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/recorder"
)

// standing holds the answers that reach beyond what their question showed.
type standing struct {
	mu sync.Mutex
	// files holds the paths that had a yes under a rule about files.
	files map[ruled[string]]bool
	// rules holds those that had an a, and shown the losses that any yes was given to.
	rules map[string]bool
	shown map[string]bool
	// commands holds, for one task, the answer about a running command's files.
	commands map[ruled[*interceptors.Process]]recorder.Answer
}

// ruled is something under one rule.
type ruled[T comparable] struct {
	rule string
	it   T
}

func newStanding() *standing {
	return &standing{
		files: map[ruled[string]]bool{}, rules: map[string]bool{}, shown: map[string]bool{},
		commands: map[ruled[*interceptors.Process]]recorder.Answer{},
	}
}

// Reach is how far a y goes beyond what its question shows.
type Reach struct {
	// Files is set where it covers the same files for the session.
	Files bool
	// Command is set where it covers the further files of a command that is already
	// running, which shows them only one at a time.
	Command bool
}

// ReachOf returns how far a y to a match would go.
func (as *Approvals) ReachOf(in Scope, match interceptors.Match) Reach {
	rule := as.config.Policy.Rule(match.Rule)
	if rule == nil || len(match.Targets) == 0 {
		return Reach{}
	}
	return Reach{Files: len(rule.Path) > 0, Command: in.Command != nil && !rule.When.OnCommand()}
}

// remember takes a person's answer. Call it before the deed, while what it loses is still there.
func (as *Approvals) remember(in Scope, v interceptors.Verdict, match interceptors.Match, answer recorder.Answer) {
	reach, s := as.ReachOf(in, match), as.standing
	var lost []string
	if answer.Approves() {
		lost = losses(v, match)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if reach.Command {
		s.commands[ruled[*interceptors.Process]{match.Rule, in.Command}] = answer
	}
	if !answer.Approves() {
		return
	}
	for _, loss := range lost {
		s.shown[loss] = true
	}
	if answer == recorder.Always {
		s.rules[match.Rule] = true
	}
	if reach.Files {
		for _, change := range v.Changes(match) {
			s.files[ruled[string]{match.Rule, change.Path}] = true
		}
	}
}

// Covered returns the answer under which a match passes with no question, or "".
func (as *Approvals) Covered(in Scope, action interceptors.Action, v interceptors.Verdict, match interceptors.Match) recorder.Answer {
	switch {
	case as.allowed(match.Rule):
		return recorder.Granted
	case match.Decision != policy.Ask:
		return ""
	case as.ofCommand(in, match).Approves() && as.config.HasCopy(v), as.stands(v, match), as.remembered(action, v, match):
		return recorder.Granted
	case as.config.Requested(in, v, match) && as.config.HasCopy(v):
		return recorder.Requested
	}
	return ""
}

// allowed reports whether guard allow has lifted a rule.
func (as *Approvals) allowed(rule string) bool {
	return slices.Contains(as.config.Allowed(), rule) && !as.config.Policy.Binds(rule)
}

// ofCommand returns what the person said of an earlier file of the same running command.
func (as *Approvals) ofCommand(in Scope, match interceptors.Match) recorder.Answer {
	as.standing.mu.Lock()
	defer as.standing.mu.Unlock()
	return as.standing.commands[ruled[*interceptors.Process]{match.Rule, in.Command}]
}

// stands reports whether an earlier a, or a y to the same files, covers a match.
func (as *Approvals) stands(v interceptors.Verdict, match interceptors.Match) bool {
	return as.standing.reaches(v, match) && as.standing.hasShown(losses(v, match))
}

func (s *standing) reaches(v interceptors.Verdict, match interceptors.Match) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	isNew := func(w interceptors.Write) bool { return !s.files[ruled[string]{match.Rule, w.Path}] }
	return s.rules[match.Rule] || len(match.Targets) > 0 && !slices.ContainsFunc(v.Changes(match), isNew)
}

func (s *standing) hasShown(lost []string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !slices.ContainsFunc(lost, func(loss string) bool { return !s.shown[loss] })
}

// Lifted reports whether a person has set the rule aside for this session.
func (as *Approvals) Lifted(rule string) bool {
	as.standing.mu.Lock()
	defer as.standing.mu.Unlock()
	return as.standing.rules[rule] || as.allowed(rule)
}

// losses names the person's work that a match would delete or discard. A file is named
// with its state, since what is saved in it later is work that no question has shown.
// It looks at a caller's files, so no lock may be held.
func losses(v interceptors.Verdict, match interceptors.Match) []string {
	stakes := v.StakesOf(match)
	if len(stakes) == 0 {
		return match.Loses
	}
	var names []string
	for _, stake := range stakes {
		if stake.Owner < interceptors.Person || stake.Op != interceptors.Delete && len(match.Loses) == 0 {
			continue
		}
		name := stake.Path
		if info, err := os.Lstat(stake.Path); err == nil {
			name = fmt.Sprint(name, info.Size(), info.ModTime().UnixNano())
		}
		names = append(names, name)
	}
	return names
}
