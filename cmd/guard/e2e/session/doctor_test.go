package session

import (
	"os"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

type check struct{ Name, Status, Detail, Fix string }

// doctor keeps the user's own agents off PATH: it may start those that it finds.
func doctor(p *guardtest.Project, lead string, status int) []check {
	p.T.Helper()
	for _, tool := range []string{"git", "sh", "bash"} {
		_ = os.Symlink(guardtest.Tool(p.T, tool), p.Bin+"/"+tool)
	}
	return guardtest.JSON[[]check](p.Shell("PATH=" + p.Bin + "; " + lead + " guard doctor --json").Expect(status))
}

func wantCheck(t *testing.T, checks []check, name, status, text string) {
	t.Helper()
	if !slices.ContainsFunc(checks, func(c check) bool {
		return c.Name == name && c.Status == status && strings.Contains(c.Detail+c.Fix, text)
	}) {
		t.Errorf("no %s check is %s with %q: %+v", name, status, text, checks)
	}
}

func TestDoctorProvesEachInterceptor(t *testing.T) {
	p := shop(t, "")
	p.Write(p.Bin+"/claude", "#!/bin/sh\n")
	checks := doctor(p, "", 0)
	for _, name := range []string{"hook", "kernel", "shell", "audit"} {
		wantCheck(t, checks, name, "ok", "")
	}
	wantCheck(t, checks, "claude", "ok", "hook, kernel, audit")
	wantCheck(t, checks, "claude", "note", "guard shim install claude")
	if len(tasks(p)) != 0 {
		t.Error("the probes are in the user's record")
	}
}

func TestDoctorNamesFaultsAndTheirFixes(t *testing.T) {
	p := shop(t, "")
	p.Write(p.Bin+"/gemini", "#!/bin/sh\n")
	p.Write(".guard/hooks/pre-command.sh", "exit 0\n")
	p.Guard("shim", "install", "gemini").Expect(0)
	p.Guard("trust").Expect(0)
	// Inside a session, the kernel has no room for a second listener.
	checks := doctor(p, "guard run --", 1)
	wantCheck(t, checks, "kernel", "fault", "cannot start")
	wantCheck(t, checks, "gemini", "fault", "guard setup gemini")
	wantCheck(t, checks, "gemini", "fault", "guard shim env")
	wantCheck(t, checks, "scripts", "fault", "chmod")
}

func TestDoctorParsesHookScriptsWithoutRunningThem(t *testing.T) {
	p := shop(t, "")
	p.Write(".guard/hooks/pre-command.sh", "#!/usr/bin/env bash\n: >ran\nif true; then\n")
	p.Write(".guard/hooks/pre-write.sh", "#!/bin/sh\n: >ran\n")
	p.Shell("chmod +x .guard/hooks/* && guard trust").Expect(0)
	checks := doctor(p, "", 1)
	wantCheck(t, checks, "scripts", "fault", "pre-command.sh cannot be parsed")
	wantCheck(t, checks, "scripts", "ok", "pre-write.sh")
	if p.Exists("ran") {
		t.Error("doctor ran a hook script")
	}
}

func TestARepositoryThatGitRefusesIsNamed(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can give a folder away")
	}
	p := shop(t, "")
	guardtest.Check(t, os.Chown(p.Dir, 12345, 12345))
	wantCheck(t, doctor(p, "", 1), "git", "fault", "git config --global --add safe.directory "+p.Dir)
	p.Guard("run", "--", "true").Expect(0).Says("git refuses "+p.Dir, "--add safe.directory")
	p.Guard("check", "--", "rm -rf dist").Says("git refuses " + p.Dir)

	p.Git("config", "--global", "--add", "safe.directory", p.Dir)
	wantCheck(t, doctor(p, "", 0), "git", "ok", p.Dir)
	p.Guard("run", "--", "true").Expect(0).Omits("git refuses")
}

func TestDoctorSaysWhichEditorsAreCovered(t *testing.T) {
	p := shop(t, "")
	wantCheck(t, doctor(p, "", 0), "VS Code", "note", "guard setup --everywhere copilot")
	p.Guard("setup", "--everywhere", "claude", "copilot").Expect(0)
	checks := doctor(p, "", 0)
	wantCheck(t, checks, "VS Code", "ok", "copilot's settings")
	wantCheck(t, checks, "Claude's extension and app", "ok", "covered")
	wantCheck(t, checks, "Cursor", "note", "only if its third-party hooks are on")
	wantCheck(t, checks, "Zed", "note", "claude or copilot")
	wantCheck(t, checks, "Codex's extension and app", "note", "not covered")
	p.Write(".claude/settings.local.json", `{"disableAllHooks": true}`)
	wantCheck(t, doctor(p, "", 1), "Claude's extension and app", "fault", "disableAllHooks")
}
