package proxy

import (
	"os"
	"slices"
	"time"

	"guard/proxy/session/claims"
	"guard/proxy/session/live"
)

// LiveSession is a session that is running now. All that it knows comes from
// files and locks, never from the record.
type LiveSession struct {
	ID    string `json:"id"`
	Agent string `json:"agent"`
	// Project is the project's id, and Root the worktree that the session is in.
	Project string    `json:"project"`
	Root    string    `json:"root"`
	Role    string    `json:"role"`
	Start   time.Time `json:"start"`
	// Lingering is set where the agent has ended, and has left processes running.
	Lingering bool `json:"lingering"`
	// Allowed lists the rules that guard allow has lifted.
	Allowed []string `json:"allowed"`
	Claims  []Claim  `json:"claims"`
	// Question is set while one waits for the person's answer.
	Question *live.Question `json:"question,omitempty"`

	folder *live.Session
}

// Claim is a file that a session has written in a task that is still running.
type Claim struct {
	Path     string `json:"path"`
	Subagent string `json:"subagent,omitempty"`
	// Role is that of the subagent, or else of the session.
	Role string `json:"role,omitempty"`
}

// LiveSessions returns the user's running sessions, the oldest first.
func LiveSessions() []LiveSession {
	var held []claims.Claim
	for _, root := range live.Roots() {
		held = append(held, claims.New(root).List()...)
	}
	var sessions []LiveSession
	for _, folder := range live.List() {
		s := LiveSession{
			ID: folder.ID, Agent: folder.Agent, Project: folder.Project, Root: folder.Root, Role: folder.Role,
			Start: folder.Start, Lingering: folder.Lingering(), Allowed: folder.Allowed(), Claims: []Claim{}, folder: folder,
			Question: folder.Awaited(),
		}
		for _, claim := range held {
			if claim.Session == s.ID {
				s.Claims = append(s.Claims, Claim{Path: claim.Path, Subagent: claim.Subagent, Role: claim.Role})
			}
		}
		sessions = append(sessions, s)
	}
	return sessions
}

// Rules lists the ids of the rules in force in the session.
func (s LiveSession) Rules() []string { return slices.Clone(s.folder.Rules) }

// Allow lifts a rule for the rest of the session.
func (s LiveSession) Allow(rule string) error { return s.folder.Allow(rule) }

// InSession reports whether this process runs inside a session. A shell that
// has outlived its session's clean end still has the variables, and is not inside.
func InSession() bool {
	return os.Getenv(live.SessionVariable) != "" && !live.Ended(os.Getenv(live.SocketVariable))
}
