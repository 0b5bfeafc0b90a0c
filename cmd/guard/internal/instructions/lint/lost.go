package lint

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/proxy/briefing/chain"
	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
)

// chains finds what Codex would not load, in each folder that adds to the chain.
func (l *linter) chains(ctx context.Context) {
	settings, reader := chain.Committed(l.Project.Root), document.Reader{Project: l.Project}
	var cuts []Finding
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
			if !l.borne(ctx, file, resolved.Files[:at+1], settings.Budget) {
				cuts = append(cuts, l.cut(link, settings))
			}
		}
	}
	l.findings = append(l.findings, crowded(slices.DeleteFunc(cuts, l.silenced))...)
}

// borne reports whether the project has lived with a cut that costs it little.
// The file is the last of the chain.
func (l *linter) borne(ctx context.Context, file *tree.Instructions, files []chain.File, budget int) bool {
	last := files[len(files)-1]
	// The last tenth of a budget holds a folder's closing notes.
	nested, slight := file.Dir != ".", (len(last.Text)-last.Loaded)*10 < budget
	if nested && l.beyondCodex(file) {
		return l.longCut(ctx, "HEAD", files, budget)
	}
	return slight && (nested || !l.usesCodex()) && l.longCut(ctx, tree.Settled, files, budget)
}

// crowded makes one finding of many cuts, whose cause is the files above them.
func crowded(cuts []Finding) []Finding {
	if len(cuts) <= mostRepeats {
		return cuts
	}
	var others []string
	for _, f := range cuts[1:] {
		others = append(others, fmt.Sprintf("%s:%d", f.File, f.Line))
	}
	cuts[0].Message += "; the budget also ends at " + strings.Join(others, ", ")
	return cuts[:1]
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
// matter or a tool's settings, or the project is set up for other agents only.
func (l *linter) beyondCodex(file *tree.Instructions) bool {
	others := []string{tree.Claude, ".claude", "GEMINI.md", ".gemini", ".cursor", ".cursorrules", ".factory", ".github/copilot-instructions.md"}
	elsewhere := slices.ContainsFunc(others, l.tree.Exists) || slices.ContainsFunc(l.files, func(f *tree.Instructions) bool {
		return f.Dir == "." && prose.Words("claude|opencode|cursor|copilot|gemini").In(strings.ToLower(f.Text))
	})
	return elsewhere && !l.usesCodex() || tree.Within("docs", file.Dir) || file.InToolFolder()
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

// cut returns the place where the budget ends. The files below it are lost to
// the same cause, and so are part of the one finding.
func (l *linter) cut(file chain.File, settings chain.Settings) Finding {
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
	return Finding{file.Name, first, "budget", Error, fmt.Sprintf("the chain passes Codex's budget of %d bytes here: without guard, %s", settings.Budget, lost),
		"shorten this file or those above it, or raise project_doc_max_bytes in .codex/config.toml"}
}

func some(items []string) string {
	const shown = 5
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}
