package suggest

import (
	"slices"
	"strings"

	"guard/interceptors/policy"
	"guard/recorder/notes/prose"
)

const (
	imperative prose.Pattern = `(?:^|[:;,(|-] ?)(?:always )?(?:use|run|prefer) |使用|改用`
	// labelWords is the most that can stand before an order and be only its title.
	labelWords = 2
)

// forbids reports whether a clause is an order not to do something. "Tests that
// do not call X" and "they never run in CI" only tell how things are.
func (p passage) forbids(c prose.Clause) bool {
	if !c.Negative || p.describes(c) {
		return false
	}
	if before, ok := p.contrasted(c); ok && len(before.Objects) > 0 && before.Verb != "" && !prose.Words("use|uses|run|call|prefer|用|运行|执行").In(before.Verb) {
		return false
	}
	lead, _, found := strings.Cut(p.Shape, c.Shape)
	return !found || !prose.Pattern(`\b(?:that|which|who|they|these|those|it|users) $`).In(lead)
}

// describes reports whether a negation gives a reason or a state, or tells what
// some code or flag does not do.
func (p passage) describes(c prose.Clause) bool {
	const state prose.Pattern = `^(?:since|because|as|so that|因为)\b|(?:may|might|should) not be \w+ing\b|cannot be §'?e?d\b|^§ [^§]*not \w+ §`
	lead, _, _ := strings.Cut(p.Shape, c.Shape)
	hasSubject := len(c.Objects) > 0 && prose.Words("do not|don't").Starts(c.Shape) && prose.Pattern(`^\W*§.*[§)] $`).In(lead)
	if state.In(c.Shape) || hasSubject || p.explainsFlag() && !slices.Contains(c.Objects, p.Terms[0]) {
		return true
	}
	// In the midst of a description, a bare "no" is an order only about a well-known vice.
	orders := p.Directive() || p.Manager() != "" || imperative.In(p.Shape)
	return prose.Words("no|not|nor|and not|rather than|instead of").Starts(c.Shape) && !orders && len(strings.Fields(lead)) > labelWords && !slices.ContainsFunc(c.Objects, isVice)
}

// explainsFlag reports whether the sentence is an entry in a list of a program's flags.
func (p passage) explainsFlag() bool {
	return prose.Pattern("^\\|? *`--?\\w[^`]*` *[|:：—–-]").In(p.Text)
}

// aside reports whether a bare "not" or "no" only tells how things are. Filler is
// what may follow a real ban.
func (p passage) aside(c prose.Clause, filler prose.Words) bool {
	// "X is done by Y, not `z`."
	if prose.Words("not|and not|but not").Starts(c.Shape) {
		return !slices.ContainsFunc(p.Clauses(), func(other prose.Clause) bool {
			return !other.Negative && (other.Uses() || other.Verb == "" || p.Manager() != "")
		})
	}
	// "No `git` that the suite runs reads your settings."
	return prose.Words("no").Starts(c.Shape) && filler.Strip(c.Tail) != "" && !conditioned.Starts(c.Tail)
}

// contrasted returns the clause that c, as in "instead of X", is set against.
func (p passage) contrasted(c prose.Clause) (before prose.Clause, ok bool) {
	at := slices.IndexFunc(p.Clauses(), func(other prose.Clause) bool { return other.Shape == c.Shape })
	if at < 1 || !prose.Words("instead of|rather than").Starts(c.Shape) {
		return before, false
	}
	return p.Clauses()[at-1], true
}

// unlabelled drops an opening such as "Rule:".
func unlabelled(text string) string { return text[strings.LastIndexByte(text, ':')+1:] }

// strength returns the most that a ban may do, given the words that follow it.
func (p passage) strength(c prose.Clause, unread string) policy.Decision {
	switch {
	case slices.ContainsFunc(p.Clauses(), func(c prose.Clause) bool { return c.Soft }) || p.Lead != nil && prose.Words("avoid|避免").In(p.Lead.Shape):
		return policy.Warn
	case p.Conditional() || unread != "" || p.narrowed(c):
		return policy.Ask
	}
	return policy.Deny
}

// narrowed reports whether the words before a ban, or the next sentence, limit it.
func (p passage) narrowed(c prose.Clause) bool {
	const limits prose.Words = "in|on|for|during|after|before|inside|在|时|中|期间"
	opening := p.Clauses()[0]
	if limits.Starts(opening.Shape) && len(opening.Terms) == 0 && !opening.Negative && emphasis.Strip(opening.Shape) != "" || limits.In(c.Head) && emphasis.Strip(c.Head) != "" {
		return true
	}
	// "Models must not import X" binds only the models.
	const everyone = emphasis + "|you|we|agent|agents|ai|claude|codex|code|contributors|please"
	if subject := unlabelled(c.Head); prose.Words("must not|should not|shall not|may not").Starts(strings.TrimPrefix(c.Shape, c.Head)) && everyone.Strip(subject) != "" {
		return true
	}
	// "For X, use A instead of B" bans B only for X.
	if before, ok := p.contrasted(c); ok && !before.Uses() && len(before.Objects) > 0 && before.Verb != "" {
		return true
	}
	near := p.neighbours()
	const exception prose.Pattern = `^(?:unless|except|the (?:only )?exception|(?:only \w+ (?:so|it|this|that|them)|(?:\w+ (?:so|it|this|that|them) )?only) (?:if|when|after|with|on)\b|除非|例外|[仅只](?:有|当|在))`
	return len(near) > 1 && near[1].Line >= p.Line && exception.In(near[1].Shape) ||
		p.Leads && slices.ContainsFunc(p.file.Sentences[p.at:], func(s *prose.Sentence) bool { return s.Lead == p.Sentence && exception.In(s.Shape) })
}
