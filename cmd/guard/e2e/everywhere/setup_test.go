package everywhere_test

import (
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func homeFiles(p *guardtest.Project) string {
	return p.Shell(`cd ~ && find . -path ./.local -prune -o -print -type f -exec cat {} \;`).Expect(0).Stdout
}

var setUpAll = []string{"setup", "--everywhere", "codex", "claude", "gemini", "opencode", "copilot"}

func TestRemovingLeavesTheHomeAsItWas(t *testing.T) {
	t.Parallel()
	for _, files := range []map[string]string{{}, {
		".claude/settings.json": "\uFEFF{\r\n\t\"model\": \"opus\",\r\n" +
			"\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"mine\"}]}]}\r\n}",
		".codex/config.toml":             "# mine\nmodel = 'x'",
		".codex/hooks.json":              `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"mine"}]}]}}`,
		".gemini/settings.json":          "{ // mine\n}\n",
		".config/opencode/plugins/my.js": "mine",
	}} {
		p := guardtest.New(t)
		// No real agent may be found.
		p.Env = append(p.Env, "PATH="+p.Bin+":/usr/bin:/bin")
		for name, text := range files {
			p.Write(p.Home+"/"+name, text)
		}
		before := homeFiles(p)
		p.Guard(setUpAll...).Expect(0).Says("review it under /hooks").Omits("already")
		installed := homeFiles(p)
		p.Guard(setUpAll...).Expect(0).Omits("Added")
		p.Guard("setup", "gemini").Expect(0).Omits("Added")
		if homeFiles(p) != installed {
			t.Error("a second set-up changed something")
		}
		if said := p.Guard("setup", "--everywhere", "--remove").Expect(0).Stdout; strings.Count(said, "Removed") != 5 {
			t.Errorf("removing said:\n%s", said)
		}
		if after := homeFiles(p); after != before {
			t.Errorf("before:\n%s\nafter:\n%s", before, after)
		}
	}
}

func TestSettingsThatCannotBeParsedAreLeftAloneAndNamed(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Env = append(p.Env, "PATH="+p.Bin+":/usr/bin:/bin")
	p.Write(p.Home+"/.claude/settings.json", "{\n\"a\": }")
	p.Write(p.Home+"/.codex/config.toml", "a = \n")
	p.Write(p.Home+"/.gemini/settings.json", "{}")
	result := p.Guard("setup", "--everywhere")
	result.Says(".claude/settings.json: line 2", ".codex/config.toml: line 1")
	result.Says("Added guard's hook to "+p.Home+"/.gemini", "copilot is not installed")
	if result.Status == 0 || p.Read(p.Home+"/.claude/settings.json") != "{\n\"a\": }" || p.Exists(p.Home+"/.codex/hooks.json") {
		t.Errorf("status %d, or a file was changed", result.Status)
	}
	p.Guard("setup", "--remove").Expect(0)
}
