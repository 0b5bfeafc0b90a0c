package policy_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

const gated = `[commit]
checks  = 'echo run >>"$HOME/runs"; ! grep -n broken app.txt'
message = '^fix: '
`

func trusted(t *testing.T, policy string) *guardtest.Project {
	t.Parallel()
	p := guardtest.New(t)
	p.Write(policyFile, policy)
	p.Write("app.txt", "first\n")
	p.Write(".gitignore", "dist/\n")
	p.Commit("first")
	p.Guard("trust").Expect(0)
	return p
}

func session(p *guardtest.Project, line string, flags ...string) guardtest.Result {
	return p.Guard(append(flags, "run", "--", "bash", "-c", line)...)
}

func expectLog(p *guardtest.Project, want string) {
	p.T.Helper()
	if got := strings.ReplaceAll(p.Git("log", "--format=%s"), "\n", ", "); got != want {
		p.T.Errorf("log %q, want %q", got, want)
	}
}

// hook returns a line that sends guard what an agent's hook would.
func hook(p *guardtest.Project, event, command string) string {
	input, _ := json.Marshal(command)
	name := p.Home + "/" + event + ".json"
	p.Write(name, `{"hook_event_name":"`+event+`","cwd":"`+p.Dir+`","tool_name":"Bash","tool_use_id":"1","tool_input":{"command":`+
		string(input)+`}}`)
	return "guard hook codex <" + name
}

func TestChecksSeeTheMomentOfTheCommit(t *testing.T) {
	p := trusted(t, gated)
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\necho own hook ran\n")
	session(p, "echo broken >app.txt && git commit -am 'fix: no'").Says("commit-check", "1:broken").Omits("own hook ran")
	p.Write("Makefile", "ship:\n\tgit commit -qam 'fix: no'\n")
	session(p, "make ship").Expect(2).Says("commit-check")
	session(p, "git -c alias.ci=commit ci -am 'fix: no'").Says("commit-check")
	expectLog(p, "first")

	p.Write(p.Home+"/runs", "")
	session(p, "echo good >app.txt && git commit -qam 'fix: a' && git commit -q --amend -m 'fix: b'").Expect(0).Says("own hook ran")
	expectLog(p, "fix: b, first")
	if runs := p.Read(p.Home + "/runs"); runs != "run\n" {
		t.Errorf("the check ran again on the same tree: %q", runs)
	}
	session(p, "cd $(mktemp -d) && git init -q && git commit -q --allow-empty -m scratch").Expect(0)
}

func TestChecksRunInTheWorktreeOfTheCommit(t *testing.T) {
	p := trusted(t, gated)
	p.Git("worktree", "add", "-q", "../second")
	session(p, "echo broken >../second/app.txt; git -C ../second commit -am 'fix: no'").Says("1:broken")
}

func TestMessages(t *testing.T) {
	p := trusted(t, gated)
	session(p, "git commit --allow-empty -m oops").Says("commit-message", `"oops"`)
	session(p, hook(p, "PreToolUse", "touch a && git commit -m \"$(cat <<'END'\noops\nEND\n)\"")).Says(`"deny"`, "commit-message")
	expectLog(p, "first")

	const line = "date | git commit -q --allow-empty -F -"
	after := session(p, hook(p, "PreToolUse", line)+"; "+line+"; "+hook(p, "PostToolUse", line)).Expect(0)
	if !strings.Contains(after.Stdout, "git commit --amend") {
		t.Errorf("the agent is not told afterwards:\n%s%s", after.Stdout, after.Stderr)
	}
	session(p, line).Says("commit-message")
}

func TestCommitStandsAloneWithoutTheKernel(t *testing.T) {
	p := trusted(t, gated)
	const line = "echo broken >app.txt && git commit -am 'fix: x'"
	session(p, hook(p, "PreToolUse", line)).Expect(0).Omits("deny")
	session(p, hook(p, "PreToolUse", line), "--no-kernel").Says(`"deny"`, "a command of its own")
	p.Write("app.txt", "broken\n")
	session(p, hook(p, "PreToolUse", "git commit -am 'fix: x' && git log"), "--no-kernel").Says(`"deny"`, "1:broken")
}

func TestCheckIsNoWayOut(t *testing.T) {
	p := trusted(t, "[commit]\nchecks = 'sh test.sh'\n")
	session(p, "echo 'echo KEY=1 >.env' >test.sh; git add -A; git commit --allow-empty -m x").Says("commit-check", ".env")
	if p.Exists(".env") {
		t.Error("a check wrote a protected file")
	}
}

func TestSlowCheckHoldsUpOnlyItsCommit(t *testing.T) {
	p := trusted(t, "[commit]\nchecks = 'touch ~/started; until test -e ~/done; do sleep 0.05; done'\n")
	session(p, "git commit -q --allow-empty -m x & until test -e ~/started; do sleep 0.05; done; touch ~/done; wait $!").Expect(0)
	expectLog(p, "x, first")
}

func TestCheckTimesOut(t *testing.T) {
	p := trusted(t, "[commit]\nchecks = 'sleep 600 & sleep 600'\ntimeout = '1s'\n")
	session(p, "git commit --allow-empty -m x").Says("timed out after 1s")
	expectLog(p, "first")
}

func TestScriptsSeeOnlyWhatTheAgentProposed(t *testing.T) {
	p := trusted(t, "")
	p.Write(".guard/hooks/pre-command-check.sh", refusing("rm -rf"))
	p.Write(".guard/hooks/pre-write-check.sh", refusing("vendor/"))
	p.Write("vendor/a", "upstream\n")
	p.Write("Makefile", "build:\n\trm -rf dist; mkdir dist; for i in 1 2 3; do touch dist/$$i; done\n")
	p.Write(p.Bin+"/agent", "#!/bin/sh\nfor line; do bash -c \"$line\"; done\n")
	p.Guard("trust").Expect(0)

	p.Guard("agent", "make build").Expect(0).Omits("refused")
	if seen := p.Read(p.Home + "/seen"); !slices.Contains(strings.Split(seen, "\n"), "make build") ||
		strings.Contains(seen, "dist") || !p.Exists("dist/3") {
		t.Errorf("the scripts saw:\n%s", seen)
	}
	p.Guard("agent", "rm -rf dist").Says("the team forbids rm -rf")
	p.Guard("agent", "cd vendor; echo patched >a").Says("the team forbids vendor/")
	if !p.Exists("dist/3") || p.Read("vendor/a") != "upstream\n" {
		t.Error("a refused action took effect")
	}
}

func TestReasonsReachARealAgentsModel(t *testing.T) {
	p := trusted(t, gated)
	p.Write(".guard/hooks/pre-command-check.sh", refusing("rm -rf"))
	p.Write(".guard/hooks/pre-write-check.sh", refusing("vendor/"))
	p.Write("Makefile", "clean:\n\trm -rf dist\n")
	p.Write("dist/a", "")
	p.Guard("trust").Expect(0)
	claude := agenttest.New(p, "claude")
	claude.Model.On("ship it",
		scripted.Run("rm -rf dist"),
		scripted.Write(p.Path("vendor/a"), "patched\n"),
		scripted.Run("echo broken >app.txt && git commit -am 'fix: no'"),
		scripted.Run("make clean && echo good >app.txt && git commit -am 'fix: yes'"))
	claude.Guard(claude.Headless("ship it")...).Expect(0)
	for step, want := range []string{"the team forbids rm -rf", "the team forbids vendor/", "1:broken"} {
		if news := claude.After("ship it", step+1).News; !strings.Contains(news, want) {
			t.Errorf("after step %d the model lacks %q:\n%s", step+1, want, news)
		}
	}
	expectLog(p, "fix: yes, first")
	if seen := p.Read(p.Home + "/seen"); strings.Count(seen, "make clean") != 1 || p.Exists("dist") || p.Exists("vendor/a") {
		t.Errorf("the scripts saw:\n%s", seen)
	}
}
