package interceptors

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"guard/interceptors/shell"
)

const (
	// maxRead is the largest file whose text is judged.
	maxRead = 8 << 20
	// linesShown is how many offending lines a refusal quotes.
	linesShown = 3
)

// readText returns "" for a file that is absent, and false for one that is not
// to be read: a pipe would hang, and a huge file is not source.
func readText(path string) (string, bool) {
	info, err := os.Stat(path)
	if err != nil {
		return "", true
	}
	if !info.Mode().IsRegular() || info.Size() > maxRead {
		return "", false
	}
	text, err := os.ReadFile(path)
	return string(text), err == nil
}

// texts returns a file's text before and after a change, where both are known.
func (j *judgement) texts(c *change) (before, after string, known bool) {
	switch {
	case c.unknown || c.to != "":
		return "", "", false
	case c.op == Delete:
	case c.content != nil:
		after = *c.content
	case c.from != "" && exists(c.from):
		if after, known = readText(c.from); !known {
			return "", "", false
		}
	default:
		return "", "", false
	}
	if j.action.Before != nil {
		return *j.action.Before, after, true
	}
	before, known = readText(c.path)
	return before, after, known
}

// changesNothing reports whether a write leaves a file as it is, as a search and
// replace over the whole project does with most. A line that names the file or
// its folder means to change it, and is judged by that.
func (j *judgement) changesNothing(c *change) bool {
	if c.op != Modify || j.past() {
		return false
	}
	if !j.syscall() {
		named := func(name string) bool { return strings.Contains(j.action.Line, name) }
		if c.cmd == nil || c.cmd.Program != "sed" || slices.ContainsFunc(strings.Split(j.display(c.place), "/"), named) {
			return false
		}
	}
	before, after, known := j.texts(c)
	return known && before == after
}

func (j *judgement) contentFinding(r *rule, c *change) finding {
	if c.from != "" && c.op == Create && c.content == nil {
		// A file that only changes its name brings nothing new.
		if source := j.at(*c, c.from); source.entry.Tracked && r.reaches(&source) {
			return finding{}
		}
	}
	before, after, known := j.texts(c)
	if r.builtin() && (!known || before == after) {
		before, after = substitutions(c.cmd)
	}
	lines := append(onlyIn(after, before, r.Adds, "adds: "), onlyIn(before, after, r.Removes, "removes: ")...)
	return finding{holds: len(lines) > 0, detail: strings.Join(lines[:min(len(lines), linesShown)], "\n")}
}

var substitution = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bs/((?:[^/\\]|\\.)*)/((?:[^/\\]|\\.)*)/|\bs\|([^|]*)\|([^|]*)\|`)
})

// substitutions returns what a sed or perl command looks for and what it puts
// there, a line each. That shows what it is for where its result cannot be
// worked out.
func substitutions(cmd *shell.Command) (sought, put string) {
	if cmd == nil || cmd.Program != "sed" && cmd.Program != "perl" {
		return "", ""
	}
	plain := strings.NewReplacer(`\1`, "it", `$1`, "it", `&`, "it", `\b`, "", `\`, "")
	for _, arg := range cmd.Args {
		for _, parts := range substitution().FindAllStringSubmatch(arg.Text, -1) {
			sought += plain.Replace(parts[1]+parts[3]) + "\n"
			put += plain.Replace(parts[2]+parts[4]) + "\n"
		}
	}
	return sought, put
}

// onlyIn returns the matching lines that text has and other lacks. A line that
// was only moved or indented is in both.
func onlyIn(text, other string, pattern *regexp.Regexp, label string) []string {
	if pattern == nil {
		return nil
	}
	spare := map[string]int{}
	for line := range strings.Lines(other) {
		spare[strings.TrimSpace(line)]++
	}
	var found []string
	for line := range strings.Lines(text) {
		bare := strings.TrimSpace(line)
		if spare[bare]--; spare[bare] < 0 && pattern.MatchString(strings.TrimRight(line, "\r\n")) {
			found = append(found, label+shorten(bare))
		}
	}
	return found
}

var testCase = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[^.\w])(x?it|x?test|specify|scenario|Deno\.test|TEST|TEST_[FP]|TEST_CASE)(\.\w+)*(\s*[(` + "`" + `]|\s+['"])` +
		`|\b(def|fn|func|function|void)\s+(test|Test|Fuzz|Benchmark|Example)` +
		`|#\[(\w+::)?test|@(Parameterized)?Test\b|\[(Fact|Theory|Test|TestMethod)\b|@test\s`)
})

var assertion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)expect|assert|should|verify|check|require\.|raises|\bt\.\w|\(t[,)]`)
})

var tautology = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`expect\((true|1)\)\.\w+\((true|1)?\)|assert(\.ok|True|!)?[ (]([Tt]rue|1)\b`)
})

func (j *judgement) emptiesTests(c *change) bool {
	before, after, known := j.texts(c)
	if !known || c.op != Modify {
		return false
	}
	before, after = withoutComments(before), withoutComments(after)
	asserts := func(code string) bool { return assertion().MatchString(tautology().ReplaceAllString(code, "")) }
	return before != "" && after == "" ||
		testCase().MatchString(before) && !testCase().MatchString(after) ||
		assertion().MatchString(before) && !assertion().MatchString(after) ||
		asserts(before) && !asserts(after)
}

// isTestHelper reports whether a file that a built-in rule covers only for the
// folder that it lies in holds no test. A shell script shows no sign either way.
func (j *judgement) isTestHelper(r *rule, c *change) bool {
	if !r.builtin() || c.unknown || strings.HasSuffix(c.path, ".sh") || r.paths.ByName().Match(c.globPath()) {
		return false
	}
	text, known := readText(c.path)
	if j.action.Before != nil {
		text = *j.action.Before
	}
	return known && text != "" && !testCase().MatchString(text) && !assertion().MatchString(text)
}

// withoutComments drops blank lines, and those that are comments in any of the
// usual languages.
func withoutComments(text string) string {
	var code strings.Builder
	inBlock := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if inBlock || strings.HasPrefix(line, "/*") {
			var closed bool
			_, line, closed = strings.Cut(line, "*/")
			inBlock = !closed
		}
		if line != "" && !strings.HasPrefix(line, "//") && (line[0] != '#' || strings.HasPrefix(line, "#[")) {
			code.WriteString(line + "\n")
		}
	}
	return code.String()
}
