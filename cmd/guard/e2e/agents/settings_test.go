package agents_test

import (
	"fmt"
	"testing"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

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
