// Package distill tests guard memory distill and review, with real agents and with a stand-in.
package distill

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

const oldMemory = "# Memory\r\n\r\n## 2026-01-05: Install with npm\r\n\r\n- Why: it is there\r\n- Affects: installs\r\n"

// week is a project with a task of its user's on each of the last seven days, and one of a colleague's.
type week struct {
	*guardtest.Project
	ids, dates []string
}

func newWeek(t *testing.T) week {
	t.Parallel()
	w := week{Project: guardtest.New(t)}
	w.Write("MEMORY.md", oldMemory)
	w.Write("AGENTS.md", "# Shop\n\n## Python\n\nUse ruff.\n")
	w.Commit("start")
	for day := range 7 {
		w.Guard("run", "--", "sh", "-c", fmt.Sprintf(": no, use the logger @%d", day)).Expect(0)
	}
	w.Run(w.Command(guardtest.Tool(t, "sqlite3"), w.Home+"/.local/share/guard/guard.db",
		"UPDATE tasks SET started = started - (7 - rowid) * 86400000, ended = ended - (7 - rowid) * 86400000")).Expect(0)
	for _, task := range guardtest.JSON[[]struct {
		ID    string
		Start time.Time
	}](w.Guard("export", "--json").Expect(0)) {
		w.ids, w.dates = append(w.ids, task.ID), append(w.dates, task.Start.Local().Format(time.DateOnly))
	}
	w.Write(w.Home+"/team.jsonl", `{"id":"theirs","person":"team-a","task":"a colleague's work","start":"2026-01-15T10:00:00Z"}`+"\n")
	w.Guard("import", w.Home+"/team.jsonl").Expect(0)
	return w
}

func (w week) answer() string {
	return strings.NewReplacer("DATE", w.dates[6], "LAST", w.ids[6], "FIRST", w.ids[0]).Replace(`{
		"days": [{"date": "DATE", "summary": "Tamed the console output.", "tasks": ["LAST"]}],
		"stories": [{"title": "Logging overhaul", "summary": "Every module uses winston now.", "tasks": ["FIRST", "LAST"]}],
		"facts": [{"decision": "Install with pnpm", "reason": "workspaces", "scope": "installs", "supersedes": "install with npm.", "tasks": ["FIRST"]}],
		"instructions": [{"line": "Log through the logger.", "tasks": ["FIRST", "LAST"]}],
		"habits": [{"habit": "Prefers small commits", "supersedes": "", "tasks": ["LAST"]},
			{"habit": "Enjoys long essays", "supersedes": "", "tasks": ["LAST"]}]}`)
}

// distillWith has a real agent answer, and checks what it was given.
func (w week) distillWith(name string) *agenttest.Agent {
	agent, step := agenttest.New(w.Project, name), scripted.Say(w.answer())
	if name == "claude" {
		step = scripted.Call("StructuredOutput", w.answer())
	}
	if name == "codex" {
		config := w.Home + "/.codex/config.toml"
		w.Write(config, w.Read(config)+"mcp_servers.own = { command = 'touch', args = ['"+w.Home+"/server-ran'] }\n")
	}
	agent.Model.Toolless = true
	agent.Model.On("# New tasks", step)
	w.Guard("shim", "install", name).Expect(0)
	dry := w.Guard("memory", "distill", "--dry-run").Expect(0).Says(w.ids...).Omits("colleague").Stdout

	shims := "PATH=" + w.Home + "/.local/share/guard/shims:$PATH "
	w.Run(agent.Command("sh", "-c", shims+"guard memory distill --agent "+name)).Expect(0).Says("7 tasks", "4 new proposals")
	request := agent.After("# New tasks", 0)
	if name == "opencode" {
		request.Text = strings.ReplaceAll(request.Text, `\"`, `"`)
	}
	if !strings.Contains(request.Text, strings.TrimSpace(dry)) || strings.Contains(request.Text, "Use ruff.") {
		w.T.Errorf("the model got:\n%s\nand --dry-run printed:\n%s", request.News, dry)
	}
	// Codex cannot do without apply_patch, which its read-only sandbox refuses.
	harmless := []string{"apply_patch", "tool_search", "request_user_input", "StructuredOutput", "DeferredToolPlaceholder", ""}
	if tools := slices.DeleteFunc(request.Tools, func(tool string) bool { return slices.Contains(harmless, tool) }); len(tools) > 0 {
		w.T.Errorf("the model was offered %q", tools)
	}
	if w.Exists(w.Home + "/server-ran") {
		w.T.Error("the user's MCP server was started")
	}
	if sessions := guardtest.JSON[[]struct{ ID string }](w.Guard("sessions", "--all", "--json")); len(sessions) != 7 {
		w.T.Errorf("the run was recorded: there are %d sessions", len(sessions))
	}
	agent.Model.Toolless = false
	return agent
}

func TestAWeekReachesTheNextAgent(t *testing.T) {
	for _, name := range []string{"codex", "claude"} {
		t.Run(name, func(t *testing.T) {
			w := newWeek(t)
			agent := w.distillWith(name)
			w.Guard("memory", "digest").Expect(0).Says("Tamed the console output.", "Logging overhaul", "winston")
			w.Guard("recall", "winston").Expect(0).Says("story", "Logging overhaul")
			if status := w.Git("status", "--porcelain"); status != "" || w.Exists(w.Home+"/.config/guard/profile.md") {
				t.Errorf("before the review: %s", status)
			}

			review := w.Terminal(guardtest.Binary(t), "memory", "review")
			review.WaitFor("supersedes: Install with npm")
			review.Type("yyyn")
			review.WaitFor("Accepted 3 and rejected 1")
			review.Expect(0)

			agent.Model.On("carry on")
			agent.Guard(agent.Headless("carry on")...).Expect(0)
			told := agent.After("carry on", 0).Text
			for text, want := range map[string]int{
				"Install with pnpm": 1, "Log through the logger.": 1, "Prefers small commits": 1, "Install with npm": 0, "essays": 0,
			} {
				if got := strings.Count(told, text); got != want {
					t.Errorf("the next agent read %q %d times", text, got)
				}
			}
			w.Guard("show").Expect(0).Says("profile.md")
		})
	}
}

func TestTheOtherAgentsDistill(t *testing.T) {
	for _, name := range []string{"gemini", "opencode", "copilot"} {
		t.Run(name, func(t *testing.T) { newWeek(t).distillWith(name) })
	}
}

// distill has a stand-in for Copilot, which prints its answer bare, give this one.
func (w week) distill(answer string) guardtest.Result {
	w.Write(w.Home+"/answer", answer)
	w.Write(w.Bin+"/copilot", "#!/bin/sh\ncat >~/question; ls -A >~/folder; cat ~/answer\n")
	return w.Guard("memory", "distill", "--agent", "copilot")
}

func TestABadAnswerWritesNothingAndLosesNoTask(t *testing.T) {
	w := newWeek(t)
	good := w.answer()
	for _, bad := range [][2]string{
		{"done", "not JSON"},
		{`{"days": []}`, "schema"},
		{`{"days": [], "stories": [], "facts": [], "instructions": [], "habits": []}`, "cites nothing"},
		{strings.Replace(good, `["`+w.ids[0]+`"]`, "[]", 1), "cites no task"},
		{strings.Replace(good, w.ids[0], "made-up", 1), "no task of yours"},
		{strings.Replace(good, w.ids[0], "theirs", 1), "no task of yours"},
		{strings.Replace(good, w.dates[6], "2020-01-01", 1), "no task of 2020-01-01"},
		{strings.Replace(good, "workspaces", "", 1), "empty field"},
		{strings.Replace(good, "workspaces", strings.Repeat("long ", 100), 1), "too long"},
		{good + strings.Repeat(" ", 5<<20), "too long"},
	} {
		w.distill(bad[0]).Expect(1).Says(bad[1], "nothing was written")
	}
	w.Guard("memory", "digest").Expect(0).Omits("Tamed")
	w.Guard("memory", "review", "--json").Expect(0).Says("[]")
	w.distill("Here it is:\n```json\n" + good + "\n```\n").Expect(0).Says("7 tasks")
	if folder := w.Read(w.Home + "/folder"); folder != "" {
		t.Errorf("its folder held %s", folder)
	}

	guardtest.Check(t, os.Remove(w.Home+"/question"))
	if w.distill(good).Expect(0).Says("no task is new"); w.Exists(w.Home + "/question") {
		t.Error("an agent was started with nothing new")
	}
}

func TestReviewWritesOnlyWhatIsAccepted(t *testing.T) {
	w := newWeek(t)
	w.distill(w.answer()).Expect(0)
	w.Shell("printf 'yy n' | guard memory review").Expect(0).Says("use the logger", "1 left")
	want := strings.Replace(oldMemory, "Install", "[superseded] Install", 1) + "\r\n## " + time.Now().Format(time.DateOnly) +
		": Install with pnpm\r\n"
	if got := w.Read("MEMORY.md"); !strings.HasPrefix(got, want) {
		t.Errorf("MEMORY.md is %q", got)
	}
	if got := w.Read("AGENTS.md"); !strings.HasSuffix(got, "Use ruff.\n\n## From corrections\n\n- Log through the logger.\n") {
		t.Errorf("AGENTS.md is %q", got)
	}
	w.Guard("memory", "profile").Expect(0).Omits("small commits")

	// Nothing that was accepted, rejected or skipped is proposed anew, also once its tasks are gone.
	w.Guard("run", "--", "true").Expect(0)
	w.Write(w.Home+"/.config/guard/distill.md", "Answer in verse.\n")
	w.distill(strings.Replace(w.answer(), "Enjoys long essays", "enjoys long essays!", 1)).Expect(0).Says("1 task ").Omits("proposal")
	if question := w.Read(w.Home + "/question"); !strings.HasPrefix(question, "Answer in verse.") || strings.Contains(question, w.ids[0]) {
		t.Errorf("the second question was:\n%s", question)
	}
	w.Shell("printf y | guard memory review").Expect(0)
	w.Guard("memory", "profile").Expect(0).Says("- Prefers small commits\n").Omits("essays")
	w.Guard("run", "--", "guard", "memory", "distill").Says("guard-command")

	guardtest.Eventually(t, "the week to be pruned", func() bool {
		w.Guard("prune", "--older-than", "0d").Expect(0)
		return !strings.Contains(w.Guard("recall", "winston").Stdout, "winston")
	})
}

func TestOneRunKeepsToItsBudget(t *testing.T) {
	w := newWeek(t)
	w.Run(w.Command("sqlite3", w.Home+"/.local/share/guard/guard.db", `CREATE TEMP TABLE more AS
		SELECT tasks.* FROM tasks, generate_series(1, 20) WHERE person = '';
		UPDATE more SET id = 'more.' || rowid, text = 'API_KEY=c2VjcmV0LWtleS0xMjM0NQ ' || printf('%.5000c', 'x');
		INSERT INTO tasks SELECT * FROM more`)).Expect(0)
	if sent := w.Guard("memory", "distill", "--dry-run").Expect(0).Omits("c2VjcmV0").Stdout; len(sent) > 90_000 || len(sent) < 70_000 {
		t.Errorf("%d bytes would be sent", len(sent))
	}
	w.distill(w.answer()).Expect(0).Says("that did not fit")
}
