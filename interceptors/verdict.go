package interceptors

import (
	"slices"

	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

// Verdict is the engine's answer to an action.
type Verdict struct {
	// Decision is that of the strictest match, and Allow where there is none.
	Decision policy.Decision
	// Matches holds every rule that the action met, the strictest first.
	Matches []Match
	// Writes lists what the action itself would change in the project's
	// worktrees: for a line, the files that it names. It has both ends of a
	// move, and nothing in .git.
	Writes []Write
	// Commits lists the git commands that would make the project's commits, or push them.
	Commits []Commit
	// Inherited is set where the action is a step of a command that was judged
	// as a whole, such as git switch, or writes only a generator's own output.
	Inherited bool
	// Traces is what later verdicts need to know if the action goes ahead.
	Traces []Trace
	// Stakes and GitStakes list what the action would destroy that no commit has
	// and no build can make again.
	Stakes    []Stake
	GitStakes []GitStake
}

// Sources returns the writes that are not build output.
func (v Verdict) Sources() []Write {
	isOutput := func(w Write) bool { return w.Output }
	if !slices.ContainsFunc(v.Writes, isOutput) {
		return v.Writes
	}
	return slices.DeleteFunc(slices.Clone(v.Writes), isOutput)
}

// Trace is one fact that an action leaves behind, and that the disk will not show.
type Trace struct {
	Kind           TraceKind
	Subject, Value string
}

// TraceKind says what a trace's Subject and Value are.
type TraceKind uint8

// The kinds of trace.
const (
	// MovedTo says that the tracked file Subject went to Value. The audit sees
	// only that it is gone.
	MovedTo TraceKind = iota
	// MovedSource says that a tracked file arrived at Subject.
	MovedSource
	// MovedContent says that the file Subject arrived with the text Value, which
	// already broke a content rule. Afterwards it looks like a new file.
	MovedContent
	// RemovingWorktree says that the worktree at Subject goes as a whole. Its
	// deletes then arrive one at a time, when git can no longer speak for it.
	RemovingWorktree
	// RanGenerator says that a command ran which the pattern Subject excuses.
	// Without the kernel interceptor its writes show only afterwards, with no author.
	RanGenerator
	// NestedClone says that the folder Subject is a repository. A delete takes
	// its .git before the rest.
	NestedClone
	// FoundHarmless says that the change Subject meets its rule in name only, as
	// when a test is deleted in order to be moved. Its system call shows no more.
	FoundHarmless
	// MadeRepository says that the session made the git folder which Subject identifies.
	MadeRepository
	// AppliedStash says that git stash apply ran.
	AppliedStash
	// StashedOwn says that git stash took the agent's own file Subject, whose sum is Value.
	StashedOwn
	// Appeared says that the file Subject was absent before one of the agent's commands, and there after it.
	Appeared
	// LeftByTask, LeftByEarlierTask and LeftByBuild say whose the file Subject is
	// once it is written. Value is the sum of its new text, where that is known.
	LeftByTask
	LeftByEarlierTask
	LeftByBuild
	// LeftByGit says that git or a tool with a grant replaces the file Subject.
	LeftByGit
	// HoldsPersonsWork says that the file Subject is a person's, whatever the task writes there.
	// Value is the path that their work is moved from, if it is.
	HoldsPersonsWork
	// Misplaced says that a person's work is at Subject, a place for output.
	Misplaced
	// Removed says that the file Subject goes.
	Removed
	// MovedFolder says that the folder Subject goes to Value.
	MovedFolder
	// RanBuild says that a line holds a build, whose writes may go unseen.
	RanBuild
	// SwitchedBranch says, for a replay, that the branch Subject is checked out from now on.
	SwitchedBranch
	// Linked says that ln gave another name to the file Value, whose inode is Subject.
	Linked
	// WrittenThrough says that the file Subject is written by way of another hard link.
	WrittenThrough
)

// Match is one rule met by one part of an action.
type Match struct {
	Rule     string          `json:"rule"`
	Decision policy.Decision `json:"verdict"`
	// Subject is the offending part: a command, or a path from the project root.
	Subject string `json:"subject"`
	// Op is what would be done to Subject, where that is a path.
	Op Op `json:"op,omitempty"`
	// Command is the part of a line that would do it.
	Command string `json:"command,omitempty"`
	Why     string `json:"why"`
	Instead string `json:"instead,omitempty"`
	Source  string `json:"source,omitempty"`
	// Targets holds the absolute paths that the rule protects here.
	Targets []string `json:"targets,omitempty"`
	// Loses names what could not be had back: dirty files, commits, stashes.
	Loses []string `json:"loses,omitempty"`
	// Detail is further text for the agent, such as a failed check's output.
	Detail string `json:"detail,omitempty"`
	// Answer is set where it passed with no question, though another match of its action may have had one.
	Answer string `json:"answer,omitempty"`
	// Reply is the reason that a person gave with their no.
	Reply string `json:"reply,omitempty"`
	// Retry is set where the deed itself is welcome, once its fault is put right.
	Retry bool `json:"-"`
}

// Write is one change in a worktree of the project.
type Write struct {
	Op   Op
	Path string
	// Output is set for ignored build output, which is only counted.
	Output bool
	// Ignored is set for all that git ignores, output or not.
	Ignored bool
}

// Commit is a git commit or git push that an action would run.
type Commit struct {
	// Command is the git command that makes it.
	Command *shell.Command
	// Alone is set where nothing earlier in the line could change the tree, or for a
	// push, make commits that git commit does not see.
	Alone bool
}

// The rules that no policy holds: they say that a write lies outside a role's paths, or that a line could not be judged.
const (
	RuleRole       = "role"
	RuleUnparsable = "unparsable"
	RuleTooLarge   = "too-large"
)

// NewVerdict returns the verdict that these matches add up to.
func NewVerdict(matches ...Match) Verdict {
	return Verdict{}.With(matches...)
}

// With returns v with further matches.
func (v Verdict) With(matches ...Match) Verdict {
	v.Matches = slices.Concat(v.Matches, matches)
	slices.SortStableFunc(v.Matches, func(a, b Match) int {
		switch {
		case a.Decision.Stricter(b.Decision):
			return -1
		case b.Decision.Stricter(a.Decision):
			return 1
		}
		return 0
	})
	v.Decision = policy.Allow
	if len(v.Matches) > 0 {
		v.Decision = v.Matches[0].Decision
	}
	return v
}
