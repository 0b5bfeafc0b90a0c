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
	"guard/proxy/briefing/internal/rulefile"
)

// sources checks that each of the project's rules, and each part of its commit
// gate, still points at its instruction.
func (l *linter) sources() {
	for _, rule := range l.Policy.Rules {
		if rule.Origin.Layer != policy.Project {
			continue
		}
		subject := fmt.Sprint(rule.ID, rule.Command, rule.Path, rule.UnlessUnder, rule.Stops, " ", rule.Why, " ", rule.Instead)
		if problem, fix := l.drift(rule.Source, subject); problem != "" {
			l.add(Warning, "source-drift", rule.Origin.File, l.sourceLine(rule), fmt.Sprintf("rule %q cites %s, %s", rule.ID, rule.Source, problem), fix)
		}
	}
	for _, cited := range rulefile.Citations(l.tree.Text(policy.ProjectFile)) {
		// A gate has no why, and its sentence may name no more than the occasion.
		// The types in a message's pattern would draw it to any list of examples.
		subject := prose.Pattern(`message *=.*`).Regexp().ReplaceAllString(cited.Table, "conventional message format scope 提交信息") + " commit committing 提交"
		if problem, fix := l.drift(cited.Source, subject); problem != "" {
			l.add(Warning, "source-drift", policy.ProjectFile, cited.Line, fmt.Sprintf("the commit gate cites %s, %s", cited.Source, problem), fix)
		}
	}
}

func (l *linter) drift(source, about string) (problem, fix string) {
	const restore = "point source at the instruction, write that again, or drop the rule"
	// A source may also be a ticket or a person, which nothing here can check.
	place := prose.Pattern(`(?i)^([^\s:]+\.md)(?::(\d+)(?:-(\d+))?)?$`).Groups(source)
	if place == nil || strings.HasPrefix(source, "~") {
		return "", ""
	}
	file := place[1]
	first, _ := strconv.Atoi(place[2])
	last, _ := strconv.Atoi(cmp.Or(place[3], place[2]))
	if !l.tree.Exists(file) {
		return "which does not exist", restore
	}
	if first == 0 {
		return "", ""
	}
	subject, text := prose.Keywords(about), l.tree.Text(file)
	cited, best, bestLine, ties := 0, 0, 0, 0
	for _, s := range prose.Read(text) {
		score := overlap(subject, s.Text)
		switch {
		case s.Line <= last && first <= s.Last:
			// A rule may quote a sentence that has no telling word, such as "No `any`".
			if len(s.Terms) > 0 && strings.Contains(about, strings.Trim(strings.ReplaceAll(s.Text, "**", ""), ".。")) {
				return "", ""
			}
			cited = max(cited, score)
		case score > best:
			best, bestLine, ties = score, s.Line, 0
		case score == best:
			ties++
		}
	}
	if lines := document.Lines(text); first <= len(lines) {
		cited = max(cited, overlap(subject, lines[first-1].Text))
	}
	switch {
	case best > 2*cited && (best > 1 || ties == 0):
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
