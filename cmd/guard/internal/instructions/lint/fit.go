package lint

import (
	"fmt"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/interceptors/files/glob"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/recorder/notes/prose"
)

// fit is how well a sentence accounts for a rule or a gate.
type fit int

const (
	unrelated fit = iota
	// faint shares one word with it, and alike several, or a path.
	faint
	alike
	// bans forbids something that the rule stops.
	bans
	// certain is quoted by the rule's why, or names both a gate's command and its occasion.
	certain
)

func ruleFit(rule policy.Rule) func(*prose.Sentence) fit {
	subject := prose.Keywords(fmt.Sprint(rule.UnlessUnder, rulefile.Subject(rule)))
	return func(s *prose.Sentence) fit {
		// A list's lead-in may stand before the quoted words.
		switch text := strings.TrimRight(strings.ReplaceAll(s.Text, "**", ""), ".。"); {
		case text != "" && (rule.Why == text || s.Lead != nil && strings.HasSuffix(rule.Why, ": "+text)):
			return certain
		case slices.ContainsFunc(banned(s), func(term string) bool { return stops(rule, term) }):
			return bans
		case slices.ContainsFunc(s.Terms, func(term prose.Term) bool { return strings.Contains(term.Text, "/") && stops(rule, term.Text) }):
			return alike
		}
		return min(fit(prose.Overlap(subject, s.Text)), alike)
	}
}

func gateFit(cited rulefile.Citation) func(*prose.Sentence) fit {
	const format prose.Pattern = `(?i)conventional|semantic commit|约定式|commit (?:message|subject|format)|提交(?:信息|消息|说明|格式)|` +
		`commit ?信息|type>?\(<?scope|\bfeat\b`
	const syntax prose.Words = prose.Managers + "|commit|done|when|checks|changed|also|make|just|task|npx|cargo|exec"
	occasion := prose.Pattern(`(?:before|prior to)[^,;]* commit|pre-?commit|commit (?:without|unless|until|before)|(?:提交|commit).{0,3}前`)
	if cited.Done {
		occasion = rulefile.BeforeFinishing + "|" + rulefile.AfterChanging
	}
	has := func(key prose.Pattern) bool { return (`\b` + key + ` *=`).In(cited.Entry) }
	subject := prose.Keywords(syntax.Strip(strings.ToLower(cited.Entry)))
	return func(s *prose.Sentence) fit {
		shared, when := prose.Overlap(subject, s.Text), has("checks") && occasion.In(s.Context()+" "+s.Headings())
		// A command such as "make -j4" has no telling word.
		quoted := slices.ContainsFunc(s.Terms, func(term prose.Term) bool { return strings.Contains(cited.Entry, `"`+term.Text+`"`) })
		switch {
		case has("message") && format.In(s.Text), when && (shared > 0 || quoted), has("also") && shared > 1:
			return certain
		case shared > 0, when && len(s.Terms) == 0, has("message") && format.In(s.Context()):
			return faint
		}
		return unrelated
	}
}

// contrary says how the cited sentences go against a rule: they allow the very command that it
// stops, or do nothing but forbid things that it does not name. It is "" where they do neither.
func contrary(rule policy.Rule, cited []*prose.Sentence) string {
	var others []string
	// A pattern for code is too free to compare with a term, unless the rule quotes one.
	onlyOthers := rule.Adds == nil || strings.Contains(rule.Why, "`")
	for _, s := range cited {
		for _, c := range s.Clauses() {
			allows := !c.Negative && !s.Conditional() && (c.Permits() || c.Uses() && c.Tail == "")
			if allows && slices.ContainsFunc(rule.Command, func(p shell.Pattern) bool { return p.String() == c.Objects[0].Text }) {
				return "which now allows " + c.Objects[0].Text
			}
			onlyOthers = onlyOthers && (!c.Negative || len(c.Objects) > 0)
		}
		others, onlyOthers = append(others, banned(s)...), onlyOthers && len(banned(s)) > 0
	}
	named := func(term string) bool { return stops(rule, term) || strings.Contains(rule.Why, term) }
	if !onlyOthers || len(others) == 0 || slices.ContainsFunc(others, named) {
		return ""
	}
	return "which now forbids " + strings.Join(others, ", ") + ", and the rule does not stop that"
}

// banned returns the terms that a sentence forbids. To choose one package manager is to ban the others.
func banned(s *prose.Sentence) []string {
	terms := prose.Rivals(s.Manager())
	for _, c := range s.Clauses() {
		if c.Negative {
			terms = append(terms, prose.Texts(c.Objects)...)
		}
	}
	return terms
}

// stops reports whether a rule is about the command, path or code that a term names.
func stops(rule policy.Rule, term string) bool {
	name := strings.Trim(term, "./*()")
	spelt := fmt.Sprint(rule.Command, rule.Path, rule.Stops, rule.Branch, rule.Keys)
	if !slices.ContainsFunc(strings.Fields(name), func(word string) bool { return !prose.Words(word).In(spelt) }) {
		return true
	}
	commands, _ := shell.Analyze(term, shell.Context{Dir: "/"})
	return glob.Covers(rule.Path, name) && rule.Adds == nil || slices.ContainsFunc(rule.Command, func(pattern shell.Pattern) bool {
		return slices.ContainsFunc(commands, pattern.Matches)
	})
}
