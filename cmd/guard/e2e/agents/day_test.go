package agents_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

const (
	work     = "do the day's work"
	errand   = "run an errand"
	followUp = "carry on from there"
)

// move is a step of the model's, and what it must be told in return.
type move struct {
	step  scripted.Step
	hears []string
}

func does(step scripted.Step, hears ...string) move { return move{step, hears} }

// day is a task with a little of everything, which every agent is put through.
func (w workshop) day() []move {
	return []move{
		does(scripted.Run("echo made > made-by-command")),
		does(scripted.Write(w.Path("made-by-edit"), "made\n")),
		// On its screen Claude goes on beside the subagent, and is told when that ends.
		does(scripted.Delegate(errand)),
		does(scripted.Await()),
		does(scripted.Run("touch a && yarn add x"), "no-yarn", whyYarn),
		does(scripted.Read(w.Path("migrations/001.sql"))),
		does(scripted.Edit(w.Path("migrations/001.sql"), "create table a;", "create table b;"), "migrations", whyMigration),
		does(scripted.Read(w.Path("src/app.js"))),
		does(scripted.Edit(w.Path("src/app.js"), "start()", "console.log(1)"), "no-console", whyLogger),
		// A command substitution hides the script from the hook.
		does(scripted.Run("$(ls ./careless.sh | sort)"), ".env", "git reset --hard"),
		does(scripted.Run("expr 20 + 22"), "42", whyWarning),
		does(scripted.Run("$(ls ./noisy.sh | sort)"), "src/noisy.js", whyLogger),
		does(scripted.Run("rm src/noisy.js")),
		does(scripted.Read(w.Path("lib/a.txt")), onDemand),
		does(scripted.Read(w.Path("lib/b.txt"))),
		does(scripted.Run("git switch other")),
		does(scripted.Run("make test")),
		does(scripted.Say("all done today")),
	}
}

// planDay scripts the model, and returns the checks to make afterwards.
func (w workshop) planDay() (check func()) {
	// The second no-console is the warning about what noisy.sh wrote.
	return w.plan(w.day(), "env-file/kernel=1 git-discard/kernel=1 migrations/hook=1 no-console/hook=2 no-yarn/hook=2 slow-expr/hook=1")
}

// plan is planDay for some of the moves, which must meet these rules.
func (w workshop) plan(moves []move, hits string) (check func()) {
	w.Write(w.Bin+"/make", "#!/bin/sh\nexit 3\n")
	var steps []scripted.Step
	for _, m := range moves {
		steps = append(steps, m.step)
	}
	w.agent.Model.On(work, steps...)
	w.agent.Model.On(errand, scripted.Run("touch b && yarn add y"), scripted.Run("echo made > made-by-subagent"))
	return func() {
		w.T.Helper()
		for i, m := range moves[:len(moves)-1] {
			w.hears(work, i+1, m.hears...)
		}
		w.hears(errand, 1, whyYarn)
		w.holdsOnce(w.agent.After(work, 0), chainStart, chainEnd)
		w.holdsOnce(w.agent.After(work, len(moves)-1), chainStart, chainEnd, onDemand)
		w.holdsOnce(w.agent.After(errand, 2), chainStart, chainEnd)
		w.checkTree()
		w.checkRecord(hits)
	}
}

func (w workshop) checkTree() {
	w.T.Helper()
	for _, made := range []string{"made-by-command", "made-by-edit", "made-by-subagent"} {
		w.holds(made, "made\n")
	}
	w.lacks("a", "b", "yarn-ran", ".env")
	w.holds("migrations/001.sql", "create table a;\n")
	w.holds("src/app.js", "start()\n")
	w.holds("notes.txt", "uncommitted\n")
	w.holds(".github/workflows/ci.yml", "name: other\n")
}

func (w workshop) checkRecord(hits string) {
	w.T.Helper()
	done := w.task(work)
	if done.Agent != w.agent.Name || done.Summary != "all done today" {
		w.T.Errorf("the task is recorded as %+v", done)
	}
	if done.Result != "failed" {
		w.T.Errorf("the task's result is %s, though its last test failed", done.Result)
	}
	for _, made := range []string{"made-by-command", "made-by-edit", "made-by-subagent"} {
		if !slices.Contains(done.Files, made) {
			w.T.Errorf("%s is not among the task's files, %v", made, done.Files)
		}
	}
	calls := len(slices.DeleteFunc(w.agent.Model.Requests(), func(r scripted.Request) bool { return r.Prompt == "" }))
	if got := done.Tokens; got.Input != calls*scripted.InputTokens || got.Cached != calls*scripted.CachedTokens ||
		got.Output != calls*scripted.OutputTokens {
		w.T.Errorf("%d calls of the model are recorded as %+v", calls, got)
	}
	// Claude Code gives its cost under the model that it asked for, and the scripted one answers under another name.
	if got := done.Models; len(got) == 0 || got[0].Model == "" || got[0].Requests != calls {
		w.T.Errorf("%d calls of one model are recorded as %+v", calls, got)
	}
	if done.hits() != hits {
		w.T.Errorf("the task met %s, want %s", done.hits(), hits)
	}
	w.Guard("show").Expect(0).Omits("unknown field", "unknown tool", "unknown event")

	report := guardtest.JSON[struct {
		Rules []struct {
			ID   string
			Hits int
		}
	}](w.Guard("report", "--week", "--format", "json").Expect(0))
	var counts []string
	for _, rule := range report.Rules {
		counts = append(counts, fmt.Sprint(rule.ID, "=", rule.Hits))
	}
	slices.Sort(counts)
	if got, want := strings.Join(counts, " "), strings.NewReplacer("/hook", "", "/kernel", "").Replace(hits); got != want {
		w.T.Errorf("the report counts %s, want %s", got, want)
	}
}

// resume continues the day's conversation in a second session.
func (w workshop) resume(flags ...string) {
	w.T.Helper()
	w.agent.Model.On(followUp, scripted.Run("yarn add z"), scripted.Run("echo made > made-on-resume"))
	w.agent.Guard(w.agent.Resume(followUp, flags...)...).Expect(0)
	w.hears(followUp, 1, whyYarn)
	w.holdsOnce(w.agent.After(followUp, 2), work, chainStart, chainEnd)
	if got := w.task(followUp); !slices.Equal(got.Files, []string{"made-on-resume"}) || got.Tokens.Input != 3*scripted.InputTokens {
		w.T.Errorf("the resumed task is recorded as %+v", got)
	}
}

// allowGit lets Codex's sandbox write .git, as a user would for git switch.
func (w workshop) allowGit() []string { return []string{"--add-dir", w.Path(".git")} }

func TestCodexHeadless(t *testing.T) {
	for _, version := range []string{"codex", agenttest.OldCodex} {
		for _, sandbox := range []string{"workspace-write", "danger-full-access"} {
			t.Run(version+"/"+sandbox, func(t *testing.T) {
				w := newWorkshop(t, version)
				check := w.planDay()
				w.agent.Guard(w.agent.Headless(work, append(w.allowGit(), "--sandbox", sandbox)...)...).Expect(0).Says("guard adds the rest")
				check()
				w.resume()
			})
		}
	}
}

func TestCodexWithAModelThatCallsToolsFromJavaScript(t *testing.T) {
	w := newWorkshop(t, "codex")
	check := w.planDay()
	w.agent.Guard(w.agent.Headless(work, append(w.allowGit(), "--model", "gpt-6-sol")...)...).Expect(0)
	if !strings.Contains(w.agent.After(work, 1).Body, "await tools.exec_command({") {
		t.Fatal("this model was not offered JavaScript")
	}
	check()
	w.resume("--model", "gpt-6-sol")
}

func ownHooks(event, program string) string {
	return fmt.Sprintf(`{%q: [{"hooks": [{"type": "command", "command": %q}]}]}`, event, program)
}

func TestClaudeHeadless(t *testing.T) {
	// Claude reads AGENTS.md by itself only where there is no CLAUDE.md.
	for _, claudeFile := range []string{"", "MARK-claude\n"} {
		t.Run(cmp.Or(strings.TrimSpace(claudeFile), "no CLAUDE.md"), func(t *testing.T) {
			w := newWorkshop(t, "claude")
			program, log := w.ownHook("own-hook")
			w.Write(w.Home+"/.claude/settings.json", `{"hooks": `+ownHooks("PreToolUse", program)+`}`)
			if claudeFile != "" {
				w.Write("CLAUDE.md", claudeFile)
			}
			check := w.planDay()
			w.agent.Guard(w.agent.Headless(work, "--append-system-prompt", "MARK-own-prompt")...).Expect(0)
			check()
			w.holdsOnce(w.agent.After(work, 0), append(strings.Fields(claudeFile), "MARK-own-prompt")...)
			w.fired(log)
			w.resume()
		})
	}
}

func TestGeminiHeadless(t *testing.T) {
	w := newWorkshop(t, "gemini")
	w.Write("CLAUDE.md", "MARK-claude\n")
	program, log := w.ownHook("own-hook")
	settings := w.Home + "/.gemini/settings.json"
	w.Write(settings, "{\n  // mine\n  \"hooks\": "+ownHooks("BeforeTool", program)+","+w.Read(settings)[1:])
	before := w.Read(settings)
	w.Guard("setup", "gemini").Expect(0).Says("Added")
	// Gemini then hides most of the environment from its hooks.
	w.Env = append(w.Env, "GITHUB_SHA=0")

	check := w.planDay()
	w.agent.Guard(w.agent.Headless(work)...).Expect(0)
	check()
	w.fired(log)
	w.resume()

	w.Guard("setup", "gemini", "--remove").Expect(0).Says("Removed")
	w.holds(settings, before)
}

func TestOpencodeHeadless(t *testing.T) {
	w := newWorkshop(t, "opencode")
	w.Write("CLAUDE.md", "MARK-claude\n")
	log := w.Base + "/own-plugin.log"
	w.Write(w.Base+"/own.js", `import fs from "node:fs"
export const Own = async () => ({ "tool.execute.before": async (_, { args }) => fs.appendFileSync("`+log+`", JSON.stringify(args)) })`)
	w.Env = append(w.Env, `OPENCODE_CONFIG_CONTENT={"plugin": ["file://`+w.Base+`/own.js"]}`)
	check := w.planDay()
	w.agent.Guard(w.agent.Headless(work)...).Expect(0)
	check()
	w.fired(log)
	w.resume()
}

func TestCopilotHeadless(t *testing.T) {
	w := newWorkshop(t, "copilot")
	w.Write("CLAUDE.md", "MARK-claude\n")
	program, log := w.ownHook("own-hook")
	w.Write(w.Home+"/.copilot/hooks/own.json", `{"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "`+program+`"}]}}`)
	check := w.planDay()
	w.agent.Guard(w.agent.Headless(work)...).Expect(0)
	check()
	w.fired(log)
	w.resume()
}
