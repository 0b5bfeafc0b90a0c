package policy

// Condition is the value of a rule's `when` key: a fact about an action that
// the engine works out, such as whether uncommitted work would be lost. A rule
// may have a condition and no command or path: it then covers all that meets it.
type Condition string

// Conditions on a command.
const (
	// RunsDownload holds where text that was just downloaded is executed.
	RunsDownload Condition = "runs-download"
	// InSession holds for what an agent runs, as opposed to a person.
	InSession Condition = "in-session"
	// DiscardsChanges holds where git would overwrite or remove uncommitted
	// work that the current task did not make.
	DiscardsChanges Condition = "discards-changes"
	// DropsCommits holds where git would leave commits on no branch, tag or remote.
	DropsCommits Condition = "drops-commits"
	// DropsStash holds where a stash would be thrown away.
	DropsStash Condition = "drops-stash"
	// DropsHistory holds where git would erase its own means of recovery.
	DropsHistory Condition = "drops-history"
	// ForcesPush holds for a push, from the project or to one of its remotes,
	// that may overwrite commits which nobody here has seen.
	ForcesPush Condition = "forces-push"
	// DeletesRemoteRef holds where such a push deletes a branch or tag.
	DeletesRemoteRef Condition = "deletes-remote-ref"
	// SkipsHooks holds where the project's git hooks would be kept from running.
	SkipsHooks Condition = "skips-hooks"
)

// Conditions on a change to a file.
const (
	// RemovesSystem holds where a system folder, or something in one, goes.
	RemovesSystem Condition = "removes-system"
	// RemovesHome holds where the home folder, or one directly in it, goes.
	RemovesHome Condition = "removes-home"
	// RemovesProject holds where a whole worktree or its git folder goes.
	RemovesProject Condition = "removes-project"
	// RemovesSource holds for a recursive delete of anything but build output,
	// temp space and what the session itself created.
	RemovesSource Condition = "removes-source"
	// RemovesWork holds where deleting one file loses uncommitted work that the
	// current task did not make.
	RemovesWork Condition = "removes-work"
	// RemovesUnknown holds for a delete whose target cannot be known beforehand.
	RemovesUnknown Condition = "removes-unknown"
	// LeavesPaths holds for any change but a move to a name that the rule covers too.
	LeavesPaths Condition = "leaves-paths"
	// EmptiesTests holds where a file that had tests is left with none.
	EmptiesTests Condition = "empties-tests"
	// Committed holds for a file that git tracks.
	Committed Condition = "committed"
	// ChangesAgentHooks holds where an agent's settings file is written by
	// anything but that agent's own bookkeeping.
	ChangesAgentHooks Condition = "changes-agent-hooks"
	// GuardFiles holds where a session writes guard's data or the user's policy
	// with any program but guard.
	GuardFiles Condition = "guard-files"
)

// Conditions lists the values that `when` may take.
func Conditions() []Condition {
	return []Condition{
		RunsDownload, InSession, DiscardsChanges, DropsCommits, DropsStash, DropsHistory,
		ForcesPush, DeletesRemoteRef, SkipsHooks,
		RemovesSystem, RemovesHome, RemovesProject, RemovesSource, RemovesWork, RemovesUnknown,
		LeavesPaths, EmptiesTests, Committed, ChangesAgentHooks, GuardFiles,
	}
}

// OnCommand reports whether c is a fact about a command, and so goes with a
// rule's `command`. The others are about a file, and go with `path`.
func (c Condition) OnCommand() bool {
	switch c {
	case RunsDownload, InSession, DiscardsChanges, DropsCommits, DropsStash, DropsHistory,
		ForcesPush, DeletesRemoteRef, SkipsHooks:
		return true
	}
	return false
}
