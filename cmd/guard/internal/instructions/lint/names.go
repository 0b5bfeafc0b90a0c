package lint

import (
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/proxy/briefing/chain"
)

// names finds files that no agent reads, since their names are only nearly right.
func (l *linter) names() {
	fallbacks, agentFile := l.tree.Conventions.Chain.Fallbacks, l.tree.Conventions.AgentFile.Name
	for _, name := range l.tree.Files {
		dir, base := path.Dir(name), path.Base(name)
		right := rightName(name, agentFile)
		if right == "" || slices.Contains(fallbacks, base) || tree.Borrowed(name) || !l.tree.Exists(name) {
			continue
		}
		severity := Error
		switch {
		case right == tree.Skill && path.Base(path.Dir(dir)) != "skills", right != tree.Skill && l.tree.Page(name):
			continue
		case slices.Contains(l.tree.Named(right), path.Join(dir, right)), base == "AGENT.md" && l.tree.Exists(agentFile):
			// The folder has its instructions, and this is another tool's file.
			continue
		case right == tree.Context && len(l.tree.Named(right)) == 0 && (base == "CONTEXT.md" || dir == "."):
			// CONTEXT.md is also a convention of its own, for a glossary or a hand-over.
			continue
		case right == tree.Context:
			severity = Warning
		}
		l.add(severity, "file-name", name, 1, "agents look for "+right+", and do not find "+base+" by that name",
			"git mv it to "+path.Join(dir, right))
	}
}

// rightName returns the name that a file's only nearly is, or "".
func rightName(name, agentFile string) string {
	base := path.Base(name)
	for _, right := range []string{chain.Standard, chain.Override, agentFile, tree.Context, tree.Skill} {
		if base != right && strings.EqualFold(base, right) {
			return right
		}
	}
	if name == "AGENT.md" {
		return chain.Standard
	}
	return ""
}
