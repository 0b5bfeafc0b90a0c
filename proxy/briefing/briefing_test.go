package briefing

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/proxy/briefing/chain"
)

var codex = Native{Agent: "codex", LoadsChain: true}

// layout makes a project from pairs of name and text, with a home beside it. A
// text that starts with "-> " makes a link.
func layout(t testing.TB, files ...string) string {
	base, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", base+"/home")
	for _, name := range []string{"CODEX_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "GUARD_PLAN"} {
		t.Setenv(name, "")
	}
	for pair := range slices.Chunk(append([]string{".git/HEAD", "ref: refs/heads/main\n"}, files...), 2) {
		path := filepath.Join(base, "project", pair[0])
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, link := strings.CutPrefix(pair[1], "-> "); err == nil && link {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(pair[1]), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return base + "/project"
}

func request(t testing.TB, dir string, native Native) Request {
	project := git.Find(dir)
	rules, err := policy.Load(project)
	if err != nil {
		t.Fatal(err)
	}
	native.Conventions = Conventions{
		Chain:        chain.Settings{Budget: 32768, Markers: []string{".git"}},
		SkillDirs:    []string{".agents/skills", ".claude/skills", ".github/skills"},
		Instructions: ".github/copilot-instructions.md", ScopedDir: ".github/instructions",
		ChainConfig: ChainConfig{Agent: "Codex", BudgetKey: "project_doc_max_bytes", MarkersKey: "project_root_markers"},
		AgentFile:   AgentFile{Name: "CLAUDE.md", Folder: ".claude"},
	}
	native.Conventions.Chain.Home = os.Getenv("HOME") + "/.codex"
	return Request{Dir: dir, Project: project, Policy: rules, Native: native}
}

// has checks that each text is there once, or with a leading ! that it is not.
func has(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		text, absent := strings.CutPrefix(text, "!")
		if n := strings.Count(got, text); absent && n != 0 || !absent && n != 1 {
			t.Errorf("%q is there %d times:\n%s", text, n, got)
		}
	}
}

func statuses(b *Briefing) string {
	var out strings.Builder
	for _, item := range b.Receipt.Items {
		fmt.Fprintf(&out, "%s %s %d/%d %s\n", item.Status, item.Path, item.Bytes, item.Lines, item.Why)
	}
	return out.String()
}

func TestNothingToSay(t *testing.T) {
	b := Build(request(t, layout(t, "README.md", "hello", "AGENTS.md", " \n"), Native{}))
	if b.Text != "" || b.Full != "" || b.Version != "" || len(b.Warnings) > 0 {
		t.Errorf("got %+v", b)
	}
}

func TestChain(t *testing.T) {
	root := layout(t, "../home/.codex/AGENTS.md", "GLOBAL", "AGENTS.md", "\uFEFFROOT\r\n", "a/AGENTS.md",
		"HIDDEN\n", "a/AGENTS.override.md", "OVERRIDE\n",
		"a/b/AGENT.md", "SLIP\n", "c/AGENTS.md", "ASIDE")
	b := Build(request(t, root+"/a/b", codex))
	has(t, statuses(b), "loaded ~/.codex/AGENTS.md 6/1", "loaded AGENTS.md 9/1", "hidden a/AGENTS.md 7/1 by AGENTS.override.md",
		"misnamed a/b/AGENT.md")
	other := Build(request(t, root+"/a/b", Native{}))
	want := "# Instructions from ~/.codex/AGENTS.md\n\nGLOBAL\n\n# Instructions from AGENTS.md\n\nROOT\n\n" +
		"# Instructions from a/AGENTS.override.md\n\nOVERRIDE\n"
	if b.Text != "" || b.Full != want || other.Text != want || b.Version != other.Version {
		t.Errorf("codex gets %q of %q; another %q", b.Text, b.Full, other.Text)
	}
}

func TestCut(t *testing.T) {
	root := layout(t, "AGENTS.md", "FIRST\n不要推送\nLAST\n", "a/AGENTS.md", "DEEP")
	r := request(t, root+"/a", codex)
	r.Native.Conventions.Chain.Budget = 10
	b := Build(r)
	has(t, b.Text, "!FIRST", "不要推送", "LAST", "DEEP")
	has(t, b.Full, "FIRST", "不要推送", "DEEP")
	has(t, statuses(b), "loaded AGENTS.md 10/1", "cut AGENTS.md 14/2 from line 2", "cut a/AGENTS.md 4/1")
	has(t, strings.Join(b.Warnings, "\n"), "AGENTS.md is cut at line 2", "a/AGENTS.md is cut off whole")
}

func TestResumeAtKeepsRunesWhole(t *testing.T) {
	if got := resumeAt(strings.Repeat("字", 1000), 2000); got != 1998 {
		t.Errorf("got %d", got)
	}
}

func TestUntrustedInCodex(t *testing.T) {
	root := layout(t, "AGENTS.md", "ROOT", "MEMORY.md", "NOTE", "a/context.md", "NESTED")
	r := request(t, root, codex)
	r.Native.Conventions.Chain.Untrusted = true
	b := Build(r)
	if got := b.Text + b.OnDemand("", root+"/a/x"); got != "" || len(b.Warnings) != 1 {
		t.Errorf("got %q and %q", got, b.Warnings)
	}
}

func TestOwnFilesAreNotRepeated(t *testing.T) {
	for claude, repeated := range map[string]bool{
		"-> AGENTS.md": false, "See @AGENTS.md\n": false, "@docs/more.md": false, "ROOT\r\n": false, "Write `@AGENTS.md`": true, "other": true,
	} {
		root := layout(t, "AGENTS.md", "ROOT\n", "CLAUDE.md", claude, "docs/more.md", "@../AGENTS.md @more.md")
		b := Build(request(t, root, Native{Files: []string{root + "/CLAUDE.md", root + "/none.md"}, Imports: Imports{Hops: 4}}))
		if strings.Contains(b.Text, "ROOT") != repeated {
			t.Errorf("%q: got %q", claude, b.Text)
		}
		has(t, statuses(b), "loaded CLAUDE.md")
	}
}

func TestLinksOutNeedTrust(t *testing.T) {
	root := layout(t, "../secret", "PRIVATE", "../more", "FURTHER", "AGENTS.md", "-> ../secret", "MEMORY.md",
		"-> ../secret", "a/context.md", "-> ../../more",
		"context.md", "-> .git/HEAD")
	b := Build(request(t, root, Native{}))
	has(t, b.Full+b.OnDemand("", root+"/a/x"), "!PRIVATE", "!FURTHER", "!refs/heads")
	has(t, strings.Join(b.Warnings, "\n"), "AGENTS.md is a link out of the project")
	if err := policy.TrustLinks(git.Find(root), []string{filepath.Dir(root) + "/more"}); err != nil {
		t.Fatal(err)
	}
	has(t, b.OnDemand("other", root+"/a/x"), "FURTHER")
}

func TestOnDemand(t *testing.T) {
	root := layout(t, "AGENTS.md", "ROOT", "context.md", "TOP", "a/AGENTS.md", "NESTED", "a/b/context.md", "INNER", "bad/context.md", "\xff",
		"node_modules/x/AGENTS.md", "FOREIGN", "copy/AGENTS.md", "ROOT", "../alias", "-> project",
		".github/instructions/ts.instructions.md", "---\napplyTo: '**/*.ts, web/'\n---\nTYPED", ".github/copilot-instructions.md", "PILOT")
	b := Build(request(t, root, codex))
	has(t, b.Text, "TOP", "PILOT", "!TYPED", "!NESTED")
	has(t, b.OnDemand("", root+"/x.go", root+"/node_modules/x/i.ts", root+"/copy/x", "/etc/x.ts"), "!#")
	has(t, b.OnDemand("", root+"/a"), "NESTED", "!INNER")
	has(t, b.OnDemand("", root+"/a/b/new/x.ts", root+"/a/b/y.ts"), "!NESTED", "INNER", "TYPED", "!applyTo")
	has(t, b.OnDemand("", root+"/a/b/x.ts"), "!#")
	has(t, b.OnDemand("sub", root+"/../alias/a/new.go", root+"/web/x.css"), "NESTED", "TYPED")
	has(t, b.OnDemand("", root+"/bad/x"), "bad/context.md is not UTF-8")
	b.Forget("")
	has(t, b.OnDemand("", root+"/a/x"), "NESTED")
	has(t, b.OnDemand("sub", root+"/a/x"), "!#")

	b = Build(request(t, root, Native{Nested: []string{"AGENTS.md"}, LoadsInstructions: true}))
	b.Opened("", root+"/a/b/x.ts")
	has(t, b.Text+b.OnDemand("", root+"/a/b/x.ts"), "!NESTED", "!TYPED", "!PILOT", "INNER")
	has(t, b.OnDemand("by its shell", root+"/a/b/x.ts"), "NESTED")
}

func TestOnDemandOnceAmongParallelCalls(t *testing.T) {
	root := layout(t, "a/context.md", "INNER")
	b := Build(request(t, root, codex))
	replies := make([]string, 8)
	var calls sync.WaitGroup
	for i := range replies {
		calls.Go(func() { replies[i] = b.OnDemand("", root+"/a/x") })
	}
	calls.Wait()
	has(t, strings.Join(replies, ""), "INNER")
}

func TestOnDemandPointsToWhatWouldBeCut(t *testing.T) {
	root := layout(t, "a/AGENTS.md", strings.Repeat("LONG\n", 3000), "a/context.md", "SHORT")
	has(t, Build(request(t, root, Native{ContextLimit: 10000})).OnDemand("", root+"/a/x"), "!LONG", "SHORT", "Read them now: a/AGENTS.md")
}

func TestSkills(t *testing.T) {
	skill := func(name string) string { return "---\nname: " + name + "\ndescription: does " + name + "\n---\nBODY" }
	root := layout(t, ".claude/skills/a/SKILL.md", skill("alpha"), ".agents/skills/a/SKILL.md", skill("alpha"),
		".github/skills/b/SKILL.md", skill("beta"),
		".github/skills/c/SKILL.md", "no front matter")
	b := Build(request(t, root, Native{SkillDirs: []string{".claude/skills"}}))
	has(t, b.Text, "!alpha", "- beta: does beta (.github/skills/b/SKILL.md)", "!BODY")
	has(t, statuses(b), "loaded .claude/skills/a", "hidden .agents/skills/a", "skipped .github/skills/c")
}

func TestRulesAndRoles(t *testing.T) {
	root := layout(t, "MEMORY.md", "", ".guard/policy.toml", `version = 1
[[rule]]
id = "pnpm-only"
command = ["npm", "yarn"]
why = "this repository uses pnpm"
[[rule]]
id = "add-only"
path = ["migrations/**"]
on = ["modify", "delete"]
action = "ask"
why = "they are applied"
[commit]
message = '^feat: '
checks = ["make untrusted"]
[role.backend]
paths = ["api/**"]
instructions = "Keep handlers thin."
[role.web]
paths = ["web/**"]
instructions = "No inline styles."
`)
	r := request(t, root, codex)
	r.Role = "backend"
	b := Build(r)
	has(t, b.Text, "pnpm-only refuses running `npm`, `yarn`: this repository uses pnpm", "approval for modifying or deleting `migrations/**`",
		"`^feat: `", "!make untrusted", "`api/**`", "Keep handlers thin.", "!inline", "memory add")
	has(t, join(b.Text, b.RoleText("web")), "pnpm-only", "No inline styles.")
	has(t, join(b.Text, b.RoleText("backend")), "Keep handlers thin.")
	has(t, b.RoleText("explorer"), "!#")
}

const samplePlan = "# Goal\nGOAL-%s\n# Constraints\n- LIMIT\n# Steps\n- [x] DONE\n- [ ] OPEN\n# Decisions\n- CHOSEN\n" +
	"# Verification\n- unit: `make`\n- mobile: pending\n"

func TestActivePlan(t *testing.T) {
	root := layout(t, "docs/plans/active/2026-01-01-auth.md", fmt.Sprintf(samplePlan, "auth"),
		"docs/plans/active/2026-01-02-search.md", fmt.Sprintf(samplePlan, "search"),
		"docs/plans/active/README.md", "about plans")
	b := Build(request(t, root, codex))
	has(t, b.Text, "GOAL-search", "!GOAL-auth", "LIMIT", "OPEN", "!DONE", "CHOSEN", "mobile: pending", "2026-01-01-auth.md: 1 of 2", "!README")
	if err := os.WriteFile(root+"/.git/HEAD", []byte("ref: refs/heads/fix/auth-cookies\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := Build(request(t, root, codex)).Plan; got != "auth" {
		t.Errorf("on its branch the plan is %q", got)
	}
	t.Setenv("GUARD_PLAN", "nope")
	has(t, strings.Join(Build(request(t, root, codex)).Warnings, "\n"), "auth, search")
}

// BenchmarkBuild may take at most a tenth of a launch, which
// BenchmarkLaunch in cmd/guard/e2e/briefing measures.
func BenchmarkBuild(b *testing.B) {
	var entries strings.Builder
	for i := range 100 {
		fmt.Fprintf(&entries, "## 2026-01-%02d: decision number %d, of a usual length\n- Why: the other way was slower and harder to test\n"+
			"- Affects: the API and its clients\n- Files: `src/api/index.ts`\n\n", i%28+1, i)
	}
	files := []string{"AGENTS.md", strings.Repeat("- a rule of a usual length, for all to follow\n", 100), "MEMORY.md", entries.String()}
	for i := range 10 {
		files = append(files, fmt.Sprintf("docs/plans/active/plan-%d.md", i),
			fmt.Sprintf(samplePlan, "x")+"# Steps\n"+strings.Repeat("- [ ] a step of a usual length\n", 40))
	}
	r := request(b, layout(b, files...), codex)
	for b.Loop() {
		if Build(r).Plan == "" {
			b.Fatal("no plan")
		}
	}
}

func TestReceiptHasAnUnreadClaudeFile(t *testing.T) {
	root := layout(t, "AGENTS.md", "ROOT", "CLAUDE.md", "OWN")
	has(t, statuses(Build(request(t, root, codex))), "skipped CLAUDE.md")
	has(t, statuses(Build(request(t, root, Native{Files: []string{root + "/AGENTS.md"}, HidesAgentFile: true}))), "hidden CLAUDE.md")
	has(t, statuses(Build(request(t, layout(t, "AGENTS.md", "ROOT", "CLAUDE.md", "@AGENTS.md\n"), codex))), "!CLAUDE.md")
}

func TestImportsOfTheChain(t *testing.T) {
	root := layout(t, "AGENTS.md", "See @docs/style.md. Ask @lead; not @.env, @../private.md, @link.md or `@docs/code.md`.\n",
		"docs/style.md", "STYLE @deep.md @../AGENTS.md", "docs/deep.md", "DEEP", "docs/code.md", "CODE", ".env", "SECRET",
		"../private.md", "PRIVATE", "link.md", "-> ../private.md", "api/AGENTS.md", "@rest.md @../docs/deep.md", "api/rest.md", "REST")
	b := Build(request(t, root, codex))
	has(t, b.Text+b.OnDemand("", root+"/api/x"), "STYLE", "DEEP", "REST", "!CODE", "!SECRET", "!PRIVATE", "!Ask @lead")
	has(t, statuses(b), "added docs/style.md", "skipped .env", "outside the project", "skipped link.md")
}

func TestAStartInASubmodule(t *testing.T) {
	root := layout(t, "AGENTS.md", "OUTER", "libs/AGENTS.md", "BETWEEN", ".gitmodules", "[submodule \"a\"]\n\tpath = libs/a\n",
		"libs/a/.git/HEAD", "", "libs/a/AGENTS.md", "INNER", "libs/clone/.git/HEAD", "")
	b := Build(request(t, root+"/libs/a", codex))
	has(t, b.Text, "OUTER", "BETWEEN", "!INNER")
	has(t, statuses(b), "added ../../AGENTS.md", "loaded AGENTS.md")
	has(t, Build(request(t, root+"/libs/a", Native{Files: []string{root + "/AGENTS.md"}})).Text, "!OUTER", "INNER")
	has(t, Build(request(t, root+"/libs/clone", codex)).Text, "!OUTER")
}

func TestScopeOfAgentFile(t *testing.T) {
	own := AgentFile{Name: "OWN.md", Folder: ".own"}
	for file, want := range map[string]string{
		"OWN.md": ".", ".own/OWN.md": ".", "a/.own/OWN.md": "a", "/p/.own/AGENTS.md": "/p", "a.own/OWN.md": "a.own", ".own/a/OWN.md": ".own/a",
	} {
		if got := own.Scope(file); got != want {
			t.Errorf("%s speaks for %q, want %q", file, got, want)
		}
	}
}
