package agenttest

import (
	"fmt"

	"guard/cmd/guard/e2e/harness/guardtest"
)

const (
	// address is free in every run, since each has a network of its own.
	address  = "127.0.0.1:18080"
	modelURL = "http://" + address
	dummyKey = "dummy"
)

// configure points an agent at the model, and answers its first-run questions.
func configure(p *guardtest.Project, name string) {
	switch name {
	case "codex":
		p.Env = append(p.Env, "SCRIPTED_KEY="+dummyKey)
		p.Write(p.Home+"/.codex/config.toml", fmt.Sprintf(codexConfig, modelURL+"/v1", p.Dir))
	case "claude":
		p.Env = append(p.Env, "ANTHROPIC_BASE_URL="+modelURL, "ANTHROPIC_AUTH_TOKEN="+dummyKey,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1",
			"CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false")
		p.Write(p.Home+"/.claude.json", fmt.Sprintf(claudeState, p.Dir))
	case "gemini":
		p.Env = append(p.Env, "GOOGLE_GEMINI_BASE_URL="+modelURL, "GEMINI_API_KEY="+dummyKey)
		p.Write(p.Home+"/.gemini/settings.json", geminiSettings)
	case "opencode":
		for _, part := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE"} {
			p.Env = append(p.Env, "OPENCODE_DISABLE_"+part+"=1")
		}
		// With a plugin it first tries an npm install, which would retry for a minute.
		p.Env = append(p.Env, "npm_config_offline=true", "npm_config_fetch_retries=0")
		p.Write(p.Home+"/.config/opencode/opencode.json", fmt.Sprintf(opencodeConfig, modelURL+"/v1", dummyKey))
	case "copilot":
		p.Env = append(p.Env, "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_MODEL=scripted",
			"COPILOT_PROVIDER_BASE_URL="+modelURL+"/v1", "COPILOT_PROVIDER_API_KEY="+dummyKey)
		p.Write(p.Home+"/.copilot/config.json", fmt.Sprintf(`{"trustedFolders": [%q]}`, p.Dir))
	}
}

// codexConfig uses dotted keys throughout, so that a test may append any key.
const codexConfig = `model = "gpt-5.5"
model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = %q, env_key = "SCRIPTED_KEY", wire_api = "responses" }
sandbox_mode = "workspace-write"
approval_policy = "never"
check_for_update_on_startup = false
notice.model_migrations."gpt-5.5" = "gpt-6-sol"
analytics.enabled = false
features.plugins = false
features.apps = false
projects.%q.trust_level = "trusted"
`

const claudeState = `{"hasCompletedOnboarding": true, "theme": "dark", "projects": {%q: {"hasTrustDialogAccepted": true}}}`

const geminiSettings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "model": {"name": "gemini-2.5-pro"},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}
`

const opencodeConfig = `{
  "$schema": "https://opencode.ai/config.json",
  "model": "scripted/scripted",
  "provider": {"scripted": {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": %q, "apiKey": %q},
    "models": {"scripted": {"name": "scripted"}}
  }}
}
`
