package lint

import (
	"fmt"
	"slices"
	"strings"

	"guard/interceptors/files/glob"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/recorder/notes/prose"
)

// banned returns the terms that sentences forbid.
func banned(sentences ...*prose.Sentence) []string {
	var terms []string
	for _, s := range sentences {
		for _, c := range s.Clauses() {
			for _, term := range c.Objects {
				if c.Negative {
					terms = append(terms, term.Text)
				}
			}
		}
	}
	return terms
}

// reversal finds a cited sentence that asks for, or allows, what the rule stops.
func reversal(o origin, sentences []*prose.Sentence, rule policy.Rule) drift {
	stopped := slices.Concat(rule.Stops, banned(prose.Read(rule.Why)...))
	for _, pattern := range rule.Command {
		stopped = append(stopped, pattern.String())
	}
	for _, s := range sentences {
		stillBans := slices.ContainsFunc(s.Clauses(), func(c prose.Clause) bool { return c.Negative && len(c.Objects) == 0 }) ||
			slices.ContainsFunc(banned(s), func(term string) bool { return slices.Contains(stopped, term) })
		if !o.covers(s) || s.Conditional() || prose.Words("only|只|仅").In(s.Shape) || stillBans {
			continue
		}
		for _, c := range s.Clauses() {
			// "Use X with care" is not against a rule that only asks or warns.
			if !c.Negative && (c.Permits() || c.Uses() && (c.Tail == "" || rule.Action == policy.Deny)) &&
				slices.Contains(stopped, c.Objects[0].Text) {
				return drift{problem: "which now allows " + c.Objects[0].Text, fix: "drop the rule, or forbid that again"}
			}
		}
	}
	return drift{}
}

// otherBan finds a cited line that forbids only things which the rule does not stop.
func otherBan(o origin, sentences []*prose.Sentence, rule policy.Rule) drift {
	cited := slices.DeleteFunc(slices.Clone(sentences), func(s *prose.Sentence) bool { return !o.covers(s) })
	if len(cited) == 0 || slices.ContainsFunc(cited, func(s *prose.Sentence) bool { return !bansOnlyOthers(s, rule) }) {
		return drift{}
	}
	if bans := forbidding(sentences, rule); len(bans) > 0 {
		return o.among(bans)
	}
	return drift{problem: "which now forbids " + strings.Join(banned(cited...), ", ") + ", and the rule does not stop that",
		fix: "make the rule match the instruction, or drop it"}
}

// bansOnlyOthers reports whether each of a sentence's bans names things of the kind
// that the rule is about, and none that it stops.
func bansOnlyOthers(s *prose.Sentence, rule policy.Rule) bool {
	quoted := banned(prose.Read(rule.Why)...)
	for _, c := range s.Clauses() {
		// A pattern for code is too free to compare with a term, unless the rule quotes one.
		sameKind := len(quoted) > 0 || len(rule.Command) > 0 && c.Uses() ||
			len(rule.Command) == 0 && rule.Adds == nil && !c.Uses() && slices.ContainsFunc(c.Objects, func(t prose.Term) bool {
				return strings.Contains(t.Text, "/")
			})
		if c.Negative && (len(c.Objects) == 0 || !sameKind) {
			return false
		}
	}
	own := func(term string) bool { return slices.Contains(quoted, term) || stops(rule, term) }
	// To choose one package manager is to ban the others.
	return len(banned(s)) > 0 && !slices.ContainsFunc(slices.Concat(banned(s), prose.Rivals(s.Manager())), own)
}

// forbids reports whether a sentence bans something that the rule stops.
func forbids(s *prose.Sentence, rule policy.Rule) bool {
	return slices.ContainsFunc(slices.Concat(banned(s), prose.Rivals(s.Manager())), func(term string) bool { return stops(rule, term) })
}

func forbidding(sentences []*prose.Sentence, rule policy.Rule) []*prose.Sentence {
	return slices.DeleteFunc(slices.Clone(sentences), func(s *prose.Sentence) bool { return !forbids(s, rule) })
}

// stops reports whether a rule is about the command, path or code that a term names.
func stops(rule policy.Rule, term string) bool {
	name := strings.Trim(term, "./*()")
	spelt := fmt.Sprint(rule.Command, rule.Path, rule.Stops)
	if !slices.ContainsFunc(strings.Fields(name), func(word string) bool { return !prose.Words(word).In(spelt) }) {
		return true
	}
	commands, _ := shell.Analyze(term, shell.Context{Dir: "/"})
	return glob.Covers(rule.Path, name) && rule.Adds == nil || slices.ContainsFunc(rule.Command, func(pattern shell.Pattern) bool {
		return slices.ContainsFunc(commands, pattern.Matches)
	})
}
