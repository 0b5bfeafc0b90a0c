package rulefile

import (
	"fmt"
	"slices"
	"strings"

	"guard/interceptors/policy"
	"guard/recorder/notes/prose"
)

// The two ways in which a sentence names the done gate's occasion.
const (
	BeforeFinishing prose.Pattern = `(?:before|prior to) (?:you |you're |you are |the task is |a task is )?` +
		`(?:finish|complet|end|stop|done|hand|(?:mark|consider|declar|call|say|report|claim)\w* .*(?:done|complete|finished))|` +
		`when (?:you are|you're|you have|you've) (?:done|finished)|(?:完成|结束|交付)(?:任务)?之?前`
	AfterChanging prose.Pattern = `\b(?:after|when|whenever|if) ` +
		`(?:you |you've |you have |making |make |made |any |each |every |a |all |code )*(?:chang|modif|edit|touch)|(?:修改|改动|变更).*[后时]`
)

// Citation is a comment that gives the source of a part of a gate.
type Citation struct {
	Source string
	Line   int
	// Entry is the [[commit.when]] that follows it, or else the one key.
	Entry string
	// Done is set where that belongs to the done gate.
	Done bool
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
			found = append(found, Citation{match[1], i + 1, entry(table), inDone(lines[:i], table)})
		}
	}
	return found
}

// inDone reports whether text starts a table of [done], or else stands under one.
func inDone(above []string, text string) bool {
	for _, line := range slices.Backward(append(slices.Clip(above), text)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") || strings.HasPrefix(line, "done") {
			return strings.HasPrefix(strings.TrimLeft(line, "[ "), "done")
		}
	}
	return false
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
