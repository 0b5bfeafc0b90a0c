package agents_test

import (
	"os"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

// managed runs a line in a mount namespace, where a scratch folder stands in for /etc.
func (w workshop) managed(line string, args ...string) guardtest.Result {
	w.T.Helper()
	if os.Getuid() != 0 {
		w.T.Skip("a mount namespace that an agent's sandbox can work in needs root")
	}
	// Copilot does not start without root certificates.
	w.Write("../etc/ssl/certs/ca-certificates.crt", w.Read("/etc/ssl/certs/ca-certificates.crt"))
	const enter = "cp /etc/passwd /etc/group ../etc && mount --no-mtab --bind ../etc /etc || exit 99\n"
	return w.Run(w.agent.Command("unshare", append([]string{"--mount", "bash", "-c", enter + line, "bash"}, args...)...))
}

func TestManagedSettingsThatKillHooks(t *testing.T) {
	for _, c := range []struct{ agent, cause, file, text string }{
		{"claude", "disableSideloadFlags", "claude-code/managed-settings.json", `{"disableSideloadFlags": true}`},
		{"claude", "allowManagedHooksOnly", "claude-code/managed-settings.d/20-hooks.json", `{"allowManagedHooksOnly": true}`},
		{"codex", "allow_managed_hooks_only", "codex/requirements.toml", "allow_managed_hooks_only = true\n"},
		{"codex", "features.hooks", "codex/managed_config.toml", "features.hooks = false\n"},
		{"copilot", "allowManagedHooksOnly", "github-copilot/managed-settings.json", `{"allowManagedHooksOnly": true}`},
		{"gemini", "hooksConfig", "gemini-cli/settings.json", `{"hooksConfig": {"enabled": false}}`},
	} {
		t.Run(c.agent+"/"+c.cause, func(t *testing.T) {
			w := newWorkshop(t, c.agent)
			w.setUp()
			w.Write("../etc/"+c.file, c.text)
			w.agent.Model.On(work, scripted.Run("touch a && yarn add x"))
			w.managed("guard "+c.agent+` "$@"`, w.agent.Headless(work)...).Expect(0).Says(c.cause, "managed settings")
			// The kernel interceptor is what is left.
			w.holds("a", "")
			w.lacks("yarn-ran")
			w.holdsOnce(w.agent.After(work, 1), chainStart, chainEnd)
			w.managed(doctor).Expect(1).Says(c.cause, "ask whoever manages them")
		})
	}
}

func TestManagedSettingsThatLeaveGuardsPlugin(t *testing.T) {
	for _, c := range []struct{ agent, file, text string }{
		{"copilot", "github-copilot/managed-settings.json", `{"strictPluginOnlyCustomization": true, "disableAllHooks": true}`},
		// It adds up the plugins of all its settings.
		{"opencode", "opencode/opencode.json", `{"plugin": []}`},
	} {
		t.Run(c.agent, func(t *testing.T) {
			w := newWorkshop(t, c.agent)
			w.Write("../etc/"+c.file, c.text)
			w.agent.Model.On(work, scripted.Run("touch a && yarn add x"))
			w.managed("guard "+c.agent+` "$@"`, w.agent.Headless(work)...).Expect(0)
			w.hears(work, 1, whyYarn)
			w.lacks("a")
			w.managed(doctor).Expect(0)
		})
	}
}

func TestManagedSettingsThatKillCopilotsInstalledHook(t *testing.T) {
	w := newWorkshop(t, "copilot")
	w.setUpEverywhere()
	w.Write("../etc/github-copilot/managed-settings.json", `{"strictPluginOnlyCustomization": ["hooks"]}`)
	w.agent.Model.On(work, scripted.Run("yarn add x"))
	w.managed(`copilot "$@"`, w.agent.Headless(work)...).Expect(0)
	w.holds("yarn-ran", "")
	w.managed(doctor).Expect(1).Says("strictPluginOnlyCustomization", "managed settings")
}
