package policy

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"guard/interceptors/git"
	"guard/interceptors/shell"
)

// site is a scratch project with a scratch home.
type site struct {
	testing.TB
	project git.Project
}

func newSite(t testing.TB) site {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("XDG_DATA_HOME", "")
	machines := organisationFile
	organisationFile = filepath.Join(t.TempDir(), "policy.toml")
	t.Cleanup(func() { organisationFile = machines })
	return site{t, git.Project{Root: t.TempDir()}}
}

func (s site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) write(path, text string) {
	s.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.project.Root, path)
	}
	s.must(os.MkdirAll(filepath.Dir(path), 0o755))
	s.must(os.WriteFile(path, []byte(text), 0o755))
}

func (s site) load() *Policy {
	s.Helper()
	p, err := Load(s.project)
	s.must(err)
	return p
}

func (s site) trust() {
	s.Helper()
	review, err := NewReview(s.project)
	s.must(err)
	s.must(review.Trust())
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func find(p *Policy, id string) Rule {
	for _, rule := range slices.Concat(p.Rules, p.Off) {
		if rule.ID == id {
			return rule
		}
	}
	return Rule{}
}

func sample(t testing.TB) string {
	text, err := os.ReadFile("testdata/policy.toml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryKey(t *testing.T) {
	s := newSite(t)
	s.write(ProjectFile, sample(t))
	s.trust()
	p := s.load()

	rule := find(p, "pnpm-only")
	equal(t, "rule", []string{rule.Command[1].String(), string(rule.Action), rule.Why, rule.Instead, rule.Source,
		rule.Stops[0], rule.Passes[0]},
		[]string{"yarn", "deny", "this repository uses pnpm", "run the same command with pnpm", "AGENTS.md:9",
			"cd web && npm ci", "grep npm README.md"})
	equal(t, "origin", rule.Origin, Origin{Project, ProjectFile, 3})
	rule = find(p, "no-frontend-build-here")
	equal(t, "in, unless_env", []string{rule.In[0], rule.UnlessEnv}, []string{"backend/**", "CI"})
	equal(t, "on", find(p, "migrations-add-only").On, []shell.Op{shell.Modify, shell.Delete})
	rule = find(p, "generated")
	equal(t, "default on", rule.On, []shell.Op{shell.Create, shell.Modify, shell.Delete})
	equal(t, "globs", slices.Concat(rule.Path, rule.Except), []string{"src/generated/**", "src/generated/README.md"})
	equal(t, "unless_under", rule.UnlessUnder[0].String(), "pnpm codegen")
	rule = find(p, "no-console-log")
	equal(t, "adds", []string{rule.Adds.String(), string(rule.Action)}, []string{`console\.log\(`, "warn"})
	equal(t, "checks", checks(p), []string{"pnpm lint", "pnpm test --run", "src/api/**: pnpm test:api"})
	equal(t, "also", p.Commit.Parts[1].Also, []string{"docs/api.md"})
	equal(t, "timeout", p.Commit.Timeout, 90*time.Second)
	equal(t, "builtin", find(p, "git-force-push").Action, Deny)
	equal(t, "allow", p.Exceptions[len(p.Exceptions)-1].Command[0].String(), "pnpm db:test:reset")
	equal(t, "role", p.Roles["backend"], Role{[]string{"src/api/**"}, "Keep handlers thin.\nLog errors once.\n"})
	equal(t, "lint", p.Lint, Lint{150, 20000, []string{"vague"}, []string{"vendor/**"}})
}

func checks(p *Policy) []string {
	var all []string
	for _, part := range p.Commit.Parts {
		for _, check := range part.Checks {
			all = append(all, strings.Join(append(slices.Clone(part.Changed), check), ": "))
		}
	}
	return all
}

func TestSettings(t *testing.T) {
	s := newSite(t)
	equal(t, "defaults", s.load().Settings,
		Settings{true, false, 2 * time.Minute, 10 * time.Second, true, true, 30, 5e9, true, "", Embeddings{}})
	s.write(UserFile(), `settings = { kernel = false, unattended = true, ask_timeout = "1m30s", script_timeout = 5, record_output = false, record_prompts = false, keep_days = 1_000, keep_max = "1.5 MB", keep_secrets = false, person = "me" }
agent.mine.dialect = "claude"
agent.mine.instructions_flag = "--system"
agent.mine.instructions_file_flag = "--read"`)
	settings, agents, err := LoadUser()
	s.must(err)
	equal(t, "settings", settings,
		Settings{false, true, 90 * time.Second, 5 * time.Second, false, false, 1000, 1.5e6, false, "me", Embeddings{}})
	equal(t, "agent", agents["mine"], Agent{"claude", "--system", "--read"})
}

func TestWindowsFileReadsTheSame(t *testing.T) {
	s := newSite(t)
	s.write(ProjectFile, sample(t))
	s.trust()
	plain := s.load()
	s.write(ProjectFile, "\ufeff"+strings.ReplaceAll(sample(t), "\n", "\r\n"))
	if !reflect.DeepEqual(s.load(), plain) {
		t.Error("CRLF and a byte-order mark changed the policy")
	}
}

func TestFaults(t *testing.T) {
	const rule = "[[rule]]\nid = \"a\"\n"
	for _, c := range []struct{ text, at, message, hint string }{
		{rule + "command = \"npm\"\nacton = \"ask\"", "4:1", `rule "a" has an unknown key "acton"`, `did you mean "action"?`},
		{rule + "paths = \"x\"", "3:1", `unknown key "paths"`, `"path"`},
		{"[[rules]]\nid = \"a\"", "1:3", `unknown key "rules"`, `"rule"`},
		{"[rule]\nid = \"a\"", "1:2", "list of tables", "[[rule]]"},
		{"[[commit]]\nchecks = \"x\"", "1:3", "must be a table", ""},
		{"rule = [1]", "1:9", "must be a table", ""},
		{rule + "path = [\n  \"ok\",\n  \"src/[a\",\n]", "5:3", `bad glob "src/[a"`, "close each"},
		{rule + "path = \"../x\"", "3:8", "bad glob", "project root"},
		{rule + "path = \"!x\"", "3:8", "bad glob", "except"},
		{rule + "path = \"\"", "3:8", "empty", ""},
		{rule + "path = [\"é\", 3]", "3:14", "must be text", ""},
		{rule + "command = \"git 'push\"", "3:11", "bad command pattern", "one program"},
		{rule + "command = \"npm ci && ls\"", "3:11", "bad command pattern", "one program"},
		{rule + "adds = 'log('", "3:8", "bad regular expression", "RE2"},
		{rule + `adds = "log\("`, "3:", "escape", "single quotes"},
		{rule + "path = \"x\"\naction = \"Deny\"", "4:10", `unknown action "Deny"`, `"deny"`},
		{rule + "path = \"x\"\naction = \"block\"", "4:10", `unknown action`, "deny, ask, warn"},
		{rule + "path = \"x\"\non = [\"modfy\"]", "4:7", "unknown operation", `"modify"`},
		{rule + "path = \"x\"\non = []", "4:", "empty", ""},
		{rule + "when = \"drop-stash\"", "3:8", "unknown condition", `"drops-stash"`},
		{rule + "path = \"x\"\nwhen = \"drops-stash\"", "4:8", "condition on a command", ""},
		{rule + "command = \"x\"\nexcept = \"y\"", "4:1", `has "except" but no "path"`, ""},
		{rule, "1:3", "matches nothing", "command or a path"},
		{"[[rule]]\npath = \"x\"", "1:3", "has no id", "id ="},
		{rule + "path = \"x\"\n" + rule + "path = \"y\"", "5:6", `duplicate rule id "a"`, "line 1"},
		{rule + "path = \"x\"\npath = \"y\"", "4:", "already", "once"},
		{"[commit]\n[commit]", "2:", "already", "once"},
		{rule + "path = \"x\"\nbranch = \"main\"", "4:1", `has "branch" but no "command"`, ""},
		{rule + "command = \"git push\"\nbranch = \"main, dev\"", "4:10", "bad branch", "its own quotes"},
		{rule + "keys = \"version\"", "3:1", `has "keys" but no "path"`, ""},
		{rule + "path = \"x\"\nkeys = \".version\"", "4:8", "bad key", "dots"},
		{rule + "path = \"x\"\nkeys = \"a\"\nadds = \"b\"", "4:1", "another condition", "two rules"},
		{"[builtin]\ngit-force-psh = \"deny\"", "2:1", "unknown rule", `"git-force-push"`},
		{"[builtin]\ngit-force-push = false", "2:18", "must be text", ""},
		{"[[allow]]\nrule = \"db-rest\"\ncommand = \"x\"", "2:8", "unknown rule", `"db-reset"`},
		{"[[allow]]\nrule = \"db-reset\"", "1:3", "no command or path", "[builtin]"},
		{"[commit]\ntimeout = \"ten\"", "2:11", `bad duration "ten"`, "90s"},
		{"[commit]\ntimeout = -1", "2:11", "out of range", ""},
		{"[[commit.when]]\nchanged = \"x\"", "1:10", "incomplete", "also or checks"},
		{"future = 1\nversion = 2", "2:11", "version 2", "upgrade guard"},
		{"[settings]\nkernel = false", "1:2", "cannot be set by a project", "policy.toml"},
		{"[agent.x]\ndialect = \"codex\"", "1:2", "cannot be set by a project", "policy.toml"},
		{"version =\u00a01", "1:10", "U+00A0", "plain space"},
		{rule + "why = “x”", "3:7", "U+201C", "plain space or quote"},
		{rule + "command = \"npm, yarn\"", "3:11", "bad command pattern", "its own quotes"},
		{rule + "path = \"a/**, b/**\"", "3:8", "bad glob", "its own quotes"},
		{rule + "path = \"x\"\nunless_env = \"CI=true\"", "4:14", "not the name of a variable", ""},
		{"version = 1\nid = pnpm", "2:", "", "TOML"},
		{"\xff\xfev\x00", "", "not UTF-8", "save it"},
	} {
		s := newSite(t)
		s.write(ProjectFile, c.text)
		_, err := Load(s.project)
		fault, ok := errors.AsType[*Error](err)
		if !ok || !strings.HasPrefix(err.Error(), ProjectFile+":"+c.at) || !strings.Contains(fault.Message, c.message) ||
			!strings.Contains(fault.Hint(), c.hint) {
			t.Errorf("%q\n got %#v\nwant %s, %q, hint %q", c.text, err, c.at, c.message, c.hint)
		}
	}
}

func TestUnreadablePolicyIsAFault(t *testing.T) {
	for name, create := range map[string]func(string) error{
		"dangling link": func(path string) error { return os.Symlink("gone", path) },
		"pipe":          func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"huge":          func(path string) error { return os.WriteFile(path, make([]byte, maxFileSize+1), 0o600) },
	} {
		s := newSite(t)
		s.write(".guard/.keep", "")
		s.must(create(filepath.Join(s.project.Root, ProjectFile)))
		if _, err := Load(s.project); err == nil || !strings.Contains(err.Error(), ProjectFile+": cannot be read") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestPacksAreWhole(t *testing.T) {
	entries, _ := packFiles.ReadDir("packs")
	for _, entry := range entries {
		if text, _ := packFiles.ReadFile("packs/" + entry.Name()); strings.HasSuffix(entry.Name(), ".toml") {
			if err := checkSyntax(entry.Name(), text); err != nil {
				t.Error(err)
			}
		}
	}
	names := ids(builtins().rules)
	for i, rule := range builtins().rules {
		if slices.Index(names, rule.ID) != i {
			t.Errorf("%s: duplicate id %s", rule.Origin, rule.ID)
		}
		if rule.Instead == "" || strings.Contains(rule.Why, rule.Origin.String()) || rule.Stops == nil || rule.Passes == nil {
			t.Errorf("%s: rule %s needs why, instead, stops and passes", rule.Origin, rule.ID)
		}
	}
	for _, e := range builtins().exceptions {
		if !slices.Contains(names, e.Rule) {
			t.Errorf("%s: unknown rule %s", e.Origin, e.Rule)
		}
	}
}

func FuzzParseFile(f *testing.F) {
	f.Add(sample(f))
	f.Add("rule = [{id = 'a', path = [['x']]}]\n[role]\nx.paths = 1979-05-27")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parseFile(User, "file", []byte(text)); err != nil {
			if fault, ok := errors.AsType[*Error](err); !ok || fault.Line > strings.Count(text, "\n")+1 {
				t.Fatalf("%#v", err)
			}
		}
	})
}

// BenchmarkLoad is what a launch pays: the packs are parsed each time.
func BenchmarkLoad(b *testing.B) {
	s := newSite(b)
	s.write(ProjectFile, sample(b))
	s.write(HooksDir+"/pre-command", "#!/bin/sh\n")
	s.trust()
	b.ReportAllocs()
	for b.Loop() {
		parsePacks()
		s.load()
	}
}
