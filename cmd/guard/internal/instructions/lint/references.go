package lint

import (
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/recorder/notes/prose"
)

// fileScan collects the claims that one file makes.
type fileScan struct {
	*linter
	file     *tree.Instructions
	sentence *prose.Sentence
	// portable is set on a skill that the project publishes, outside the dot-folders, which answers only for its own files.
	portable bool
	// moved holds the shell blocks that have changed folder, and left those that went out of the project.
	moved, left map[int]bool
}

// references collects the commands and paths that a file mentions, in headings too.
func (l *linter) references(file *tree.Instructions) {
	if file.IsSpecification() {
		return
	}
	portable := file.Base == tree.Skill && !strings.HasPrefix(file.Name, ".")
	r := fileScan{linter: l, file: file, portable: portable, moved: map[int]bool{}, left: map[int]bool{}}
	seen := map[*prose.Sentence]bool{}
	for _, s := range file.Sentences {
		for ; s != nil && !seen[s]; s = s.Section {
			r.sentence, seen[s] = s, true
			r.terms()
		}
	}
	r.drawings()
}

func (r *fileScan) terms() {
	if len(r.sentence.Terms) == 0 {
		return
	}
	// Only a ban on these takes its object to exist.
	const presumes prose.Words = "edit|modify|touch|change|skip|without|修改|编辑|跳过"
	for _, c := range r.sentence.Clauses() {
		for _, term := range c.Terms {
			runs := c.Uses() && prose.Words("run|运行|执行").In(c.Verb)
			switch {
			case c.Negative && !presumes.In(c.Verb):
			case term.Form == prose.Link, term.Form == prose.Bare && prose.Pattern(`^@.*\.md$`).In(term.Text):
				r.link(term)
			case strings.Contains(term.Text, " ") || r.sentence.Fenced || runs && term.Text == "yarn":
				r.commandLine(term)
			case runs && strings.Contains(term.Text, "/"), prose.Pattern(`^\./.*\.sh$`).In(term.Text):
				r.program(term.Text, term.Line)
			default:
				r.path(term)
			}
		}
	}
	if manager := r.sentence.Manager(); prose.NodeManagers.Has(manager) && !r.portable {
		r.mismatch(Error, manager, r.file.Dir, r.sentence.Line)
	}
}

func (r *fileScan) staleCommand(name string, line int, weight strength, message, fix string) claim {
	return claim{Finding: Finding{r.file.Name, line, "stale-command", Error, message, fix}, strength: weight, name: name, scope: r.file.Name}
}
