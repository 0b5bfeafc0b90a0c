package policy

import (
	"strings"
	"testing"
)

func TestAnAgentsFolderCountsAsItsSettings(t *testing.T) {
	p := Default()
	for want, names := range map[bool]string{
		true: ".claude .codex .gemini .cursor .copilot .opencode .config/opencode .github/copilot " +
			".claude/settings.json .codex/fast.config.toml opencode.json .github/hooks/a.json",
		false: "src .github .config .claude/commands .claude/CLAUDE.md .claude/hooks .claude/hooks/a.sh .opencode/plugin settings.json",
	} {
		for name := range strings.FieldsSeq(names) {
			equal(t, name, p.IsSettings("/shop/"+name), want)
		}
	}
}
