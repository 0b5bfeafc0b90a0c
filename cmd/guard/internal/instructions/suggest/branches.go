package suggest

import (
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/recorder/notes/prose"
)

const (
	trunks prose.Words = "main|master|develop|trunk"
	// onto stands before the branch that changes. One that is named earlier is a source.
	onto         prose.Words = "to|into|onto|on|到|至|向|往|在"
	forces       prose.Words = "force|force-push|强制|强推"
	aboutPushing             = onto + "|" + forces + "|" + emphasis + "|git|or|and|straight|direct|changes|code|anything|branch|branches|" +
		"直接|分支|上|代码|或|和|§"
)

// branches proposes rules for "never push to main" and its like.
func (p passage) branches() (proposals []Proposal) {
	verbs := []struct {
		name  string
		words prose.Words
	}{
		{"push", "push|pushes|pushing|推送|强推|推"},
		{"commit", "commit|commits|committing|提交"},
		{"merge", "merge|merges|merging|合并"},
	}
	for _, c := range p.Clauses() {
		words := said(c)
		at, _ := onto.Find(words)
		if !c.Negative || at < 0 || trunks.In(words[:at]) || strings.Contains(words[:at], prose.Mark) {
			continue
		}
		rule := rulefile.Rule{Action: p.strength(), Branch: namedBranches(c)}
		known, names := aboutPushing+"|"+trunks, []string{"no"}
		for _, verb := range verbs {
			if !verb.words.In(words) || rule.Branch == nil {
				continue
			}
			line := "git " + verb.name
			if verb.name == "push" && forces.In(words) {
				line, names = line+" --force", append(names, "force")
			}
			rule.Command, known, names = append(rule.Command, line), known+"|"+verb.words, append(names, verb.name)
			rule.Stops = append(rule.Stops, "on "+strings.ReplaceAll(rule.Branch[0], "*", "x")+": "+line)
			rule.Passes = append(rule.Passes, "on my-topic: "+line)
		}
		if rule.Command != nil {
			rule.ID, rule.Instead = rulefile.Slug(append(names, "to", rule.Branch[0])...), "work on a branch of your own"
			proposals = append(proposals, ruleProposal("command", rule).from(c, known.Strip(words)))
		}
	}
	return proposals
}

// said returns a clause's shape without its negation.
func said(c prose.Clause) string {
	return strings.Join([]string{c.Head, c.Verb, strings.Repeat(prose.Mark, len(c.Objects)), c.Tail}, " ")
}

// namedBranches returns nil unless each of the clause's terms is a branch.
func namedBranches(c prose.Clause) (names []string) {
	for _, term := range c.Terms {
		name := strings.TrimPrefix(term.Text, "origin/")
		if !trunks.Has(name) && (!prose.Words("branch|branches|分支").In(c.Shape) || strings.Contains(name, " ")) {
			return nil
		}
		names = append(names, name)
	}
	for name := range strings.SplitSeq(string(trunks), "|") {
		if prose.Words(name).In(c.Shape) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
