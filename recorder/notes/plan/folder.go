package plan

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder/notes/document"
)

// The folders that hold plans, from the project's root.
const (
	ActiveDir    = "docs/plans/active"
	completedDir = "docs/plans/completed"
)

// List returns the plans in a folder such as ActiveDir, by file name, and an
// error for each file that could not be read.
func List(project git.Project, dir string) (plans []Plan, faults []error) {
	entries, err := os.ReadDir(filepath.Join(project.Root, dir))
	if err != nil && !document.Absent(err) {
		faults = append(faults, err)
	}
	for _, entry := range entries {
		if !IsPlan(path.Join(dir, entry.Name())) {
			continue
		}
		if plan, err := load(project, path.Join(dir, entry.Name())); err != nil {
			faults = append(faults, err)
		} else {
			plans = append(plans, plan)
		}
	}
	return plans, faults
}

// IsPlan reports whether a path from the project's root is that of a plan.
func IsPlan(file string) bool {
	dir, name := path.Dir(file), strings.ToLower(path.Base(file))
	return (dir == ActiveDir || dir == completedDir) && path.Ext(name) == ".md" && name[0] != '.' && name[0] != '_' &&
		!slices.Contains([]string{"readme.md", "index.md", "template.md", "agents.md", "agents.override.md", "claude.md", "context.md"}, name)
}

func load(project git.Project, file string) (Plan, error) {
	read, err := document.Reader{Project: project}.Read(filepath.Join(project.Root, file), document.MaxNotes)
	if err != nil {
		return Plan{}, err
	}
	plan := Parse(read.Text)
	plan.Name, plan.Path, plan.modified = NameOf(file), file, read.Modified
	return plan, nil
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// NameOf returns the name of the plan at a path from the project's root, and ""
// for any other file.
func NameOf(file string) string {
	if !IsPlan(file) {
		return ""
	}
	return undated(stem(file))
}

func undated(name string) string {
	for _, layout := range []string{"2006-01-02-", "2006-01-"} {
		if len(name) > len(layout) {
			if _, err := time.Parse(layout, name[:len(layout)]); err == nil {
				return name[len(layout):]
			}
		}
	}
	return name
}

// Find returns the active plan with this name, file name or path.
func Find(project git.Project, name string) (Plan, error) {
	plans, faults := List(project, ActiveDir)
	for _, fault := range faults {
		if bad, ok := errors.AsType[*document.Fault](fault); ok && answersTo(bad.Name, name) {
			return Plan{}, fault
		}
	}
	plan, err := Pick(plans, name)
	if err != nil && !slices.ContainsFunc(plans, func(p Plan) bool { return answersTo(p.Path, name) }) {
		completed, _ := List(project, completedDir)
		if at := slices.IndexFunc(completed, func(p Plan) bool { return answersTo(p.Path, name) }); at >= 0 {
			err = fmt.Errorf("the plan %s is completed; to reopen it, move %s back to %s/", completed[at].Name, completed[at].Path, ActiveDir)
		}
	}
	return plan, err
}

// Pick returns the one of these plans with this name, file name or path. Its
// error lists the others.
func Pick(plans []Plan, name string) (Plan, error) {
	var matches []Plan
	var known, files []string
	for _, plan := range plans {
		if known = append(known, plan.Name); answersTo(plan.Path, name) {
			matches, files = append(matches, plan), append(files, stem(plan.Path))
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return Plan{}, fmt.Errorf("several plans are named %q; use one of: %s", name, strings.Join(files, ", "))
	case len(plans) == 0:
		return Plan{}, fmt.Errorf("no plan is named %q: %s/ holds none", name, ActiveDir)
	}
	return Plan{}, fmt.Errorf("no plan is named %q; the active plans are: %s", name, strings.Join(known, ", "))
}

func answersTo(file, name string) bool {
	return path.Base(name) == path.Base(file) || name == stem(file) || slug(name) == slug(NameOf(file))
}

// Current returns the one of these plans that work is on: the plan that the
// branch is named after, or else the one that was changed last.
func Current(project git.Project, plans []Plan) Plan {
	var branch string
	if project.IsRepository() {
		head, _ := files.Read(filepath.Join(project.GitDir, "HEAD"))
		branch = "-" + slug(strings.TrimPrefix(string(head), "ref: refs/heads/")) + "-"
	}
	fit := func(p Plan) int {
		if strings.Contains(branch, "-"+slug(p.Name)+"-") {
			return len(p.Name)
		}
		return 0
	}
	return slices.MaxFunc(plans, func(a, b Plan) int {
		return cmp.Or(cmp.Compare(fit(a), fit(b)), cmp.Compare(a.modified, b.modified), strings.Compare(a.Path, b.Path))
	})
}

// slug keeps letters and digits of any script, and puts dashes between them.
func slug(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	}), "-")
}
