package agents

import "guard/interceptors"

// Facts returns what the engine needs to know of each known agent.
func Facts() []interceptors.AgentFacts {
	return []interceptors.AgentFacts{{
		Name: "codex", Home: ".codex", HomeVariable: "CODEX_HOME", Settings: []string{".codex/*"},
		HookKeys: []string{"hooks", "features.hooks"}, NoteKeys: []string{"hooks.state"},
		Placeholders: []string{".codex", ".agents", ".aws"},
	}, {
		Name: "claude", InstalledIn: []string{"/claude-code/", "/claude/versions/"},
		Home: ".claude", HomeVariable: "CLAUDE_CONFIG_DIR", Settings: []string{".claude/*"},
		HookKeys: []string{"hooks"}, OffKeys: []string{"disableAllHooks"},
	}, {
		Name: "gemini", InstalledIn: []string{"/gemini-cli/"}, Settings: []string{".gemini/*"},
		HookKeys: []string{"hooks", "hooksConfig"},
	}, {
		Name: "opencode", Settings: []string{"opencode/*", ".opencode/*", "*/opencode.*"}, HookKeys: []string{"plugin"},
	}, {
		Name: "copilot", InstalledIn: []string{"/@github/copilot", "/copilot-cli/"},
		Home: ".copilot", HomeVariable: "COPILOT_HOME", Settings: []string{".copilot/*", "copilot/*"},
		HookKeys: []string{"hooks"}, OffKeys: []string{"disableAllHooks"},
	}}
}
