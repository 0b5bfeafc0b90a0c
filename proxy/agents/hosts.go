package agents

import "guard/interceptors/files"

// Host is an editor or app that runs the hooks in an agent's user settings.
type Host struct {
	Name string
	// Needs is what the user must do in the host, where guard cannot see whether they have.
	Needs string
}

// acpHosts run whichever agent the user picks, over the Agent Client Protocol.
func acpHosts() []Host {
	const needs = "it runs an agent that is named here"
	return []Host{{"Zed", needs}, {"JetBrains", needs}}
}

// Hosts returns the editors and apps that the agent's installed hook covers.
func (a *Agent) Hosts() []Host { return a.adapter.facts().hosts }

// Uncovered says why the agent would go unguarded where guard does not launch it, or is "" where it would not.
func (a *Agent) Uncovered(in Invocation) (why string, installed bool) {
	switch install, file := a.Installed(in.Env); {
	case !install.Everywhere:
		return "guard's hook is not in " + file, false
	case !files.IsRegular(install.Guard):
		return file + " names " + install.Guard + ", which is gone", true
	}
	return a.adapter.ignoresUserHooks(in), true
}

// UncoveredByName is [Agent.Uncovered] for the agent's own program, whose sandbox an editor's agent does not share.
func (a *Agent) UncoveredByName(in Invocation) (why string, installed bool) {
	if why, installed = a.Uncovered(in); why == "" {
		why = a.adapter.confinesUserHooks(in)
	}
	return why, installed
}

// ConversationVariable is for an agent that, run with these arguments, serves several conversations at once. It returns the
// variable in which each command finds the id of its conversation or subagent, and "" for any other agent.
func (a *Agent) ConversationVariable(args []string) string {
	// A described agent has only the methods that all adapters have.
	if base := Find(a.Dialect, nil); base != nil {
		if server, ok := base.adapter.(interface{ conversationVariable([]string) string }); ok {
			return server.conversationVariable(args)
		}
	}
	return ""
}
