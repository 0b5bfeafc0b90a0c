package lint

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"guard/proxy/briefing/internal/chain"
	"guard/proxy/briefing/internal/document"
	"guard/proxy/briefing/internal/tree"
)

// chains finds what Codex would not load, in each folder that adds to the chain.
func (l *linter) chains(ctx context.Context) {
	settings, reader := chain.Committed(l.Project.Root), document.Reader{Project: l.Project}
	for _, file := range l.files {
		if !slices.Contains(settings.Names(), file.Base) || file.Fault != nil {
			continue
		}
		resolved := chain.Resolve(reader, path.Dir(file.Path), settings)
		at := slices.IndexFunc(resolved.Files, func(f chain.File) bool { return f.Path == file.Path })
		if at < 0 {
			continue
		}
		switch link := resolved.Files[at]; {
		case link.Blank():
		case link.HiddenBy == chain.Override:
			l.hidden(link)
		case settings.Budget > 0 && resolved.Broken == nil && at == slices.IndexFunc(resolved.Files, isCut) && !l.forOpenCode() && !l.travels(file, settings):
			// The last tenth of a budget holds a folder's closing notes.
			slight := (file.Dir != "." || !l.usesCodex()) && (len(link.Text)-link.Loaded)*10 < settings.Budget
			if borne := (slight || l.beyondCodex(file)) && l.longCut(ctx, resolved.Files[:at+1], settings.Budget); !borne {
				l.cut(link, settings)
			}
		}
	}
}

// travels reports whether a file is meant to be the root of other projects: its
// package ships it, or its folder has Codex settings with a larger budget.
func (l *linter) travels(file *tree.Instructions, settings chain.Settings) bool {
	return l.shipped(file.Name) || chain.Committed(path.Dir(file.Path)).Budget > settings.Budget
}

// shipped reports whether a package below the root gives a file to its users.
func (l *linter) shipped(name string) bool {
	dir := path.Dir(name)
	return dir != "." && strings.Contains(l.tree.Text(path.Join(dir, "package.json")), `"`+path.Base(name)+`"`)
}

// beyondCodex reports whether Codex is unlikely ever to start in a nested file's
// folder or below, the only places where it loads the file: the folder holds reading
// matter, or the project's root shows no sign of Codex.
func (l *linter) beyondCodex(file *tree.Instructions) bool {
	return file.Dir != "." && (!l.usesCodex() || tree.Within("docs", file.Dir))
}

func (l *linter) usesCodex() bool {
	return l.tree.Exists(".codex") || slices.ContainsFunc(l.files, func(f *tree.Instructions) bool {
		return f.Dir == "." && strings.Contains(strings.ToLower(f.Text), "codex")
	})
}

// forOpenCode reports whether the project is set up for OpenCode and shows no
// sign of Codex, whose budget it then need not fit.
func (l *linter) forOpenCode() bool {
	return slices.ContainsFunc([]string{"opencode.json", "opencode.jsonc", ".opencode"}, l.tree.Exists) && !l.usesCodex()
}

func (l *linter) hidden(file chain.File) {
	override := path.Join(path.Dir(file.Name), chain.Override)
	text, base := document.Clean(l.tree.Text(override)), path.Base(file.Name)
	switch {
	case text == "":
		l.add(Error, "hidden", override, 1, "this blank file hides "+file.Name+", so the folder has no instructions", "delete it")
	case !strings.Contains(text, file.Body()):
		l.add(Warning, "hidden", override, 1,
			"this file hides "+file.Name+", so an agent gets none of that",
			"merge the two, or delete "+base+" if it no longer holds")
	}
}

func isCut(file chain.File) bool {
	return file.Chosen && file.Fault == nil && strings.TrimSpace(file.Text[file.Loaded:]) != ""
}

// cut reports the place where the budget ends. The files below it are lost to
// the same cause, and so are part of the one finding.
func (l *linter) cut(file chain.File, settings chain.Settings) {
	first := 1 + strings.Count(file.Text[:file.Loaded], "\n")
	var titles []string
	for _, line := range document.Lines(file.Text) {
		if line.Kind == document.Heading && line.Number >= first {
			titles = append(titles, fmt.Sprintf("%q", line.Text))
		}
	}
	lost := fmt.Sprintf("lines %d to %d are lost", first, document.CountLines(file.Text))
	if first == document.CountLines(file.Text) {
		lost = fmt.Sprintf("the end of line %d is lost", first)
	}
	if len(titles) > 0 {
		lost += ", with " + some(titles)
	}
	var below []string
	for _, other := range l.files {
		if dir := path.Dir(file.Name); other.Dir != dir && tree.Within(dir, other.Dir) && slices.Contains(settings.Names(), other.Base) {
			below = append(below, other.Name)
		}
	}
	if len(below) > 0 {
		lost += "; so is all of " + some(below)
	}
	l.add(Error, "budget", file.Name, first, fmt.Sprintf("the chain passes Codex's budget of %d bytes here: without guard, %s", settings.Budget, lost),
		"shorten this file or those above it, or raise project_doc_max_bytes in .codex/config.toml")
}

func some(items []string) string {
	const shown = 5
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}

// names finds files that no agent reads, since their names are only nearly right.
func (l *linter) names(ctx context.Context) {
	fallbacks := chain.Committed(l.Project.Root).Fallbacks
	for _, name := range l.tree.Files {
		if len(name) < 3 || !strings.EqualFold(name[len(name)-3:], ".md") {
			continue
		}
		dir, base := path.Dir(name), path.Base(name)
		right := rightName(base, dir)
		if right == "" || right == base || slices.Contains(fallbacks, base) || tree.Borrowed(name) || !l.tree.Exists(name) {
			continue
		}
		if sibling := path.Join(dir, right); slices.Contains(l.tree.Named(right), sibling) && l.tree.Text(sibling) == l.tree.Text(name) {
			continue
		}
		severity := Error
		switch {
		case right == tree.Skill && path.Base(path.Dir(dir)) != "skills", right != tree.Skill && l.tree.Page(name):
			continue
		case base == "AGENT.md" && l.tree.Exists(right), dir != "." && right == chain.Standard && l.tree.Exists(path.Join(dir, tree.Claude)):
			// The folder has its instructions, and this is another tool's file or a page about agents.
			continue
		case l.shipped(name):
			continue
		case base == "AGENT.md" && l.tree.Exists(tree.Claude) && l.longStood(ctx, name, 1):
			// It has long been a page beside the real instructions.
			continue
		case right == tree.Context && (l.mentioned(base) || base == "CONTEXT.md" && len(l.tree.Named(right)) == 0):
			// CONTEXT.md is also a convention of its own, for a glossary or a hand-over.
			continue
		case right == tree.Context:
			severity = Warning
		}
		l.add(severity, "file-name", name, 1, "agents look for "+right+", and do not find "+base+" by that name", "git mv it to "+path.Join(dir, right))
	}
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
