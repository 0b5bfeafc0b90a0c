package lint

import (
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/proxy/agents"
	"guard/proxy/briefing/chain"
)

// names finds files that no agent reads, since their names are only nearly right.
func (l *linter) names() {
	fallbacks := agents.CommittedChain(l.Project.Root).Fallbacks
	for _, name := range l.tree.Files {
		if len(name) < 3 || !strings.EqualFold(name[len(name)-3:], ".md") {
			continue
		}
		dir, base := path.Dir(name), path.Base(name)
		right := rightName(base, dir)
		if right == "" || right == base || slices.Contains(fallbacks, base) || tree.Borrowed(name) || !l.tree.Exists(name) {
			continue
		}
		if sibling := path.Join(dir, right); slices.Contains(l.tree.Named(right), sibling) && l.readElsewhere(name) {
			continue
		}
		severity := Error
		switch {
		case right == tree.Skill && path.Base(path.Dir(dir)) != "skills", right != tree.Skill && l.tree.Page(name):
			continue
		case l.shipped(name), (base == "AGENT.md" || dir != ".") && right == chain.Standard && l.tree.Exists(path.Join(dir, tree.Claude)):
			continue
		case base == "AGENT.md" && l.tree.Exists(right):
			// The folder has its instructions, and this is another tool's file.
			continue
		case right == tree.Context && (l.mentioned(base) || len(l.tree.Named(right)) == 0 && (base == "CONTEXT.md" || dir == ".")):
			// CONTEXT.md is also a convention of its own, for a glossary or a hand-over.
			continue
		case right == tree.Context:
			severity = Warning
		}
		l.add(severity, "file-name", name, 1, "agents look for "+right+", and do not find "+base+" by that name",
			"git mv it to "+path.Join(dir, right))
	}
}

// readElsewhere reports whether an instruction file beside this one has its text.
func (l *linter) readElsewhere(name string) bool {
	return slices.ContainsFunc(l.files, func(f *tree.Instructions) bool {
		return path.Dir(f.Name) == path.Dir(name) && l.tree.Text(f.Name) == l.tree.Text(name)
	})
}

func rightName(base, dir string) string {
	for _, right := range []string{chain.Standard, chain.Override, tree.Claude, tree.Context, tree.Skill} {
		if strings.EqualFold(base, right) {
			return right
		}
	}
	if dir == "." && base == "AGENT.md" {
		return chain.Standard
	}
	return ""
}

func (l *linter) mentioned(name string) bool {
	return slices.ContainsFunc(l.files, func(file *tree.Instructions) bool { return strings.Contains(file.Text, name) })
}
