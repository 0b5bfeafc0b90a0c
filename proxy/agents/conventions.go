package agents

import (
	"guard/interceptors/lists"
	"guard/proxy/agents/internal/codexconf"
	"guard/proxy/briefing"
	"guard/proxy/briefing/chain"
)

// Conventions returns where instructions are kept for any of the agents, so that each gets them all.
// Of the invocation it reads only Env and Dir.
func Conventions(in Invocation) briefing.Conventions {
	in.Args = nil
	settings := codex{}.sources(in).Chain()
	// These two switch the project's instructions off for Codex alone.
	settings.Untrusted, settings.Budget = false, codexconf.DefaultBudget
	return conventions(settings)
}

// CommittedConventions is [Conventions] by the settings in a folder's own files,
// which unlike a user's are the same on every machine.
func CommittedConventions(dir string) briefing.Conventions {
	return conventions(codexconf.Committed(dir))
}

func conventions(settings chain.Settings) briefing.Conventions {
	all := briefing.Conventions{
		Chain: settings, ChainConfig: codex{}.chainConfig(), AgentFile: claude{}.agentFile(),
		Instructions: copilotInstructions, ScopedDir: copilotScopedDir,
	}
	for _, a := range adapters {
		all.SkillDirs = lists.AppendNew(all.SkillDirs, a.facts().skillDirs...)
	}
	return all
}
