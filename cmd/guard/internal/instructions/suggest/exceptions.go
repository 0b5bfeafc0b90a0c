package suggest

import (
	"cmp"
	"fmt"
	"slices"

	"guard/recorder/notes/prose"
)

// exception opens a clause that names what a ban leaves out.
const exception prose.Pattern = `^(?:except(?: for| in| under| inside)?(?: the)? §|` +
	`(?:但是?|除了?) ?§[^§]*(?:§[^§]*)*(?:除外|例外|[以之]外))|^§ ?除外`

// excepted returns the terms that a sentence leaves out of its ban by name.
func (p passage) excepted() []prose.Term {
	var terms []prose.Term
	for _, c := range p.Clauses() {
		if exception.In(c.Shape) {
			terms = append(terms, c.Objects...)
		} else if c.Negative && prose.Pattern(`^outside (?:of )?(?:the )?§`).In(c.Tail) {
			terms = append(terms, c.Rest...)
		}
	}
	return terms
}

// bansMore reports whether the sentence has more bans than there are proposals for it.
func (p passage) bansMore(proposals []Proposal) bool {
	bans := slices.DeleteFunc(slices.Clone(p.Clauses()), func(c prose.Clause) bool {
		// A contrast only spells out the choice before it.
		return !c.Negative || len(c.Objects) == 0 && !prose.Pattern(`\pL`).In(c.Verb) ||
			prose.Words("not|no|nor|and not|but not|instead of|rather than|而不是|而非").Starts(c.Shape)
	})
	// One ban may take several rules.
	read := map[string]bool{}
	for _, proposal := range proposals {
		read[fmt.Sprint(cmp.Or(proposal.clause.Shape, proposal.ID), proposal.clause.Terms)] = true
	}
	return len(read) > 0 && len(bans) > len(read)
}
