package plan

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"guard/interceptors/git"
	"guard/recorder/notes/document"
)

// The guidance is in comments, so that an unfilled section reads as empty.
var template = [...]struct {
	heading, guidance string
	long              bool
}{
	{"Goal", "What is true when this is done, in a sentence or two.", false},
	{"Context", "What a newcomer must know first: the files, the history, the links.", true},
	{"Non-goals", "What this plan leaves alone.", true},
	{"Constraints", "What must not change or break on the way.", false},
	{"Steps", `One item each, ticked when done: "- [ ] move the web client".`, false},
	{"Progress", "Dated notes on what happened.", true},
	{"Decisions", "What was chosen or ruled out, and why.", false},
	{"Risks", "What could go wrong, and how it would show.", true},
	{"Rollback", "How to undo this.", true},
	{"Handoff", "Where the next session should start.", true},
	{"Verification", "One item each: a label and a command in backticks, which guard plan verify runs,\n" +
		`or a person's word, such as "mobile regression: pending".`, false},
}

// New writes an empty plan, dated now, and returns its path from the project's
// root. It overwrites nothing.
func New(project git.Project, name string, long bool, now time.Time) (string, error) {
	name = undated(strings.TrimSuffix(document.OneLine(name), ".md"))
	if slug(name) == "" {
		return "", fmt.Errorf("%q cannot name a plan: it has no letter or digit", name)
	}
	var text strings.Builder
	text.WriteString("# Plan: " + strings.ToValidUTF8(name, "") + "\n")
	for _, part := range template {
		if long || !part.long {
			fmt.Fprintf(&text, "\n## %s\n\n<!-- %s -->\n", part.heading, part.guidance)
		}
	}
	file := path.Join(ActiveDir, now.Format(time.DateOnly)+"-"+slug(name)+".md")
	return file, document.Reader{Project: project}.Edit(filepath.Join(project.Root, file), func(document.File) (string, error) {
		plans, _ := List(project, ActiveDir)
		for _, plan := range plans {
			if plan.Path == file || answersTo(plan.Path, name) {
				return "", fmt.Errorf("the plan %s exists already: %s", plan.Name, plan.Path)
			}
		}
		return text.String(), nil
	})
}
