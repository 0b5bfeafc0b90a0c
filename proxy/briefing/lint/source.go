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
		subject := fmt.Sprint(rule.UnlessUnder, rulefile.Subject(rule))
		l.checkSource(rule.Origin.File, l.sourceLine(rule), fmt.Sprintf("rule %q", rule.ID), rule.Source, func(o origin) drift {
			sentences := prose.Read(l.tree.Text(o.file))
			return cmp.Or(l.ruleDrift(o, sentences, subject), reversal(o, sentences, rule), otherBan(o, sentences, rule))
		})
	}
	l.gateSources()
}

// origin is the lines that a source names. They are 0 where it names a whole file.
type origin struct {
	file        string
	first, last int
}

// parseOrigin fails on a ticket or a person, which nothing here can check.
func parseOrigin(source string) (origin, bool) {
	place := prose.Pattern(`(?i)^([^\s:~][^\s:]*\.md)(?::(\d+)(?:-(\d+))?)?$`).Groups(source)
	if place == nil {
		return origin{}, false
	}
	first, _ := strconv.Atoi(place[2])
	last, _ := strconv.Atoi(cmp.Or(place[3], place[2]))
	return origin{place[1], first, last}, true
}

func (o origin) covers(s *prose.Sentence) bool { return s.Line <= o.last && o.first <= s.Last }

// drift is what is wrong with a source.
type drift struct {
	problem, fix string
	// moved is the right source, where only the line has changed.
	moved string
}

const restore = "point source at the instruction, write that again, or drop the rule"

func (o origin) movedTo(line int) drift {
	source := fmt.Sprintf("%s:%d", o.file, line)
	return drift{fmt.Sprintf("but its instruction is now on line %d", line), fmt.Sprintf("write source = %q, or run guard lint --fix", source), source}
}

func silent() drift { return drift{problem: "which says nothing about it", fix: restore} }

// checkSource reports a source whose file is gone, or that search finds fault with.
func (l *linter) checkSource(file string, line int, citer, source string, search func(origin) drift) {
	var d drift
	switch o, ok := parseOrigin(source); {
	case ok && !l.tree.Exists(o.file):
		d = drift{problem: "which does not exist", fix: restore}
	case o.first > 0:
		d = search(o)
	}
	if d.problem != "" {
		l.add(Warning, "source-drift", file, line, fmt.Sprintf("%s cites %s, %s", citer, source, d.problem), d.fix)
	}
	if d.moved != "" {
		l.moves = append(l.moves, move{Finding{File: file, Line: line, Check: "source-drift"}, source, d.moved})
	}
}

func (l *linter) ruleDrift(o origin, sentences []*prose.Sentence, about string) drift {
	subject, text := prose.Keywords(about), l.tree.Text(o.file)
	cited, best, bestLine, ties := 0, 0, 0, 0
	for _, s := range sentences {
		score := prose.Overlap(subject, s.Text)
		switch {
		case o.covers(s):
			// A rule may quote a sentence that has no telling word, such as "No `any`".
			if len(s.Terms) > 0 && strings.Contains(about, strings.Trim(strings.ReplaceAll(s.Text, "**", ""), ".。")) {
				return drift{}
			}
			cited = max(cited, score)
		case score > best:
			best, bestLine, ties = score, s.Line, 0
		case score == best:
			ties++
		}
	}
	if lines := document.Lines(text); o.first <= len(lines) {
		cited = max(cited, prose.Overlap(subject, lines[o.first-1].Text))
	}
	switch {
	case best > 2*cited && (best > 1 || ties == 0):
		return o.movedTo(bestLine)
	case cited == 0:
		return silent()
	}
	return drift{}
}

// sourceLine returns the line of a rule's source key.
func (l *linter) sourceLine(rule policy.Rule) int {
	lines := strings.Split(l.tree.Text(rule.Origin.File), "\n")
	start := min(max(rule.Origin.Line-1, 0), len(lines))
	return start + 1 + max(0, slices.IndexFunc(lines[start:], func(line string) bool {
		return strings.Contains(line, "source") && strings.Contains(line, rule.Source)
	}))
}
