// Package recorder keeps the record: sessions, tasks and events in SQLite, the
// files that each task changed, and what the terminal showed.
//
// A session writes through [Start] and [NewRecording], which fail open: a fault
// costs the record and one warning, never the work. Readers use [OpenReadOnly].
// Secrets are redacted before anything is stored.
package recorder

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"

	"guard/interceptors"
	"guard/interceptors/git"
)

// Session is one launch.
type Session struct {
	// ID comes from [NewID].
	ID string `json:"id"`
	// Agent is the launched program's name.
	Agent   string   `json:"agent"`
	Command []string `json:"command"`
	// Project is given to [Start]. Readers get ProjectID and Root in its place.
	Project git.Project `json:"-"`
	Dir     string      `json:"dir"`
	Role    string      `json:"role,omitempty"`
	Plan    string      `json:"plan,omitempty"`
	// Interceptors lists those that were live.
	Interceptors []interceptors.Interceptor `json:"interceptors"`
	Briefed      bool                       `json:"briefed"`
	// Receipt says what the agent was told, in the briefing's own JSON.
	Receipt             json.RawMessage `json:"receipt,omitempty"`
	InstructionsVersion string          `json:"instructions_version,omitempty"`
	PolicyVersion       string          `json:"policy_version,omitempty"`
	// AgentGone is given to [Start] for a project that only the agent's survivors reach. The launch is no task there.
	AgentGone bool `json:"-"`
	// Leftovers is given to [Start], and described at [keep.Config].
	Leftovers []string `json:"-"`

	// The recorder fills in the rest.

	ProjectID  string    `json:"project"`
	Root       string    `json:"root"`
	Branch     string    `json:"branch,omitempty"`
	Start      time.Time `json:"start"`
	End        time.Time `json:"end,omitzero"`
	State      State     `json:"state"`
	Exit       *Exit     `json:"exit,omitempty"`
	HooksFired bool      `json:"hooks_fired"`
	Tasks      int       `json:"tasks"`
	Files      int       `json:"files"`
	Refusals   int       `json:"refusals"`
	// Conversation is the agent's own id for the latest of its conversations.
	Conversation string `json:"conversation,omitempty"`
	// Title is the text of the first task.
	Title string `json:"title"`
}

// State tells whether a session is over, and whether it reached its end.
type State string

// The states of a session.
const (
	Live   State = "live"
	Ended  State = "ended"
	CutOff State = "cut off"
)

// Exit is how the agent ended.
type Exit struct {
	Status int `json:"status"`
	// Signal is the number of the signal that killed it, or 0.
	Signal int `json:"signal,omitempty"`
	// CutOff is set where the front died first. SIGKILL implies it.
	CutOff bool `json:"cut_off,omitempty"`
}

// NewID returns a session id. Ids sort by time.
func NewID() string { return uuid.Must(uuid.NewV7()).String() }

// ShortID returns a session's or task's id as it is shown to people: the part
// that holds the millisecond of the launch, and the task's number.
func ShortID(id string) string {
	const shown = len("019b5678-9abc")
	session, number, isTask := strings.Cut(id, ".")
	switch {
	case uuid.Validate(session) != nil:
		return id
	case isTask:
		return session[:shown] + "." + number
	}
	return session[:shown]
}
