// Package interceptors holds the two values that all of guard passes around.
// Each interceptor turns what it sees into an [Action], and the engine turns
// that into a [Verdict].
package interceptors

import "guard/interceptors/shell"

// Interceptor names a way of seeing what an agent does.
type Interceptor string

// The interceptors.
const (
	Hook   Interceptor = "hook"
	Kernel Interceptor = "kernel"
	Shell  Interceptor = "shell"
	Audit  Interceptor = "audit"
	// Log is the agent's own log, read afterwards. Like a hook it sees what the agent proposed, but it stops nothing.
	Log Interceptor = "log"
)

// Op is the kind of an action.
type Op string

// The kinds of action.
const (
	Run    Op = "run"
	Create Op = "create"
	Modify Op = "modify"
	Delete Op = "delete"
	// Read is a tool's look at the text of the file at Path.
	Read Op = "read"
	// Call is any use of a tool, known only by Tool and Arguments.
	Call Op = "call"
)

// Stage says how far along an action is, and so what can be known of it and
// what a refusal can still achieve.
type Stage uint8

// The stages, in the order in which one command passes through them.
const (
	// Proposal is a line or an edit of which nothing has run. It can be refused
	// whole, but some of its targets may not be known yet.
	Proposal Stage = iota
	// Exec is one program about to start, with its real arguments.
	Exec
	// SystemCall is one change that a running program is about to make to a
	// file. Its paths are free of symbolic links.
	SystemCall
	// Past is a change that has happened, and can only be reported.
	Past
)

// Action is one thing that an agent does.
type Action struct {
	Op          Op
	Stage       Stage
	Interceptor Interceptor

	// A proposed Run has Line, shell text that is judged whole. An exec has
	// Argv, whose scripts and -c text are not read.
	Line string
	Argv []string
	// Dir is a Run's working directory.
	Dir string
	// Branch stands for the branch that is checked out there, for an example or a replay.
	Branch string
	// Env returns a Run's environment. It is a function because reading it
	// from another process is costly and few verdicts need it. Nil stands for
	// the environment that guard started with.
	Env func() []string
	// Stdin returns what an exec would read, as far as that can be seen without
	// taking it. It may wait, and is nil but for the kernel interceptor.
	Stdin func() string

	// Path is absolute: the file that changes, or the program of an exec.
	Path string
	// From is set on a move: the path that goes away.
	From string
	// Recursive is set where all that lies below Path goes too.
	Recursive bool
	// ModeOnly is set where a system call changes a file's mode, and none of its bytes.
	ModeOnly bool
	// Appends is set where a system call opens a file to add to it, and leaves its bytes.
	Appends bool
	// Content is the file's whole new text, where that is known. Before is
	// its old text, for a past change.
	Content *string
	Before  *string
	// Beside holds all the changes of the patch that this one is part of.
	Beside []shell.Effect

	// Tool is the agent's name for the tool of a Call, and Arguments its input as JSON.
	Tool      string
	Arguments []byte

	// Role is that of the subagent or inner session that acts, if it has one.
	// A write must fit both it and the engine's own.
	Role string

	// Foreign reports whether a path is left to another project, whose own engine
	// will be shown the action. dir is the folder of the command that names the
	// path, or "". Nil leaves nothing to others.
	Foreign func(path, dir string) bool

	// Caller is the program that acts; only the kernel interceptor knows it.
	// For an exec it is the program that is being replaced.
	Caller *Process
	// Within holds the lines that the shells above this one were given. It is
	// all that the shell interceptor knows of ancestry.
	Within []string
}

// Process is one program as it was started. A forked child is the same Process
// as its parent until it execs, so pointers to it can be compared and kept.
type Process struct {
	// Path is the file that was executed.
	Path string
	// Argv is what exec was given. Programs such as npm rewrite their own later.
	Argv []string
	Dir  string
	// Parent is the program that started this one; nil for the launched command.
	Parent *Process
}
