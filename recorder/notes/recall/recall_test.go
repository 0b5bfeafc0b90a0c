package recall

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/git"
)

func shell(t *testing.T, dir, line string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", line, err, out)
	}
}

func project(t *testing.T) git.Project {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_DATA_HOME", "")
	t.Setenv("XDG_CONFIG_HOME", "")
	dir := t.TempDir()
	shell(t, dir, `git init -q; mkdir -p docs/plans/active dist; echo dist > .gitignore
		printf '## 2026-01-05: Retry payments twice\n\n- Why: the gateway drops requests\n\n## 2026-01-06：订单缓存放在内存里\n\n- 原因：数据库太慢\n' > MEMORY.md
		printf '# Guide\r\n\r\n## Payments\r\n\r\nCards only.\r\n\r\n## Logging\r\n\r\nIntro.\r\nUse the logger.\r\n' > docs/guide.md
		printf '# Search\n\n## Goal\n\nAdd paging.\n' > docs/plans/active/2026-01-01-search.md
		echo 'payments' > dist/built.md; ln -s docs/guide.md README.md; git add -A`)
	return git.Find(dir)
}

func search(t *testing.T, p git.Project, query string) Result {
	t.Helper()
	result, err := Search(t.Context(), p, query, 10)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func titles(r Result) string {
	var all []string
	for _, p := range r.Passages {
		all = append(all, string(p.Source)+" "+p.Title)
	}
	return strings.Join(all, "; ")
}

func TestRanking(t *testing.T) {
	p := project(t)
	for query, want := range map[string]string{
		"why do we retry a payment?": "memory Retry payments twice; doc Guide: Payments",
		"缓存":                         "memory 订单缓存放在内存里",
		"为什么数据库慢":                    "memory 订单缓存放在内存里",
		"慢":                          "memory 订单缓存放在内存里",
		"存单":                         "",
		`paged" NOT (x:* -`:          "plan Search: Goal",
	} {
		if got := titles(search(t, p, query)); got != want {
			t.Errorf("%s: found %q, want %q", query, got, want)
		}
	}
	if got := search(t, p, "logger").Passages[0]; got.Path != "docs/guide.md" || got.Line != 7 || got.Excerpt != "Use the logger." {
		t.Errorf("found %+v", got)
	}
}

func TestWhatNoLongerHoldsIsMarkedAndRanksLower(t *testing.T) {
	p := project(t)
	shell(t, p.Root, `printf '## 2026-01-01: Cache orders\nStatus: superseded\n## 2026-01-02: Cache orders for a day\nUntil: 2026-02-01\n' > MEMORY.md`)
	versions, err := documents(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	db, err := currentIndex(t.Context(), p, versions, &Result{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	tx, err := db.Begin()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = tx.Rollback() }()
	// One index serves both days.
	for day, want := range map[int]string{
		1: "memory Cache orders for a day; memory (no longer holds) Cache orders",
		2: "memory (no longer holds) Cache orders; memory (no longer holds) Cache orders for a day",
	} {
		passages, err := rank(tx, []string{"cache"}, nil, 10, time.Date(2026, 2, day, 0, 0, 0, 0, time.UTC))
		if got := titles(Result{Passages: passages}); err != nil || got != want {
			t.Errorf("on day %d: %q, %v", day, got, err)
		}
	}
}

func TestAnExcerptShowsTheWords(t *testing.T) {
	for text, want := range map[string]string{
		"## Use sudo\n\n- Why: root\n- Affects: all": "- Why: root", "## Use sudo": "## Use sudo", "": "",
		strings.Repeat("word ", 40) + "end. Then sudo fails.": "…Then sudo fails.", strings.Repeat("很长", 40) + "。不要用 sudo": "…不要用 sudo",
	} {
		if got := excerpt(text, []string{"sudo"}); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestOnlyWhatChangedIsIndexed(t *testing.T) {
	p := project(t)
	search(t, p, "cards")
	// Git compares whole seconds, and so might not notice a plain touch.
	shell(t, p.Root, "touch -t 202001010000 docs/guide.md")
	if got := search(t, p, "cards"); len(got.Indexed) != 0 || len(got.Passages) != 1 {
		t.Errorf("with nothing changed: %+v", got)
	}
	shell(t, p.Root, "printf '# Guide\n\nCash only.\n' > docs/guide.md; echo 'Cash register.' > notes.md; rm docs/plans/active/*")
	got := search(t, p, "cards cash paging")
	if !slices.Equal(got.Indexed, []string{"docs/guide.md", "notes.md"}) || titles(got) != "doc ; doc Guide" {
		t.Errorf("after edits: indexed %q, found %q", got.Indexed, titles(got))
	}
}

func TestADamagedIndexIsBuiltAnew(t *testing.T) {
	p := project(t)
	search(t, p, "cards")
	files, _ := filepath.Glob(files.Data() + "/recall/*.db")
	if err := os.WriteFile(files[0], []byte(strings.Repeat("junk", 2000)), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := titles(search(t, p, "cards")); got != "doc Guide: Payments" {
		t.Errorf("found %q", got)
	}
}
