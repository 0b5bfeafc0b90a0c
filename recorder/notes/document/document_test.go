package document

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"guard/interceptors/git"
	"guard/interceptors/policy"
)

func scratch(t *testing.T) Reader {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	return Reader{git.Project{Root: git.Find(t.TempDir()).Root}}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestReadNamesTheCause(t *testing.T) {
	r := scratch(t)
	t.Chdir(r.Project.Root)
	outside := filepath.Join(t.TempDir(), "notes")
	must(t, os.WriteFile("gbk", []byte("ok\n\xbe\xf6\xb2\xdf\n"), 0o644), os.WriteFile("utf16", []byte("h\x00i\x00"), 0o644),
		os.WriteFile("big", make([]byte, 2048), 0o644), os.Symlink("loop", "loop"), os.Symlink("gone", "dangling"),
		syscall.Mkfifo("fifo", 0o644), os.Mkdir("folder", 0o755), os.WriteFile(outside, []byte("mine"), 0o644), os.Symlink(outside, "out"))
	for name, want := range map[string]string{
		"gbk": "gbk is not UTF-8 (line 2)", "utf16": "utf16 is not UTF-8", "big": "big is 2048 bytes, past guard's limit of 1 KiB",
		"loop": "loop is a link loop", "dangling": "dangling is a link to gone", "fifo": "fifo is a FIFO", "folder": "folder is a folder",
		"out": "out is a link out of the project",
	} {
		if _, err := r.Read(filepath.Join(r.Project.Root, name), 1024); err == nil || Absent(err) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
	file, _ := r.Read(filepath.Join(r.Project.Root, "out"), 1024)
	must(t, policy.TrustLinks(r.Project, []string{file.Real}))
	if file, err := r.Read(file.Path, 1024); err != nil || file.Text != "mine" {
		t.Errorf("after trust: %q, %v", file.Text, err)
	}
}

func TestEditKeepsLinkAndMode(t *testing.T) {
	r := scratch(t)
	t.Chdir(r.Project.Root)
	must(t, os.WriteFile("real", []byte("a"), 0o600), os.Chmod("real", 0o664), os.Symlink("real", "link"))
	must(t, r.Edit(filepath.Join(r.Project.Root, "link"), func(f File) (string, error) { return f.Text + "b", nil }))
	text, _ := os.ReadFile("real")
	info, _ := os.Stat("real")
	entries, _ := os.ReadDir(".")
	if _, err := os.Readlink("link"); err != nil || string(text) != "ab" || info.Mode() != 0o664 || len(entries) != 2 {
		t.Errorf("link: %v, text %q, mode %v, %d files", err, text, info.Mode(), len(entries))
	}
}

func TestEditStaysInTheProject(t *testing.T) {
	r, outside := scratch(t), t.TempDir()
	must(t, os.Symlink(outside, filepath.Join(r.Project.Root, "docs")))
	err := r.Edit(filepath.Join(r.Project.Root, "docs/plans/a.md"), func(File) (string, error) { return "x", nil })
	if entries, _ := os.ReadDir(outside); err == nil || len(entries) > 0 {
		t.Errorf("got %v, and %d files outside", err, len(entries))
	}
}

func TestFindDate(t *testing.T) {
	for text, want := range map[string]string{
		"2026-01-15: x": "2026-01-15", "2026/1/5": "2026-01-05", "2026.1.5": "2026-01-05", "于2026年1月5日": "2026-01-05",
		"2026 年 1 月 5 日": "2026-01-05", "Jan 15, 2026": "2026-01-15", "(15 January 2026)": "2026-01-15", "2026-01-15T10:00:00Z": "2026-01-15",
		"01/02/2026": "", "2026-02-30": "", "port 8080": "", "12026-01-15": "", "January 2026": "", "2026-01": "",
	} {
		if got, _, _ := FindDate(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestFrontMatterList(t *testing.T) {
	want := []string{"**/*.{ts,tsx}", "docs/**"}
	for _, value := range []string{
		`"**/*.{ts,tsx},docs/**"`, `**/*.{ts,tsx}, docs/** # both`, `['**/*.{ts,tsx}', "docs/**"]`,
		"\n  - '**/*.{ts,tsx}'\n  - docs/**", "\n- '**/*.{ts,tsx}'\n- docs/**", "[\n  '**/*.{ts,tsx}',\n  'docs/**'\n]",
	} {
		text := "---\napplyTo: " + value + "\ndescription: x\n---\nbody\n"
		for _, text := range []string{text, byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n")} {
			front, body := SplitFrontMatter(text)
			if got := front.List("applyTo"); !slices.Equal(got, want) || Clean(body) != "body" {
				t.Errorf("%q: got %q and %q", text, got, body)
			}
		}
	}
}

func TestFrontMatterText(t *testing.T) {
	for _, value := range []string{"Use when: it's late", `"Use when: it's late"`, `'Use when: it''s late'`,
		">-\n  Use when:\n  it's late", "Use when:\n  it's late"} {
		front, _ := SplitFrontMatter("---\nmeta:\n  description: no\ndescription: " + value + "\n---\n")
		if got := front.Text("description"); got != "Use when: it's late" {
			t.Errorf("%q: got %q", value, got)
		}
	}
}

func TestLines(t *testing.T) {
	var got []Kind
	for _, line := range Lines("Title\n===\n\n````md\n```\n# no\n````\n<!--\n- no\n-->\n##目标\n#123 is an issue\n1、一\n**bold**") {
		got = append(got, line.Kind)
	}
	if want := []Kind{Heading, Unseen, Blank, Code, Code, Code, Code, Unseen, Unseen, Unseen, Heading, Prose,
		Item, Prose}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestColourCodesChangeNoLine(t *testing.T) {
	const clean = "## 2026-01-05: 缓存\n\nStatus: superseded\n  - [x] `make test`\n```\n# no\n```\n"
	coloured := "\x1b[1;32m" + strings.ReplaceAll(clean, "\n", "\x1b[0m\n\x1b[32m")
	lines := Lines(coloured)
	for i, want := range Lines(clean) {
		got := lines[i]
		if got.Raw, got.Offset = want.Raw, want.Offset; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if got := Join(lines); got != Clean(clean) {
		t.Errorf("a reader sees %q", got)
	}
}

func TestAppendItem(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "## H\n\n- x\n",
		"text":                         "text\n\n## H\n\n- x\n",
		"## H\r\n\r\n- a\r\n":          "## H\r\n\r\n- a\r\n- x\r\n",
		"## H\n\n- a\n\n## Next\n":     "## H\n\n- a\n- x\n\n## Next\n",
		"## H\n\nSome words.\n# Other": "## H\n\nSome words.\n\n- x\n# Other",
	} {
		if got := AppendItem(text, "H", "x"); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
