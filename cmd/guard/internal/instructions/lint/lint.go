// Package lint finds what is wrong with a project's instruction files, its
// memory and its plans. It reports what git, the tree and the manifests prove.
package lint

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
)

// Request says what to lint.
type Request struct {
	Project git.Project
	Policy  *policy.Policy
	// Since is a revision to compare the working tree with, or "".
	Since string
	// Now is the time by which memory expires.
	Now time.Time
}

// Report is the outcome.
type Report struct {
	// Files is how many files were read or have a finding.
	Files    int       `json:"files"`
	Findings []Finding `json:"findings"`
}

// Finding is one fault.
type Finding struct {
	// File is from the project's root.
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix"`
}

// Severity says whether a finding fails a run that is not strict.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Count returns how many findings have a severity.
func (r Report) Count(severity Severity) int {
	n := 0
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

type linter struct {
	Request
	// base is the commit that Since names, or HEAD.
	base     string
	tree     *tree.Tree
	files    []*tree.Instructions
	counted  map[string]bool
	findings []Finding
	claims   []claim
	moves    []move
}

// Run lints a project. It runs git, and nothing that the files mention.
func Run(ctx context.Context, request Request) (Report, error) {
	t, err := tree.Load(ctx, request.Project)
	if err != nil {
		return Report{}, err
	}
	l := &linter{Request: request, base: "HEAD", tree: t, files: t.Instructions(request.Policy.Lint.Ignore), counted: map[string]bool{}}
	if request.Since != "" {
		if err := l.since(ctx); err != nil {
			return Report{}, err
		}
	}
	for _, file := range l.files {
		l.file(file)
	}
	l.reportClaims(ctx)
	l.chains()
	l.names()
	l.skills()
	l.families()
	l.notes()
	l.sources()
	findings := append([]Finding{}, slices.DeleteFunc(l.findings, l.silenced)...)
	for i, f := range findings {
		findings[i].Fix += l.misspelt(f)
		l.counted[f.File] = true
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Check, b.Check), cmp.Compare(a.Message, b.Message))
	})
	return Report{Files: len(l.counted), Findings: slices.Compact(findings)}, nil
}

func (l *linter) file(file *tree.Instructions) {
	l.counted[file.Name] = true
	switch {
	case file.Copy:
		return
	case file.Fault != nil:
		l.unreadable(file.Fault)
		return
	}
	l.secrets(file.File, file.Base == tree.Skill)
	l.size(file)
	if l.installed(file) {
		return
	}
	portable := l.portable(file)
	l.references(file, portable)
	if !portable {
		l.vague(file)
	}
}

func (l *linter) add(severity Severity, check, file string, line int, message, fix string) {
	l.findings = append(l.findings, Finding{file, max(line, 1), check, severity, message, fix})
}

func (f Finding) place() string { return fmt.Sprintf("%s:%d", f.File, f.Line) }

// gathered makes one finding of more than three that have one cause. It lists the others after the words in also.
func (l *linter) gathered(found []Finding, also string) []Finding {
	const most = 3
	if found = slices.DeleteFunc(found, l.silenced); len(found) <= most {
		return found
	}
	var others []string
	for _, f := range found[1:] {
		others = append(others, f.place())
	}
	found[0].Message += "; " + also + " " + wording.Few(others, listed)
	return found[:1]
}

// listed is how many items a message spells out.
const listed = 5
