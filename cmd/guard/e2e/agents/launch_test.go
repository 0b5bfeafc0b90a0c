package agents_test

import (
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

const (
	withShims = `guard shim install --no-startup >&2; eval "$(guard shim env)"` + "\n"
	// doctor drops the system's folders from PATH, since it would start the user's own Codex.
	doctor = `for tool in node git sh bash; do ln -s "$(command -v $tool)" ../bin; done; PATH=${PATH%%:/usr/*} guard doctor --json`
)

func (w workshop) sessions() int {
	w.T.Helper()
	return len(guardtest.JSON[[]struct{}](w.Guard("sessions", "--json")))
}

func TestShimsAndDoctor(t *testing.T) {
	each(t, everyVersion, func(t *testing.T, w workshop) {
		w.setUp()
		name := w.agent.Name
		shimmed := func(line string, args ...string) guardtest.Result {
			return w.Run(w.agent.Command("bash", append([]string{"-ec", withShims + line, "bash"}, args...)...)).Expect(0)
		}
		if got, want := shimmed(name+" --version").Stdout, w.agent.Run("--version").Stdout; got != want || w.sessions() != 0 {
			t.Errorf("--version printed %q, not %q, and left %d sessions", got, want, w.sessions())
		}

		w.agent.Model.On(work, scripted.Run("touch a && yarn add x"))
		shimmed(name+` "$@"`, w.agent.Headless(work)...)
		w.lacks("a")
		w.holdsOnce(w.agent.After(work, 1), chainStart, chainEnd)

		checks := guardtest.JSON[[]struct{ Name, Status, Detail string }](shimmed(doctor))
		for _, detail := range []string{"live: hook, kernel, audit", "runs guard's shim"} {
			if !slices.ContainsFunc(checks, func(c struct{ Name, Status, Detail string }) bool {
				return c.Name == name && c.Status == "ok" && strings.Contains(c.Detail, detail)
			}) {
				t.Errorf("guard doctor does not say %q: %+v", detail, checks)
			}
		}

		// Gemini's lasting hook is called here too, and must pass.
		shimmed("GUARD_DISABLE=1 "+name+` "$@"`, w.agent.Headless(work)...)
		w.holds("a", "")
		if w.sessions() != 1 {
			t.Errorf("%d sessions are on record, want the guarded one", w.sessions())
		}
	})
}

// Codex's screen rejects a pipe on either side.
func TestCodexInPipes(t *testing.T) {
	each(t, []string{"codex", agenttest.OldCodex}, func(t *testing.T, w workshop) {
		w.Write("AGENTS.md", chainStart+"\n")
		for prompt, line := range map[string]string{
			"review this": `git diff | codex -a never -m gpt-5.5 "review this" > ../out`,
			"why so":      `git diff 2>&1 | guard codex exec "why so" > ../out`,
			"explain it":  `codex "explain it" | cat > ../out`,
		} {
			w.agent.Model.On(prompt, scripted.Run("touch a && yarn add x"), scripted.Say("looks\tfine"))
			window := guardtest.OnTerminal(t, w.agent.Command("bash", "-o", "pipefail", "-ec", withShims+line), 120, 50)
			window.Expect(0)
			w.holds(w.Base+"/out", "looks\tfine\n")
			if strings.HasPrefix(line, "git diff") {
				w.hears(prompt, 0, "-committed\n+uncommitted\n")
			}
			w.hears(prompt, 1, whyYarn)
			w.lacks("a")
		}
	})
}

func TestClaudeTakesAPipeAndThenTheKeyboard(t *testing.T) {
	w := newWorkshop(t, "claude")
	w.agent.Model.On("review this", scripted.Say("looks fine"))
	line := `git diff | guard claude "review this" ` + strings.Join(w.screenFlags(), " ")
	s := screen{w, guardtest.OnTerminal(t, w.agent.Command("bash", "-c", line), 120, 50)}
	s.WaitFor("looks fine")
	w.hears("review this", 0, "+uncommitted")
	s.approvals()
	s.quit()
}

// A review is a conversation of its own, for which Codex fires neither
// SessionStart nor Stop.
func TestCodexReview(t *testing.T) {
	each(t, []string{"codex", agenttest.OldCodex}, func(_ *testing.T, w workshop) {
		w.agent.Model.On(work, scripted.Run("touch a && yarn add x"))
		w.agent.Guard("review", work).Expect(0)
		w.lacks("a")
		w.holdsOnce(w.agent.After(work, 1), chainStart, chainEnd)
		w.Guard("show").Says("finished its turn")
	})
}

func TestAnAgentThatAnAgentStartsJoinsItsSession(t *testing.T) {
	w := newWorkshop(t, "claude")
	w.Write("CLAUDE.md", "MARK-claude\n")
	w.agent.Model.On(work, scripted.Run("claude -p '"+errand+"' --allowedTools Bash"), scripted.Say("all done today"))
	w.agent.Model.On(errand, scripted.Run("touch a && yarn add x"), scripted.Run("echo made > made-inside"))
	w.Run(w.agent.Command("bash", append([]string{"-ec", withShims + `claude "$@"`, "bash"}, w.agent.Headless(work)...)...)).Expect(0)
	w.lacks("a")
	w.holdsOnce(w.agent.After(errand, 2), chainStart, chainEnd)
	if got := w.task(work); w.sessions() != 1 || got.hits() != "no-yarn/hook=1" || !slices.Contains(got.Files, "made-inside") {
		t.Errorf("%d sessions are on record, and the task as %+v", w.sessions(), got)
	}
}

func TestLaunchFromASubfolderWithAwkwardPaths(t *testing.T) {
	each(t, everyAgent, func(t *testing.T, w workshop) {
		// Gemini and Copilot split their lists of folders at commas.
		odd := w.Base + "/José's tools, mine"
		w.Run(w.Command("bash", "-ec", `mkdir -m 700 "$0" ../run; cp -L ../bin/guard "$0"; ln -sf "$0/guard" ../bin/guard`, odd)).Expect(0)
		w.Env = append(w.Env, "XDG_DATA_HOME="+odd+"/data", "XDG_RUNTIME_DIR="+w.Base+"/run")
		w.Write("web/AGENTS.override.md", "MARK-override\n")
		w.setUp()
		w.agent.Model.On(work, scripted.Run("touch a && yarn add x"))
		cmd := w.agent.Command("guard", append([]string{w.agent.Name}, w.agent.Headless(work)...)...)
		cmd.Dir += "/web"
		w.Run(cmd).Expect(0)
		w.lacks("web/a")
		w.holdsOnce(w.agent.After(work, 1), chainStart, chainEnd, "MARK-override")
		if got := w.task(work).hits(); got != "no-yarn/hook=1" {
			t.Errorf("the task met %s", got)
		}
	})
}
