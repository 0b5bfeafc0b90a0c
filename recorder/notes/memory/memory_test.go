package memory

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

var today = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// Each form holds the same two decisions.
var forms = map[string]string{
	"headings": "# Memory\n\n## 2026-01-15: A\n\n- Why: a\n- Affects: x\n- Files: `f`, `g`\n\n## 2026-01-16 - B\n" +
		"- Reason: b\n- Scope: y\n",
	"no space": "#2026-01-15: A\nWhy: a\nAffects: x\nFiles: f, g\n\n##2026-01-16: B\nWhy: b\nAffects: y\n",
	"chinese":  "# 项目记忆\n\n## 2026-01-15\n- 决策：A\n- 原因：a\n- 影响：x\n- 相关文件：f、g\n\n## 2026年1月16日\n决策: B\n原因: b\n影响: y\n",
	"under a day": "## 2026-01-15\n\n### 决策：A\n**原因**：a\n**影响：** x\n**相关文件**：\n- f\n- g\n\n## 2026/1/16\n### B\n" +
		"- **理由**：b\n- **影响范围**：y\n",
	"records": "## Log\n\n### MEM-1: Topic\n**Date**: 2026-01-15\n**Decision**: A\n\n**Rationale**:\n\na\n\n" +
		"**Deciders**: us\n**Impact**: x\n**Files**: f, g\n---\n### B (2026-01-16)\nWhy: b\nAffects: y\n",
	"items": "- 2026-01-15: A\n  - Why: a\n  - Affects: x\n  - Files: f, g\n* **[2026-01-16 10:30] - Decision:** B\n" +
		"    * **Why:** b\n    * **Affects:** y\n",
	"one line":      "- 2026-01-15 决策：A；原因：a；影响：x；相关文件：f，g\n- [2026-01-16] B | why: b | affects: y\n",
	"brackets":      "- 2026-01-15 A (why: a; affects: x; files: f, g)\n- 2026-01-16 B（原因：b，影响：y）。\n",
	"square labels": "## 2026-01-15\n【决策】A\n【原因】：a\n【影响】x\n【相关文件】f、g\n\n## 2026-01-16 【决策】B\n- 【原因】b【影响】y\n",
	"with a form": "## YYYY-MM-DD\n- Decision:\n- Why: …\n\n## 2026-01-15: A\nWhy: a\nAffects: x\nFiles: [one](f) and [`g`](g)\n" +
		"## 2026-01-16: B\nWhy: b\nAffects: y\n",
	"fields only": "日期：2026-01-15\n决策：A\n原因：a\n影响：x\n相关文件：f、g\n\n日期：2026-01-16\n决策：B\n原因：b\n影响：y\n",
	"fields as heads": "## 2026-01-15\n### Decision\nA\n### Why\na\n### Impact\nx\n### Files\n- f\n- g\n## 2026-01-16\n" +
		"### 决策\nB\n### 原因\nb\n### 影响\ny\n",
	"table": "| Date | Decision | Why | Affects | Files |\n|---|---|---|---|---|\n| 2026-01-15 | A | a | x | f, g |\n" +
		"| 2026-01-16 | B | b | y | |\n",
	"with a template": "<!--\n## 2020-01-01: no\n-->\n## 2026-01-15: A\nWhy: a\nAffects: x\nFiles: f, g\n```\n" +
		"## 2020-01-01: no\n```\n## Jan 16, 2026: B\nWhy: b\nAffects: y\n",
}

func summary(text string) string {
	var out []string
	for _, e := range Parse(text) {
		out = append(out, fmt.Sprintf("%s %s/%s/%s/%s", e.Date, e.Decision, e.Why, e.Affects, strings.Join(e.Files, "+")))
	}
	return strings.Join(out, "; ")
}

func TestParseForms(t *testing.T) {
	const want = "2026-01-15 A/a/x/f+g; 2026-01-16 B/b/y/"
	for name, text := range forms {
		for _, text := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"),
			strings.ReplaceAll(text, "\n", "\r"), strings.TrimSuffix(text, "\n")} {
			if got := summary(text); got != want || len(Lint(text, today)) > 0 {
				t.Errorf("%s: got %q and %v", name, got, Lint(text, today))
			}
		}
	}
}

func TestParseSeveralInADay(t *testing.T) {
	for _, text := range []string{
		"## 2026-01-15\n- 决策：A\n- 原因：a\n- 备注：略\n\n- 决策：B\n- 原因：b\n",
		"## 2026-01-15\n- A\n  - why: a\n- B\n  - why: b\n",
	} {
		if got := summary(text); got != "2026-01-15 A/a//; 2026-01-15 B/b//" {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestWhatIsRetired(t *testing.T) {
	for text, want := range map[string]bool{
		"- ~~2026-01-03: use npm~~": true, "## ~~2026-01-03 use npm~~ (see below)": true, "## 2026-01-03\n- ~~决策：用 npm~~": true,
		"## 2026-01-03: **~~use npm~~**": true, "## 2026-01-03: [DEPRECATED] use npm": true, "## 2026-01-03 【已废弃】用 npm": true,
		"## A\nStatus: ~~accepted~~ superseded": true, "## A\nStatus: Accepted, superseded by ADR-9": true, "## A\n状态：已被 ADR-9 取代": true,

		"## 2026-01-03: use pnpm, not ~~npm~~": false, "## 2026-01-03: avoid moment (deprecated)": false, "## 2026-01-03: 就这样~~": false,
		"## A\nStatus: ~~rejected~~ accepted": false, "## A\nStatus: accepted, supersedes ADR-3": false, "## A\n状态：生效，取代 ADR-3": false,
	} {
		if entries := Parse(text); len(entries) != 1 || entries[0].Retired != want {
			t.Errorf("%q: got %+v", text, entries)
		}
	}
}

func TestFiles(t *testing.T) {
	for text, want := range map[string]string{
		"src/a.ts src/b.ts web/": "src/a.ts|src/b.ts|web/", "docs/read me.md, Makefile": "docs/read me.md|Makefile",
		"`a.b c.d` and `e`.": "a.b c.d|e",
	} {
		if got := strings.Join(splitFiles(text), "|"); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestALastDayThatCannotBeRead(t *testing.T) {
	for until, want := range map[string]int{"March 2027": 1, "2027年3月": 1, "3月15日": 1, "2027-02-30": 1, "React 19 is out": 0, "forever": 0} {
		if got := Lint("## 2026-01-01: A\nWhy: a\nAffects: x\nUntil: "+until, today); len(got) != want {
			t.Errorf("%s: got %v", until, got)
		}
	}
}

func TestExcerpt(t *testing.T) {
	text := "## Notes\n\nplain note\n\n## 2026-01-01: old\n## 2026-02-01: gone\nUntil: 2026-02-28\n## 2026-02-02: last day\n" +
		"Until: 2026-03-01\n" +
		"## 2026-02-03: replaced\nStatus: Superseded by the next\n## 2026-02-04: ~~struck~~\n## 2026-01-20\n- first\n- second\n"
	want := "## 2026-02-02: last day\nUntil: 2026-03-01\n\n2026-01-20:\n- second\n\n## 2026-01-20\n- first\n\n" +
		"## 2026-01-01: old\n\n## Notes\n\nplain note"
	if got, shown, left := Excerpt(text, today, 1000); got != want || shown != 5 || left != 0 {
		t.Errorf("got %d, %d left:\n%s", shown, left, got)
	}
	for i := range 100 {
		text += fmt.Sprintf("## 2026-02-10: number %d\n", i)
	}
	got, shown, left := Excerpt(text, today, 300)
	if len(got) > 300 || !strings.HasPrefix(got, "## 2026-02-10: number 99") || shown+left != 105 {
		t.Errorf("got %d, %d left:\n%s", shown, left, got)
	}
}

func TestLint(t *testing.T) {
	text := "## 2026-01-01: Use pnpm\nAffects: x\n## 2026-01-02: use `pnpm`.\nWhy: y\n## 2026-01-03: C\nUntil: 2026-02-01\n" +
		"## 2026-01-04: D because it is fast\nFiles: f\nUntil: 01/02/2027\n## Notes\nfree text\n" + strings.Repeat("\n", 490)
	var got []string
	for _, f := range Lint(text, today) {
		got = append(got, fmt.Sprint(f.Line, " ", f.Check))
	}
	if want := []string{"1 memory-no-reason", "3 memory-no-scope", "3 memory-duplicate", "5 memory-expired",
		"7 memory-date", "501 memory-size"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func added(t *testing.T, before string, addition Addition) (string, error) {
	project := git.Project{Root: git.Find(t.TempDir()).Root}
	path := filepath.Join(project.Root, FileName)
	if err := os.WriteFile(path, []byte(before), 0o644); err != nil {
		t.Fatal(err)
	}
	_, err := Add(project, addition, today)
	after, _ := os.ReadFile(path)
	return string(after), err
}

func TestAddKeepsEveryByte(t *testing.T) {
	for before, want := range map[string]string{
		"\uFEFF# M  \r\n\r\nx\ty": "\r\n\r\n## 2026-03-01: D d\r\n\r\n- Why: w\r\n- Affects: a\r\n- Files: `f`\r\n- Until: 2027-01-02\r\n",
		"- 决策：甲\n":                "\n## 2026-03-01: D d\n\n- 原因：w\n- 影响：a\n- 相关文件：`f`\n- 有效期至：2027-01-02\n",
	} {
		if got, err := added(t, before, Addition{"D\nd", "w", "a", []string{"f"}, "2027/1/2"}); err != nil || got != before+want {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestAddedTextReadsBack(t *testing.T) {
	for _, decision := range []string{"Why: not", "Status: frozen", "Ship on 2026-04-01", "[api] uses *v2*", "Files", "-x is banned", "用 C#"} {
		const why = "slow, status: unknown. date: 2020-01-01"
		for name, before := range forms {
			text, err := added(t, before, Addition{Decision: decision, Why: why, Affects: "a"})
			entries := Parse(text)
			if last := entries[len(entries)-1]; err != nil || len(entries) != 3 || last.Decision != decision ||
				last.Why != why || last.Date != "2026-03-01" {
				t.Fatalf("%q after %s: got %+v, %v", decision, name, last, err)
			}
		}
	}
}

func TestAddRefuses(t *testing.T) {
	good := Addition{Decision: "d", Why: "w", Affects: "a"}
	for _, c := range []struct {
		before, want string
		addition     Addition
	}{
		{"```\nopen\n", "not closed", good},
		{"\xbe\xf6\n", "not UTF-8", good},
		{"x\n", "reason", Addition{Decision: "d", Affects: "a"}},
		{"x\n", "YYYY-MM-DD", Addition{"d", "w", "a", nil, "01/02/2027"}},
	} {
		if after, err := added(t, c.before, c.addition); err == nil || !strings.Contains(err.Error(), c.want) || after != c.before {
			t.Errorf("%s: got %v and %q", c.want, err, after)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range forms {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, entry := range Parse(text) {
			if entry.Line < 1 || entry.Line > strings.Count(text, "\n")+strings.Count(text, "\r")+1 {
				t.Errorf("line %d", entry.Line)
			}
		}
	})
}

func TestRetiringWorksInEveryFormOfEntry(t *testing.T) {
	for _, text := range []string{
		"## 2026-01-05: Use npm\n- Why: old\n\n## 2026-01-06: Use tabs\n",
		"- 2026-01-05 **Use npm**\n- 2026-01-06 Use tabs\n",
		"Decision: Use\n  npm\nWhy: old\n\nDecision: Use tabs\n",
		"| Decision | Why |\n|---|---|\n| Use npm | old |\n| Use tabs | width |\n",
	} {
		tagged, err := retire(text, "use npm")
		if entries := Parse(tagged); err != nil || len(entries) != 2 || !entries[0].Retired || entries[1].Retired {
			t.Errorf("%q became %q: %v", text, tagged, err)
		}
	}
}
