package session

import (
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/files/glob"
	"guard/interceptors/policy"
	"guard/recorder"
)

// lineCounts counts lines, whatever their indentation.
type lineCounts map[string]int

// take uses up those of the lines that it has, and returns them as a text.
func (c lineCounts) take(lines []string) string {
	var taken strings.Builder
	for _, line := range lines {
		if c[line] > 0 {
			c[line]--
			taken.WriteString(line + "\n")
		}
	}
	return taken.String()
}

// linesOnlyIn returns the lines that text has more often than other. Either may be nil.
func linesOnlyIn(text, other *string) (lines []string) {
	if text == nil {
		return nil
	}
	others := lineCounts{}
	if other != nil {
		for line := range strings.Lines(*other) {
			others[strings.TrimSpace(line)]++
		}
	}
	for line := range strings.Lines(*text) {
		line = strings.TrimSpace(line)
		if others[line]--; others[line] < 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// gainedByTests returns the lines that a task added to test files.
func (s *Session) gainedByTests(edits []recorder.Change) lineCounts {
	gained := lineCounts{}
	for _, change := range edits {
		if !s.isTestFile(change.Path) {
			continue
		}
		before, after := change.Text()
		for _, line := range linesOnlyIn(after, before) {
			gained[line]++
		}
	}
	return gained
}

// isTestFile reports whether the built-in rules count tests in a file.
func (s *Session) isTestFile(path string) bool {
	name, _ := files.Within(s.Project.Root, path)
	i := slices.IndexFunc(s.Policy.Rules, func(rule policy.Rule) bool { return rule.WeakensChecks() && rule.When == policy.FewerMatches })
	return i >= 0 && glob.Covers(s.Policy.Rules[i].Path, name) && !glob.Covers(s.Policy.Rules[i].Except, name)
}
