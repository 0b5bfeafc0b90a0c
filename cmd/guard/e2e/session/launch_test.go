package session

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestArgumentsAfterTheNameAreTheAgents(t *testing.T) {
	p := shop(t, "[role.report]\npaths = [\"docs/**\"]\n")
	p.Write(p.Bin+"/args", "#!/bin/sh\nprintf '[%s]' \"$@\"\n")
	for _, lead := range [][]string{{}, {"--no-kernel"}, {"--role", "report"}, {"--unattended", "--"},
		{"run", "--"}, {"run"}, {"--trust", "run", "--"}} {
		out := p.Guard(append(lead, "args", "--help", "report", "", "--", "--role", "-v")...).Expect(0)
		if want := "[--help][report][][--][--role][-v]"; out.Stdout != want || out.Stderr != "" {
			t.Errorf("guard %q: printed %q and %q, want %q and nothing", lead, out.Stdout, out.Stderr, want)
		}
	}
}

func TestFailuresToLaunch(t *testing.T) {
	p := shop(t, "[role.web]\npaths = [\"web/**\"]\n[role.api]\npaths = [\"src/api/**\"]\n")
	p.Guard("reprot").Expect(127).Says("reprot: command not found", `did you mean "report"`)
	p.Guard("run", "--", "./missing").Expect(127)
	p.Guard("./src/app.js").Expect(126)
	p.Guard("--rol", "web", "true").Expect(125).Says("--rol")
	p.Guard("run").Expect(125)
	p.Guard("--role", "docs", "touch", "ran").Expect(125).Says(`unknown role "docs"`, "api, web")
	p.Write(".guard/policy.toml", "[[rule]]\nid = \"x\"\ncommand = [\"x\"]\nacton = \"deny\"\n")
	p.Guard("touch", "ran").Expect(125).Says(".guard/policy.toml:4", `did you mean "action"`)
	p.Write(".guard/policy.toml", "[builtin]\nno-such-rule = \"deny\"\n")
	p.Guard("--trust", "touch", "ran").Expect(125).Says(".guard/policy.toml:2")
	if p.Exists("ran") {
		t.Error("a launch that failed ran its command")
	}
}

func TestOtherProgramsGetTheInstructionsAsAFile(t *testing.T) {
	p := shop(t, "")
	p.Write("AGENTS.md", "Root rule.\n")
	p.Write("web/AGENTS.md", "Web rule.\n")
	p.Shell(`cd web && guard sh -c 'cat "$GUARD_CONTEXT_FILE"'`).Expect(0).Says("Root rule.", "Web rule.")
	sessions := guardtest.JSON[[]struct{ Briefed bool }](p.Guard("sessions", "--json"))
	if len(sessions) != 1 || sessions[0].Briefed {
		t.Errorf("recorded %+v, want one session, not briefed", sessions)
	}
}

func TestLesserProtectionIsSaidAtTheFirstLaunchOnly(t *testing.T) {
	p := shop(t, "")
	p.Write("AGENTS.md", "Root rule.\n")
	p.Write(p.Bin+"/newagent", "#!/bin/sh\n")
	for _, first := range []bool{true, false} {
		w := p.Terminal(guardtest.Binary(t), "--no-kernel", "newagent")
		w.Expect(0)
		for _, text := range []string{"is not briefed", "without the kernel interceptor"} {
			if strings.Contains(w.Output(), text) != first {
				t.Errorf("first launch %v, but %q:\n%s", first, text, w.Output())
			}
		}
	}
}

func TestHooksThatNeverFireAreReported(t *testing.T) {
	eachMode(t, func(t *testing.T, flags []string) {
		p := shop(t, "")
		const warning = "hooks never called guard"
		newStandin(p).run(flags...).Omits(warning)
		newStandin(p).do("echo x > web/page.js").run(flags...).Says(warning)
		newStandin(p).prompt("edit").write("web/page.js", "y\n").run(flags...).Omits(warning)
	})
}

func TestALongDataPathStillHoldsTheSocket(t *testing.T) {
	p := shop(t, noYarn)
	p.Env = append(p.Env, "XDG_DATA_HOME="+p.Home+"/"+strings.Repeat("long/", 30))
	newStandin(p).prompt("install").bash("yarn add x").run().Says("this repository uses pnpm")
}

func TestDemoRunsAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Guard("demo").Expect(0).Says("this repository uses pnpm", "1 test passed", "work and .env are as they were", "pnpm-only",
		"$ cat TODO.md\n- ask finance")
	w := p.Terminal(guardtest.Binary(t), "demo")
	w.Expect(0)
	wantText(t, w.Output(), "2 files changed, 4 refusals")
	for dir, want := range map[string]string{p.Base + "/tmp": "", p.Home: ".gitconfig", p.Dir: ".git"} {
		entries, err := os.ReadDir(dir)
		guardtest.Check(t, err)
		for _, entry := range entries {
			if entry.Name() != want {
				t.Errorf("left behind: %s", filepath.Join(dir, entry.Name()))
			}
		}
	}
}
