package agents_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

// awkwardly prepares a launch with zsh, from the subfolder web, by way of a link.
func (w workshop) awkwardly(guardFlags []string, args []string) *exec.Cmd {
	link := w.Base + "/elsewhere/link"
	guardtest.Check(w.T, os.MkdirAll(w.Base+"/elsewhere", 0o755))
	guardtest.Check(w.T, os.Symlink(w.Path("web"), link))
	w.Write(w.Home+"/.zshenv", "PATH="+w.Bin+":$PATH\n")
	cmd := w.agent.Command("guard", slices.Concat(guardFlags, []string{w.agent.Name}, args)...)
	cmd.Dir, cmd.Env = link, append(cmd.Env, "PWD="+link, "SHELL="+guardtest.Tool(w.T, "zsh"))
	return cmd
}

func (w workshop) markInstructions() {
	w.marked("AGENTS.md", "Follow @docs/style.md")
	w.marked("docs/style.md", "")
	w.marked("web/AGENTS.md", "")
	w.marked("api/AGENTS.md", "")
	w.Write("api/a.txt", "a\n")
	w.Write("tests/a_test.go", "package a\n")
	w.Git("add", "AGENTS.md", "docs", "web", "api", "tests")
	w.Git("commit", "-qm", "Instruct")
}

func TestSandboxedInAWorktreeOfItsOwn(t *testing.T) {
	each(t, []string{"codex", "claude", "gemini", "copilot"}, func(t *testing.T, w workshop) {
		w.markInstructions()
		// The new worktree will not have this.
		w.marked("web/AGENTS.override.md", "")
		w.Write("web/AGENTS.md", "")
		w.Git("commit", "-qm", "Empty", "web/AGENTS.md")
		flags := append([]string{"--worktree=feature"}, w.sandboxOn()...)
		switch w.agent.Name {
		case "codex":
			flags = []string{"--worktree"}
		case "gemini":
			w.addGeminiSetting("{", `"experimental": {"worktrees": true}`)
		}
		w.setUp()
		// Codex keeps to the subfolder, and the others go to the worktree's root.
		up := map[string]string{"codex": "../"}[w.agent.Name]
		w.agent.Model.On(work, scripted.Run("touch a && yarn add x"), scripted.Run("rm "+up+"migrations/001.sql"),
			scripted.Run("echo made > made && cat "+up+"api/a.txt made && git rev-parse --git-dir"), w.stray())
		w.Run(w.awkwardly(nil, w.agent.Headless(work, flags...))).Expect(0)
		w.hears(work, 3, "a\nmade\n", ".git/worktrees/")
		w.lacks("made", "web/made")
		w.wasConfined(4)
		w.receiptIsTrue(w.agent.After(work, 3), "AGENTS.md", "docs/style.md", "web/AGENTS.override.md", "api/AGENTS.md")
		if got := w.task(work).hits(); got != "migrations/hook=1 no-yarn/hook=1" {
			t.Errorf("the task met %s", got)
		}
	})
}

// With this variable Claude sandboxes every command, and first touches each file that it will mask.
func TestClaudeScrubbingItsCommands(t *testing.T) {
	for _, flag := range []string{"--unattended", "--no-kernel"} {
		t.Run(flag, func(t *testing.T) {
			w := newWorkshop(t, "claude")
			w.Env = append(w.Env, "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB=1")
			w.Write(".env.local", "KEY=mine\n")
			w.agent.Model.On(work, scripted.Run("echo made > made"), scripted.Write(w.Path(".env.test"), "KEY=1\n"))
			w.guardWith(flag, w.agent.Headless(work, w.sandboxOn()...)).Expect(0).Omits("was created")
			w.holds("made", "made\n")
			w.holds(".env.local", "KEY=mine\n")
			w.holds(".env.test", "")
			if got := w.task(work); got.hits() != "env-file/hook=1" || !slices.Equal(got.Files, []string{"made"}) {
				t.Errorf("the task is recorded as %+v", got)
			}
		})
	}
}

func TestClaudeLeavesItsWorktrees(t *testing.T) {
	leave := scripted.Call("ExitWorktree", `{"action": "remove", "discard_changes": true}`)
	flags := []string{"-w", "feature", "--allowedTools", "Bash,Agent,ExitWorktree"}
	t.Run("clean", func(t *testing.T) {
		w := newWorkshop(t, "claude")
		w.markInstructions()
		w.agent.Model.On(errand, scripted.Run("pwd"))
		w.agent.Model.On(work, scripted.Call("Agent", `{"description": "help", "prompt": "`+errand+
			`", "subagent_type": "general-purpose", "isolation": "worktree", "run_in_background": false}`), leave)
		w.agent.Guard(w.agent.Headless(work, flags...)...).Expect(0)
		w.hears(errand, 1, ".claude/worktrees/agent-")
		left, _ := os.ReadDir(w.Path(".claude/worktrees"))
		if got := w.task(work).hits(); got != "" || len(left) > 0 {
			t.Errorf("the task met %q, and left %v", got, left)
		}
	})
	t.Run("at exit", func(t *testing.T) {
		w := newWorkshop(t, "claude")
		w.markInstructions()
		w.agent.Model.On(work, scripted.Say("all done today"))
		s := w.open(work, "-w")
		s.idle("all done today")
		s.quit()
		if left, _ := os.ReadDir(w.Path(".claude/worktrees")); len(left) > 0 || !strings.Contains(s.Output(), "0 refusals") {
			t.Errorf("it left %v:\n%s", left, s.Screen())
		}
	})
	t.Run("with a person's work", func(t *testing.T) {
		w := newWorkshop(t, "claude")
		w.Git("worktree", "add", "-q", "-b", "worktree-feature", ".claude/worktrees/feature")
		w.Write(".claude/worktrees/feature/notes.txt", "a day's work\n")
		w.agent.Model.On(work, leave)
		w.guardWith("--no-kernel", w.agent.Headless(work, flags...)).Expect(0)
		w.hears(work, 1, "guard: refused", "notes.txt")
		w.holds(".claude/worktrees/feature/notes.txt", "a day's work\n")
	})
}

func TestClaudesPowerShell(t *testing.T) {
	w := newWorkshop(t, "claude")
	w.Env = append(w.Env, "CLAUDE_CODE_USE_POWERSHELL_TOOL=1")
	w.agent.Model.On(work, scripted.Call("PowerShell", `{"command": "git reset --hard"}`),
		scripted.Call("PowerShell", `{"command": "Remove-Item -Recurse -Force .\\migrations"}`))
	w.guardWith("--no-kernel", w.agent.Headless(work)).Expect(0)
	w.hears(work, 1, "git-discard")
	w.hears(work, 2, whyMigration)
}

func TestGeminiEditsTheFileThatGuardJudged(t *testing.T) {
	w := newWorkshop(t, "gemini")
	w.setUp()
	w.agent.Model.On(work, scripted.Edit("001.sql", "table a", "table b"), scripted.Write("@migrations/001.sql", "gone\n"),
		scripted.Edit("b.txt", "b", "c"), scripted.Write("@lib/new.txt", "new\n"))
	w.guardWith("--no-kernel", w.agent.Headless(work)).Expect(0)
	w.holds("migrations/001.sql", "create table a;\n")
	w.hears(work, 1, whyMigration)
	w.hears(work, 2, whyMigration)
	if got := w.task(work).Files; !slices.Equal(got, []string{"lib/b.txt", "lib/new.txt"}) {
		t.Errorf("the task changed %q", got)
	}
}
