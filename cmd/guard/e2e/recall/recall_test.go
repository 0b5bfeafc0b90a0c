// Package recall tests guard recall, the digest's stories, and guard mcp with real clients.
package recall

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

func shop(t *testing.T) *guardtest.Project {
	t.Parallel()
	p := guardtest.New(t)
	p.Write("docs/payments.md", "# Payments\n\nThe gateway drops one request in fifty.\n")
	p.Write("docs/plans/active/2026-01-01-paging.md", "# Paging\n\n## Goal\n\nPage the orders.\n\n## Steps\n\n- [ ] add a cursor\n")
	p.Commit("start")
	return p
}

func TestRecallCoversTasksUntilTheyArePruned(t *testing.T) {
	p := shop(t)
	p.Write(p.Home+"/week.jsonl", `{"task":"修复支付网关的重试 gateway","start":"2020-01-15T10:00:00Z","project":"`+p.Dir+`"}`+"\n")
	p.Guard("import", p.Home+"/week.jsonl").Expect(0)
	p.Guard("recall", "gateways").Expect(0).Says("docs/payments.md:1", "drops one request", "task ", "修复支付网关")
	p.Guard("recall", "重试").Expect(0).Says("修复支付网关").Omits("payments.md")
	p.Guard("prune", "--older-than", "30d").Expect(0)
	if got := p.Guard("recall", "重试", "--json").Expect(0).Stdout; got != "[]\n" {
		t.Errorf("after pruning: %s", got)
	}
	p.Guard("recall", "?!").Expect(2).Says("no word")
}

func TestAStoryFollowsThePlanThatASessionEdits(t *testing.T) {
	p := shop(t)
	p.Guard("sh", "-c", "echo 1 > cursor.js").Expect(0)
	p.Guard("sh", "-c", "guard plan new search && echo 1 > search.js").Expect(0)
	stories := guardtest.JSON[struct {
		Stories []struct {
			Plan  string
			Files []string
		}
	}](p.Guard("memory", "digest", "--json").Expect(0)).Stories
	if len(stories) != 2 || stories[0].Plan != "search" || stories[1].Plan != "paging" ||
		!slices.Equal(stories[1].Files, []string{"cursor.js"}) {
		t.Errorf("got %+v", stories)
	}
}

func TestMCPReportsBadCallsAndGoesOn(t *testing.T) {
	p := shop(t)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: p.Command(guardtest.Binary(t), "mcp")}, nil)
	guardtest.Check(t, err)
	defer session.Close()
	for _, c := range []struct {
		tool, input string
		fails       bool
		says        string
	}{
		{"check", `{}`, true, "one command"},
		{"check", `{"command":"-"}`, false, `"allow"`},
		{"check", `{"write":".env"}`, false, `"ask"`},
		{"memory_add", `{"decision":"x"}`, true, "why"},
		{"plan_status", `{"name":"nope"}`, true, "paging"},
		{"plan_status", `{"name":"paging"}`, false, "add a cursor"},
		{"recall", `{"query":"nothing"}`, false, `"passages":[]`},
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.input)})
		guardtest.Check(t, err)
		if text := result.Content[0].(*mcp.TextContent).Text; result.IsError != c.fails || !strings.Contains(text, c.says) {
			t.Errorf("%s %s: failed %v with %s", c.tool, c.input, result.IsError, text)
		}
	}
}

func TestCodexUsesEachTool(t *testing.T) {
	p := shop(t)
	codex := agenttest.New(p, "codex")
	p.Write(".guard/policy.toml", "[role.web]\npaths = [\"web/**\"]\n")
	codex.Run("mcp", "add", "guard", "--", "guard", "mcp").Expect(0)
	config := p.Home + "/.codex/config.toml"
	p.Write(config, p.Read(config)+"env_vars = [\"GUARD_SESSION\", \"XDG_DATA_HOME\"]\nrequired = true\nstartup_timeout_sec = 120\n")
	const prompt = "use the tools"
	codex.Model.On(prompt,
		scripted.Call("mcp__guard.recall", `{"query":"gateway"}`),
		scripted.Call("mcp__guard.check", `{"command":"git push --force"}`),
		scripted.Call("mcp__guard.memory_add",
			`{"decision":"Retry twice","why":"drops","affects":"payments","files":["`+p.Path("docs/payments.md")+`"]}`),
		scripted.Call("mcp__guard.plan_status", `{}`),
		scripted.Call("mcp__guard.check", `{"write":"api.js"}`),
	)
	p.Run(codex.Command("guard", append([]string{"--role", "web", "codex"},
		codex.Headless(prompt)...)...)).Expect(0).Omits("nothing to stop it")
	for step, want := range []string{"one request in fifty", "git-force-push", "Retry twice", "add a cursor", "may change only web/**"} {
		if news := codex.After(prompt, step+1).News; !strings.Contains(news, want) {
			t.Errorf("step %d: want %q in %s", step+1, want, news)
		}
	}
	if !strings.Contains(p.Read("MEMORY.md"), "Files: `docs/payments.md`") {
		t.Error("MEMORY.md lacks the entry")
	}
}
