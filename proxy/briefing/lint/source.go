package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/policy"
	"guard/proxy/briefing/internal/document"
	"guard/proxy/briefing/internal/prose"
)

// sources checks that each of the project's rules still points at its instruction.
func (l *linter) sources() {
	for _, rule := range l.Policy.Rules {
		// A source may also be a ticket or a person, which nothing here can check.
		source := prose.Pattern(`(?i)^([^\s:]+\.md)(?::(\d+)(?:-(\d+))?)?$`).Groups(rule.Source)
		if rule.Origin.Layer != policy.Project || source == nil || strings.HasPrefix(source[1], "~") {
			continue
		}
		first, _ := strconv.Atoi(source[2])
		last, _ := strconv.Atoi(cmp.Or(source[3], source[2]))
		if problem, fix := l.drift(rule, source[1], first, last); problem != "" {
			l.add(Warning, "source-drift", rule.Origin.File, l.sourceLine(rule), fmt.Sprintf("rule %q cites %s, %s", rule.ID, rule.Source, problem), fix)
		}
	}
}

func (l *linter) drift(rule policy.Rule, file string, first, last int) (problem, fix string) {
	const restore = "point source at the instruction, write that again, or drop the rule"
	if !l.tree.Exists(file) {
		return "which does not exist", restore
	}
	if first == 0 {
		return "", ""
	}
	subject := prose.Keywords(fmt.Sprint(rule.ID, rule.Command, rule.Path, rule.UnlessUnder, rule.Stops, " ", rule.Why, " ", rule.Instead))
	text := l.tree.Text(file)
	cited, best, bestLine := 0, 0, 0
	for _, s := range prose.Read(text) {
		score := overlap(subject, s.Text)
		if s.Line <= last && first <= s.Last {
			cited = max(cited, score)
		} else if score > best {
			best, bestLine = score, s.Line
		}
	}
	if lines := document.Lines(text); first <= len(lines) {
		cited = max(cited, overlap(subject, lines[first-1].Text))
	}
	switch {
	case best > 2*cited && best > 1:
		return fmt.Sprintf("but its instruction is now on line %d", bestLine), fmt.Sprintf(`write source = "%s:%d"`, file, bestLine)
	case cited == 0:
		return "which says nothing about it", restore
	}
	return "", ""
}

func overlap(subject map[string]bool, text string) int {
	n := 0
	for word := range prose.Keywords(text) {
		if subject[word] {
			n++
		}
	}
	return n
}

// sourceLine returns the line of a rule's source key.
func (l *linter) sourceLine(rule policy.Rule) int {
	lines := strings.Split(l.tree.Text(rule.Origin.File), "\n")
	start := min(max(rule.Origin.Line-1, 0), len(lines))
	return start + 1 + max(0, slices.IndexFunc(lines[start:], func(line string) bool {
		return strings.Contains(line, "source") && strings.Contains(line, rule.Source)
	}))
}
