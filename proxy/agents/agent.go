// Package agents knows the coding agents: which arguments start one, how it
// takes hooks and instructions for one launch, the dialect that its hooks speak,
// and what it loads by itself.
//
// A session calls [Agent.Inspect], [Agent.Native] and [Agent.Prepare] before the
// launch, then [Agent.Decode] and [Agent.Encode] for each hook call. To support
// another agent, add a file with its adapter, and a row to adapters.
package agents

import (
	"path/filepath"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/proxy/briefing"
	"guard/recorder/history"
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

// adapters is the one table of agents.
var adapters = []adapter{codex{}, claude{}, gemini{}, opencode{}, copilot{}}

// adapter is what differs from one agent to the next. Each method but facts and
// userHooks is described at the method of [Agent] that has its name.
type adapter interface {
	facts() facts
	inspect(in Invocation) Launch
	native(in Invocation) briefing.Native
	hooks(in Invocation, setup Setup) HookStatus
	prepare(in Invocation, setup Setup) (Prepared, error)
	decode(payload []byte) (Event, error)

	// For these, an adapter embeds [defaults].
	userHooks(in Invocation, install Install) userHooks
	hidesTools(args []string) bool
	// ignoresUserHooks says why it would not run the hooks in the user's settings, or is "".
	ignoresUserHooks(in Invocation) string
	// confinesUserHooks says why they would not reach guard from the agent's own program, though they may from an editor, or is "".
	confinesUserHooks(in Invocation) string
	proposed(text string) string
	encode(e Event, r Reply) []byte
	// remembers reports whether a conversation that starts holds the briefing already.
	remembers(e Event, briefing string) bool
	history(in Invocation) history.Source
}

// facts is what holds for an agent however it is launched.
type facts struct {
	interceptors.AgentFacts
	usesShell bool
	// contextLimit is described at [Agent.ContextLimit].
	contextLimit int
	// showsNotices is set where a reply's systemMessage reaches the user.
	showsNotices bool
	// startsSilently is set where a conversation may begin with its first prompt, and no SessionStart.
	startsSilently bool
	// events and fields are what it adds to the dialect. Fields are separated by spaces, and include those that guard does not read.
	events map[string]Kind
	fields string
	tools  toolNames
	// skillDirs holds the folders, from the project's root, in which it finds skills.
	skillDirs []string
	hosts     []Host
}

// defaults is how an agent behaves unless its file says otherwise.
type defaults struct{}

func (defaults) userHooks(Invocation, Install) userHooks { return userHooks{} }

func (defaults) hidesTools([]string) bool { return false }

func (defaults) ignoresUserHooks(Invocation) string { return "" }

func (defaults) confinesUserHooks(Invocation) string { return "" }

func (defaults) proposed(text string) string { return text }

func (defaults) encode(e Event, r Reply) []byte { return encodeReply(e, r) }

func (defaults) remembers(Event, string) bool { return false }

func (defaults) history(Invocation) history.Source { return history.Source{} }

// Known returns the agents that guard supports by itself.
func Known() (known []*Agent) {
	for _, a := range adapters {
		f := a.facts()
		known = append(known, &Agent{Name: f.Name, Dialect: f.Name, UsesShell: f.usesShell, adapter: a})
	}
	return known
}

// Facts returns what the engine needs to know of each known agent.
func Facts() (all []interceptors.AgentFacts) {
	for _, a := range adapters {
		all = append(all, a.facts().AgentFacts)
	}
	return all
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
