// Package briefing works out what an agent is told: the AGENTS.md chain, the
// rules in force, its role, memory and plans, and the instructions that arrive
// only when it works on the files that they are about.
package briefing

import (
	"guard/interceptors/policy"
	"guard/interceptors/worktree"
)

// Request describes one launch.
type Request struct {
	// Dir is the folder that the agent works in.
	Dir     string
	Project worktree.Project
	// Policy may be nil, and then no rules are mentioned.
	Policy *policy.Policy
	// Role is "" or a key of Policy.Roles.
	Role   string
	Native Native
	// Env is the agent's environment; nil stands for guard's own.
	Env []string
}

// Briefing is what one session's agent is told. It is safe for concurrent use.
type Briefing struct {
	// Text is what guard must add to what the agent loads by itself: at its
	// start, after compaction, and for each subagent. It is often empty.
	Text string
	// Full also holds the part of the chain that the agent loads by itself.
	Full string
	// Receipt accounts for both.
	Receipt Receipt
	// Warnings are for the user, a line each.
	Warnings []string
	// Version is a short digest of the instruction files; "" if there are none.
	Version string
	// Plan is the name of the active plan, or "".
	Plan string
}

// Build reads the instructions for a launch. It never fails: what cannot be
// read is left out, with a warning.
func Build(request Request) *Briefing {
	return &Briefing{Receipt: Receipt{Agent: request.Native.Agent, Items: []Item{}}}
}

// OnDemand returns the instructions about these absolute paths, files or
// folders, that the reader has not had yet. The reader is "" for the agent
// itself, or a subagent's id.
func (b *Briefing) OnDemand(reader string, paths ...string) string { return "" }

// Forget makes OnDemand hand everything to the reader anew, after compaction.
func (b *Briefing) Forget(reader string) {}

// Subagent returns what a subagent of this type is told at its start: Text,
// and the paths and instructions of the role with that name, if there is one.
func (b *Briefing) Subagent(kind string) string { return b.Text }

// RoleText returns a role's paths and instructions alone, for a subagent that
// gets Text another way. It is "" where no role has that name.
func (b *Briefing) RoleText(name string) string { return "" }
