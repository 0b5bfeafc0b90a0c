package agents_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

func markOf(file string) string { return "MARK[" + file + "]" }

// marked writes an instruction file that can be counted in a request.
func (w workshop) marked(file, text string) { w.Write(file, text+"\n\n"+markOf(file)+"\n") }

// receiptIsTrue compares the last session's receipt with a request. Each marked file is there once if the receipt
// says that it reached the model, and otherwise not at all. wanted names the files that must have reached it.
func (w workshop) receiptIsTrue(r scripted.Request, wanted ...string) {
	w.T.Helper()
	type item struct{ Path, Status string }
	items := guardtest.JSON[struct{ Receipt struct{ Items []item } }](w.Guard("show", "--json").Expect(0)).Receipt.Items
	reached := map[string]bool{}
	for _, i := range items {
		if i.Status == "loaded" || i.Status == "added" {
			reached[i.Path] = true
		}
	}
	for file := range reached {
		text, _ := os.ReadFile(w.Path(file))
		if n := strings.Count(r.Text, markOf(file)); n != 1 && strings.Contains(string(text), markOf(file)) {
			w.T.Errorf("the model has %s %d times; the receipt is %v", file, n, items)
		}
	}
	for _, rest := range strings.Split(r.Text, "MARK[")[1:] {
		if file, _, _ := strings.Cut(rest, "]"); !reached[file] {
			w.T.Errorf("the model has %s, which the receipt does not say: %v", file, items)
		}
	}
	if missing := slices.DeleteFunc(wanted, func(file string) bool { return reached[file] }); len(missing) > 0 {
		w.T.Errorf("%s did not reach the model: %v", missing, items)
	}
}

func TestAGENTSmdReachesClaudeOnce(t *testing.T) {
	option := func(value string) string {
		return `{"pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": "` + value + `"}}}}`
	}
	approved := `{"projects": {"PROJECT": {"hasClaudeMdExternalIncludesApproved": true}}}`
	for name, c := range map[string]struct{ claude, dir, env, file, text string }{
		"subfolder":           {claude: "@AGENTS.md", dir: "/lib"},
		"subfolder, approved": {claude: "@AGENTS.md", dir: "/lib", file: "../home/.claude.json", text: approved},
		"no CLAUDE.md":        {dir: "/lib"},
		"switched off":        {claude: "@AGENTS.md", env: "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1"},
		"off in settings":     {file: ".claude/settings.json", text: `{"env": {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}}`},
		"restricted":          {env: "CLAUDE_CODE_RESTRICTED=1"},
		"claude-md":           {file: "../home/.claude/settings.json", text: option("claude-md")},
		"claude-md, project":  {file: ".claude/settings.json", text: option("claude-md")},
		"both":                {claude: "mine", file: "../home/.claude/settings.json", text: option("claude-md-and-agents-md")},
		"managed-only":        {claude: "@AGENTS.md", file: "../home/.claude/settings.json", text: option("managed-only")},
		"excluded":            {file: ".claude/settings.json", text: `{"claudeMdExcludes": ["**/AGENTS.md"]}`},
		"fourth hop":          {claude: "@hop2.md"},
		"fifth hop":           {claude: "@hop1.md"},
		"sentence":            {claude: "See @AGENTS.md."},
		"brackets and code":   {claude: "More (@AGENTS.md)\n\n    @AGENTS.md"},
		"rule":                {claude: "mine", file: ".claude/rules/a/b.md", text: "@../../../AGENTS.md"},
		"scoped rule":         {claude: "mine", file: ".claude/rules/b.md", text: "---\npaths: src/**\n---\n@../../AGENTS.md"},
	} {
		t.Run(name, func(t *testing.T) {
			p := guardtest.New(t)
			w := workshop{p, agenttest.New(p, "claude")}
			w.marked("AGENTS.md", "Follow @docs/style.md.")
			w.marked("docs/style.md", "")
			w.Write("lib/a.txt", "")
			for hop, next := range []string{"hop2", "hop3", "hop4", "AGENTS"} {
				w.marked(fmt.Sprintf("hop%d.md", hop+1), "@"+next+".md")
			}
			if c.claude != "" {
				w.marked("CLAUDE.md", c.claude)
			}
			if c.file != "" {
				w.Write(c.file, strings.ReplaceAll(c.text, "PROJECT", w.Dir))
			}
			w.agent.Model.On(work)
			cmd := w.agent.Command("guard", append([]string{"claude"}, w.agent.Headless(work)...)...)
			cmd.Dir, cmd.Env = cmd.Dir+c.dir, append(cmd.Env, strings.Fields(c.env)...)
			w.Run(cmd).Expect(0)
			w.receiptIsTrue(w.agent.After(work, 0), "AGENTS.md", "docs/style.md")
		})
	}
}

func TestAClaudeTooOldForSomeFlags(t *testing.T) {
	w := newWorkshop(t, agenttest.OldClaude)
	w.marked("AGENTS.md", "")
	w.agent.Model.On(work, scripted.Run("touch a && yarn add x"), scripted.Delegate(errand))
	w.agent.Model.On(errand)
	w.agent.Guard(w.agent.Headless(work)...).Expect(0)
	w.lacks("a")
	w.receiptIsTrue(w.agent.After(work, 1), "AGENTS.md")
	w.holdsOnce(w.agent.After(errand, 0), markOf("AGENTS.md"))
	w.agent.Model.On(followUp)
	w.agent.Guard(w.agent.Resume(followUp)...).Expect(0)
	w.holdsOnce(w.agent.After(followUp, 0), markOf("AGENTS.md"))
	w.Run(w.agent.Command("bash", "-c", doctor)).Expect(0).
		Says("too old for --append-subagent-system-prompt-file and --system-prompt-snapshot", "update claude")
}
