package suggest

import (
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/recorder/notes/prose"
)

// reads proposes rules for "never read .env", which may ban edits in the same breath.
func (p passage) reads() (proposals []Proposal) {
	const reading prose.Words = "read|reading|print|cat|view|读取|读|查看|打印"
	for _, c := range p.Clauses() {
		targets := p.targets(c.Objects)
		if !c.Negative || !reading.In(c.Verb) || len(targets) == 0 || len(targets) < len(c.Objects) {
			continue
		}
		rule := rulefile.Rule{
			ID: rulefile.Slug("no-reading", path.Base(targets[0].name)), Action: p.strength(), On: []string{"read"}, Except: p.exceptedPaths(),
		}
		if edits.In(c.Verb) {
			rule.On = append(rule.On, "create", "modify", "delete")
		} else if deletes.In(c.Verb) {
			rule.On = append(rule.On, "delete")
		}
		for _, t := range targets {
			glob, sample := t.name, strings.NewReplacer("**/", "", "*", "x").Replace(t.name)
			if t.folder {
				glob, sample = glob+"/**", rulefile.Sample(p.tree, sample, rule.Except)
			} else if slices.ContainsFunc(c.Objects, func(term prose.Term) bool { return term.Text == path.Base(glob) }) &&
				strings.HasPrefix(path.Base(glob), ".env") {
				// Each package may have one, and git lists none of them.
				glob = path.Join(p.file.Dir, "**", path.Base(glob))
			}
			rule.Path, rule.Stops = append(rule.Path, glob), append(rule.Stops, "read "+sample)
		}
		unread := (aboutFiles + "|" + reading).Strip(c.Verb) + " " + aboutFiles.Strip(c.Head+" "+c.Tail)
		proposals = append(proposals, ruleProposal("path", rule).from(c, unread))
	}
	return proposals
}
