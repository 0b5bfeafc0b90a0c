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
			ID: rulefile.Slug("no-reading", path.Base(targets[0].name)), Action: p.strength(), On: []string{"read"}, Except: p.globs(p.excepted()),
		}
		if edits.In(c.Verb) {
			rule.On = append(rule.On, "create", "modify", "delete")
		} else if deletes.In(c.Verb) {
			rule.On = append(rule.On, "delete")
		}
		for _, t := range targets {
			glob := t.glob()
			if base := path.Base(glob); strings.HasPrefix(base, ".env") && slices.Contains(prose.Texts(c.Objects), base) {
				// Each package may have one, and git lists none of them.
				glob = path.Join(p.file.Dir, "**", base)
			}
			rule.Path, rule.Stops = append(rule.Path, glob), append(rule.Stops, "read "+p.sample(t, rule.Except))
		}
		unread := (aboutFiles + "|" + reading).Strip(c.Verb) + " " + aboutFiles.Strip(c.Head+" "+c.Tail)
		proposals = append(proposals, ruleProposal("path", rule).from(c, unread))
	}
	return proposals
}
