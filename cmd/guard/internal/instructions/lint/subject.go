package lint

import (
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/recorder/notes/prose"
)

// ofAnotherTime reports whether a file speaks of what is yet to be built, or is
// kept as a record: a specification, a page deep in the documentation, or the
// instructions for a folder that holds nothing else so far.
func (l *linter) ofAnotherTime(file *tree.Instructions) bool {
	const keptCopy prose.Pattern = `[-_.](?:sample|backup|bak|old)(?:/|$)|(?:^|/)(?:backups?|old|legacy)(?:/|$)`
	if file.IsSpecification() || keptCopy.In(file.Dir) || l.isRecord(file) {
		return true
	}
	isKeeper := func(name string) bool { return prose.Words(".keep|.gitkeep").Has(path.Base(name)) }
	held := l.tree.Under(file.Dir)
	return !slices.ContainsFunc(held, func(name string) bool { return path.Ext(name) != ".md" && !isKeeper(name) }) && slices.ContainsFunc(held, isKeeper)
}

func (l *linter) isRecord(file *tree.Instructions) bool {
	// A documentation site's generator copies in the files that it links to.
	copied := func(other *tree.Instructions) bool { return other.Text == file.Text && !tree.Within("docs", other.Dir) }
	return strings.HasPrefix(file.Dir, "docs/") && file.Base != tree.Skill && (l.tree.Page(file.Name) || slices.ContainsFunc(l.files, copied))
}

// awaitsCode reports whether a folder holds nothing but its instructions and a
// README. Its commands are a plan, unless git shows that they once worked.
func (l *linter) awaitsCode(file *tree.Instructions) bool {
	const notes prose.Words = "AGENTS.md|CLAUDE.md|GEMINI.md|README.md|context.md|.gitignore"
	return file.Dir != "." && !prose.Pattern(`(?:^|/)(?:\.|docs?$)`).In(file.Dir) &&
		!slices.ContainsFunc(l.tree.Under(file.Dir), func(name string) bool { return !notes.Has(path.Base(name)) })
}

// mostlyStrange reports whether few of the paths that the file names are here,
// as in rules that are shared between projects, or copied from one.
func (r *reader) mostlyStrange() bool {
	const enough, share = 4, 3
	named := map[string]bool{}
	for _, s := range r.file.Sentences {
		for _, term := range s.Terms {
			name, ok := plainPath(term.Text)
			if ok && term.Form != prose.Bare && name[0] != '.' && strings.Contains(name, "/") && (fileName.In(name) || strings.HasSuffix(term.Text, "/")) {
				named[name] = true
			}
		}
	}
	here := 0
	for name := range named {
		if r.found(name) {
			here++
		}
	}
	return len(named) >= enough && here*share < len(named)
}

// passage is a run of lines.
type passage struct{ first, last int }

type passages []passage

func (all passages) hold(line int) bool {
	return slices.ContainsFunc(all, func(p passage) bool { return p.first < line && line < p.last })
}

// stamps returns the passages between comments such as "X START" and "X END". A
// tool writes them for any project, and would overwrite a correction.
func stamps(file *tree.Instructions) passages {
	const marker prose.Pattern = `(?i)^\s*<!--(?:.{0,60}[\s:_-])?(begin|start|end)\b.{0,60}-->`
	var found passages
	first := 0
	for i, line := range strings.Split(file.Text, "\n") {
		if !strings.Contains(line, "<!--") {
			continue
		}
		switch match := marker.Groups(line); {
		case match == nil:
		case !strings.EqualFold(match[1], "end"):
			first = i + 1
		case first > 0:
			found, first = append(found, passage{first, i + 1}), 0
		}
	}
	return found
}

func (r *reader) managed(line int) bool { return r.stamps.hold(line) }

// namesSubmodule reports whether the file speaks of a submodule, in which its
// other paths may lie.
func (r *reader) namesSubmodule() bool {
	return slices.ContainsFunc(r.tree.Submodules(), func(dir string) bool { return strings.Contains(r.file.Text, dir) })
}

// inSubmodule reports whether a folder, as the file would name it, is in a submodule.
func (r *reader) inSubmodule(name string) bool {
	return slices.ContainsFunc(r.tree.Submodules(), func(dir string) bool {
		return slices.ContainsFunc(r.places(name), func(place string) bool { return tree.Within(dir, place) })
	})
}
