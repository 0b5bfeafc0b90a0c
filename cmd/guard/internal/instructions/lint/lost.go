package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/wording"
	"guard/proxy/briefing/chain"
	"guard/recorder/notes/document"
)

// chains finds what an agent would not load, in each folder that adds to the chain.
func (l *linter) chains() {
	settings, reader := l.tree.Conventions.Chain, document.Reader{Project: l.Project}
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
		case settings.Budget > 0 && resolved.Broken == nil && at == slices.IndexFunc(resolved.Files, isCut):
			cuts = append(cuts, l.cut(link, settings))
		}
	}
	l.findings = append(l.findings, l.gathered(cuts, 3, func(f Finding) string { return f.Check })...)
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
		lost += ", with " + wording.Few(titles, listed)
	}
	var below []string
	for _, other := range l.files {
		if dir := path.Dir(file.Name); other.Dir != dir && tree.Within(dir, other.Dir) && slices.Contains(settings.Names(), other.Base) {
			below = append(below, other.Name)
		}
	}
	if len(below) > 0 {
		lost += "; so is all of " + wording.Few(below, listed)
	}
	config := l.tree.Conventions.ChainConfig
	message := fmt.Sprintf("the chain passes %s's budget of %d bytes here: without guard, %s", config.Agent, settings.Budget, lost)
	fix := "shorten this file or those above it, or raise " + config.BudgetKey + " in " + config.File
	return Finding{file.Name, first, "budget", Error, message, fix}
}
