package session

import (
	"testing"
)

func TestShellInterceptorJudgesTheWholeLine(t *testing.T) {
	p := shop(t, noYarn)
	for _, shell := range []string{`"$SHELL" -c`, "bash -lc", "sh -ec", "zsh -c", "bash -o pipefail -c"} {
		p.Guard("--no-kernel", "/bin/sh", "-c", shell+" 'touch a && yarn add x'").Expect(126).Says("this repository uses pnpm")
	}
	if p.Exists("a") {
		t.Error("part of a refused line ran")
	}
	for _, got := range wantHits(p, 5) {
		if got.Interceptor != "shell" {
			t.Errorf("recorded %+v", got)
		}
	}
}

func TestShellInterceptorIsInvisibleToAllowedWork(t *testing.T) {
	p := shop(t, "")
	p.Write("build.sh", "#!/usr/bin/env bash\necho \"script $1\"\n")
	script := `f() { echo function; }; export -f f
		echo piped | bash -c 'cat; f; echo "$0 [$1]"; exit 7' name ''; echo "status $?"
		echo 'echo stdin' | sh; ./build.sh arg; "$SHELL" -c 'echo "${BASH_VERSION:+bash}"'`
	bare, guarded := p.Shell(script).Expect(0), p.Guard("--no-kernel", "/bin/bash", "-c", script).Expect(0)
	if guarded.Stdout != bare.Stdout || guarded.Stderr != "" {
		t.Errorf("guarded: %q and %q\nbare: %q", guarded.Stdout, guarded.Stderr, bare.Stdout)
	}
}

func TestShellsStillWorkAfterTheSession(t *testing.T) {
	p := shop(t, "")
	p.Shell(`guard --no-kernel /bin/bash -c 'export -p' > "$HOME/env"; . "$HOME/env"; "$SHELL" -c 'echo one'; sh -c 'echo two'`).
		Expect(0).Says("one\ntwo\n")
}

func TestAuditReportsWhatNothingStopped(t *testing.T) {
	p := shop(t, "")
	p.Guard("--no-kernel", "/bin/sh", "-c", "echo x >> "+workflow+"; echo KEY=22 > .env; echo y > web/page.js").Expect(0).
		Says("nothing to stop it", workflow+" was changed", ".env was changed").Omits("web/page.js")
	for _, got := range wantHits(p, 2) {
		if got.Interceptor != "audit" {
			t.Errorf("recorded %+v", got)
		}
	}
}

func TestAuditLeavesGitsWorkAndPeoplesEditsAlone(t *testing.T) {
	eachMode(t, func(t *testing.T, flags []string) {
		p := shop(t, "")
		p.Git("switch", "-qc", "other")
		p.Write(workflow, "on: other\n")
		p.Git("commit", "-qm", "other", workflow)
		p.Git("switch", "-q", "main")
		newStandin(p).prompt("switch").bash("git switch -q other").stop("").run(flags...).Omits("nothing to stop it")
		wantFile(p, workflow, "on: other\n")
		wantHits(p, 0)

		_, wait := background(p, newStandin(p).prompt("think").bash("true").pause("thinking").stop("").args(flags...)...)
		reached(p, "thinking")
		p.Write(workflow, "on: a person's edit\n")
		resume(p, "thinking")
		wait()
		wantHits(p, 0)
	})
}

func TestTheLaunchedCommandIsJudgedWithoutTheKernel(t *testing.T) {
	p := shop(t, noYarn)
	refused := [][]string{
		{"git", "reset", "--hard"},
		{"rm", "-rf", "src"},
		{"cp", "web/page.js", ".env"},
		{"sh", "-c", "touch a && yarn add x"},
		{"/bin/sh", "-c", "guard git reset --hard"},
	}
	for _, command := range refused {
		p.Guard(append([]string{"run", "--no-kernel", "--"}, command...)...).Expect(126).Says("guard: refused").Omits("hint")
	}
	wantFile(p, "src/app.js", "uncommitted\n")
	wantFile(p, ".env", "KEY=1\n")
	if p.Exists("a") {
		t.Error("part of a refused line ran")
	}
	wantHits(p, len(refused))

	w := p.Terminal("bash", "-c", `guard --no-kernel sh -c 'sh -c "git reset --hard"'`)
	w.Answer("y")
	w.Expect(0)
	wantFile(p, "src/app.js", "one\n")
	wantHits(p, len(refused)+1)
}

func TestHookScriptsAreNotShownTheInsideOfALaunchedBuild(t *testing.T) {
	eachMode(t, func(t *testing.T, flags []string) {
		p := shop(t, "")
		p.Write(".guard/hooks/pre-command", "#!/bin/sh\ncase $1 in *'rm -rf'*) echo not that; exit 1 ;; esac\n")
		p.Guard("trust").Expect(0)
		for _, name := range []string{"npm", "some-agent"} {
			p.Write(p.Bin+"/"+name, "#!/bin/sh\nsh -c 'rm -rf dist'\n")
		}
		p.Guard(append(flags, "npm", "run", "clean")...).Expect(0)
		p.Guard(append(flags, "bash", "-c", "npm run clean; exit")...).Expect(0)
		p.Guard(append(flags, "some-agent")...).Expect(126).Says("not that")
	})
}
