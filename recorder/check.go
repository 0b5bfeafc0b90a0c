package recorder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"guard/interceptors/wording"
	"guard/recorder/keep"
)

// checksEvidence says what a task's checks prove. A failure stands until that check, or a wider one
// of its name, passes. A pass counts only after lastWrite. A run with no time takes that of the one before it.
func checksEvidence(runs []CheckRun, lastWrite time.Time) []Evidence {
	runs = slices.Clone(runs)
	var last time.Time
	for i, run := range runs {
		if run.By != ByAgent {
			continue
		}
		if run.End.IsZero() {
			runs[i].End = last
		}
		last = runs[i].End
	}
	slices.SortStableFunc(runs, func(a, b CheckRun) int { return a.End.Compare(b.End) })
	type failure struct {
		checkScope
		run CheckRun
	}
	var failures []failure
	var pass *CheckRun
	for _, run := range runs {
		for _, scope := range run.scopes() {
			if run.Status != 0 {
				failures = append(failures, failure{scope, run})
				continue
			}
			failures, pass = slices.DeleteFunc(failures, func(f failure) bool { return scope.covers(f.checkScope) }), &run
		}
	}
	switch {
	case len(failures) > 0:
		run := failures[len(failures)-1].run
		how := fmt.Sprintf("failed with status %d", run.Status)
		if run.Status < 0 {
			how = "was cut off"
		}
		return []Evidence{{Fact: CheckFailed, Text: "a check " + how + ", and did not pass again: " + wording.Shorten(run.Line, 200)}}
	case pass == nil:
		return nil
	case pass.End.Before(lastWrite):
		return []Evidence{{Fact: CheckStale, Text: "files changed after its last passing check: " + wording.Shorten(pass.Line, 200)}}
	}
	return []Evidence{{Fact: CheckPassed, Text: "its checks passed, the last after its last write: " + wording.Shorten(pass.Line, 200)}}
}

// scopes returns the checks on which the run gives a verdict. The agent's own gives none if it was killed
// or could not be started, since it may have guessed the command. A gate's has to pass.
func (run CheckRun) scopes() []checkScope {
	const cannotStart = 126
	byGate := run.By != ByAgent && run.By != ""
	if !byGate && (run.Status < 0 || run.Status >= cannotStart) {
		return nil
	}
	scopes := checksIn(run.Line)
	if len(scopes) == 0 && byGate {
		return []checkScope{{name: run.Line}}
	}
	return scopes
}

// IsProse reports whether a file is of a kind that no test reads, so that a changelog line after the tests is no news.
func IsProse(path string) bool {
	return slices.Contains([]string{".md", ".rst", ".adoc"}, filepath.Ext(path))
}

// lastWrite returns when a task last changed a file that its checks might read.
func (r *Recorder) lastWrite(t *running, changes []keep.Change) time.Time {
	for _, c := range changes {
		if !c.Attributed && !c.Inferred || c.Ignored || c.Unseen || !filepath.IsLocal(c.Name) || IsProse(c.Name) {
			continue
		}
		if at := changedAt(filepath.Join(r.project.Root, c.Name)); at.After(t.written) {
			t.written = at
		}
	}
	return t.written
}

// changedAt takes a deleted file's time from the folder that held it.
func changedAt(path string) time.Time {
	if v := keep.Stat(path); v.Exists() {
		return v.ChangedAt()
	}
	for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil {
			return info.ModTime()
		} else if dir == filepath.Dir(dir) {
			return time.Time{}
		}
	}
}

// checkScope is what one test, linter or build looks at.
type checkScope struct {
	// name is the script, target or tool, and "test" for any runner of tests.
	name string
	// dir is where the line goes first, if it says.
	dir string
	// only holds the operands that narrow it to some files or cases.
	only []string
}

// covers reports whether c checks all that other does.
func (c checkScope) covers(other checkScope) bool {
	if other.name != c.name && !strings.HasPrefix(other.name, c.name+":") || c.dir != other.dir && c.dir != "" && other.dir != "" {
		return false
	}
	// Operands may each narrow it, as a package and a test's name do, or add up, as two files do.
	narrower := !slices.ContainsFunc(c.only, func(whole string) bool {
		return !slices.ContainsFunc(other.only, func(part string) bool { return strings.HasPrefix(part, whole) })
	})
	isPath := func(word string) bool { return strings.ContainsAny(word, "/.") }
	amongMore := len(other.only) > 0 && !slices.ContainsFunc(c.only, func(word string) bool { return !isPath(word) }) &&
		!slices.ContainsFunc(other.only, func(part string) bool {
			return !slices.ContainsFunc(c.only, func(whole string) bool { return strings.HasPrefix(part, whole) })
		})
	return narrower || amongMore
}

// IsCheck reports whether a line's status is that of a test, linter or build.
// After `npm test | tail` or `npm test || true`, it is not.
func IsCheck(line string) bool { return len(checksIn(line)) > 0 }

// CheckCovers reports whether one line checks all that another does, as pytest covers pytest a.py.
func CheckCovers(line, other string) bool {
	wider, wanted := checksIn(line), checksIn(other)
	return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(scope checkScope) bool {
		return !slices.ContainsFunc(wider, func(c checkScope) bool { return c.covers(scope) })
	})
}

func checksIn(line string) (scopes []checkScope) {
	line = strings.TrimRight(strings.ReplaceAll(line, "2>&1", ""), "; \n")
	if !strings.Contains(line, "pipefail") {
		line = line[strings.LastIndexAny(line, "|;\n")+1:]
	}
	dir := ""
	for command := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune("&|;\n", r) }) {
		words := strings.Fields(strings.Trim(command, " ()'\""))
		if len(words) == 2 && words[0] == "cd" {
			dir = filepath.Base(words[1])
		} else if at, name := findCheck(words); at >= 0 {
			scopes = append(scopes, checkScope{name, dir, operands(words[at+1:])})
		}
	}
	return scopes
}

func operands(args []string) (only []string) {
	for _, arg := range args {
		if strings.Contains(arg, ">") {
			break
		}
		arg = strings.TrimPrefix(strings.TrimSuffix(strings.Trim(arg, `'"`), "/..."), "./")
		// Neither a flag, a count nor a time limit says what is checked, and run is the verb of vitest and golangci-lint.
		if arg != "" && arg != "." && arg != "run" && arg[0] != '-' && !unicode.IsDigit(rune(arg[0])) {
			only = append(only, arg)
		}
	}
	return only
}

// findCheck returns the place and the name of the word that makes a command a check, or -1.
func findCheck(words []string) (int, string) {
	const (
		testers  = " pytest jest vitest mocha rspec phpunit tox nox unittest ctest bats "
		checkers = " tsc eslint ruff mypy pyright flake8 golangci-lint shellcheck "
		targets  = " test tests lint check checks typecheck vet clippy verify build e2e "
		runners  = " npm pnpm yarn bun deno npx go cargo make just task mvn mvnw gradle gradlew dotnet mix swift rake bazel " +
			"python python3 node uv poetry bundle bash sh zsh env time timeout "
	)
	for i, word := range words {
		word = strings.Trim(word, `'"`)
		name := word[strings.LastIndexByte(word, '/')+1:]
		parts := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		isTarget := slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(targets, " "+part+" ") })
		switch {
		case strings.Contains(word, "=") || word == "":
		case strings.Contains(testers, " "+name+" "):
			return i, "test"
		case strings.Contains(checkers, " "+name+" "), isTarget && (i > 0 || name != word):
			return i, strings.TrimLeft(name, "-")
		case slices.Contains([]string{"install", "add", "i", "get", "remove"}, word):
			return -1, ""
		case !strings.Contains(runners, " "+name+" ") && word != "run" && word != "exec" && word[0] != '-' &&
			!unicode.IsDigit(rune(word[0])) && (i == 0 || !strings.HasPrefix(words[i-1], "-") || strings.HasSuffix(words[i-1], "c")):
			return -1, ""
		}
	}
	return -1, ""
}
