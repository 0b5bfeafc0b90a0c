package content

import (
	"strings"

	"guard/interceptors/lazy"
)

var (
	// skip matches a mark that keeps a test from running, up to its first argument.
	skip = lazy.Regexp(`\.(skip|fixme|xfail|Skip|SkipNow|Skipf)\b(\(\s*)?`)
	// branch matches code that ends inside a test of something that is no constant.
	branch = lazy.Regexp(`\bif\s*\([^;}]*$|(\?|&&|\|\|)[^;{}]*$`)
	// opensBranch matches a line that is such a test and no more, so that the next depends on it.
	opensBranch = lazy.Regexp(`^(}\s*)?(else\s+)?(if|catch|except)\b(.*[{:]|\s*\(([^()]|\([^()]*\))*\))$`)
	constant    = lazy.Regexp(`\bif\s*\(?\s*(true|True|1)\s*[):{]`)
	// title matches first arguments that are no condition: none, a title, a constant, a reason, or a name before a test's body.
	title = lazy.Regexp("^($|[)'\"`]|(true|True|1)\\b|(reason|strict|raises|run)\\s*=|" +
		"[\\w.]+\\s*,\\s*(async\\b|function\\b|\\(|\\w+\\s*(=>|\\))))")
	testTitle   = lazy.Regexp("(?:def|fn|func|fun|function|void|Task)\\s+(\\w+)|['\"`]([^'\"`]+)|TEST\\w*\\(([^)]*)")
	switchedOff = lazy.Regexp(`\.(skip|only|todo|xfail)\b|\bx(it|test|describe)\b|#\[ignore|@(Disabled|Ignore)\b|\.Skip(Now|f)?\(`)
)

// WithoutConditionalSkips drops the lines that skip a test only in some cases, as on one browser or system.
func WithoutConditionalSkips(code string) string {
	var kept strings.Builder
	previous, end := "", 0
	for line := range strings.Lines(code) {
		start := end
		end += len(line)
		if !isConditionalSkip(previous, line, code[start:min(len(code), end+200)]) {
			kept.WriteString(line)
		}
		if text := strings.TrimSpace(line); text != "" && !strings.HasPrefix(text, "//") && !strings.HasPrefix(text, "console.") {
			previous = text
		}
	}
	return kept.String()
}

// isConditionalSkip is given the line before, and the text from the line's start on.
func isConditionalSkip(previous, line, onward string) bool {
	if !strings.Contains(line, "kip") && !strings.Contains(line, "fixme") && !strings.Contains(line, "xfail") {
		return false
	}
	at := skip().FindStringSubmatchIndex(onward)
	if at == nil || at[0] >= len(line) {
		return false
	}
	before := line[:at[0]]
	opened := opensBranch().MatchString(previous) && !constant().MatchString(previous)
	if opened || branch().MatchString(before) && !constant().MatchString(before) {
		return true
	}
	if at[4] < 0 {
		// cond ? it.skip : it is covered above, and a bare mark holds always.
		return false
	}
	// Only these take a condition. The skip of pytest, unittest and Go takes a reason.
	takesCondition := strings.HasSuffix(before, "test") && !strings.HasSuffix(before, "unittest") || onward[at[2]:at[3]] == "xfail"
	return takesCondition && !title().MatchString(onward[at[1]:])
}

// TestNames returns the titles or names of the tests in code.
func TestNames(code string) (names []string) {
	code = withoutComments(code)
	waiting := false
	for line := range strings.Lines(code) {
		// After #[test] or @Test, the name is on a later line.
		if at := testCase().FindStringIndex(line); at != nil {
			waiting, line = true, line[at[0]:]
		}
		if !waiting {
			continue
		}
		if name := testTitle().FindStringSubmatch(line); name != nil {
			waiting, names = false, append(names, name[1]+name[2]+name[3])
		}
	}
	return names
}

// SwitchesOffMore reports whether after has more marks that keep tests from running than before.
func SwitchesOffMore(before, after string) bool {
	count := func(code string) int { return len(switchedOff().FindAllString(WithoutConditionalSkips(code), -1)) }
	return count(after) > count(before)
}

var (
	testScriptName = lazy.Regexp(`^test[-_]|smoke|e2e|integration|[-_.](test|spec)\.sh$`)
	scriptCheck    = lazy.Regexp(`(?i)\b(assert|expect)|\b(diff|cmp|fail|failed|pass)\b|grep\s+-\w*q|\|\s*grep\b|` +
		`(\[|\btest)\s+"?\$[(?]|\s(==?|!=|-eq|-ne)\s`)
)

// ScriptHoldsTests tells a shell script that checks results itself from one that only runs other programs.
func ScriptHoldsTests(name, code string) bool {
	return testScriptName().MatchString(name) && !strings.HasPrefix(name, "run") || scriptCheck().MatchString(withoutComments(code))
}
