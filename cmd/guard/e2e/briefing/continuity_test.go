package briefing_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestMemory(t *testing.T) {
	p := guardtest.New(t)
	p.Guard("memory", "list", "--json").Expect(0).Says("[]")
	p.Guard("context", "--print").Omits("MEMORY.md")
	p.Guard("memory", "add", "Use pnpm", "--why", "workspaces").Expect(2).Says("affects")
	p.Guard("memory", "add", "Use pnpm", "--why", "workspaces", "--affects", "installs", "--files", "a.json,b.json").Expect(0)
	p.Guard("memory", "add", "Freeze", "--why", "release", "--affects", "all", "--until", "2020-01-01").Expect(0).Says("is past")
	p.Guard("memory", "list").Expect(0).Says("Use pnpm", "why: workspaces", "files: a.json, b.json", "Freeze (expired)")
	p.Guard("context", "--added").Says("Use pnpm", "guard memory add").Omits("Freeze")
}

func TestAddingAtOnceLosesNothing(t *testing.T) {
	p := guardtest.New(t)
	const before = "# 记忆\r\n\r\n## 2026-01-15\r\n- 决策：使用 pnpm  \r\n- 原因：更快"
	p.Write("MEMORY.md", before)
	var adders []*exec.Cmd
	for i := range 12 {
		adders = append(adders, p.Command(guardtest.Binary(t), "memory", "add", fmt.Sprint("decision ", i), "--why", "w", "--affects", "a"))
		guardtest.Check(t, adders[i].Start())
	}
	for _, adder := range adders {
		guardtest.Check(t, adder.Wait())
	}
	entries, text := guardtest.JSON[[]struct{ Decision string }](p.Guard("memory", "list", "--json")), p.Read("MEMORY.md")
	if len(entries) != 13 || !strings.HasPrefix(text, before) || strings.Count(text, "\n") != strings.Count(text, "\r\n") {
		t.Errorf("%d entries in %q", len(entries), text)
	}
	if status := p.Git("status", "--short"); status != "?? MEMORY.md" {
		t.Errorf("left behind: %s", status)
	}
}

const planFile = "docs/plans/active/2026-01-15-auth.md"

func planWith(verification string) string {
	return "# Goal\nMove to sessions.\n# Steps\n- [x] move\n# Verification\n" + verification
}

func edit(p *guardtest.Project, name, before, after string) {
	p.Write(name, strings.Replace(p.Read(name), before, after, 1))
}

func TestPlanFromNewToDone(t *testing.T) {
	p := guardtest.New(t)
	p.Guard("plan", "list", "--json").Expect(0).Says("[]")
	file := strings.TrimSpace(p.Guard("plan", "new", "Session API").Expect(0).Stdout)
	long := strings.TrimSpace(p.Guard("plan", "new", "../迁移", "--long").Expect(0).Stdout)
	if strings.Count(p.Read(file), "\n## ") != 5 || strings.Count(p.Read(long), "\n## ") != 11 || !strings.HasSuffix(long, "-迁移.md") {
		t.Fatalf("%s:\n%s\n%s", long, p.Read(file), p.Read(long))
	}
	p.Guard("plan", "new", "session-api").Expect(2).Says("exists already")
	p.Guard("plan", "verify", "nope").Expect(2).Says("session-api", "迁移")
	p.Guard("plan", "done", "session-api").Expect(1).Says("no steps", "nothing is listed")

	edit(p, file, "## Decisions", "- [x] one\n- [ ] two\n\n## Decisions")
	p.Write(file, p.Read(file)+"- unit: `test -f fixed`\n- mobile regression: pending\n")
	p.Guard("plan", "verify", "session-api", "--trust").Expect(1)
	p.Guard("plan", "list").Says("1/2", "fail")
	p.Write("fixed", "")
	p.Guard("plan", "verify", "session-api", "--trust").Expect(0)
	p.Guard("plan", "done", "session-api").Expect(1).Says("step not ticked: two", "not a pass: mobile regression: pending").Omits("stale")
	edit(p, file, "[ ] two", "[x] two")
	edit(p, file, "- mobile regression: pending", "- mobile regression: pass")
	p.Write("fixed", "changed")
	p.Guard("plan", "done", "session-api").Expect(1).Says("stale")
	p.Guard("plan", "verify", "session-api", "--trust").Expect(0)
	text := p.Read(file)
	p.Guard("plan", "done", "session-api").Expect(0)
	if p.Exists(file) || p.Read(strings.Replace(file, "active", "completed", 1)) != text || strings.Count(text, "tree ") != 1 {
		t.Errorf("the plan did not move as it was:\n%s", text)
	}
	p.Guard("plan", "list", "--completed").Says("session-api", "2/2")
}

func state(p *guardtest.Project) string {
	return guardtest.JSON[[]struct{ State string }](p.Guard("plan", "list", "--json").Expect(0))[0].State
}

func TestFreshnessFollowsContent(t *testing.T) {
	p := guardtest.New(t)
	lay(p, ".gitignore", "dist/\n", ".gitattributes", "*.txt text\n", "a.go", "1", "old.go", "1", planFile,
		planWith("- `echo report > report.xml`\n"))
	p.Commit("start")
	p.Shell("git init -q lib && echo 1 > lib/x && git -C lib add x && git -C lib commit -qm x && rm old.go").Expect(0)
	lay(p, "a.go", "2", "new\nline.txt", "x\r\n", "link", "-> a.go")
	before := listing(t, p.Path(".git"))
	p.Guard("plan", "verify", "auth", "--trust").Expect(0)
	if listing(t, p.Path(".git")) != before {
		t.Error("verify wrote into .git")
	}
	for _, step := range [][2]string{
		{"true", "pass"}, {"mkdir dist && touch dist/x a.go", "pass"}, {"git add -A", "pass"}, {"git commit -qm next", "pass"},
		{"guard plan new other", "pass"},
		{"printf 3 > a.go", "stale"}, {"printf 2 > a.go", "pass"}, {"touch b.go", "stale"}, {"rm b.go", "pass"},
		{"echo 2 > lib/x", "stale"}, {"echo 1 > lib/x", "pass"}, {"rm link", "stale"},
	} {
		if p.Shell(step[0]).Expect(0); state(p) != step[1] {
			t.Errorf("after %s: %s", step[0], state(p))
		}
	}
}

func listing(t *testing.T, dir string) string {
	var out strings.Builder
	guardtest.Check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(&out, path, info.ModTime())
		}
		return err
	}))
	return out.String()
}

func TestCommandThatChangesTheTree(t *testing.T) {
	p := guardtest.New(t)
	lay(p, "a.go", "1", planFile, planWith("- `test -s a.go`\n- `echo 2 >> a.go; echo '# Notes' >> "+planFile+"`\n"))
	p.Guard("plan", "verify", "auth", "--trust").Expect(0).Says("stale already", "a.go")
	p.Guard("plan", "done", "auth").Expect(1).Says("stale")
	if !strings.HasSuffix(p.Read(planFile), "\n# Notes\n") {
		t.Error("an edit made while the commands ran is lost")
	}
}

func TestVerifyOutsideGit(t *testing.T) {
	p := guardtest.New(t)
	guardtest.Check(t, os.RemoveAll(p.Path(".git")))
	lay(p, "a.go", "1", planFile, planWith("- `true`\n"))
	p.Guard("plan", "verify", "auth", "--trust").Expect(0)
	fresh := state(p)
	if p.Write("a.go", "2"); fresh != "pass" || state(p) != "stale" {
		t.Errorf("%s, then %s", fresh, state(p))
	}
}

func TestVerifyIsUnderThePolicy(t *testing.T) {
	p := guardtest.New(t)
	lay(p, ".guard/policy.toml", "version = 1\n[[rule]]\nid = \"no-frob\"\ncommand = [\"frob\"]\nwhy = \"we use pnpm\"\n",
		".guard/hooks/pre-command", "#!/bin/sh\ncase $1 in *scripted*) echo the script says no; exit 1;; esac\n",
		planFile, planWith("- `touch first && frob test`\n- `echo A=1 > .env`\n- `touch scripted`\n- `touch last`\n"))
	p.Guard("trust").Expect(0)
	p.Guard("plan", "verify", "auth").Expect(1).Says("we use pnpm", "the script says no")
	if p.Exists("first") || p.Exists(".env") || p.Exists("scripted") || !p.Exists("last") || strings.Count(p.Read(planFile), "— fail") != 3 {
		t.Errorf("a refused command ran, or the rest did not:\n%s", p.Read(planFile))
	}
}

func TestMemoryKeepsEveryValueAndNamesFilesFromTheRoot(t *testing.T) {
	p := guardtest.New(t)
	lay(p, "web/a.ts", "", "web/b.ts", "")
	p.Shell("cd web && guard memory add Pin --why w --affects charts --affects tables --files *.ts docs/next.md").Expect(0)
	p.Guard("memory", "list").Says("affects: charts, tables", "files: web/a.ts, web/b.ts, docs/next.md")
	p.Shell("guard memory add Pin React --why w --affects a --files web/a.ts").Expect(2).Says("quotes")
}

func TestTheBriefingsCommandWorksWithoutGuardOnPath(t *testing.T) {
	p := guardtest.New(t)
	lay(p, "MEMORY.md", "# Memory\n", p.Home+"/gems/guard", "#!/bin/sh\nexit 1\n")
	p.Guard("context", "--added").Says("`guard memory add", "if guard is not found, it is "+p.Bin+"/guard")
	p.Write(p.Home+"/agent", "#!/bin/sh\neval \"$(grep 'memory add' \"$GUARD_CONTEXT_FILE\" | cut -d'`' -f2)\"\n")
	for _, path := range []string{"/usr/bin:/bin", p.Home + "/gems:/usr/bin:/bin"} {
		p.Shell("PATH=" + path + " " + guardtest.Binary(t) + " run -- ~/agent").Expect(0).Says("added at")
	}
}

func TestThePreviousSessionIsTheOneThatWorkedOnThePlan(t *testing.T) {
	p := guardtest.New(t)
	lay(p, planFile, planWith(""), "docs/plans/active/search.md", planWith(""))
	p.Commit("start")
	p.Shell("GUARD_PLAN=auth guard sh -c 'touch early.go'").Expect(0)
	p.Shell("GUARD_PLAN=search guard sh -c 'touch late.go; echo >> " + planFile + "'").Expect(0)
	const briefed = ` guard sh -c 'cat "$GUARD_CONTEXT_FILE"'`
	p.Shell("GUARD_PLAN=auth" + briefed).Expect(0).Says("late.go").Omits("early.go")
	p.Shell("GUARD_PLAN=search" + briefed).Expect(0).Omits("late.go")
}
