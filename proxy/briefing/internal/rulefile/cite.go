package rulefile

import (
	"strings"

	"guard/proxy/briefing/internal/prose"
)

// Citation is a comment that gives the source of a part of the commit gate.
type Citation struct {
	Source string
	Line   int
	// Table is the text that follows it, as far as the next blank line.
	Table string
}

// Citations finds them in a policy's text, whose lines end in LF.
func Citations(text string) []Citation {
	var found []Citation
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		match := prose.Pattern(`^\s*# source = "([^"]+)"`).Groups(line)
		if match == nil {
			continue
		}
		// A rule that was commented out has no gate after it.
		table, _, _ := strings.Cut(strings.Join(lines[i+1:], "\n"), "\n\n")
		if prose.Pattern(`^(?:\s*#.*\n)*\s*(?:\[*commit|checks|message)\b`).In(table) {
			found = append(found, Citation{match[1], i + 1, table})
		}
	}
	return found
}
