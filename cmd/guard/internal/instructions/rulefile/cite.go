package rulefile

import (
	"fmt"
	"strings"

	"guard/interceptors/policy"
	"guard/recorder/notes/prose"
)

// Citation is a comment that gives the source of a part of a gate.
type Citation struct {
	Source string
	Line   int
	// Entry is the [[commit.when]] that follows it, or else the one key.
	Entry string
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
		table = strings.TrimSpace(prose.Pattern(`(?m)^\s*#.*\n?`).Regexp().ReplaceAllString(table, ""))
		if prose.Pattern(`^(?:\[*commit|\[*done|checks|message)\b`).In(table) {
			found = append(found, Citation{match[1], i + 1, entry(table)})
		}
	}
	return found
}

// entry returns what a comment above text is about. Above [commit] itself, that
// may be any of its keys.
func entry(text string) string {
	next := prose.Pattern(`\n\s*(?:\[|[\w.]+ *=)`)
	if strings.HasPrefix(text, "[") {
		next = `\n\s*\[`
	}
	return next.Regexp().Split(text, 2)[0]
}

// Subject returns the words by which a rule's instruction can be recognised.
func Subject(rule policy.Rule) string {
	return fmt.Sprint(rule.ID, rule.Command, rule.Path, rule.Stops, " ", rule.Why, " ", rule.Instead)
}
