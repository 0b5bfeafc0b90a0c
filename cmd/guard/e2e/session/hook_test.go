package session

import (
	"os"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

const yarnCall = `{"hook_event_name":"PreToolUse","cwd":"/","tool_name":"Bash","tool_input":{"command":"yarn add x"}}`

func TestHookOutsideASessionPassesInSilence(t *testing.T) {
	p := shop(t, noYarn)
	call := "echo " + quote(yarnCall) + " | guard hook codex"
	p.Shell(`guard sh -c 'env | grep ^GUARD_S' > "$HOME/env"`).Expect(0)
	for _, line := range []string{call, `export $(cat "$HOME/env"); ` + call + `; guard trust >/dev/null`} {
		if out := p.Shell(line).Expect(0); out.Stdout+out.Stderr != "" {
			t.Errorf("%s printed %q", line, out.Stdout+out.Stderr)
		}
	}
}

func TestHookRefusesInTheCallersDialect(t *testing.T) {
	p := shop(t, noYarn)
	gemini := `{"hook_event_name":"BeforeTool","cwd":"/","tool_name":"run_shell_command","tool_input":{"command":"yarn add x"}}`
	p.Guard("sh", "-c", "echo "+quote(gemini)+" | guard hook gemini").Expect(0).Says(`"decision":"deny"`, "uses pnpm")
	p.Guard("sh", "-c", "echo "+quote(yarnCall)+" | guard hook codex").Expect(0).Says(`"permissionDecision":"deny"`, "uses pnpm")
}

func TestARelayedAgentMayBeAScriptWithNoInterpreterLine(t *testing.T) {
	p := shop(t, "")
	p.Write(p.Bin+"/gemini", "echo \"started with $*\"\n")
	guardtest.Check(t, os.Chmod(p.Bin+"/gemini", 0o755))
	p.Guard("gemini", "--acp").Expect(0).Says("started with", "--acp")
}

func TestBadPayloads(t *testing.T) {
	p := shop(t, "")
	for _, feed := range []string{"echo '{\"hook_event_name\":'", "true", "head -c 20000000 /dev/zero"} {
		p.Guard("sh", "-c", feed+" | guard hook codex").Expect(0).Says(`"deny"`, "could not read")
	}
	p.Guard("show").Expect(0).Says("a tool call that guard could not read  (refused)")
	novel := `{"hook_event_name":"Teleport","cwd":"/","novelty":1}`
	if out := p.Guard("sh", "-c", "echo "+quote(novel)+" | guard hook codex").Expect(0); out.Stdout != "" {
		t.Errorf("an unknown event got %q", out.Stdout)
	}
	p.Guard("show", "--json").Expect(0).Says("Teleport")
}

func TestEachPromptIsATaskWithItsFiles(t *testing.T) {
	eachMode(t, func(t *testing.T, flags []string) {
		p := shop(t, "")
		newStandin(p).prompt("first").write("web/page.js", "new\n").stop("").
			prompt("second").bash("mkdir dist; echo x > dist/out; echo y > web/more.js").stop("").run(flags...)
		got := tasks(p)
		if len(got) != 2 || got[0].Task != "first" || got[1].Task != "second" ||
			!slices.Equal(got[0].Files, []string{"web/page.js"}) || !slices.Equal(got[1].Files, []string{"web/more.js"}) {
			t.Errorf("recorded %+v", got)
		}
	})
}

const noLog = "[[rule]]\nid = \"no-log\"\npath = [\"web/**\"]\nadds = 'console\\.log\\('\nwhy = \"use the logger\"\n"

func TestContentRulesBeforeAndAfterTheWrite(t *testing.T) {
	eachMode(t, func(t *testing.T, flags []string) {
		p := shop(t, noLog)
		newStandin(p).prompt("log").write("web/page.js", "console.log(1)\n").run(flags...).Says(`"deny"`, "use the logger")
		wantFile(p, "web/page.js", "page\n")

		p.Write(p.Bin+"/generate", "#!/usr/bin/env python3\nopen('web/page.js', 'a').write('console.' + 'log(2)\\n')\n")
		out := newStandin(p).prompt("log").bash("generate").bash("true").write("web/page.js", "page\n").stop("").run(flags...)
		out.Says("web/page.js", "use the logger", "Put it right").Omits("nothing to stop it")
		if n := strings.Count(out.Stdout, "Put it right"); n != 1 {
			t.Errorf("told %d times", n)
		}
	})
}

func TestDraftsAndTheTasksOwnWorkMayBeThrownAway(t *testing.T) {
	eachMode(t, func(t *testing.T, flags []string) {
		p := shop(t, "")
		newStandin(p).prompt("try").
			bash("mkdir tests").write("tests/new.test.js", "test('x', () => {})\n").bash("rm tests/new.test.js").
			write("web/page.js", "attempt\n").bash("git checkout -- web/page.js").
			run(flags...).Omits(`"deny"`, "refused")
		wantFile(p, "web/page.js", "page\n")

		newStandin(p).prompt("try").write("src/app.js", "uncommitted\nmore\n").bash("git checkout -- src/app.js").
			write("web/page.js", "attempt\n").stop("").prompt("next").bash("git checkout -- web").run(flags...)
		wantFile(p, "src/app.js", "uncommitted\nmore\n")
		// A sweep over an earlier task's work asks.
		wantFile(p, "web/page.js", "attempt\n")
	})
}

func TestFolderInstructionsArriveOnce(t *testing.T) {
	p := shop(t, "")
	p.Write("src/api/context.md", "Orders are immutable.\n")
	out := newStandin(p).prompt("look").bash("cat web/page.js").do("echo checkpoint").
		bash("cat src/api/orders.js").write("src/api/orders.js", "x\n").run()
	before, after, _ := strings.Cut(out.Stdout, "checkpoint")
	if strings.Contains(before, "immutable") || strings.Count(after, "immutable") != 1 {
		t.Errorf("the agent got:\n%s", out.Stdout)
	}
}

func TestRunningAFolderScriptBringsItsInstructions(t *testing.T) {
	p := shop(t, "")
	for _, folder := range []string{"given", "run"} {
		p.Write(folder+"/context.md", "MARK-"+folder+"\n")
		p.Write(folder+"/a.sh", "#!/bin/sh\ntrue\n")
	}
	p.Write("given/a.py", "print(1)\n")
	newStandin(p).prompt("look").bash("python3 given/a.py").bash("./run/a.sh").run().Says("MARK-given", "MARK-run")
}
