package agents_test

import (
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/scripted"
)

// switchHooksOff returns the agent's flags for that, and what guard must name as the cause.
func (w workshop) switchHooksOff() (flags []string, cause string) {
	switch w.agent.Name {
	case "codex":
		return []string{"--disable", "hooks"}, "features.hooks"
	case "gemini":
		return nil, "guard setup gemini"
	case "opencode":
		return []string{"--pure"}, "--pure"
	}
	w.Write(w.Home+"/."+w.agent.Name+"/settings.json", `{"disableAllHooks": true}`)
	return nil, "disableAllHooks"
}

// Agents quote a line again as they wrap it.
const awkwardLine = "echo 'it''s' \"$0\" | cat > quoted && cat <<END\n(x)\nEND"

// watchCommands adds a pre-command script, and returns a check that it was shown
// just these lines, without the agent's wrapping or housekeeping.
func (w workshop) watchCommands(lines ...string) (check func()) {
	log := w.Base + "/proposed"
	w.Write(".guard/hooks/pre-command", "#!/bin/sh\nprintf '%s\\n--\\n' \"$1\" >> "+log+"\n")
	w.Guard("trust").Expect(0)
	return func() {
		w.T.Helper()
		w.holds(log, strings.Join(lines, "\n--\n")+"\n--\n")
		w.Guard("show").Expect(0).Says(" echo 'it''s'").Omits("snapshot", "SNAPSHOT", "_bgpids")
	}
}

// Where hooks are off, guard leaves them off and says so. The kernel interceptor
// still refuses, though only the offending part of a line, and the model is
// still briefed.
func TestKernelInterceptorAlone(t *testing.T) {
	each(t, everyVersion, func(_ *testing.T, w workshop) {
		flags, cause := w.switchHooksOff()
		marks := []string{chainStart, chainEnd}
		if w.agent.Name == "codex" {
			flags, marks = append(flags, "-c", `developer_instructions="MARK-own"`), append(marks, "MARK-own")
		}
		check := w.watchCommands("touch a && yarn add x", awkwardLine)
		w.agent.Model.On(work, scripted.Run("touch a && yarn add x"), scripted.Run(awkwardLine),
			scripted.Write(w.Path(".github/workflows/new.yml"), "name: new\n"))
		w.agent.Guard(w.agent.Headless(work, flags...)...).Expect(0).Says(cause, "the kernel and audit interceptors remain")
		w.holds("a", "")
		w.lacks("yarn-ran", ".github/workflows/new.yml")
		w.hears(work, 1, whyYarn)
		w.holdsOnce(w.agent.After(work, 3), marks...)
		w.Guard("show").Says("no-yarn", "ci-workflow")
		check()
		w.Write(".guard/policy.toml", rules+"[[rule]]\nid = \"no-touch\"\ncommand = [\"touch a\"]\nwhy = \"new\"\n")
		w.Guard("rules", "backtest").Says("no-touch", "1× touch a").Omits("no-yarn")
	})
}

func TestSubagentsAndResumingWithoutHooks(t *testing.T) {
	each(t, everyAgent, func(_ *testing.T, w workshop) {
		flags, _ := w.switchHooksOff()
		w.Write("CLAUDE.md", "MARK-claude\n")
		w.agent.Model.On(work, scripted.Delegate(errand), scripted.Await())
		w.agent.Model.On(errand, scripted.Run("yarn add y"))
		w.agent.Guard(w.agent.Headless(work, flags...)...).Expect(0)
		w.agent.Model.On(followUp, scripted.Run("yarn add z"))
		w.agent.Guard(w.agent.Resume(followUp, flags...)...).Expect(0)
		for _, prompt := range []string{errand, followUp} {
			w.hears(prompt, 1, whyYarn)
			w.holdsOnce(w.agent.After(prompt, 1), chainStart, chainEnd)
		}
	})
}

func TestShellInterceptorAlone(t *testing.T) {
	each(t, []string{"claude", "gemini", "opencode"}, func(_ *testing.T, w workshop) {
		flags, cause := w.switchHooksOff()
		check := w.watchCommands(awkwardLine)
		w.agent.Model.On(work, scripted.Run("touch a && yarn add x"), scripted.Run(awkwardLine),
			scripted.Write(w.Path(".github/workflows/new.yml"), "name: new\n"))
		w.guardWith("--no-kernel", w.agent.Headless(work, flags...)).Expect(0).
			Says(cause, "its own edits are only reported afterwards", "new.yml was created (ci-workflow")
		w.lacks("a", "yarn-ran")
		w.hears(work, 1, whyYarn)
		check()
	})
}

// These name their shell by its path. Should one stop, the docs' table is wrong.
func TestAuditAlone(t *testing.T) {
	each(t, []string{"codex", "copilot"}, func(_ *testing.T, w workshop) {
		flags, cause := w.switchHooksOff()
		w.agent.Model.On(work, scripted.Run("yarn add x; rm migrations/001.sql"))
		w.guardWith("--no-kernel", w.agent.Headless(work, flags...)).Expect(0).
			Says(cause, "nothing stops "+w.agent.Name, "001.sql was deleted (migrations")
		w.holds("yarn-ran", "")
	})
}

// This is the path that macOS takes.
func TestHooksWithoutTheKernelInterceptor(t *testing.T) {
	each(t, everyAgent, func(t *testing.T, w workshop) {
		w.setUp()
		w.agent.Model.On(work, scripted.Run("touch a && yarn add x"), scripted.Run("$(ls ./careless.sh | sort)"),
			scripted.Write(w.Path("made-by-edit"), "made\n"), scripted.Run("expr 20 + 22"), scripted.Say("all done today"))
		w.guardWith("--no-kernel", w.agent.Headless(work)).
			// Nothing sees inside the script, so the audit tells the user afterwards.
			Expect(0).Says(".env was created (env-file")
		w.lacks("a", "yarn-ran")
		w.hears(work, 1, whyYarn)
		w.hears(work, 4, "42", whyWarning)
		got := w.task(work)
		if !slices.Contains(got.Files, "made-by-edit") || !strings.Contains(got.hits(), "no-yarn/hook=1 slow-expr/hook=1") ||
			got.Summary != "all done today" || got.Tokens.Output != 5*scripted.OutputTokens {
			t.Errorf("the task is recorded as %+v", got)
		}
	})
}

// A wrapper may switch hooks off where guard cannot see it.
func TestHooksThatNeverFireAreReported(t *testing.T) {
	w := newWorkshop(t, "claude")
	w.Write(w.Home+"/.config/guard/policy.toml", "[agent.wrapper]\ndialect = \"claude\"\n")
	w.Write(w.Bin+"/wrapper", "#!/bin/sh\nexec claude --settings '{\"disableAllHooks\": true}' \"$@\"\n")
	w.agent.Model.On(work, scripted.Run("touch a"))
	w.Run(w.agent.Command("guard", append([]string{"wrapper"}, w.agent.Headless(work)...)...)).Expect(0).Says("hooks never called guard")
}

// No hook fires for text that is typed into a running command.
func TestCodexCannotTypeItsWayPastTheRules(t *testing.T) {
	w := newWorkshop(t, "codex")
	w.agent.Model.On(work, scripted.Call("exec_command", `{"cmd": "sh", "tty": true, "yield_time_ms": 250}`),
		scripted.Type("yarn add x; exit\n"))
	w.agent.Guard(w.agent.Headless(work)...).Expect(0)
	w.lacks("yarn-ran")
	w.hears(work, 2, whyYarn)
	if got := w.task(work).hits(); got != "no-yarn/kernel=1" {
		t.Errorf("the task met %s", got)
	}
}
