package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
)

// sources checks that each of the project's rules, and each part of its commit
// gate, still points at its instruction.
func (l *linter) sources() {
	for _, rule := range l.Policy.Rules {
		if rule.Origin.Layer != policy.Project {
			continue
		}
		l.checkSource(rule.Origin.File, l.sourceLine(rule), fmt.Sprintf("rule %q", rule.ID), rule.Source, func(o origin) drift {
			sentences := prose.Read(l.tree.Text(o.file))
			if quoted := quotedBy(rule, sentences); len(quoted) > 0 && !slices.ContainsFunc(quoted, o.covers) {
				return o.movedTo(o.nearest(quoted))
			}
			return cmp.Or(l.ruleDrift(o, sentences, rule), reversal(o, sentences, rule), otherBan(o, sentences, rule))
		})
	}
	l.gateSources()
}

// quotedBy returns the sentences that a rule gives as its reason, as a proposed
// one does. A list's lead-in may stand before the words.
func quotedBy(rule policy.Rule, sentences []*prose.Sentence) []*prose.Sentence {
	return slices.DeleteFunc(slices.Clone(sentences), func(s *prose.Sentence) bool {
		text := strings.TrimRight(strings.ReplaceAll(s.Text, "**", ""), ".。")
		return text == "" || rule.Why != text && (s.Lead == nil || !strings.HasSuffix(rule.Why, ": "+text))
	})
}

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

func (l *linter) ruleDrift(o origin, sentences []*prose.Sentence, rule policy.Rule) drift {
	about := fmt.Sprint(rule.UnlessUnder, rulefile.Subject(rule))
	subject, text := prose.Keywords(about), l.tree.Text(o.file)
	cited, best, bestLine, ties := 0, 0, 0, 0
	for _, s := range sentences {
		score := prose.Overlap(subject, s.Text)
		switch {
		case o.covers(s):
			// A rule may quote a sentence that has no telling word, such as "No `any`".
			quoted := len(s.Terms) > 0 && strings.Contains(about, strings.Trim(strings.ReplaceAll(s.Text, "**", ""), ".。"))
			namesPath := slices.ContainsFunc(s.Terms, func(term prose.Term) bool {
				return strings.Contains(term.Text, "/") && stops(rule, term.Text)
			})
			if quoted || namesPath || forbids(s, rule) {
				return drift{}
			}
			cited = max(cited, score)
		case score == 0 || bansOnlyOthers(s, rule) || score == 1 && sharesProgram(rule, s):
		case score > best:
			best, bestLine, ties = score, s.Line, 0
		case score == best:
			ties++
		}
	}
	if lines := document.Lines(text); o.first <= len(lines) {
		cited = max(cited, prose.Overlap(subject, lines[o.first-1].Text))
	}
	switch bans := forbidding(sentences, rule); {
	case len(bans) > 0 && (cited == 0 || best > 2*cited):
		return o.among(bans)
	case best > 2*cited && (best > 1 || ties == 0):
		return o.mayBeAt(bestLine)
	case cited == 0:
		return silent()
	}
	return drift{}
}

// sharesProgram reports whether a sentence names a program of which the rule stops
// only one use. That alone does not make it the rule's instruction.
func sharesProgram(rule policy.Rule, s *prose.Sentence) bool {
	return slices.ContainsFunc(rule.Command, func(pattern shell.Pattern) bool {
		program, _, narrow := strings.Cut(pattern.String(), " ")
		return narrow && prose.Overlap(prose.Keywords(program), s.Text) > 0
	}) && !forbids(s, rule)
}

// sourceLine returns the line of a rule's source key.
func (l *linter) sourceLine(rule policy.Rule) int {
	lines := strings.Split(l.tree.Text(rule.Origin.File), "\n")
	start := min(max(rule.Origin.Line-1, 0), len(lines))
	return start + 1 + max(0, slices.IndexFunc(lines[start:], func(line string) bool {
		return strings.Contains(line, "source") && strings.Contains(line, rule.Source)
	}))
}
