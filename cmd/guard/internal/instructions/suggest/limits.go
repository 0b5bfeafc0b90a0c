package suggest

import (
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/interceptors/policy"
	"guard/recorder/notes/prose"
)

// A rule that drops a limit of its sentence stops work that the project allows. So nothing here looks for
// limits: each word must be accounted for, and one that is left over ("in watch mode") means no proposal.
//
// To teach suggest a new kind of sentence, add a proposer to passage.proposals. It calls Proposal.from with
// the clause that it read, and with what its own vocabulary left of that clause.

const (
	// everyone can be given an order without narrowing it.
	everyone = emphasis + "|you|we|agent|agents|ai|claude|codex|code|contributors|please|must|should|and|or|" +
		"important|critical|note|rule|rules|请|必须|绝对|一律|注意|重要"
	// consent is the one condition that a rule can express, by asking.
	consent prose.Words = "unless|without|until|only|if|when|do so|do it|the|a|user|user's|human|i|me|you|are|is|to|for|it|first|being|" +
		"ask|asks|asked|asking|request|requests|requested|told|instructed|explicit|explicitly|specifically|approval|approved|" +
		"permission|confirmation|task|requires|require|required|needs|needed|calls for|" +
		"任务|需要|确实|否则|除非|未经|用户|要求|明确|同意|允许|确认|许可|批准"
	// exceptionWords and permissionWords stand around the terms that a rule spares.
	exceptionWords  prose.Words = "except|outside|for|in|of|under|inside|the|and|or|§|但是|但|除了|除外|例外|以外|之外|除"
	permissionWords prose.Words = "but|you|may|can|still|use|run|is|are|fine|ok|okay|allowed|permitted|and|or|§|但|可以|允许|使用|运行"
)

// from records the clause that a proposal was read from, and the words of it that the proposal does not express.
func (p Proposal) from(c prose.Clause, unread string) Proposal {
	p.clause, p.unread = c, unread
	return p
}

// expresses reports whether a proposed rule accounts for its whole sentence, and for what bears on that.
func (p passage) expresses(proposal Proposal) bool {
	if proposal.rule == nil {
		return proposal.unread == ""
	}
	if unread := everyone.Strip(proposal.unread); unread != "" && (!p.Conditional() || consent.Strip(unread) != "") {
		return false
	}
	own := slices.IndexFunc(p.Clauses(), func(c prose.Clause) bool { return c.Shape == proposal.clause.Shape })
	for i, c := range p.Clauses() {
		if i != own && !p.accountsFor(c, proposal, i < own) {
			return false
		}
	}
	return p.leadIsPlain() && !p.limitedElsewhere(proposal) &&
		!slices.ContainsFunc(p.provisos(), func(s *prose.Sentence) bool { return consent.Strip(s.Shape) != "" })
}

// accountsFor reports whether another clause of the sentence has a role that leaves the proposal true.
func (p passage) accountsFor(c prose.Clause, proposal Proposal, before bool) bool {
	const orders prose.Words = "use|run|always|prefer|instead|add|create|edit|change|regenerate|see|and use|and run|" +
		"只能|改用|请|统一|而要|而应|而用|应|使用|用|运行"
	const reasons prose.Pattern = `^(?:because|since|as|so|it|it's|they|this|which)\b|^因为|^否则`
	const concedes prose.Words = "if|when|unless|except|only|fine|ok|okay|allowed|use it|run it|use them|如果|除非|可以"
	switch {
	case c.Negative, everyone.Strip(c.Shape) == "", p.Conditional() && consent.Strip(c.Shape) == "":
		// Another ban stands by itself. The others are emphasis, and a call for consent.
		return true
	case c.Permits():
		return permissionWords.Strip(c.Shape) == "" && proposal.Kind == "command"
	case exception.In(c.Shape):
		isPath := func(term prose.Term) bool { return strings.Contains(term.Text, "/") }
		return exceptionWords.Strip(c.Shape) == "" && (proposal.Kind == "command") != slices.ContainsFunc(c.Terms, isPath)
	case !before:
		// What to do in its place, or why.
		return (c.Uses() || orders.Starts(c.Shape) || reasons.In(c.Shape)) && !concedes.In(c.Shape)
	case c.Uses():
		// "Use A for tests, not B" is against B only for tests.
		return everyone.Strip(c.Tail) == ""
	case proposal.Kind != "command" && len(proposal.clause.Objects) == 0:
		// It names what "do not edit it" is about.
		return (len(c.Objects) > 0 || machine.Strip(c.Shape) == "") && !concedes.In(c.Shape)
	}
	dir, _ := p.where(proposal.clause)
	return dir != p.file.Dir && (everyone+"|from|inside|under|within|§").Strip(c.Shape) == ""
}

// leadIsPlain reports whether what introduces a list adds no limit to its entries. A heading is taken for a topic.
func (p passage) leadIsPlain() bool {
	const introduces = everyone + "|" + consent + "|never|do|not|don't|don'ts|avoid|always|follow|following|these|any|of|use|run|edit|" +
		"modify|forbidden|things|conventions|guidelines|禁止|不要|严禁|以下|下列|事项|操作|规则|运行|使用|修改"
	return p.Lead == nil || p.Lead == p.Section && !p.Lead.Conditional() || introduces.Strip(p.Lead.Shape) == ""
}

// provisos returns the next sentence and the sub-items, where they open as exceptions to this one.
func (p passage) provisos() []*prose.Sentence {
	const proviso prose.Pattern = `^(?:unless|except|but|however|only|the (?:only )?exception|\w+ (?:so|it|this|that|them) only)\b|` +
		`^(?:除非|例外|但|仅|只有)`
	var found []*prose.Sentence
	for i, s := range p.file.Sentences[p.at+1:] {
		if (i == 0 && s.Block == p.Block || s.Lead == p.Sentence) && proviso.In(s.Shape) {
			found = append(found, s)
		}
	}
	return found
}

// limitedElsewhere reports whether the file allows, in a way that the rule does not spare, something that it stops.
func (p passage) limitedElsewhere(proposal Proposal) bool {
	stopped := func(term prose.Term) bool {
		overlaps := func(pattern string) bool {
			banned, _, _ := strings.Cut(pattern, " !")
			return strings.HasPrefix(term.Text+" ", banned+" ") || strings.HasPrefix(banned, term.Text+" ")
		}
		return slices.ContainsFunc(proposal.rule.Command, overlaps) ||
			slices.ContainsFunc(proposal.clause.Objects, func(own prose.Term) bool { return proposal.clause.Negative && own.Text == term.Text })
	}
	return slices.ContainsFunc(p.file.Sentences, func(s *prose.Sentence) bool {
		return slices.ContainsFunc(s.Terms, stopped) && slices.ContainsFunc(s.Clauses(), func(c prose.Clause) bool {
			spared := proposal.clause.Negative && slices.Contains(p.neighbours(), s) &&
				permissionWords.Strip(s.Shape[max(0, strings.Index(s.Shape, c.Shape)):]) == ""
			return c.Permits() && slices.ContainsFunc(c.Objects, stopped) && !spared
		})
	})
}

// strength returns what a ban does: advice warns, and one that has a way out asks.
func (p passage) strength() policy.Decision {
	soft := slices.ContainsFunc(p.Clauses(), func(c prose.Clause) bool { return c.Soft })
	switch {
	case soft || p.Lead != nil && prose.Words("avoid|避免").In(p.Lead.Shape):
		return policy.Warn
	case p.Conditional() || len(p.provisos()) > 0 || len(p.excepted()) > 0:
		return policy.Ask
	}
	return policy.Deny
}

// yieldToPrompt lets the person's prompt be the consent that a ban on editing calls for, as in "unless the task requires it".
func (p passage) yieldToPrompt(rule *rulefile.Rule) {
	const wanted prose.Words = "task|required|needed|asks|asked|requests|requested|told|instructed|任务|要求"
	if rule == nil || rule.Action != policy.Ask || rule.Path == nil || slices.Contains(rule.On, "read") {
		return
	}
	inProviso := slices.ContainsFunc(p.provisos(), func(s *prose.Sentence) bool { return wanted.In(s.Shape) })
	if !inProviso && (!p.Conditional() || !wanted.In(p.Context())) {
		return
	}
	// A prompt that names the file counts in any case.
	rule.UnlessAsked = []string{}
	for _, key := range rule.Keys {
		if !strings.Contains(key, "*") {
			rule.UnlessAsked = append(rule.UnlessAsked, key[strings.LastIndexByte(key, '.')+1:])
		}
	}
}
