package report

import (
	"fmt"
	"runtime"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/recorder"
	"guard/recorder/report/backtest"
	"guard/recorder/report/digest"
)

func replay(p *guardtest.Project, args ...string) backtest.Result {
	p.T.Helper()
	return guardtest.JSON[backtest.Result](p.Guard(append([]string{"rules", "backtest", "--json"}, args...)...).Expect(0).Omits("null"))
}

func brief(changes []backtest.Change) (lines []string) {
	for _, c := range changes {
		lines = append(lines, fmt.Sprintf("%s: %s, %s to %s, %d, gone %t", c.Rule, c.Subject, c.Before, c.After, c.Times, c.TreeGone))
	}
	return lines
}

func TestBacktestListsWhatWouldChangeAndRunsNothing(t *testing.T) {
	p := shop(t, pnpmOnly)
	session(p, "> add a", "npm ci", "pnpm publish-docs", "pnpm publish-docs", "echo x >> log.txt", "prisma migrate dev", "git status")
	same := replay(p)
	want(t, "changes under the same policy", len(same.Stopped)+len(same.Passed)+len(same.Other)+len(same.Uncertain), 0)

	changed := `[[rule]]
id = "no-docs"
command = ["pnpm publish-docs"]
[[rule]]
id = "no-debug"
adds = "debugger"
[[allow]]
rule = "db-migrate"
command = ["prisma migrate dev"]
[commit]
checks = ["touch checked"]
`
	p.Write("proposed.toml", changed)
	named := replay(p, "proposed.toml")
	want(t, "stopped", brief(named.Stopped), []string{"no-docs: pnpm publish-docs, allow to deny, 2, gone false"})
	want(t, "passed", brief(named.Passed),
		[]string{"db-migrate: prisma migrate dev, ask to allow, 1, gone false", "pnpm-only: npm ci, deny to allow, 1, gone false"})

	p.Write(".guard/policy.toml", changed)
	want(t, "the project's file, not yet trusted", replay(p), named)
	p.Guard("rules", "backtest").Expect(0).Says("Would newly stop", "Would newly pass", "no-debug", "the commit gate")
	want(t, "the log", p.Read("log.txt"), "x\n")
	want(t, "a check ran", p.Exists("checked"), false)
}

func TestBacktestNamesEachRuleThatALineWouldMeet(t *testing.T) {
	p := shop(t, "")
	session(p, "> set up", "npm ci && pnpm seed")
	p.Write("proposed.toml", pnpmOnly+"[[rule]]\nid = 'no-seed'\ncommand = ['pnpm seed']\n")
	want(t, "stopped", brief(replay(p, "proposed.toml").Stopped),
		[]string{"no-seed: pnpm seed, allow to deny, 1, gone false", "pnpm-only: npm ci, allow to deny, 1, gone false"})
}

func TestBacktestSaysWhatDependedOnTheTree(t *testing.T) {
	p := shop(t, "")
	p.Write("src/app.js", "uncommitted\n")
	session(p, "> start over", "git reset --hard", "mkdir db && echo a > db/1.sql", "echo b >> src/old/a.js")
	p.Commit("the work is safe now")
	p.Write(".guard/policy.toml", "[[rule]]\nid = \"add-only\"\npath = [\"db/**\", \"src/old/**\"]\non = [\"modify\"]\n")
	p.Commit("a new rule")
	r := replay(p)
	want(t, "stopped", brief(r.Stopped), []string{"add-only: modify src/old/a.js, allow to deny, 1, gone true"})
	want(t, "passed", brief(r.Passed), nil)
	want(t, "uncertain", brief(r.Uncertain), []string{"git-discard: git reset --hard, ask to allow, 1, gone true"})
	p.Guard("rules", "backtest").Expect(0).Says("a tree that is gone")

	p.Write(".guard/policy.toml", "[builtin]\ngit-discard = \"off\"\n")
	want(t, "passed with the rule off", brief(replay(p).Passed), []string{"git-discard: git reset --hard, ask to allow, 1, gone true"})
}

func TestBacktestSeesInsideScripts(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only the kernel interceptor records what a script does")
	}
	p := shop(t, "")
	p.Write("build.sh", "#!/bin/sh\nyarn build\n")
	p.Guard("run", "--", "sh", "-c", "./build.sh; ./build.sh").Expect(0)
	p.Write(".guard/policy.toml", pnpmOnly)
	want(t, "stopped", brief(replay(p).Stopped), []string{"pnpm-only: yarn build, allow to deny, 2, gone false"})
}

func TestANewWarningHidesNoRefusalBelowIt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only the kernel interceptor records what a program starts")
	}
	p := shop(t, "")
	p.Write("Makefile", "all:\n\tyarn build\n")
	guardtest.Tool(t, "make")
	session(p, "> build it", "make")
	p.Write(".guard/policy.toml", pnpmOnly+"[[rule]]\nid = \"slow\"\ncommand = [\"make\"]\naction = \"warn\"\n")
	r := replay(p)
	want(t, "stopped", brief(r.Stopped), []string{"pnpm-only: yarn build, allow to deny, 1, gone false"})
	want(t, "times warned", only(t, r.Other).Times, 1)
}

func TestBacktestOfImportsAndBadInput(t *testing.T) {
	p := shop(t, pnpmOnly)
	p.Guard("rules", "backtest").Expect(0).Says("nothing to replay")
	p.Write("bad.toml", "[[rule]]\nid = \"x\"\nacton = \"deny\"\n")
	p.Guard("rules", "backtest", "bad.toml").Expect(2).Says("bad.toml:3")
	p.Guard("rules", "backtest", "absent.toml").Expect(2).Says("absent.toml")

	importTasks(p, recorder.Task{Text: "work", Start: ago(1),
		Hits: []recorder.Hit{{Rule: "pnpm-only", Subject: "npm ci"}, {Rule: "pnpm-only", Subject: "yarn"}}})
	p.Write("yarn.toml", "[[rule]]\nid = \"pnpm-only\"\ncommand = [\"yarn\"]\n")
	want(t, "passed", brief(replay(p, "yarn.toml").Passed), []string{"pnpm-only: npm ci, deny to allow, 1, gone false"})
}

func TestDigestTellsDaysAndStories(t *testing.T) {
	p := shop(t, "")
	p.Guard("memory", "digest").Expect(0).Says("No tasks")
	p.Guard("memory", "digest", "--json").Expect(0).Says(`"days": []`, `"stories": []`)
	importTasks(p,
		recorder.Task{Text: "add gift cards", Start: ago(4), Plan: "gifts", Branch: "main", Files: []string{"a.ts", "b.ts"}},
		recorder.Task{Text: "test gift cards", Start: ago(2), Plan: "gifts", Branch: "gifts", Files: []string{"b.ts"}, Summary: "they work"})
	p.Git("switch", "-qc", "cart")
	session(p, "> fix the cart", "echo two > src/app.js")
	d := guardtest.JSON[digest.Digest](p.Guard("memory", "digest", "--json").Expect(0))
	var stories []string
	for _, s := range d.Stories {
		stories = append(stories, fmt.Sprintf("%s %v %d %v %s", s.Plan, s.Branches, len(s.Tasks), s.Files, s.Summary))
	}
	want(t, "stories", stories, []string{" [cart] 1 [src/app.js] all done", "gifts [main gifts] 2 [b.ts a.ts] they work"})
	want(t, "days", len(d.Days), 3)
	p.Guard("memory", "digest").Expect(0).Says("branch cart", "plan gifts, on main, gifts", "fix the cart")
}
