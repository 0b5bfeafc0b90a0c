package policy_test

import (
	"regexp"
	"slices"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/internal/examples"
)

func TestRulesList(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Guard("rules", "list", "--project", "--json").Expect(0).Says("[]")
	p.Guard("rules", "lsit").Expect(2)
	p.Write(p.Home+"/.config/guard/policy.toml", "[builtin]\ngit-force-push = \"off\"\n"+noYarn)
	p.Write(policyFile, noYarn+"[commit]\nchecks = \"make lint\"\n[[allow]]\nrule = \"db-reset\"\ncommand = \"make reset\"\n")
	p.Write(".guard/hooks/pre-write", refusing("x"))
	p.Guard("trust").Expect(0)
	p.Guard("rules", "list").Expect(0).Says("project: .guard/policy.toml", "line 1: yarn",
		"allowed by .guard/policy.toml:7: make reset", "must pass: make lint")

	type rule struct{ ID, Action, Layer string }
	rules := guardtest.JSON[[]rule](p.Guard("rules", "list", "--json").Expect(0).Omits(": null"))
	for _, want := range []rule{
		{"git-force-push", "off", "built-in"}, {"db-reset", "ask", "built-in"}, {"user:no-yarn", "deny", "user"},
		{"no-yarn", "deny", "project"}, {"commit-check", "deny", "project"}, {"hook:pre-write", "deny", "project"},
	} {
		if !slices.Contains(rules, want) {
			t.Errorf("%v is not listed", want)
		}
	}
}

func TestRulesTest(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Env = append(p.Env, "CI=true")
	p.Write("migrations/001.sql", "create table a (b int);\n")
	p.Write("backend/main.go", "")
	const rules = `
[[rule]]
id         = "build"
command    = "pnpm build"
in         = "backend/**"
unless_env = "CI"
stops      = "cd backend && pnpm build"
passes     = ["pnpm build", "cd backend && pnpm build --fast"]

[[allow]]
rule    = "build"
command = "pnpm build --fast"

[[rule]]
id     = "add-only"
path   = "migrations/"
on     = ["modify", "delete"]
stops  = ["migrations/001.sql", "delete migrations/001.sql", "rm migrations/001.sql", "echo x >>migrations/001.sql"]
passes = ["create migrations/002.sql", "touch migrations/002.sql", "src/a.sql"]

[[rule]]
id      = "logging"
path    = "src/**/*.ts"
adds    = 'console\.log'
action  = "warn"
stops   = ["add to src/a.ts: console.log(1)", "echo 'console.log(1)' >src/a.ts"]
passes  = ["add to src/a.ts: log(1)", "add to a.ts: console.log(1)", "remove from src/a.ts: console.log(1)"]

[[rule]]
id      = "licence"
removes = 'Copyright'
stops   = "remove from a.go: // Copyright"
passes  = "add to a.go: // Copyright"
`
	p.Write(policyFile, rules)
	p.Commit("first")
	p.Guard("rules", "test", "--project").Expect(0).Says("project: 17 of 17 examples hold, for 4 rules")

	p.Write(policyFile, noYarn+"stops = ['npm ci', 'yarn']\npasses = ['touch ran; yarn -v', 'echo \"']\n")
	p.Guard("rules", "test", "no-yarn").Expect(1).Says(".guard/policy.toml:1: rule no-yarn", `stops "npm ci", but`, "1 of 4")
	var held []bool
	for _, result := range guardtest.JSON[[]examples.Result](p.Guard("rules", "test", "no-yarn", "--json").Expect(1)) {
		held = append(held, result.OK)
	}
	if !slices.Equal(held, []bool{false, true, false, false}) || p.Exists("ran") {
		t.Errorf("held %v; an example ran: %v", held, p.Exists("ran"))
	}
	p.Guard("rules", "test", "no-yran").Expect(2).Says(`did you mean "no-yarn"?`)
}

func TestBuiltinExamplesHoldAnywhere(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Write(p.Home+"/.config/guard/policy.toml", "[builtin]\ngit-force-push = \"off\"\n")
	p.Shell("cd ~ && guard rules test").Expect(0).Says("built-in: ")
	if left := p.Shell(`ls -A "$TMPDIR"`).Stdout; left != "" {
		t.Errorf("left behind: %s", left)
	}
}

func TestTheManualsPoliciesLoad(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	var all string
	for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(p.Read(guardtest.Repository()+
		"/docs/policy.md"), -1) {
		all += block[1]
	}
	p.Write(policyFile, all)
	p.Guard("rules", "test", "--project").Expect(0).Says("8 of 8")
}

func TestAGeneratorMayWriteWithoutTheKernelInterceptor(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Write(policyFile, "[[rule]]\nid = 'generated'\npath = 'api.js'\nunless_under = 'codegen'\n")
	p.Write("codegen", "#!/bin/sh\nsh -c 'echo new >api.js'\n")
	p.Write("api.js", "old\n")
	p.Commit("first")
	p.Guard("--no-kernel", "run", "--", "sh", "-c", "sh -c 'echo mine >api.js'").Expect(126).Says("generated")
	p.Guard("--no-kernel", "run", "--", "sh", "-c", "./codegen").Expect(0).Omits("guard:")
	if got := p.Read("api.js"); got != "new\n" {
		t.Errorf("api.js holds %q", got)
	}
}

func TestARuleAsPeopleWriteIt(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Write("migrations/001.sql", "")
	p.Write(policyFile, "[[rule]]\nid = 'a'\npath = ['/migrations/**', '/etc/**', 'a']\nwhy = '''\napplied migrations\n  cannot change\n'''\n")
	p.Guard("check", "--write", "a").Expect(1).Omits("/etc").
		Says("applied migrations cannot change\n", `.guard/policy.toml:1: the glob "/migrations/**"`, `write "migrations/**"`)
}

func TestCheckKnowsTheSessionsRole(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Write(policyFile, "[role.writer]\npaths = 'docs/**'\n")
	p.Guard("--role", "writer", "run", "--", guardtest.Binary(t), "check", "--write", "main.go").Expect(1).Says("role")
}
