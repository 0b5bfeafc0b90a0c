package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/interceptors/git"
)

const sample = `# Plan: sessions

## Goal: move to the new API

## 二、约束
- keep the schema

## Steps
<!-- - [ ] not this -->
### Web
1. [x] add the layer
2. [ ] move the
   mobile client
- grouped
  - [X] one
  - a note
- forgot its box

## Risks
- [ ] not a step

## Verification
- unit: ` + "`pnpm test`" + `
- mobile regression: pending
`

func TestParse(t *testing.T) {
	for _, text := range []string{sample, "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n"), strings.ReplaceAll(sample, "\n## ", "\n# ")} {
		p := Parse(text)
		got := fmt.Sprint(p.Goal, "|", p.Constraints, "|", p.Steps, "|", len(p.Checks))
		want := "move to the new API|- keep the schema|[{11 add the layer true true} {12 move the mobile client false " +
			"true} {15 one true true} {17 forgot its box false false}]|2"
		if got != want {
			t.Errorf("got %s", got)
		}
	}
}

func TestHeadingsAsPeopleWriteThem(t *testing.T) {
	for _, text := range []string{
		"# Plan\n\n**Goal:** G\n\n**Stack:** Go\n\n## Concrete Steps\n- [ ] S\n## Design decisions\nD\n## Test plan\n" +
			"- `make`\n## Email verification\n- `no`\n",
		"# 登录\n## 一、项目目标\nG\n## 二、执行步骤\n- [ ] S\n## 回滚步骤\n- 还原\n## 三、技术决策\nD\n## 四、验证方式\n- 单测：`make`\n",
		"目标：G\n\n**步骤**\n- [ ] S\n\n决策：D\n\n验证：`make`\n",
		"# Plan\n## Goal\nG\n## Phases\n### Phase 1\n- [ ] S\n## Decisions\nD\n## Verification\n- `make`\n",
		"# Plan\n## Context and goals\nG\n## Milestones\n### Testing\n- [ ] S\n## Decisions and trade-offs\nD\n## API\n" +
			"Validation: `no`\n## How to verify\n- `make`\n",
	} {
		p := Parse(text)
		if p.Goal != "G" || p.Decisions != "D" || len(p.Steps) != 1 || len(p.Checks) != 1 || p.Checks[0].Command != "make" {
			t.Errorf("%q: got %+v", text, p)
		}
		if written := record(text, map[string][]Outcome{"make": {Pass}}, "2026-01-15", "abc"); !strings.Contains(written, "`make` — pass (") {
			t.Errorf("the result went astray in %q", written)
		}
	}
}

func TestCommandsAndWords(t *testing.T) {
	for line, want := range map[string]string{
		"- unit: `pnpm test`": "pnpm test", "- `make`": "make", "- [ ] **单元**：`go test ./...`。": "go test ./...", "- Run `make a:b`": "make a:b",
		"unit: `make`": "make", "- x: ``echo `a` ``": "echo `a`", "- unit: `make` (slow)": "make",
		"- unit: `make` — pass": "make", "- test:e2e: `make`": "make",

		"- unit: pass": "pass", "- web: **Passed** on 2026-01-02": "pass", "- 移动端：已通过": "pass", "- [x] looked at it": "pass",
		"- web: `pass`":                     "pass",
		"- checked `rm -rf x` by eye: pass": "pass", "| a | b |\n|---|---|\n| web | pass |": "pass",
		"- web:\n  - chrome: pass": "pass", "- web: pass, 0 failed": "pass",

		"- mobile regression: pending": "pending", "mobile: pending": "pending", "- mobile": "pending",
		"- web: passable": "pending", "- 移动端：未通过": "pending",
		"- web: pass on iOS, pending on Android": "pending", "- [ ] web: pass": "pending", "- [x] web: failed": "pending",
		"- web: did not pass":             "pending",
		"- review: `src/a.ts` reads well": "pending", "- never run `make clean`": "pending", "- both: `a` and `b`": "pending",
		"- [x] web: waiting for QA": "pending",
		"- e2e: passed 3/5":         "pending", "- e2e: passed 3 of 5": "pending", "- load: pass once the fix lands": "pending",
		"- 回归：通过（iOS），Android 还没测": "pending",
		"- e2e: passed 5/5": "pass", "- e2e: passed on 3/5": "pass", "- e2e: pass 3/5/2026": "pass", "- 性能：通过，无失败": "pass", "- 回归：通过，没问题": "pass",
		"mobile: waiting for QA": "pending", "```bash\nmake\n```": "pending", "- web: pass\n  ```sh\n  curl x\n  ```": "pass",

		"Run these before merging.": "", "```\n- unit: `make`\n```": "", "Checks:": "", "Note: these need Docker.": "",
	} {
		var got string
		for _, check := range Parse("## Verification\n" + line).Checks {
			if got += check.Command; check.Command == "" {
				got += string(check.Outcome)
			} else if check.Outcome != Pending {
				t.Errorf("%q counts as run", line)
			}
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestRecordKeepsEveryOtherByte(t *testing.T) {
	const before = "\uFEFF## 验证\r\n* a:  `one` (slow)  \r\n- 人工：待定\r\n- `two`"
	first := record(before, map[string][]Outcome{"one": {Fail}, "two": {Pass}}, "2026-01-01", "aaa")
	second := record(first, map[string][]Outcome{"one": {Pass}}, "2026-01-02", "bbb")
	want := "\uFEFF## 验证\r\n* a:  `one` (slow) — pass (2026-01-02, tree bbb, cmd 7692)  \r\n- 人工：待定\r\n" +
		"- `two` — pass (2026-01-01, tree aaa, cmd 3fc4)"
	if second != want {
		t.Fatalf("got %q", second)
	}
	checks := Parse(strings.Replace(second, "`two`", "`three`", 1)).Checks
	if checks[0].Outcome != Pass || checks[0].Tree != "bbb" || checks[2].Outcome != Pending {
		t.Errorf("a pass must hold for its own command only: %+v", checks)
	}
}

func TestAResultReplacesAWordInItsPlace(t *testing.T) {
	for line, want := range map[string]string{"- `one` — pending": "- `one` — pass (", "- `one` — \x1b[33mpending\x1b[0m": "- `one` — pass (",
		"- `one` — fails on CI": "- `one` — fails on CI — pass ("} {
		if got := record("# Verification\n"+line, map[string][]Outcome{"one": {Pass}}, "2026-01-01", "aaa"); !strings.Contains(got, want) {
			t.Errorf("got %q", got)
		}
	}
}

func TestStepsTickedWithAMark(t *testing.T) {
	p := Parse("# 步骤\n1. ✅ 建表\n2. 迁移 ✅\n3. 上线\n   - ✅ 一条备注\n4. [ ] 显示 ✅\n")
	if open := p.Open(); len(p.Steps) != 4 || len(open) != 2 || open[0].Text != "上线" {
		t.Errorf("got %+v", p.Steps)
	}
}

func TestNoOpenStepIsLost(t *testing.T) {
	p := Parse("# Plan\n## Steps\n-[ ] a\n2.[x] b\n[x](link) no\n## Phase 2: Web\n- a note\n- [ ] c\n### Automated verification\n- `make`\n" +
		"## 第三阶段\n- [ ] d\n## Future work\n- [ ] no\n## 第三方\n- [ ] no\n")
	if got := fmt.Sprint(p.Steps, len(p.Checks)); got != "[{3 a false true} {4 b true true} {8 c false true} {12 d false true}] 1" {
		t.Errorf("got %s", got)
	}
}

func TestNamingPlans(t *testing.T) {
	project := git.Find(t.TempDir())
	file, err := New(project, "2026-01-15-auth.md", false, time.Date(2026, 1, 15, 0, 0, 0, 0, time.UTC))
	if err != nil || file != ActiveDir+"/2026-01-15-auth.md" {
		t.Fatalf("got %s, %v", file, err)
	}
	if err := os.Rename(filepath.Join(project.Root, ActiveDir), filepath.Join(project.Root, completedDir)); err != nil {
		t.Fatal(err)
	}
	if _, err := Find(project, "auth"); err == nil || !strings.Contains(err.Error(), "is completed") {
		t.Errorf("got %v", err)
	}
}

func TestRecordingADecisionLeavesResultsFresh(t *testing.T) {
	project := git.Find(t.TempDir())
	var ids []string
	for _, name := range []string{"a.go", "MEMORY.md", "README.md"} {
		if err := os.WriteFile(filepath.Join(project.Root, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
		id, err := treeID(t.Context(), project)
		if err != nil {
			t.Fatal(err)
		}
		ids = append(ids, id)
	}
	if ids[0] != ids[1] || ids[1] == ids[2] {
		t.Errorf("got %q", ids)
	}
}

func TestLint(t *testing.T) {
	for text, want := range map[string][]string{
		"# Idea\n": {"1 plan-no-goal", "1 plan-no-steps", "1 plan-no-evidence", "1 plan-no-decisions"},
		sample:     {"17 plan-no-progress", "1 plan-no-decisions"},
		"# Goal\ng\n# Steps\n- [x] a\n# Decisions\nNone.\n# Verification\n- `make`\n": {"8 plan-no-evidence"},
		"# 目标\n甲\n# 步骤\n- [ ] 乙\n# 决策\n# 验证\n- 单元：`make`\n":                           nil,
	} {
		var got []string
		for _, f := range Lint(text) {
			got = append(got, fmt.Sprint(f.Line, " ", f.Check))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

// Whatever the text, a result that is written must be read back.
func FuzzRecord(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		outcomes := map[string][]Outcome{}
		before := Parse(text).Checks
		for _, check := range before {
			if check.Command != "" {
				outcomes[check.Command] = append(outcomes[check.Command], Pass)
			}
		}
		after := Parse(record(text, outcomes, "2026-01-01", "abc")).Checks
		if !slices.EqualFunc(before, after, func(a, b Check) bool { return a.Command == b.Command && (b.Command == "" || b.Outcome == Pass) }) {
			t.Errorf("before %+v, after %+v", before, after)
		}
	})
}
