package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/interceptors/policy"
	"guard/recorder/notes/prose"
)

// citation is a part of the policy that names its instruction.
type citation struct {
	// Finding is where the policy does so.
	Finding
	name, source string
	// entry is shared by the comments above one list of checks, each of which needs a sentence of its own.
	entry string
	fit   func(*prose.Sentence) fit
	// rule is nil for a gate.
	rule *policy.Rule

	// file, first and last are what source names. The lines are 0 for a whole file.
	file        string
	first, last int
	// moved is the right source, where only the line has changed.
	moved string
}

func (c *citation) covers(s *prose.Sentence) bool { return s.Line <= c.last && c.first <= s.Last }

const restore = "point source at the instruction, write that again, or drop the rule"

// sources checks that each of the project's rules and gates still points at its instruction. It returns them all.
func (l *linter) sources() []*citation {
	text := l.tree.Text(policy.ProjectFile)
	var all []*citation
	cite := func(line int, c citation) {
		// A ticket or a person is nothing that could be checked here.
		if place := prose.Pattern(`(?i)^([^\s:~][^\s:]*\.md)(?::(\d+)(?:-(\d+))?)?$`).Groups(c.source); place != nil {
			c.Finding, c.file = Finding{File: policy.ProjectFile, Line: line, Check: "source-drift"}, place[1]
			c.first, _ = strconv.Atoi(place[2])
			c.last, _ = strconv.Atoi(cmp.Or(place[3], place[2]))
			all = append(all, &c)
		}
	}
	for _, rule := range l.Policy.Rules {
		if rule.Origin.Layer == policy.Project {
			cite(sourceLine(text, rule), citation{name: fmt.Sprintf("rule %q", rule.ID), source: rule.Source, fit: ruleFit(rule), rule: &rule})
		}
	}
	for _, comment := range rulefile.Citations(text) {
		name := "the commit gate"
		if comment.Done {
			name = "the done gate"
		}
		cite(comment.Line, citation{name: name, source: comment.Source, entry: comment.Entry, fit: gateFit(comment)})
	}
	for _, c := range all {
		if problem, fix := l.drift(c, all); problem != "" {
			l.add(Warning, c.Check, c.File, c.Line, fmt.Sprintf("%s cites %s, %s", c.name, c.source, problem), fix)
		}
	}
	return all
}

// drift compares the cited lines with the sentences elsewhere that fit best.
func (l *linter) drift(c *citation, all []*citation) (problem, fix string) {
	if !l.tree.Exists(c.file) {
		return "which does not exist", restore
	}
	if c.first == 0 {
		return "", ""
	}
	// The line itself stands in where it is a heading, or in a sample of code.
	lines := strings.Split(l.tree.Text(c.file), "\n")
	here, best := unrelated, unrelated
	if c.first <= len(lines) {
		here = c.fit(&prose.Sentence{Text: lines[c.first-1]})
	}
	var cited []*prose.Sentence
	elsewhere := map[fit][]int{}
	for _, s := range prose.Read(l.tree.Text(c.file)) {
		taken := func(other *citation) bool {
			return c.rule == nil && other.entry == c.entry && other.file == c.file && other.covers(s)
		}
		if f := c.fit(s); c.covers(s) {
			here, cited = max(here, f), append(cited, s)
		} else if !slices.ContainsFunc(all, taken) {
			best, elsewhere[f] = max(best, f), append(elsewhere[f], s.Line)
		}
	}
	if best == certain && here < certain || best == bans && here < alike || best == alike && here == unrelated {
		line := slices.MinFunc(elsewhere[best], func(a, b int) int { return max(a-c.first, c.first-a) - max(b-c.first, c.first-b) })
		source := fmt.Sprintf("%s:%d", c.file, line)
		if best == alike || best == bans && len(elsewhere[best]) > 1 {
			return fmt.Sprintf("but its instruction may now be on line %d", line), fmt.Sprintf("if so, write source = %q", source)
		}
		c.moved, c.first, c.last = source, line, line
		return fmt.Sprintf("but its instruction is now on line %d", line), fmt.Sprintf("write source = %q, or run guard lint --fix", source)
	}
	switch {
	case here == unrelated:
		return "which says nothing about it", restore
	case c.rule != nil && here < certain:
		return contrary(*c.rule, cited), "make the rule match the instruction, or drop it"
	}
	return "", ""
}

// sourceLine returns the line of a rule's source key.
func sourceLine(text string, rule policy.Rule) int {
	lines := strings.Split(text, "\n")
	start := min(max(rule.Origin.Line-1, 0), len(lines))
	return start + 1 + max(0, slices.IndexFunc(lines[start:], func(line string) bool {
		return strings.Contains(line, "source") && strings.Contains(line, rule.Source)
	}))
}
