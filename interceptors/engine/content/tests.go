package content

import (
	"strings"

	"guard/interceptors/lazy"
)

var testCase = lazy.Regexp(`(^|[^.\w])(x?it|x?test|specify|scenario|Deno\.test|TEST|TEST_[FP]|TEST_CASE)(\.\w+)*(\s*[(` +
	"`" + `]|\s+['"])` +
	`|\b(def|fn|func|function|void)\s+(test|Test|Fuzz|Benchmark|Example)` +
	`|#\[(\w+::)?test|@(Parameterized)?Test\b|\[(Fact|Theory|Test|TestMethod)\b|@test\s`)

var assertion = lazy.Regexp(`(?i)expect|assert|should|verify|check|require\.|raises|\bt\.\w|\(t[,)]`)

var tautology = lazy.Regexp(`expect\((true|1)\)\.\w+\((true|1)?\)|assert(\.ok|True|!)?[ (]([Tt]rue|1)\b`)

// HoldsTests reports whether code has a test case or an assertion.
func HoldsTests(code string) bool {
	return testCase().MatchString(code) || assertion().MatchString(code)
}

// EmptiesTests reports whether an edit leaves no code, no test case, or no
// assertion that could fail, where there was one before.
func EmptiesTests(before, after string) bool {
	before, after = withoutComments(before), withoutComments(after)
	asserts := func(code string) bool { return assertion().MatchString(tautology().ReplaceAllString(code, "")) }
	return before != "" && after == "" ||
		testCase().MatchString(before) && !testCase().MatchString(after) ||
		assertion().MatchString(before) && !assertion().MatchString(after) ||
		asserts(before) && !asserts(after)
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
