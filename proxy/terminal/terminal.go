// Package terminal stands between the user's terminal and an agent, so that
// neither can tell.
//
// It has two halves, in two processes. The front, [Run], is the process that
// the user's shell started: it relays a pty, mirrors job control and shows
// questions. The supervisor, [Supervise], is the agent's parent: it leads the
// pty's session and outlives the front while the agent's descendants run.
package terminal

import (
	"os/exec"
	"time"
)

// Front describes what Run starts.
type Front struct {
	// Supervisor is a command that will call Supervise. Run sets its standard
	// streams and process attributes, and adds to its environment. It must have
	// no ExtraFiles, which would replace descriptors meant for the agent.
	Supervisor *exec.Cmd
	// Sink gets the agent's screen. It may be nil, and is never called where
	// there is no pty.
	Sink Sink
	// Notice prints what the supervisor passed to Monitor.Notice.
	Notice func(text string)
}

// Sink takes a copy of what the agent shows. Calls never overlap, the first is
// a Resize, and none follows the return of Run.
type Sink interface {
	// Output must not keep data. The relay waits for it.
	Output(data []byte)
	Resize(cols, rows int)
}

// Question asks the user whether one deed may go ahead. Any of its text may
// come from the agent: control characters are shown as text.
type Question struct {
	// Agent names who is asking, such as "codex".
	Agent string
	// Verb is what it wants to do: "run", the default, or "write", "delete"...
	Verb string
	// Subject is the command line or the path.
	Subject string
	Rule    string
	Why     string
	// Loses lists what would be lost, such as files with uncommitted changes.
	Loses []string
	// Files lists the files that a command would change, where Subject does not.
	Files []string
	// Copy says whether guard will have a copy of what is at stake.
	Copy string
	// Diff is the edit, as the hunks of a unified diff.
	Diff string
	// YesCovers says what y allows beyond this deed, if anything.
	YesCovers string
	// ProjectCovers says what p allows. Where it is "", p is no answer.
	ProjectCovers string
	// Timeout counts from the call of Ask. Zero means two minutes.
	Timeout time.Duration
}

// Reply is an answer, with the reason that a person gave for a No.
type Reply struct {
	Answer Answer
	Reason string
}

// Answer is what became of a Question.
type Answer int

// The answers. Only Yes, Always and Project allow the deed, and only these and No
// come from a person.
const (
	// Nobody means that there is no terminal, or no longer one.
	Nobody Answer = iota
	// Yes allows the deed.
	Yes
	// Always allows it for the rest of the session.
	Always
	// No is the user's refusal.
	No
	// TimedOut means that this question went unanswered, or that an earlier one
	// did and no key has been pressed since.
	TimedOut
	// Cancelled means that the caller's context ended first.
	Cancelled
	// Project allows it in this project from now on.
	Project
)

func (a Answer) String() string {
	return [...]string{"nobody to ask", "yes", "always", "no", "timed out", "cancelled", "always in this project"}[a]
}
