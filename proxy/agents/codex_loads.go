package agents

import "guard/proxy/briefing"

func (codex) chainConfig() briefing.ChainConfig {
	return briefing.ChainConfig{
		Agent: "Codex", File: ".codex/config.toml", BudgetKey: "project_doc_max_bytes", MarkersKey: "project_root_markers",
	}
}
