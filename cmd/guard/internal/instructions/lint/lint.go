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
	return Report{Files: len(l.counted), Findings: sorted(findings)}, nil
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
	l.secrets(file.File)
	l.size(file)
	if !l.installed(file) {
		l.references(file)
		l.vague(file)
	}
}

func (l *linter) add(severity Severity, check, file string, line int, message, fix string) {
	l.findings = append(l.findings, Finding{file, max(line, 1), check, severity, message, fix})
}

// gathered makes one finding of those that share a cause, where there are more than most. It lists the others.
func (l *linter) gathered(found []Finding, most int, cause func(Finding) string) (kept []Finding) {
	groups := map[string][]Finding{}
	for _, f := range slices.DeleteFunc(sorted(found), l.silenced) {
		groups[cause(f)] = append(groups[cause(f)], f)
	}
	for _, group := range groups {
		if len(group) > most {
			var others []string
			for _, f := range group[1:] {
				place := fmt.Sprintf("%s:%d", f.File, f.Line)
				if f.Message != group[0].Message {
					place += " (" + f.Message + ")"
				}
				others = append(others, place)
			}
			group = group[:1]
			group[0].Message += "; also at " + wording.Few(others, listed)
		}
		kept = append(kept, group...)
	}
	return kept
}

func sorted(findings []Finding) []Finding {
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Check, b.Check), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(findings)
}

// listed is how many items a message spells out.
const listed = 5
