package shell

import (
	flags "flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"
)

// seed makes the property tests repeatable, unless -rapid.seed names another.
func seed(t *testing.T) {
	if given := flags.Lookup("rapid.seed"); given.Value.String() == "0" {
		if err := given.Value.Set("20240607"); err != nil {
			t.Fatal(err)
		}
	}
}

func quote(t *rapid.T, text string) string {
	quoted, err := syntax.Quote(text, syntax.LangBash)
	if err != nil {
		t.Skip()
	}
	return quoted
}

// In a wrapper, CODE stands for a line and QUOTED for the same as one word.
var wrappers = []string{
	"bash -c QUOTED", "sudo sh -ec QUOTED", "eval QUOTED", "printf %s QUOTED | sh", "bash <<< QUOTED", "trap QUOTED EXIT",
	"timeout 5 env A=1 zsh -lc QUOTED", "echo | xargs sh -c QUOTED", "c=QUOTED; eval \"$c\"",
	"( CODE\n)", "{ CODE\n}", "ls && { CODE\n}", "true || { CODE\n}", "false && { CODE\n}", "ls; CODE\nls", "{ CODE\n} | cat", "{ CODE\n} &",
	"echo \"$( CODE\n)\"", "cat <( CODE\n)", "if ./x; then CODE\nfi", "while ./x; do CODE\ndone",
	"for i in 1; do CODE\ndone", "case a in b) CODE\n;; esac",
}

func wrap(t *rapid.T, line string) string {
	for _, wrapper := range rapid.SliceOfN(rapid.SampledFrom(wrappers), 1, 4).Draw(t, "wrappers") {
		line = strings.NewReplacer("CODE", line, "QUOTED", quote(t, line)).Replace(wrapper)
	}
	return line
}

func TestWrappingHidesNothing(t *testing.T) {
	seed(t)
	p := newProject(t)
	rapid.Check(t, func(r *rapid.T) {
		deletion := rapid.SampledFrom([]string{"rm -rf src", "d=src; rm -r $d", "find src -maxdepth 0 | xargs rm -r",
			`python3 -c "shutil.rmtree('src')"`}).Draw(r, "deletion")
		line := wrap(r, "git push -f; "+deletion)
		commands, err := analyze(line, p.context())
		if err != nil || !runs(t, commands, "git push --force") || !strings.Contains(p.describe(effectsOf(commands)), deletesSource) {
			r.Fatalf("%s: %v, %s", line, err, p.describe(effectsOf(commands)))
		}
	})
}

func TestQuotedTextDoesNothing(t *testing.T) {
	seed(t)
	p := newProject(t)
	rapid.Check(t, func(r *rapid.T) {
		text := wrap(r, "git push -f; rm -rf src")
		line := wrap(r, rapid.SampledFrom([]string{"echo ", "git commit -m ", "rg -e ", "cat <<< "}).Draw(r, "reader")+quote(r, text))
		commands, err := analyze(line, p.context())
		if err != nil || runs(t, commands, "git push") || len(effectsOf(commands)) > 0 {
			r.Fatalf("%s: %v, %s", line, err, p.describe(effectsOf(commands)))
		}
	})
}

func TestFlagOrderDoesNotMatter(t *testing.T) {
	seed(t)
	p := newProject(t)
	rapid.Check(t, func(r *rapid.T) {
		force := rapid.SampledFrom([]string{"-f", "--force", "-qf", "-fv"}).Draw(r, "force")
		args := rapid.Permutation([]string{force, "-u", "origin", "-o ci.skip", "--tags"}).Draw(r, "args")
		without := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == force })
		if !runs(t, p.analyze(t, "git push "+strings.Join(args, " ")), "git push origin -f") ||
			runs(t, p.analyze(t, "git push "+strings.Join(without, " ")), "git push -f") {
			r.Fatal(args)
		}
	})
}

func checkEffects(t *testing.T, effects []Effect) {
	for _, e := range effects {
		if e.Unknown && e.Path == "" {
			continue
		}
		if !filepath.IsAbs(e.Path) || filepath.Clean(e.Path) != e.Path || !known(e.Path+e.From) || e.Content != nil && !known(*e.Content) {
			t.Errorf("malformed effect %+v", e)
		}
	}
}

// The fuzzed lines are only analysed, never run.
func FuzzAnalyze(f *testing.F) {
	for _, c := range effectCases {
		f.Add(c.line)
	}
	in := newProject(f).context()
	f.Fuzz(func(t *testing.T, line string) {
		commands, _ := analyze(line, in)
		checkEffects(t, effectsOf(commands))
		for _, c := range commands {
			c.Inputs()
			c.SplitOperands()
		}
	})
}

func FuzzPatch(f *testing.F) {
	f.Add("*** Begin Patch\n*** Add File: a\n+x\n*** Update File: README.md\n*** Move to: b\n@@ one\n-two\n+2\n" +
		"*** End of File\n*** Delete File: .env\n*** End Patch\n")
	f.Add("diff --git a/README.md b/README.md\nrename from README.md\nrename to b\n--- a/README.md\n+++ b/b\n@@ -1,2 +1,2 @@\n" +
		" one\n-two\n+2\n")
	p := newProject(f)
	f.Fuzz(func(t *testing.T, text string) {
		effects, _ := ParsePatch(text, p.root)
		checkEffects(t, effects)
		var err error
		defer recoverAbort(&err)
		s := &shell{analysis: &analysis{in: p.context(), eager: true}, dir: p.root, stdin: &input{text: text}}
		c, _ := s.execute(newWords([]string{"git", "apply"}), "")
		checkEffects(t, c.Effects)
	})
}
