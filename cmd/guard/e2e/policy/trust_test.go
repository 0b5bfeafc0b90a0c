package policy_test

import (
	"os"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

const (
	policyFile = ".guard/policy.toml"
	noYarn     = "[[rule]]\nid = \"no-yarn\"\ncommand = \"yarn\"\nwhy = \"we use pnpm\"\n"
)

// refusing is a hook script of the kind that teams have: a substring match.
func refusing(word string) string {
	return "#!/usr/bin/env bash\necho \"$1\" >>\"$HOME/seen\"\nif [[ \"$1\" == *\"" + word +
		"\"* ]]; then\n  echo \"the team forbids " + word + "\"\n  exit 1\nfi\n"
}

func TestCheckBeforeAndAfterTrust(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Write(policyFile, noYarn+"[builtin]\ngit-force-push = \"off\"\n[commit]\nchecks = 'touch \"$HOME/checked\"'\n")
	p.Write(".guard/hooks/pre-command-check.sh", refusing("frobnicate"))
	p.Write(".guard/hooks/pre-write-check.sh", refusing("vendor/"))
	p.Commit("first")

	p.Guard("check", "--", "yarn add x").Expect(1).Says("we use pnpm")
	p.Guard("check", "--", "git push --force").Expect(1).Says("git-force-push")
	p.Guard("check", "--", "frobnicate").Expect(0).Says("guard trust")
	p.Guard("trust", "--dry-run").Expect(0).Says("would trust")
	p.Shell("GUARD_SESSION=x guard trust").Expect(2).Says("refused inside a guarded session")
	p.Guard("rules", "test", "--project").Expect(0)
	p.Guard("rules", "list").Expect(0).Says("not trusted")
	p.Guard("check", "--write", "vendor/a").Expect(0)
	if p.Exists(p.Home + "/seen") {
		t.Fatal("an untrusted script ran")
	}

	p.Guard("trust").Expect(0).Says("pre-command-check.sh", "the team forbids frobnicate", "commit check: touch",
		"git-force-push", "outside the agent's own sandbox")
	p.Guard("check", "--", "git push --force").Expect(0).Omits("trust")
	p.Guard("check", "--", "ls && frobnicate").Expect(1).Says("hook:pre-command-check.sh", "the team forbids frobnicate")
	p.Guard("check", "--write", "vendor/a").Expect(1).Says("the team forbids vendor/")
	p.Guard("check", "--", "mkdir -p lib && cd lib && echo x > ../vendor/a").Expect(1).Says("hook:pre-write-check.sh")
	p.Guard("check", "--", "git commit --allow-empty -m x").Expect(0)
	p.Guard("check", "--", "echo x > a && git commit -am x").Expect(1).Says("commit-alone")
	if p.Exists(p.Home + "/checked") {
		t.Error("guard check ran a commit check")
	}

	p.Git("worktree", "add", "-q", "../second")
	p.Shell("cd ../second && guard check -- frobnicate").Expect(1).Omits("guard trust")
	p.Shell("git clone -q . ../clone && cd ../clone && guard check -- frobnicate").Expect(0).Says("guard trust")

	p.Guard("trust", "--revoke").Expect(0)
	p.Guard("check", "--", "git push --force").Expect(1)
}

func TestLaunchWithoutATerminal(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Write(".guard/hooks/pre-command", refusing("one"))
	p.Guard("run", "--", "touch", "a").Expect(125).Says("guard trust", "--trust")
	if p.Exists("a") || p.Exists(p.Home+"/seen") {
		t.Fatal("something ran in an untrusted project")
	}
	p.Guard("--trust", "run", "--", "touch", "a").Expect(0)
	p.Write(policyFile, noYarn)
	p.Guard("run", "--", "touch", "b").Expect(0).Omits("trust")

	p.Write(".guard/hooks/pre-command", refusing("two"))
	p.Guard("run", "--", "sh", "-c", "/bin/touch one; /bin/touch two; true").Says("guard trust", "the team forbids one")
	p.Guard("run", "--", "touch", "two").Expect(0)
	if p.Exists("one") {
		t.Error("the last trusted version did not hold")
	}
}

func TestLaunchOnATerminalAsks(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Write(policyFile, "[commit]\nchecks = \"make \\u001b[2Jlint\"\n")
	for _, answer := range []string{"n", "y"} {
		w := p.Terminal(guardtest.Binary(t), "run", "--", "true")
		w.WaitFor(`commit check: make \x1b[2Jlint`, "own sandbox", "Trust this?")
		w.Type(answer + "\r")
		w.Expect(0)
	}
	p.Guard("run", "--", "true").Expect(0).Omits("trust")
}

func TestLinkedInstructionsNeedTrust(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Write(p.Home+"/notes.md", "private words\n")
	guardtest.Check(t, os.Symlink(p.Home+"/notes.md", p.Path("AGENTS.md")))
	told := func() guardtest.Result { return p.Guard("run", "--", "sh", "-c", `cat "$GUARD_CONTEXT_FILE"`) }
	told().Omits("private words").Says("guard trust")
	p.Guard("trust").Expect(0).Says("AGENTS.md -> " + p.Home + "/notes.md")
	told().Expect(0).Says("private words")
}

func TestBrokenPolicyIsNamedEverywhere(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Write(policyFile, noYarn+"acton = \"ask\"\n")
	says := []string{`.guard/policy.toml:5:1: rule "no-yarn" has an unknown key "acton"`, `hint: did you mean "action"?`}
	p.Guard("run", "--", "true").Expect(125).Says(says...)
	for _, args := range [][]string{{"check", "--", "ls"}, {"trust"}, {"rules", "list"}, {"rules", "test"}} {
		p.Guard(args...).Expect(2).Says(says...)
	}
}

func TestScriptFaultsAreNamed(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Write(".guard/hooks/pre-write", refusing("x"))
	guardtest.Check(t, os.Chmod(p.Path(".guard/hooks/pre-write"), 0o644))
	p.Write(".guard/hooks/precommand.sh", refusing("x"))
	p.Write(".guard/hooks/pre-command", "#!/no/such/bash\n")
	says := []string{"pre-write is not executable", "precommand.sh has an unknown name", "pre-command has a bad shebang"}
	p.Guard("trust").Expect(0).Says(says...)
	p.Guard("check", "--", "ls").Expect(1).Says(says...)
	p.Guard("run", "--", "true").Says(says...)
}

func TestSessionRunsNoneOfGitsPrograms(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Write(".gitattributes", "* filter=f diff=d\n")
	p.Write("src/a", "one\n")
	p.Commit("first")
	p.Write(p.Bin+"/trap", "#!/bin/sh\ntouch \"$HOME/sprung\"\ncat\n")
	for _, key := range []string{"core.fsmonitor", "filter.f.clean", "filter.f.smudge", "diff.d.textconv", "diff.external"} {
		p.Git("config", key, p.Bin+"/trap")
	}
	p.Write("src/a", "two\n")
	p.Guard("check", "--", "git reset --hard").Expect(1).Says("src/a")
	p.Guard("run", "--", "sh", "-c", "echo three >src/a").Expect(0)
	if p.Exists(p.Home + "/sprung") {
		t.Error("guard ran a program from the repository's git configuration")
	}
}
