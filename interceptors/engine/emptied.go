package engine

import (
	"regexp"
	"strings"
	"sync"

	"guard/interceptors"
)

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
	if !known || c.op != interceptors.Modify {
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
	text, known := j.textBefore(c)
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
