// Package ancestry reads an action in the light of the programs that led to it.
// Ordinary tools do forbidden things on the way to an allowed end, and refusing
// them halfway does damage: git switch leaves a mixed tree, and lint-staged
// loses unstaged edits. It touches no file.
package ancestry

import (
	"slices"

	"guard/interceptors"
)

// Grant says how far an action is part of a command that was already judged.
type Grant struct {
	// Lifted is set where no rule applies and no commit is gated.
	Lifted bool
	// By names the command that accounts for a change, such as "git switch",
	// so that the audit need not report it. It is "" where the change goes
	// ahead only because stopping it halfway would be worse.
	By string
	// Backup is a copy that an edit leaves behind. It is a draft from then on.
	Backup string
}

// Read returns the action to judge in a's place, and what it is granted. An
// action whose caller is unknown is granted nothing.
func Read(a interceptors.Action) (interceptors.Action, Grant) {
	if a.Caller == nil {
		return a, Grant{}
	}
	s := stepOf(a)
	caller, next := &s.caller, &s.next
	switch {
	case next.Interpreted && next.Name == caller.Name && a.Dir == a.Caller.Dir && slices.Equal(next.Args, caller.Args):
		// A script that starts with #!/usr/bin/env is executed twice.
		return a, Grant{Lifted: true, By: next.Name}
	case caller.Name == "git" && next.Name == "git" && runsOwnSteps(*caller):
		return a, Grant{Lifted: true, By: "git " + caller.subcommand()}
	case caller.Name == "git" && a.Stage == interceptors.SystemCall:
		return a, gitFileGrant(a.Caller, *caller)
	}
	if h := s.habit(); h != nil {
		return h.apply(s)
	}
	return a, Grant{}
}

// step is an action with its programs named. Only an exec has a next.
type step struct {
	interceptors.Action
	caller, next Tool
}

func stepOf(a interceptors.Action) step {
	s := step{Action: a, caller: ToolOf(a.Caller)}
	if a.Stage == interceptors.Exec {
		s.next = ToolOf(&interceptors.Process{Path: a.Path, Argv: a.Argv})
	}
	return s
}
