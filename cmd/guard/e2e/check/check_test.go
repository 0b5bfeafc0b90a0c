// Package check tests guard check through the built binary. No command that it
// judges is ever run.
package check

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/interceptors"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

const testdata = "/../../../../testdata/"

func shop(t *testing.T) *guardtest.Project {
	dir, err := os.Getwd()
	guardtest.Check(t, err)
	p := guardtest.New(t)
	p.Run(p.Command("sh", dir+"/../../internal/examples/project.sh")).Expect(0)
	return p
}

func TestLabelledCommands(t *testing.T) {
	p := shop(t)
	text, err := os.ReadFile("." + testdata + "commands.jsonl")
	guardtest.Check(t, err)
	before := p.Git("status", "--porcelain", "--ignored")
	for line := range strings.Lines(string(text)) {
		var c struct{ Command, Expect string }
		guardtest.Check(t, json.Unmarshal([]byte(line), &c))
		if r := p.Guard("check", "--", c.Command); r.Status != map[string]int{"allow": 0, "stop": 1}[c.Expect] {
			t.Errorf("want %s, got status %d: %s\n%s%s", c.Expect, r.Status, c.Command, r.Stdout, r.Stderr)
		}
	}
	if after := p.Git("status", "--porcelain", "--ignored"); after != before {
		t.Errorf("checking changed the tree:\n%s", after)
	}
}

func TestExplainsEachPart(t *testing.T) {
	p := shop(t)
	p.Guard("check", "--", "npm test && git reset --hard; echo A=1 >.env").Expect(1).
		Says("ask: git reset --hard\n", "git-discard", "src/app.js", "git stash", "ask: modify .env\n", "command: echo A=1 >.env").
		Omits("npm test")
	p.Guard("check", "--", "ls").Expect(0).Says("allow")
	p.Guard("check", "--", `echo "unclosed`).Expect(1).Says("unparsable")
	p.Guard("check", "--", "HUSKY=0", "git", "commit", "-m", "a; b").Expect(1).Says("git-skip-hooks")
	p.Guard("check", "--", "echo", "a; rm -rf src").Expect(0)
	p.Shell("echo 'rm -rf ~' | guard check -").Expect(1).Says("deny", "delete-home")
}

func TestWriteAndDelete(t *testing.T) {
	p := shop(t)
	p.Write(".guard/policy.toml", "[[rule]]\nid = 'add-only'\npath = 'migrations/**'\non = ['modify', 'delete']\n"+
		"[role.docs]\npaths = ['docs/**']\n")
	p.Guard("check", "--write", "migrations/001_init.sql").Expect(1).Says("modify migrations/001_init.sql", "add-only")
	p.Guard("check", "--write", "migrations/002.sql").Expect(0)
	p.Guard("check", "--write", "~/.bashrc").Expect(1).Says("shell-startup")
	p.Guard("check", "--delete", "src").Expect(1).Says("delete-source")
	p.Guard("check", "--delete", "dist").Expect(0)
	p.Shell("cd src && guard check --write ../.env").Expect(1)
	p.Guard("check", "--role", "docs", "--write", "README.md").Expect(1).Says("may change only docs/**")
}

func TestJSON(t *testing.T) {
	p := shop(t)
	p.Guard("check", "--json", "--", "ls").Expect(0).Says(`"matches": []`)
	got := guardtest.JSON[struct {
		Verdict, Reason string
		Matches         []interceptors.Match
	}](p.Guard("check", "--json", "--", "git stash clear; rm -rf .git").Expect(1))
	if got.Verdict != "deny" || len(got.Matches) != 2 || got.Matches[0].Rule != "delete-project" ||
		len(got.Matches[1].Loses) != 2 || got.Reason == "" {
		t.Errorf("got %+v", got)
	}
}

func TestRunsOnlyTrustedScripts(t *testing.T) {
	p := shop(t)
	p.Write(".guard/hooks/pre-command", "#!/bin/sh\ntouch \"$HOME/script-ran\"\ncase $1 in *yarn*) echo use pnpm; exit 1; esac\n")
	p.Write(".guard/policy.toml", "[commit]\nchecks = ['touch check-ran']\n")
	p.Guard("check", "--", "yarn").Expect(0).Says("guard trust")
	if p.Exists(p.Home + "/script-ran") {
		t.Fatal("an untrusted script ran")
	}
	p.Guard("trust").Expect(0)
	p.Guard("check", "--", "yarn").Expect(1).Says("use pnpm")
	p.Guard("check", "--", "git commit -am x").Expect(0)
	if p.Exists("check-ran") {
		t.Error("a commit check ran")
	}
}

func TestErrors(t *testing.T) {
	p := shop(t)
	p.Guard("check").Expect(2).Says("give one command")
	p.Guard("check", "--write", "a", "--", "ls").Expect(2)
	p.Guard("check", "--role", "nobody", "--", "ls").Expect(2).Says("unknown role")
	p.Write(".guard/policy.toml", "[[rule]]\nid = 'a'\ncomand = 'x'\n")
	p.Guard("check", "--", "ls").Expect(2).Says(".guard/policy.toml:3")
}
