package briefing_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
	"guard/proxy/briefing"
)

func once(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if n := strings.Count(text, word); n != 1 {
			t.Errorf("the model got %q %d times", word, n)
		}
	}
}

func TestCodexIsBriefed(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	codex := agenttest.New(p, "codex")
	lay(p, "AGENTS.md", "HEAD-RULE\n"+filler(50000)+"TAIL-RULE\n", "context.md", "-> context.md", "api/context.md",
		"API-CONTEXT", "api/a.ts", "",
		".github/instructions/ts.instructions.md", "---\napplyTo: '**/*.ts'\n---\nTYPED-RULE\n", ".agents/skills/x/SKILL.md",
		"---\nname: own-skill\ndescription: x\n---\n",
		".claude/skills/y/SKILL.md", "---\nname: y\ndescription: OTHER-SKILL\n---\n")
	codex.Model.On("work", scripted.Run("cat api/a.ts"), scripted.Write(p.Path("api/b.ts"), "b\n"))
	codex.Guard(codex.Headless("work")...).Expect(0).Says("AGENTS.md is cut at line", "context.md is a link loop")
	if start := codex.After("work", 0).Text; strings.Contains(start, "API-CONTEXT") {
		t.Error("a folder's context came before the agent worked there")
	}
	once(t, codex.After("work", 2).Text, "HEAD-RULE", "TAIL-RULE", "API-CONTEXT", "TYPED-RULE", "own-skill", "OTHER-SKILL")
	p.Guard("show").Expect(0).Says("32768", "link loop")
}

func shownRows(p *guardtest.Project) []string {
	return rows(guardtest.JSON[struct{ Receipt briefing.Receipt }](p.Guard("show", "--json").Expect(0)).Receipt)
}

func TestShowHasWhatWasGivenOnDemand(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	claude := agenttest.New(p, "claude")
	lay(p, "api/AGENTS.override.md", "API-RULE\n", "api/context.md", "ONE\nTWO\n", "api/a.ts", "a", "web/context.md", "UNVISITED\n",
		"big/context.md", filler(16000), "big/a", "a", "bad/context.md", "\xff", "bad/a", "a",
		".github/instructions/ts.instructions.md", "---\napplyTo: '*.ts'\n---\nTYPED\n", ".github/instructions/go.instructions.md",
		"---\napplyTo: '*.go'\n---\nOTHER\n")
	claude.Model.On("work", scripted.Read(p.Path("api/a.ts")), scripted.Read(p.Path("big/a")), scripted.Read(p.Path("bad/a")))
	claude.Guard(claude.Headless("work")...).Expect(0)
	once(t, claude.After("work", 3).Text, "API-RULE", "TYPED")
	want := []string{
		"on-demand .github/instructions/go.instructions.md 30/4 for *.go",
		"added api/AGENTS.override.md 9/1 on demand, for api/",
		"added api/context.md 8/2 on demand, for api/",
		"added .github/instructions/ts.instructions.md 30/4 on demand, for *.ts",
		"on-demand big/context.md 16000/2000 for big/; the reply had no room, so guard told the agent to read it",
		"skipped bad/context.md 1/1 not UTF-8 (line 1); save it as UTF-8",
	}
	if got := shownRows(p); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	p.Guard("show").Expect(0).Says("api/context.md", "on demand, for api/", "guard adds 47 bytes").Omits("web/context.md")
}

// Gemini takes no context before a tool call, so a file waits for the call's end.
func TestShowCountsAFileOnceAndOnlyIfItArrived(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	lay(p, "api/context.md", "API\n", "web/context.md", "WEB\n")
	var script strings.Builder
	for _, call := range [][2]string{
		{"BeforeTool", "api"}, {"AfterTool", "api"}, {"SessionStart", ""}, {"BeforeTool", "api"}, {"AfterTool", "api"}, {"BeforeTool", "web"},
	} {
		fmt.Fprintf(&script, `echo '{"hook_event_name":%q,"source":"clear","cwd":%q,"tool_name":"read_file","tool_input":{"file_path":"%s/a"}}' | "$0" hook gemini; `,
			call[0], p.Dir, p.Path(call[1]))
	}
	p.Guard("run", "--", "sh", "-c", script.String(), guardtest.Binary(t)).Expect(0).Says("API").Omits("WEB")
	if got := shownRows(p); !slices.Equal(got, []string{"added api/context.md 4/1 on demand, for api/ (gemini)"}) {
		t.Errorf("got %q", got)
	}
}

func TestTheNextAgentPicksUp(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	codex, claude := agenttest.New(p, "codex"), agenttest.New(p, "claude")
	lay(p, "MEMORY.md", "# Memory\n", planFile, planWith("- unit: `test -f cookie.go`\n"))
	p.Commit("start")
	codex.Model.On("begin", scripted.Write(p.Path("cookie.go"), "package x\n"),
		scripted.Run("PATH="+p.Bin+":$PATH; guard memory add KEEP-COOKIES --why w --affects a && guard plan verify auth"),
		scripted.Say("LEFT-OFF-HERE"))
	codex.Guard(codex.Headless("begin", "--sandbox", "workspace-write")...).Expect(0)
	if state(p) != "pass" {
		t.Fatalf("verify in Codex's sandbox leaves the plan %s: %s", state(p), codex.After("begin", 2).News)
	}
	claude.Model.On("go on")
	claude.Guard(claude.Headless("go on")...).Expect(0)
	once(t, claude.After("go on", 0).Text, "Move to sessions.", "KEEP-COOKIES", "— pass (", "cookie.go, ", "LEFT-OFF-HERE", "(codex, ")
}

func TestTheSessionThatWroteThePlanCounts(t *testing.T) {
	p := guardtest.New(t)
	codex := agenttest.New(p, "codex")
	p.Commit("start")
	codex.Model.On("begin", scripted.Write(p.Path(planFile), planWith("")), scripted.Write(p.Path("first.go"), "package x\n"))
	codex.Guard(codex.Headless("begin", "--sandbox", "workspace-write")...).Expect(0)
	p.Guard("run", "--", "sh", "-c", `cat "$GUARD_CONTEXT_FILE"`).Expect(0).Says("The previous session on this plan (codex", "first.go")
}

// BenchmarkLaunch times, in turn, a launch with a 500-line MEMORY.md and ten
// plans, and one without.
func BenchmarkLaunch(b *testing.B) {
	// Both have the same files, so that only the briefing differs.
	launcher := func(memory, plans string) func() time.Duration {
		p := guardtest.New(b)
		p.Write(memory, strings.Repeat("## 2026-01-15: a decision of a usual length\n- Why: the other way was slower\n"+
			"- Affects: the API\n- Files: `api.ts`\n\n", 100))
		for i := range 10 {
			p.Write(fmt.Sprintf("%s/plan-%d.md", plans, i),
				planWith("- unit: `make`\n# Steps\n"+strings.Repeat("- [ ] a step of a usual length\n", 30)))
		}
		p.Commit("start")
		p.Guard("run", "--", "true").Expect(0)
		return func() time.Duration {
			began := time.Now()
			p.Guard("run", "--", "true").Expect(0)
			return time.Since(began)
		}
	}
	briefed, bare := launcher("MEMORY.md", "docs/plans/active"), launcher("NOTES.md", "docs/plans/other")
	var with, without time.Duration
	for b.Loop() {
		with, without = with+briefed(), without+bare()
	}
	b.ReportMetric(float64(with)/float64(without), "ratio")
}
