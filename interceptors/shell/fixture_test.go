package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// project is a scratch folder with a few files, inside a scratch home.
type project struct {
	home, root string
}

func newProject(t testing.TB) project {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := project{home: home, root: filepath.Join(home, "shop")}
	for name, text := range map[string]string{
		".env": "PORT=1\n", "README.md": "one\ntwo\n", "drop.sql": "DROP TABLE a;\n",
		"src/app.js": "app\n", "src/util/date.js": "date\n", "src/util/date.pyc": "",
		"tests/app.test.js": "it('a')\nit('b')\n", "dist/app.js": "", "node_modules/x/y.pyc": "",
	} {
		path := filepath.Join(p.root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func (p project) context() Context {
	return Context{Dir: p.root, Env: []string{"HOME=" + p.home, "TMPDIR=/scratch", "SET=dist"}, Tree: p}
}

func (p project) TopLevel(string) string { return p.root }

func (project) Draft(string) bool { return false }

// Git gives fixed answers to the questions that the tests lead to.
func (project) Git(_ string, args ...string) (string, bool) {
	out, ok := map[string]string{
		"ls-files tests":           "tests/app.test.js\n",
		"ls-files -z -- *.test.js": "tests/app.test.js\x00",
		"diff --name-only":         "src/app.js\n",
		"branch --list":            "* main\n  spike\n",
		"diff --name-status --no-renames --no-relative -z v1 -- .": "M\x00README.md\x00A\x00src/app.js\x00D\x00old.js\x00",
	}[strings.Join(args, " ")]
	return out, ok
}

func (p project) short(path string) string {
	if rest, ok := strings.CutPrefix(path, p.root); ok {
		return strings.TrimPrefix("."+rest, "./")
	}
	return strings.Replace(path, p.home, "~", 1)
}

// describe writes effects as "delete -r src; create a=\"text\"; move a b". An
// unknown target is "?" after the folder that it lies below.
func (p project) describe(effects []Effect) string {
	var parts []string
	for _, e := range effects {
		part := string(e.Op) + " "
		if e.Recursive {
			part += "-r "
		}
		part += p.short(e.Path)
		if e.Unknown {
			part += "?"
		}
		if e.From != "" {
			part += " from " + p.short(e.From)
		}
		if e.Content != nil {
			part += fmt.Sprintf("=%q", *e.Content)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

func (p project) analyze(t testing.TB, line string) []*Command {
	t.Helper()
	commands, err := analyze(line, p.context())
	if err != nil {
		t.Errorf("%s: %v", line, err)
	}
	return commands
}

func effectsOf(commands []*Command) (effects []Effect) {
	for _, c := range commands {
		effects = append(effects, c.Effects...)
	}
	return effects
}

// runs reports whether one of the commands really does what the pattern says.
func runs(t testing.TB, commands []*Command, text string) bool {
	t.Helper()
	pattern, err := ParsePattern(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range commands {
		if !c.DryRun && pattern.Matches(c) {
			return true
		}
	}
	return false
}
