package agents

import (
	"encoding/json"
	"runtime"

	"guard/interceptors/git"
	"guard/proxy/agents/internal/jsonc"
)

type copilotSettings struct {
	DisableAllHooks bool
	Sandbox         struct{ Enabled bool }
}

func (c copilot) settings(in Invocation) (s copilotSettings) {
	home, repository := in.folder("COPILOT_HOME", ".copilot"), git.Find(c.inspect(in).Dir).Root+"/.github/copilot"
	jsonc.Layer(&s, home+"/config.json", home+"/settings.json", repository+"/settings.json", repository+"/settings.local.json")
	return s
}

// copilotManaged holds the keys of Copilot's managed settings that decide which hooks it loads. It takes both from Claude's.
type copilotManaged struct {
	AllowManagedHooksOnly         bool
	StrictPluginOnlyCustomization json.RawMessage
}

func (copilot) managed() (settings copilotManaged) {
	dir := "/etc/github-copilot"
	if runtime.GOOS == "darwin" {
		dir = "/Library/Application Support/GitHubCopilot"
	}
	jsonc.Layer(&settings, dir+"/managed-settings.json")
	return settings
}

// overrule returns the status of a plugin's hooks, given the one that the user's settings lead to.
func (m copilotManaged) overrule(status HookStatus) HookStatus {
	if m.AllowManagedHooksOnly {
		return HookStatus{Why: onlyManagedHooks, Fix: askTheManager}
	}
	return status
}

// ignoresUserHooks says why only a plugin's hooks would run, or is "".
func (m copilotManaged) ignoresUserHooks() string {
	if locksHooks(m.StrictPluginOnlyCustomization) {
		return "strictPluginOnlyCustomization is set in copilot's managed settings"
	}
	return ""
}
