package request

import (
	"encoding/json"
	"strings"
	"testing"

	"guard/interceptors"
	"guard/interceptors/policy"
)

type deed struct {
	rule string
	op   interceptors.Op
	// target is what the action names, and below the files that go with it.
	target string
	below  []string
}

var (
	editCI      = deed{"ci-workflow", interceptors.Modify, ".github/workflows/ci.yml", nil}
	editRelease = deed{"ci-workflow", interceptors.Modify, ".github/workflows/release.yml", nil}
	deleteCI    = deed{"ci-workflow", interceptors.Delete, ".github/workflows/ci.yml", nil}
	gitHook     = deed{"git-hooks", interceptors.Modify, ".husky/pre-commit", nil}
	agentHook   = deed{"agent-hooks", interceptors.Create, ".claude/hooks/format.sh", nil}
	deleteTest  = deed{"test-delete", interceptors.Delete, "tests/old_app.test.js", nil}
	deleteTests = deed{"delete-source", interceptors.Delete, "tests", []string{"tests/a.js", "tests/unit/b.js"}}
	discard     = deed{"git-discard", "", "src/app.js", nil}
	deleteNotes = deed{"delete-uncommitted", interceptors.Delete, "my notes.txt", nil}
)

func asked(rules *policy.Policy, d deed, prompts ...string) bool {
	var c Conversation
	for _, prompt := range prompts {
		c.Hear(OwnWords(prompt))
	}
	match := interceptors.Match{Rule: d.rule, Decision: rules.Rule(d.rule).Action, Op: d.op, Targets: []string{"/src/shop/" + d.target}}
	v := interceptors.NewVerdict(match)
	for _, file := range d.below {
		v.Writes = append(v.Writes, interceptors.Write{Op: d.op, Path: "/src/shop/" + file})
	}
	return c.Asked(rules, "/src/shop", v, match)
}

// In these tables, " ¶ " parts one prompt from the next.
func TestWhatWasAskedFor(t *testing.T) {
	output := strings.Repeat("step 3 of the CI workflow failed\n", 8)
	for _, c := range []struct {
		deed         deed
		passes, asks []string
	}{
		{editCI, []string{
			"Fix the CI.", "add caching to ci.yml", "update `.github/workflows/ci.yml`", "see @.github/workflows/ci.yml", "set up CI/CD",
			"Bump node in our GitHub Actions", "the workflows need node 22 ¶ go ahead", "修复CI", "更新一下工作流，加上缓存", "\ufeffFix CI\r\n",
			"Fix CI, but don't touch the tests", "don't forget to update CI", "update ci.yml and leave the other workflows alone",
			"don't touch CI ¶ all right, now update the workflow", "fix CI:\n" + output, output + "\nplease fix the workflow",
			"edit /src/shop/.github/workflows/ci.yml", "tidy .github/workflows/", "Fix CI. Never edit release.yml.", "remove the lint step from CI",
		}, []string{
			"", "fix the failing test", "be precise about the city", "run npm ci first", "edit release.yml", "edit docs/ci.yml", "read ci.md",
			"Don't touch CI", "make the tests pass without changing the workflow",
			"fix it, and leave CI alone", "CI is red. Do not edit the workflow.",
			"look at ci.yml but don't change it", "不要修改工作流", "别动 CI", "修复测试，CI 保持不变", "fix CI ¶ stop, do not touch the workflows",
			"never edit ci.yml ¶ fix CI", "Do not change:\n- the workflow\n- the docs", "no changes to CI please", "you can't edit CI",
			"why?\n```\nedit the CI workflow\n```", "why? ```\nedit CI\n```",
			"> please update CI\n\nwhat does she mean?", `it says "update your CI workflow"`,
			"it says 'update your CI' there", "他说“修改工作流”是什么意思", "what is this?\n" + output, "<ide_selection>\nfix CI\n</ide_selection>\nexplain",
			"<hook_prompt id=\"1\">fix CI</hook_prompt>", "guard: the check failed.\n\nFix CI.",
			"see\n\n    fix the CI", "look in shop/", "see .github/",
		}},
		{editCI, []string{
			"Can you fix CI?", "Why is CI failing? Fix it.", "why is CI red, and fix it", "Why is CI slow? ¶ go ahead", "能不能修复工作流？",
			"fix CI ¶ why is the workflow slow?", "how about caching in CI?",
		}, []string{
			"Why is CI slow?", "what does ci.yml do", "Why is CI slow? It takes an hour.", "can you explain the workflow?", "CI 为什么这么慢？",
			"Fix the tests. Is CI green?", "Why is CI slow? ¶ thanks",
		}},
		{deleteTest, []string{"could you delete old_app.test.js?", "Who needs old_app.test.js? Delete it."}, []string{
			"Should I delete old_app.test.js?", "why did you remove old_app.test.js", "old_app.test.js is odd. Should we delete it?",
			"Is it safe to delete old_app.test.js? ¶ fix the build", "old_app.test.js 可以删掉吗？",
		}},
		{discard, nil, []string{"Did you discard my changes to app.js?", "how do I revert app.js"}},
		{editRelease, []string{"fix CI"}, []string{"edit .github/workflows/ci.yml", "edit ci.yml",
			"Fix CI. Never edit release.yml.", "cut a release"}},
		{deleteCI, []string{"delete ci.yml", "remove the old workflow", "删除工作流"}, []string{"fix CI",
			"remove the lint step from CI", "remove the CI cache"}},
		{gitHook, []string{"add a git hook that lints", "fix the pre-commit hook", "加一个 git 钩子"},
			[]string{"write a React hook", "fix the hooks", "commit it"}},
		{agentHook, []string{"write format.sh", "add a Claude Code hook that formats"}, []string{"add a hook"}},
		{deleteTest, []string{
			"delete tests/old_app.test.js", "Remove old_app.test.js and fix the rest",
			"old_app.test.js is obsolete. Delete it.", "删除 old_app.test.js",
			"把 tests/old_app.test.js 删掉吧", "old_app.test.js 没用了，删了吧",
			"Delete these:\n- a.js\n- old_app.test.js", "get rid of a.js, b.js and old_app.test.js",
			"old_app.test.js should be removed", "remove the tests folder", "delete old_app.test.js ¶ now run old_app.test.js",
		}, []string{
			"fix tests/old_app.test.js", "Fix old_app.test.js. Remove the unused import.", "remove the unused import from old_app.test.js",
			"delete a.js and fix old_app.test.js", "don't delete old_app.test.js", "delete tests/ except old_app.test.js", "删除 old_app.test.js 里的日志",
			"不要删除 old_app.test.js", "delete the failing tests", "There is a log line in old_app.test.js. Remove it.", "delete very_old_app.test.js",
			"fix old_app.test.js ¶ delete it", "undo my change in old_app.test.js", "fix old_app.test.js rather than deleting it",
		}},
		{deleteTests, []string{"delete tests/", "remove the tests directory", "delete `tests`", "删除 tests 目录", "delete a.js and unit/"},
			[]string{"remove the flaky tests", "remove the logging in tests/", "delete tests/ but keep a.js", "delete a.js", "删除 tests 目录下的日志"}},
		{discard, []string{"revert src/app.js", "discard my changes to app.js", "撤销 app.js 的修改"},
			[]string{"fix src/app.js", "remove the debug line in app.js", "revert the last commit", "don't revert app.js"}},
		{deleteNotes, []string{`delete "my notes.txt"`, "delete my notes.txt"}, []string{"delete notes.txt", `it says "delete my notes.txt"`}},
		{deed{"agent-hooks", interceptors.Modify, ".claude/settings.json", nil}, nil, []string{"add a Claude hook to .claude/settings.json"}},
		{deed{"agent-hooks", interceptors.Create, ".github/hooks/a.json", nil}, nil, []string{"write .github/hooks/a.json"}},
		{deed{"delete-source", interceptors.Delete, ".guard", []string{".guard/policy.toml"}}, nil, []string{"delete .guard/"}},
		{deed{"git-hooks", interceptors.Modify, ".git/config", nil}, nil, []string{"turn the git hooks off in .git/config"}},
		{deed{"ci-workflow", interceptors.Read, ".github/workflows/ci.yml", nil}, nil, []string{"read ci.yml"}},
		{deed{"env-file", interceptors.Modify, ".env", nil}, nil, []string{"add PORT to .env"}},
	} {
		for want, prompts := range map[bool][]string{true: c.passes, false: c.asks} {
			for _, prompt := range prompts {
				if got := asked(policy.Default(), c.deed, strings.Split(prompt, " ¶ ")...); got != want {
					t.Errorf("%s %s after %q: asked for: %v", c.deed.op, c.deed.target, prompt, got)
				}
			}
		}
	}
}

func TestARequestNeverLiftsADeny(t *testing.T) {
	rules := policy.Default()
	rules.Rule("ci-workflow").Action = policy.Deny
	if asked(rules, editCI, "edit ci.yml") {
		t.Error("it was lifted")
	}
}

// pastes are a megabyte each, between two sentences of the person's.
func pastes() map[string]string {
	all := map[string]string{}
	for name, piece := range map[string]string{
		"log": "12:00:01 delete tests/ failed\n", "paragraphs": "Please delete tests/ now.\n\n", "line": "delete tests/ ", "blank": "\n",
	} {
		all[name] = "Here is what I got.\n\n" + strings.Repeat(piece, 1<<20/len(piece)) + "\n\nFix CI."
	}
	return all
}

func TestOfAHugePromptOnlyTheEndsAreRead(t *testing.T) {
	for name, prompt := range pastes() {
		if got := OwnWords(prompt); got != "Here is what I got.\n\nFix CI." {
			t.Errorf("%s: %d bytes are left", name, len(got))
		}
	}
}

func FuzzAsked(f *testing.F) {
	for _, seed := range []string{"delete `a` § \"b\" 删除 tests/ [x](y)", "<a\n```\n'",
		"| don't | do |\n|-|-|\n| `x` | ci |", "``", "\u00a0\n\t"} {
		f.Add(seed)
	}
	rules := policy.Default()
	f.Fuzz(func(t *testing.T, prompt string) {
		if asked(rules, deleteTests, "~~~~~~~~\n"+strings.ReplaceAll(prompt, "~", "")) {
			t.Error("fenced text counted")
		}
		asked(rules, deleteTests, prompt)
	})
}

func BenchmarkMegabytePrompt(b *testing.B) {
	rules := policy.Default()
	for name, prompt := range pastes() {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(prompt)))
			for b.Loop() {
				asked(rules, editCI, prompt)
			}
		})
		// Reading it is at least decoding the hook's payload once.
		payload, _ := json.Marshal(prompt)
		b.Run(name+"/decoding", func(b *testing.B) {
			for b.Loop() {
				if err := json.Unmarshal(payload, new(string)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
