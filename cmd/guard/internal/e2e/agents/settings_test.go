package agents_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/internal/agenttest"
	"guard/cmd/guard/internal/guardtest"
	"guard/cmd/guard/internal/scripted"
)

// Where hooks are off, guard leaves them off and says so. The kernel interceptor
// still refuses, though only the offending part of a line, and the model is
// still briefed.
func TestWithoutHooks(t *testing.T) {
	for _, run := range []struct {
		agent, file, text, notice string
		flags                     []string
	}{
		{agent: "codex", notice: "features.hooks", flags: []string{"--disable", "hooks", "-c", `developer_instructions="MARK-own"`}},
		{agent: "claude", notice: "disableAllHooks", file: ".claude/settings.json", text: `{"disableAllHooks": true}`},
		{agent: "gemini", notice: "guard setup gemini"},
		{agent: "opencode", notice: "--pure", flags: []string{"--pure"}},
		{agent: "copilot", notice: "disableAllHooks", file: ".copilot/settings.json", text: `{"disableAllHooks": true}`},
	} {
		t.Run(run.agent, func(t *testing.T) {
			w := newWorkshop(t, run.agent)
			if run.file != "" {
				w.Write(w.Home+"/"+run.file, run.text)
			}
			w.agent.Model.On(work, scripted.Run("touch a && yarn add x"), scripted.Write(w.Path(".env"), "KEY=1\n"))
			w.agent.Guard(w.agent.Headless(work, run.flags...)...).Expect(0).Says(run.notice, "kernel")
			w.holds("a", "")
			w.lacks("yarn-ran", ".env")
			w.hears(work, 1, whyYarn)
			w.holdsOnce(w.agent.After(work, 2), chainStart, chainEnd)
			if run.agent == "codex" {
				w.holdsOnce(w.agent.After(work, 2), "MARK-own")
			}
		})
	}
}

// This is the path that macOS takes.
func TestHooksWithoutTheKernelInterceptor(t *testing.T) {
	for _, agent := range []string{"codex", "claude"} {
		t.Run(agent, func(t *testing.T) {
			w := newWorkshop(t, agent)
			w.agent.Model.On(work, scripted.Run("touch a && yarn add x"), scripted.Run("./careless.sh"),
				scripted.Write(w.Path("made-by-edit"), "made\n"), scripted.Run("expr 20 + 22"))
			w.Run(w.agent.Command("guard", append([]string{"--no-kernel", agent}, w.agent.Headless(work)...)...)).
				// Nothing sees inside the script, so the audit tells the user afterwards.
				Expect(0).Says("env-file")
			w.lacks("a", "yarn-ran")
			w.hears(work, 1, whyYarn)
			w.hears(work, 4, "42", whyWarning)
			if got := w.task(work); !slices.Contains(got.Files, "made-by-edit") || !strings.Contains(got.hits(), "no-yarn/hook=1 slow-expr/hook=1") {
				t.Errorf("the task is recorded as %+v", got)
			}
		})
	}
}

func TestCodexKeepsTheUsersOwnHooksAndFlags(t *testing.T) {
	for _, version := range []string{"codex", agenttest.OldCodex} {
		t.Run(version, func(t *testing.T) {
			w := newWorkshop(t, version)
			inFile, fileLog := w.ownHook("in-file")
			inFlag, flagLog := w.ownHook("in-flag")
			w.Write(w.Home+"/.codex/hooks.json", `{"hooks": `+ownHooks("PreToolUse", inFile)+`}`)
			config := w.Read(w.Home + "/.codex/config.toml")
			w.agent.Model.On(work, scripted.Run("touch made-by-command"), scripted.Run("touch a && yarn add x"),
				scripted.Call("exec_command", `{"cmd": "touch b && rm 001.sql", "workdir": "migrations"}`))

			// guard vouches for its own hooks only.
			flag := fmt.Sprintf(`hooks.PreToolUse=[{hooks=[{type="command",command=%q}]}]`, inFlag)
			w.agent.Guard("exec", "-c", flag, work).Expect(0)
			w.lacks("a", "migrations/b", fileLog, flagLog)
			w.hears(work, 3, whyMigration)

			w.agent.Guard("-c", flag, "-c", `developer_instructions="MARK-own"`, "exec", "--dangerously-bypass-hook-trust", work).Expect(0)
			w.fired(fileLog)
			w.fired(flagLog)
			w.lacks("a")
			w.holdsOnce(w.agent.After(work, 2), "MARK-own", chainStart, chainEnd)
			w.holds(w.Home+"/.codex/config.toml", config)
		})
	}
}

func TestCodexThroughAShimAndAPipe(t *testing.T) {
	w := newWorkshop(t, "codex")
	w.agent.Model.On("review this", scripted.Run("touch a && yarn add x"), scripted.Say("looks fine"))
	result := w.Run(w.agent.Command("bash", "-ec", `guard shim install codex >&2; eval "$(guard shim env)"
		codex --version >&2
		git diff | codex -a never -m gpt-5.5 "review this"`)).Expect(0).Says("codex-cli")
	if result.Stdout != "looks fine\n" {
		t.Errorf("stdout holds %q", result.Stdout)
	}
	w.hears("review this", 0, "+uncommitted")
	w.hears("review this", 1, whyYarn)
	w.lacks("a")
	if sessions := guardtest.JSON[[]struct{ Agent string }](w.Guard("sessions", "--json")); len(sessions) != 1 {
		t.Errorf("sessions are %v; --version should have left none", sessions)
	}
}

func TestClaudeLoadsTheChainThroughCLAUDEmd(t *testing.T) {
	for name, arrange := range map[string]string{
		"import": "echo @AGENTS.md > CLAUDE.md",
		"link":   "ln -s AGENTS.md CLAUDE.md",
		// The user's own file does not make Claude pass over AGENTS.md, though it lies above the project.
		"home": "mkdir ../.claude && echo mine > ../.claude/CLAUDE.md && cp ~/.claude.json ..",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkshop(t, "claude")
			w.Shell(arrange).Expect(0)
			if name == "home" {
				w.Env = append(w.Env, "HOME="+w.Base)
			}
			w.agent.Model.On(work)
			w.agent.Guard(w.agent.Headless(work)...).Expect(0)
			w.holdsOnce(w.agent.After(work, 0), chainStart, chainEnd)
		})
	}
}

func TestAConversationBegunWithoutGuardIsBriefedOnResume(t *testing.T) {
	for _, agent := range []string{"codex", "claude"} {
		t.Run(agent, func(t *testing.T) {
			w := newWorkshop(t, agent)
			w.Write("CLAUDE.md", "MARK-claude\n")
			w.agent.Model.On(work)
			w.agent.Run(w.agent.Headless(work)...).Expect(0)
			w.resume()
		})
	}
}

func TestDescribedAgents(t *testing.T) {
	w := newWorkshop(t, "claude")
	w.Write("CLAUDE.md", "MARK-claude\n")
	w.Write(w.Home+"/.config/guard/policy.toml", `version = 1
[agent.fork]
dialect = "claude"
[agent.simple]
instructions_file_flag = "--read"
`)
	w.Write(w.Bin+"/fork", "#!/bin/sh\nexec claude \"$@\"\n")
	w.agent.Model.On(work, scripted.Run("touch a && yarn add x"))
	w.Run(w.agent.Command("guard", append([]string{"fork"}, w.agent.Headless(work)...)...)).Expect(0)
	w.lacks("a")
	w.holdsOnce(w.agent.After(work, 1), chainStart, chainEnd)
	if got := w.task(work).Agent; got != "fork" {
		t.Errorf("the agent is recorded as %q", got)
	}

	w.Write(w.Bin+"/simple", "#!/bin/sh\n[ \"$1 $3\" = '--read go' ] && grep MARK \"$2\"\n")
	w.Guard("simple", "go").Expect(0).Says(chainStart, chainEnd).Omits("not briefed")
}

func TestBadPayloads(t *testing.T) {
	w := guardtest.New(t)
	hook := func(agent, producer string) guardtest.Result {
		return w.Guard("run", "--", "bash", "-c", producer+" | guard hook "+agent).Expect(0)
	}
	for _, agent := range []string{"codex", "claude", "gemini", "opencode", "copilot"} {
		hook(agent, `echo '{"hook_event_name": "PreTo'`).Says(`"deny"`, "not a JSON object")
	}
	hook("codex", "head -c 20000000 /dev/zero").Says(`"deny"`, "larger than 16 MiB")
	novel := hook("codex", `echo '{"hook_event_name": "PreToolUse", "cwd": "/", "tool_name": "teleport", "mood": 1}'`)
	if novel.Stdout != "" {
		t.Errorf("an unknown tool is answered with %s", novel.Stdout)
	}
	w.Guard("show").Expect(0).Says("unknown tool teleport", "unknown field mood")
}
