package recorder

import (
	"path/filepath"
	"slices"
	"time"

	"guard/interceptors"
)

// Task is one prompt and the work that follows it. Without hooks, a session is
// one task, named by its command line.
type Task struct {
	// ID is the session's id, a dot, and the task's number in the session.
	ID      string `json:"id"`
	Session string `json:"session"`
	Agent   string `json:"agent"`
	// Conversation is the agent's own id for its session, which a resume keeps.
	Conversation string `json:"conversation,omitempty"`
	// Project is a [git.Project.ID], and Root the worktree that was used.
	Project string `json:"project"`
	Root    string `json:"root,omitempty"`
	// Repository is what the project's clones share: the root commit or, for a shallow
	// clone, the remote. Remotes, which only exports have, ties the two together.
	Repository string   `json:"repository,omitempty"`
	Remotes    []string `json:"remotes,omitempty"`
	// Person is "" for the user's own tasks, and set on imported ones.
	Person string    `json:"person,omitempty"`
	Text   string    `json:"task"`
	Kind   Kind      `json:"kind"`
	Start  time.Time `json:"start"`
	// End is zero while the task runs, and where it was cut off.
	End time.Time `json:"end,omitzero"`
	// WaitedMS is the time spent waiting for a person, in milliseconds.
	WaitedMS int64  `json:"waited_ms,omitempty"`
	Branch   string `json:"branch,omitempty"`
	Role     string `json:"role,omitempty"`
	Plan     string `json:"plan,omitempty"`
	// Files holds the files attributed to the task, from the project root.
	Files []string `json:"files"`
	// FilesUnknown is set on an imported task whose line did not say.
	FilesUnknown bool `json:"files_unknown,omitempty"`
	Added        int  `json:"lines_added,omitempty"`
	Removed      int  `json:"lines_removed,omitempty"`
	// Outputs counts writes to ignored build output.
	Outputs int `json:"output_writes,omitempty"`
	// Hits holds the warnings, questions and refusals, in order.
	Hits   []Hit  `json:"hooks"`
	Tokens Tokens `json:"tokens,omitzero"`
	// Models holds the part of Tokens whose model is known.
	Models []ModelUse `json:"models,omitempty"`
	// Summary is the agent's last message.
	Summary             string `json:"summary,omitempty"`
	Result              Result `json:"result"`
	Intervention        bool   `json:"intervention"`
	InstructionsVersion string `json:"instructions_version,omitempty"`
	PolicyVersion       string `json:"policy_version,omitempty"`
	Imported            bool   `json:"-"`
}

// ChangedNothing reports whether the task was only talk, as a question or "commit it" is. No rate counts it.
// Only the project's files count, since agents keep plans and notes of their own elsewhere.
func (t Task) ChangedNothing() bool {
	return !slices.ContainsFunc(t.Files, filepath.IsLocal) && !t.FilesUnknown
}

// Worked returns how long the task took, less the time spent waiting for a
// person. It is 0 for a task with no end.
func (t Task) Worked() time.Duration {
	if t.End.IsZero() {
		return 0
	}
	return max(0, t.End.Sub(t.Start)-time.Duration(t.WaitedMS)*time.Millisecond)
}

// Result is how well a task went.
type Result string

// The results.
const (
	Success Result = "success"
	Partial Result = "partial"
	Failed  Result = "failed"
	Unknown Result = "unknown"
)

// Kind is the sort of work that a task asks for.
type Kind string

// The kinds of task.
const (
	Fix      Kind = "fix"
	Feature  Kind = "feature"
	Refactor Kind = "refactor"
	Test     Kind = "test"
	Docs     Kind = "docs"
	Review   Kind = "review"
	Other    Kind = "other"
)

// Ending is what is known of a task when the agent stops working on it.
type Ending struct {
	How     How
	Summary string
	// Tokens counts this task alone, not the session so far.
	Tokens Tokens
	Models []ModelUse
	// Commands holds the task's commands whose exit status is known, in order.
	Commands []Ran
}

// How is the way in which a task ended; "" where that is not known.
type How string

// The ways for a task to end.
const (
	// Finished: the agent ended its turn.
	Finished How = "finished"
	// Interrupted: a person stopped it.
	Interrupted How = "interrupted"
	// Errored: the agent gave up, as on a failed request to its model.
	Errored How = "errored"
)

// Ran is a command line and the status that it ended with.
type Ran struct {
	Line   string
	Status int
}

// Change is a file that differs from what it was when the task began.
type Change struct {
	// Path is absolute.
	Path string
	Op   interceptors.Op
	// Attributed is set where an interceptor saw this task write the file.
	Attributed bool
	// DuringCommand is set where it last changed between a BeginCommand and its EndCommand.
	DuringCommand bool
	// CheckedOut is set where the file only followed HEAD to an existing commit.
	CheckedOut bool
	// Older is set where the content was moved here from another path or a stash.
	Older bool
	// Ignored is set for a file that git ignores. Inside ignored folders only
	// secrets are watched.
	Ignored bool
	// Text returns the old and the new text, until the recorder is closed. Each
	// is nil where the file is absent, a link, too big, or a secret such as .env.
	Text func() (before, after *string)
}
