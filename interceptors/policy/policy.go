// Package policy reads rule files, holds the built-in packs, and keeps track of
// which of a project's settings the user has trusted.
package policy

import (
	"regexp"
	"strconv"
	"time"

	"guard/interceptors/shell"
)

// Policy is everything in force for a project: the built-in packs and the files of the
// organisation, the user and the project, merged. It does not change once it is loaded.
type Policy struct {
	Rules      []Rule
	Exceptions []Exception
	Commit     Commit
	Done       Done
	Scripts    []Script
	Roles      map[string]Role
	Agents     map[string]Agent
	Lint       Lint
	Settings   Settings
	// Output holds globs of untracked files that a build can make again.
	Output []string
	// Version is a short digest of the three files, and of
	// what trust lets apply.
	Version string

	// Off holds the built-in rules that [builtin] turned off.
	Off []Rule
	// Untrusted names, a line each, what the project asks for and does not get
	// until it is trusted.
	Untrusted []string
	// Warnings tells of faults in .guard that do not stop a start, such as a
	// hook script with no run bit. Whoever loads a policy should show them.
	Warnings []string
}

// Origin tells where a rule was written.
type Origin struct {
	Layer Layer
	File  string
	Line  int
}

// String returns FILE:LINE, or FILE where the line is not known.
func (o Origin) String() string {
	if o.Line == 0 {
		return o.File
	}
	return o.File + ":" + strconv.Itoa(o.Line)
}

// Layer is one of the places that policy comes from.
type Layer string

// The layers, in the order that they are read.
const (
	Builtin      Layer = "built-in"
	Organisation Layer = "organisation"
	User         Layer = "user"
	Project      Layer = "project"
)

// Layers returns them all, in that order.
func Layers() []Layer { return []Layer{Builtin, Organisation, User, Project} }

// Rule is one [[rule]] table, checked and compiled.
type Rule struct {
	ID     string
	Action Decision

	Command []shell.Pattern
	// Tool holds patterns for the names of an agent's tools, MCP's among them.
	Tool []string
	// Input narrows Command and Tool to runs that are given matching text, as an
	// argument or on standard input: SQL, for one.
	Input *Regexp
	// Branch narrows Command to runs that would change a branch that fits one of these patterns.
	Branch []string

	// Path, Except and In hold globs from the project root, from ~/ or from /.
	Path   []string
	Except []string
	// On is never empty for a rule with a Path.
	On      []shell.Op
	Adds    *Regexp
	Removes *Regexp
	// Keys narrows Path to changes of these values in JSON, TOML or YAML.
	Keys []string

	// When narrows the rule by a fact that no pattern can state.
	When        Condition
	In          []string
	UnlessEnv   string
	UnlessUnder []shell.Pattern

	// UnlessAsked holds the topics that, like a file's name, let a deed pass that the
	// person asked for. It is nil where no prompt does.
	UnlessAsked []string
	// Remember is set where the answer "always in this project" may be offered.
	Remember bool
	// Binding is set where the organisation wrote the rule or set its action.
	Binding bool

	Why     string
	Instead string
	Source  string
	Stops   []string
	Passes  []string

	Origin Origin
	// SetBy is the [builtin] entry that changed Action, if any.
	SetBy *Origin
}

// OnContent reports whether the rule goes by what a file says before and after a change.
func (r *Rule) OnContent() bool { return r.Adds != nil || r.Removes != nil || r.Keys != nil }

// Exception is one [[allow]] table: it lifts Rule for these commands or paths.
type Exception struct {
	Rule    string
	Command []shell.Pattern
	Path    []string
	Origin  Origin
}

// Commit is the commit gate: all its parts hold, the user's and the project's.
type Commit struct {
	Parts []CommitPart
	// Timeout limits each check.
	Timeout time.Duration
}

// CommitPart is a [commit] table, or one [[commit.when]]. The done gate has such parts too.
type CommitPart struct {
	// Changed is nil for a part that covers every commit.
	Changed []string
	// Also holds globs, each of which must match a file of the same commit.
	Also    []string
	Checks  []string
	Message *regexp.Regexp
	Origin  Origin
}

// Script is a trusted file from .guard/hooks, as it was at load time: a hook
// script, or a file beside one that it uses.
type Script struct {
	// Name is the path below .guard/hooks.
	Name    string
	Content []byte
}

// Role is one [role.NAME] table.
type Role struct {
	Paths []string
	// Instructions is text that the agent is told when it takes the role.
	Instructions string
}

// Agent is one [agent.NAME] table of the user's file: an agent that guard does
// not know by itself.
type Agent struct {
	// Dialect names the known agent whose hooks and flags this one shares.
	Dialect string
	// InstructionsFlag takes extra instructions as text, InstructionsFileFlag
	// as the path of a file.
	InstructionsFlag     string
	InstructionsFileFlag string
}

// Lint is the [lint] table. A limit of 0 was not set.
type Lint struct {
	MaxLines int
	MaxBytes int
	// Off lists checks that are silenced, and Ignore globs of files not linted.
	Off    []string
	Ignore []string
}

// Settings is the [settings] table of the user's file, with defaults filled in.
type Settings struct {
	Kernel     bool
	Unattended bool
	// AskTimeout is how long a question waits for the user.
	AskTimeout time.Duration
	// ScriptTimeout limits each hook script.
	ScriptTimeout time.Duration
	RecordOutput  bool
	RecordPrompts bool
	// KeepDays is how long recordings and snapshots are kept.
	KeepDays int
	// KeepMax is the most that kept copies may take, in bytes.
	KeepMax int64
	// KeepSecrets is set where secrets are kept too, sealed.
	KeepSecrets bool
	// Person names the user in exports; "" stands for git's user.name.
	Person string
	// Embeddings is the server for recall by meaning.
	Embeddings Embeddings
}
