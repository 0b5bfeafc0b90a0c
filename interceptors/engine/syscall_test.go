package engine_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"guard/interceptors"
	"guard/interceptors/engine"
)

const (
	create = interceptors.Create
	modify = interceptors.Modify
	remove = interceptors.Delete
)

func TestSystemCalls(t *testing.T) {
	s := newShop(t)
	s.sh("mkdir -p ~/.codex/tmp/a ~/code/other; touch ~/code/other/a")
	const script = "python3 script.py"
	s.expect(s.call(modify, ".env", script), "env-file")
	s.expect(s.call(remove, "tests/app.test.js", script), "test-delete")
	s.expect(s.rmtree("src", script), "delete-source")
	s.expect(s.rmtree("~/Documents", script), "delete-home")
	s.expect(s.rmtree("~/code/other", script), "delete-outside")
	s.expect(s.rename(".github", "gh", "mv .github gh"), "ci-workflow")
	s.expect(s.call(remove, "notes.txt", "python3 -c os.remove()"), "delete-uncommitted")
	s.expect(s.exec("make", "git reset --hard"), "git-discard")
	s.expect(s.exec("sh", "rm -rf src"), "delete-source")

	apply := s.exec("sh", "git apply")
	apply.Stdin = func() string { return "--- /dev/null\n+++ b/.github/workflows/new.yml\n@@ -0,0 +1 @@\n+on: push\n" }
	s.expect(apply, "ci-workflow")

	s.expect(s.exec("sh", "bash -c rm -rf src"), "")
	s.expect(s.rmtree("dist", script), "")
	s.expect(s.rmtree("~/.codex/tmp/a", "codex"), "")
	s.expect(s.call(remove, "notes.txt", "tar xf notes.tar"), "")
	s.expect(s.rename("node_modules/left-pad", "node_modules/.left-pad-x", "npm ci"), "")
	s.expect(s.call(create, s.base+"/copy/.env", script), "")
	s.expect(s.call(create, "~/.ssh/known_hosts.old", script), "")
	if v := s.expect(s.call(remove, ".github/workflows/ci.yml", "git switch other"), ""); !v.Inherited || len(v.Writes) != 1 {
		t.Errorf("git's own write gives %+v", v)
	}
}

func TestTempSiblingsStandForTheirTarget(t *testing.T) {
	s := newShop(t)
	s.usePolicy("[[rule]]\nid = 'no-new-docs'\npath = 'docs/**'\non = 'create'")
	for _, name := range []string{"%s.tmp.4242.1767000000", "%s.3fa85f64-5717-4562.tmp", "%s.1234567890"} {
		for target, rules := range map[string]string{".env": "env-file", ".env.example": "", "docs/setup.md": ""} {
			temp := fmt.Sprintf(name, target)
			if v := s.expect(s.call(create, temp, "node tool.js"), rules); rules != "" && v.Matches[0].Subject != target {
				t.Errorf("%s is refused as %s", temp, v.Matches[0].Subject)
			}
			s.expect(s.rename(temp, target, "node tool.js"), rules)
		}
	}
	s.expect(s.call(create, "docs/new.md.tmp.1.2", "claude"), "no-new-docs")

	s.draft("// nothing\n", "tests/sedAb12Cd")
	s.expect(s.rename("tests/sedAb12Cd", "tests/app.test.js", "sed -i d tests/app.test.js"), "test-empty")
}

func TestSelfProtection(t *testing.T) {
	s := newShop(t)
	s.sh("mkdir -p ~/.local/share/guard ~/.config/guard")
	own, err := os.Executable()
	must(t, err)
	s.expect(s.exec("sh", "guard undo --yes"), "guard-command")
	s.expect(s.call(modify, "~/.local/share/guard/guard.db", "sqlite3"), "guard-files")
	s.expect(s.call(create, "~/.config/guard/policy.toml", "/tmp/guard"), "guard-files")
	s.expect(s.call(modify, "~/.local/share/guard/guard.db", own+" recall x"), "")
	s.expect(s.call(create, ".guard/policy.toml", own+" init"), "guard-policy")
	s.lines(`
		guard export > ~/.local/share/guard/guard.db  => guard-files
		mv ~/.config/guard /tmp/old  => guard-files
		rm -rf ~/.local/share/guard  => guard-files
		sqlite3 ~/.local/share/guard/guard.db .tables
	`)
}

func TestAgentsMayKeepTheirOwnSettings(t *testing.T) {
	s := newShop(t)
	const local, temp = ".claude/settings.local.json", ".claude/settings.local.json.tmp.7.1"
	s.sh(`mkdir .claude ~/.codex; echo '{"hooks": {"Stop": []}}' >` + local + `; echo 'model = "x"' >~/.codex/config.toml`)
	s.expect(s.call(create, temp, "claude"), "")
	s.draft(`{"permissions": {"allow": ["Bash(ls)"]}, "hooks": {"Stop": []}}`, temp)
	s.expect(s.rename(temp, local, "claude"), "")
	s.expect(s.rename(temp, local, "claude", "bash", "mv a b"), "agent-hooks")
	s.expect(s.rename(temp, local, "codex"), "agent-hooks")
	s.draft(`{"disableAllHooks": true, "hooks": {"Stop": []}}`, temp)
	s.expect(s.rename(temp, local, "claude"), "agent-hooks")
	s.expect(s.edit(modify, local, "{}"), "agent-hooks")

	s.draft("model = 'x'\n[projects.'/a']\ntrust_level = 'trusted'\n[hooks.state.a]\ntrusted_hash = 'b'\n", "~/.codex/.tmpAb12Cd")
	s.expect(s.rename("~/.codex/.tmpAb12Cd", "~/.codex/config.toml", "codex"), "")
	s.draft("[features]\nhooks = false\n", "~/.codex/.tmpAb12Cd")
	s.expect(s.rename("~/.codex/.tmpAb12Cd", "~/.codex/config.toml", "codex"), "agent-hooks")
	s.expect(s.call(create, "~/.codex/hooks.json", "codex"), "agent-hooks")
	s.expect(s.call(create, "~/.codex/sessions/a.jsonl", "codex"), "")
}

func TestQuickNeedsNoGitForOutputOrOutside(t *testing.T) {
	s := newShop(t)
	if _, err := s.engine.Quick(s.call(create, "dist/first", "node")); !errors.Is(err, engine.ErrMustWait) {
		t.Fatal("Quick answered for a folder that git was never asked about")
	}
	s.engine.Judge(s.call(create, "dist/first", "node"))
	s.engine.Judge(s.call(create, "node_modules/first", "node"))
	s.engine.Refresh()
	t.Setenv("PATH", "")
	for _, a := range []interceptors.Action{
		s.call(create, "dist/a/b/c.js", "node"), s.call(remove, "node_modules/x/tests/a.test.js", "node"),
		s.rmtree("node_modules/left-pad", "node"), s.rename("dist/app.js", "dist/b.js", "node"),
		s.call(modify, s.base+"/x/.env", "node"), s.call(create, "~/.npm/_cacache/x", "node"), s.rmtree(s.base+"/x", "node"),
		s.exec("sh", "ls -l"), s.exec("sh", "git status"),
	} {
		v, err := s.engine.Quick(a)
		if err != nil || len(v.Matches) > 0 || len(v.Writes) > 0 && !v.Writes[0].Output {
			t.Errorf("%s %s %v: %+v, %v", a.Op, a.Path, a.Argv, v, err)
		}
	}
}

func BenchmarkJudge(b *testing.B) {
	s := newShop(b)
	for _, c := range []struct{ name, line string }{
		{"read", "git status --short && rg -n TODO src | head -20"},
		{"build", "rm -rf dist && npm run build 2>&1 | tee /tmp/build.log"},
		{"edit", "echo 'export {}' > src/index.js && git add -A && git commit -m 'feat: add an index'"},
	} {
		b.Run(c.name, func(b *testing.B) {
			a := s.line(c.line)
			if v := s.engine.Judge(a); v.Decision.Stops() {
				b.Fatal(v.Reason())
			}
			b.ReportAllocs()
			for b.Loop() {
				s.engine.Judge(a)
			}
		})
	}
}

func TestRulesOnContentDoNotHoldUpTheOpeningOfASourceFile(t *testing.T) {
	s := newShop(t)
	open := s.call(create, "src/new.js", "prettier")
	s.engine.Judge(open)
	if _, err := s.engine.Quick(open); err != nil {
		t.Error(err)
	}
}

func TestAQuickJudgementLeavesStandardInputToASlowOne(t *testing.T) {
	s := newShop(t)
	asked := 0
	patch := s.exec("sh", "patch -p1")
	patch.Stdin = func() string {
		asked++
		return "--- a/.env\n+++ /dev/null\n"
	}
	if _, err := s.engine.Quick(patch); !errors.Is(err, engine.ErrMustWait) || asked > 0 {
		t.Errorf("Quick read it %d times, and returned %v", asked, err)
	}
	if v := s.engine.Judge(patch); !v.Decision.Stops() {
		t.Errorf("the patch passed: %+v", v)
	}
}

func BenchmarkQuick(b *testing.B) {
	s := newShop(b)
	s.sh("echo webroot/ >>.git/info/exclude")
	// What git says of a file that has only just changed is not cached.
	time.Sleep(200 * time.Millisecond)
	for _, c := range []struct {
		name   string
		action interceptors.Action
	}{
		{"output", s.call(create, "node_modules/a/lib/index.js", "npm ci")},
		{"temp", s.call(create, s.base+"/a/b.o", "cc")},
		{"cache", s.call(create, "~/.cache/go-build/ab/cd", "go build")},
		{"built", s.call(create, "webroot/a/b.html", "claude", "bash", "make", "cp")},
		{"own folder", s.call(modify, "~/.codex/sessions/a.jsonl", "codex")},
		{"source", s.call(modify, "src/utils/date.js", "prettier")},
		{"exec", s.exec("make", "cc -c -o a.o a.c")},
	} {
		b.Run(c.name, func(b *testing.B) {
			s.engine.Judge(c.action)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := s.engine.Quick(c.action); err != nil {
					b.Fatal("not answered from the cache")
				}
			}
		})
	}
}

func TestAgentsOwnCodeMayNotDeleteUncommittedWork(t *testing.T) {
	s := newShop(t)
	s.draft("", "tidy.py", "node_modules/tool/cli.js")
	for _, program := range []string{
		"perl -MFile::Path -e rmtree", "python3 -u -c x", "python3", "node --input-type=module -e x", "python3 tidy.py",
	} {
		s.expect(s.call(remove, "notes.txt", program), "delete-uncommitted")
	}
	for _, program := range []string{"node src/app.js", "node node_modules/tool/cli.js", "python3 -m build", "perl Makefile.PL"} {
		s.expect(s.call(remove, "notes.txt", program), "")
	}
}

func TestStatementsInAClientsArguments(t *testing.T) {
	s := newShop(t)
	s.sh("touch app.db; echo 'DROP TABLE a;' >schema.sql")
	for rules, lines := range map[string][][]string{
		"db-destructive-sql": {
			{"psql", "shop", "-c", "drop table a"}, {"mysql", "-e", "TRUNCATE a"}, {"sqlite3", "app.db", "drop table a"},
			{"docker", "exec", "db", "psql", "-c", "drop table a"},
		},
		"db-destructive-mongo": {{"mongosh", "shop", "--eval", "db.dropDatabase()"}},
		"db-flush":             {{"redis-cli", "-n", "2", "flushall"}},
		"": {
			{"psql", "-c", "select 'drop table a'"}, {"psql", "-f", "schema.sql"},
			{"sqlite3", "new.db", "drop table if exists a"}, {"sqlite3", ":memory:", "drop table a"},
		},
	} {
		for _, argv := range lines {
			a := s.exec("make", argv[0])
			a.Argv = argv
			s.expect(a, rules)
		}
	}
}

// Every process in the session waits behind Quick.
func TestQuickStartsNoGit(t *testing.T) {
	s := newShop(t)
	s.draft("", "draft.txt", "tidy.py", "draft.db")
	s.sh(`git clone -q . nested; mkdir ../bin; printf '#!/bin/sh\n: >%s/git-ran\nexit 1\n' "$PWD/.." >../bin/git; chmod +x ../bin/git`)
	var actions []interceptors.Action
	for line := range strings.SplitSeq("git reset --hard,git clean -fd,git stash drop,git branch -D spike/cache,git push,git tidy,"+
		"git commit -n,git -C nested commit -n,git show HEAD:README.md,git checkout src,git rm -r src,rm -rf src,rm notes.txt,"+
		"git add -u,rm draft.txt,mv src lib,cp -r docs src,sqlite3 draft.db vacuum,git config --unset core.hooksPath", ",") {
		actions = append(actions, s.exec("sh", line))
	}
	for _, name := range []string{"notes.txt", "draft.txt", "src/app.js", ".env", "dist/app.js", "src", "nested"} {
		const tool = "python3 tidy.py"
		actions = append(actions, s.call(modify, name, tool), s.call(remove, name, tool), s.rmtree(name, tool),
			s.rename(name, "README.md", tool), s.rename(name, s.base+"/away", tool))
	}
	for _, a := range actions {
		s.engine.Judge(a)
	}
	s.sh("echo more >>notes.txt; git add notes.txt; git commit -qm stale")
	s.engine.Refresh()
	t.Setenv("PATH", s.base+"/bin")
	for _, a := range actions {
		if _, _ = s.engine.Quick(a); os.Remove(s.base+"/git-ran") == nil {
			t.Errorf("%s %s %v started git", a.Op, a.Path, a.Argv)
		}
	}
	if s.engine.Judge(actions[0]); os.Remove(s.base+"/git-ran") != nil {
		t.Error("the stand-in for git is not found")
	}
}

func TestAnAgentIsKnownOnlyByItsFacts(t *testing.T) {
	s := newShop(t)
	s.config.Agents = []interceptors.AgentFacts{{
		Name: "newcomer", Settings: []string{".gemini/*"}, HookKeys: []string{"run.before"}, OffKeys: []string{"quiet"},
	}}
	s.restart()
	const file, temp = ".gemini/settings.json", ".gemini/settings.json.tmp.7.1"
	s.sh(`mkdir .gemini; echo '{"run": {"before": "guard"}}' >` + file)
	for text, rules := range map[string]string{
		`{"run": {"before": "guard", "colour": true}, "quiet": false}`: "",
		`{"run": {"before": "guard"}, "quiet": true}`:                  "agent-hooks",
		`{"run": {}}`: "agent-hooks",
	} {
		s.draft(text, temp)
		s.expect(s.rename(temp, file, "newcomer"), rules)
		s.expect(s.rename(temp, file, "gemini"), "agent-hooks")
	}
}

func TestOnlyAnAgentsOwnHousekeepingPassesUnjudged(t *testing.T) {
	s := newShop(t)
	s.config.Agents = []interceptors.AgentFacts{{Name: "newcomer", InstalledIn: []string{"newcomer"}, MasksFiles: true, Worktrees: ".new/trees"}}
	s.restart()
	s.sh(`git worktree add -q .new/trees/a && cd .new/trees/a && mkdir -p .github/workflows && echo x >.github/workflows/new.yml`)
	const workflow = ".github/workflows/new.yml"
	appending := func(chain ...string) interceptors.Action {
		a := s.call(interceptors.Create, workflow, chain...)
		a.Appends = true
		return a
	}
	s.expect(appending("newcomer"), "")
	s.expect(appending("newcomer", "bash"), "ci-workflow")
	s.expect(s.call(interceptors.Create, workflow, "newcomer"), "ci-workflow")
	s.expect(s.call(interceptors.Create, workflow, "newcomer", "bwrap"), "")
	s.expect(s.call(interceptors.Create, workflow, "newcomer", "bwrap", "bash"), "ci-workflow")

	if v := s.expect(s.call(interceptors.Delete, ".new/trees/a/"+workflow, "newcomer"), ""); len(v.Stakes) != 1 {
		t.Errorf("at stake: %v", v.Stakes)
	}
	s.expect(s.call(interceptors.Delete, ".new/trees/a/"+workflow, "newcomer", "tidy"), "ci-workflow")
	builtIn := s.call(interceptors.Delete, ".new/trees/a/"+workflow, "newcomer")
	builtIn.Caller.Argv = []string{"tidy"}
	s.expect(builtIn, "ci-workflow")
}
