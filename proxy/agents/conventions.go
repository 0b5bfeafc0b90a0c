package agents

import (
	"slices"

	"guard/proxy/agents/internal/codexconf"
	"guard/proxy/briefing"
	"guard/proxy/briefing/chain"
)

// Conventions returns where instructions are kept for any of the agents, so that each gets them all.
// Of the invocation it reads only Env and Dir.
func Conventions(in Invocation) briefing.Conventions {
	in.Args = nil
	all := briefing.Conventions{Chain: codex{}.sources(in).Chain(), Instructions: copilotInstructions, ScopedDir: copilotScopedDir}
	// These two switch the project's instructions off for Codex alone.
	all.Chain.Untrusted, all.Chain.Budget = false, chain.Defaults().Budget
	for _, a := range adapters {
		for _, dir := range a.facts().skillDirs {
			if !slices.Contains(all.SkillDirs, dir) {
				all.SkillDirs = append(all.SkillDirs, dir)
			}
		}
	}
	return all
}

// CommittedChain returns the settings of the chain that a folder's own files give,
// which unlike a user's are the same on every machine.
func CommittedChain(dir string) chain.Settings { return codexconf.Committed(dir) }
