// Package agents knows the coding agents: which arguments start one, how it
// takes hooks and instructions for one launch, the dialect that its hooks speak,
// and what it loads by itself.
//
// A session calls [Agent.Inspect], [Agent.Native] and [Agent.Prepare] before the
// launch, then [Agent.Decode] and [Agent.Encode] for each hook call. To support
// another agent, add a file with its adapter and a row to [Known].
package agents

import (
	"path/filepath"

	"guard/interceptors/policy"
	"guard/proxy/briefing"
)

// Agent is a program that guard knows how to hook and brief. It holds no state
// and is safe for concurrent use.
type Agent struct {
	// Name is the program's name, and the agent's in the record.
	Name string
	// Dialect is the NAME in the `guard hook NAME` that its hooks run. It is ""
	// for a described agent that has no hooks.
	Dialect string
	// UsesShell is set where it finds its shell through $SHELL or PATH, so that
	// the shell interceptor can see its commands.
	UsesShell bool

	adapter adapter
}

// adapter is what differs from one agent to the next.
type adapter interface {
	inspect(in Invocation) Launch
	native(in Invocation) briefing.Native
	hooks(in Invocation, setup Setup) HookStatus
	prepare(in Invocation, setup Setup) (Prepared, error)
	proposed(text string) string
	decode(payload []byte) (Event, error)
	encode(e Event, r Reply) []byte
}

// Known returns the agents that guard supports by itself.
func Known() []*Agent {
	return []*Agent{
		{Name: "codex", Dialect: "codex", adapter: codex{}},
		{Name: "claude", Dialect: "claude", UsesShell: true, adapter: claude{}},
		{Name: "gemini", Dialect: "gemini", UsesShell: true, adapter: gemini{}},
		{Name: "opencode", Dialect: "opencode", UsesShell: true, adapter: opencode{}},
		{Name: "copilot", Dialect: "copilot", adapter: copilot{}},
	}
}

// Find returns the agent that a program's name or path stands for, or nil. What
// the user has described comes before what guard knows.
func Find(name string, custom map[string]policy.Agent) *Agent {
	name = filepath.Base(name)
	if description, ok := custom[name]; ok {
		return describe(name, description)
	}
	for _, agent := range Known() {
		if agent.Name == name {
			return agent
		}
	}
	return nil
}
