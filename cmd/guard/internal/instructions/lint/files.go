package lint

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/policy"
	"guard/recorder/notes/document"
	"guard/recorder/notes/memory"
	"guard/recorder/notes/plan"
)

const defaultMaxLines = 100

func (l *linter) unreadable(fault *document.Fault) {
	severity, fix := Error, "make it a regular UTF-8 file within the limit: until then, guard gives it to no agent"
	if fault.Outside != "" {
		severity, fix = Warning, "copy its text into the project, or run guard trust"
	}
	l.add(severity, "unreadable", fault.Name, fault.Line, "the file "+fault.Cause, fix)
}

// size limits the files that every session pays for. A limit in bytes takes the
// place of the default one in lines.
func (l *linter) size(file *tree.Instructions) {
	if file.Dir != "." || file.Base == tree.Skill {
		return
	}
	const fix = "move what concerns one folder to an AGENTS.md there, and background to a page that it links to"
	limits, text := l.Policy.Lint, file.Body()
	if limits.MaxLines == 0 && limits.MaxBytes == 0 {
		limits.MaxLines = defaultMaxLines
	}
	if lines := document.CountLines(text); limits.MaxLines > 0 && lines > limits.MaxLines {
		l.add(Warning, "size", file.Name, limits.MaxLines+1, fmt.Sprintf("the file has %d lines, more than %d", lines, limits.MaxLines), fix)
	}
	if limits.MaxBytes > 0 && len(text) > limits.MaxBytes {
		l.add(Warning, "size", file.Name, 1+strings.Count(text[:limits.MaxBytes], "\n"),
			fmt.Sprintf("the file has %d bytes, more than %d", len(text), limits.MaxBytes), fix)
	}
}

// notes lints MEMORY.md and the active plans.
func (l *linter) notes() {
	l.note(memory.FileName, func(text string) ([]document.Finding, bool) {
		return memory.Lint(text, l.Now), slices.ContainsFunc(memory.Parse(text), func(e memory.Entry) bool { return e.Affects != "" })
	})
	for _, name := range l.tree.Under(plan.ActiveDir) {
		if plan.IsPlan(name) {
			l.note(name, func(text string) ([]document.Finding, bool) { return plan.Lint(text), len(plan.Parse(text).Steps) > 0 })
		}
	}
}

// note holds a file to guard's form only if it shows that form, or the project uses guard.
func (l *linter) note(name string, check func(text string) (found []document.Finding, inForm bool)) {
	file, err := document.Reader{Project: l.Project}.Read(l.tree.Path(name), document.MaxNotes)
	if document.Absent(err) {
		return
	}
	l.counted[name] = true
	if fault, ok := errors.AsType[*document.Fault](err); ok {
		l.unreadable(fault)
		return
	}
	l.secrets(file)
	if found, inForm := check(file.Text); inForm || l.tree.IsDir(path.Dir(policy.ProjectFile)) {
		for _, f := range found {
			l.add(Warning, f.Check, name, f.Line, f.Message, f.Fix)
		}
	}
}
