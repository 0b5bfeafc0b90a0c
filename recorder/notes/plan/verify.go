package plan

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"guard/interceptors/git"
	"guard/recorder/notes/document"
)

// Verified is a plan after its commands have run.
type Verified struct {
	Plan
	// Altered lists the files that changed while they ran. The results are for
	// the tree as it was before, and so are stale already.
	Altered []string `json:"altered"`
}

// Failed reports whether any command failed.
func (v Verified) Failed() bool { return v.has(Fail) }

// Verify has run carry out each of the plan's commands, in order, and writes
// the results at the ends of their lines. It changes no other byte, and keeps
// what was edited in the meantime.
func Verify(ctx context.Context, project git.Project, plan Plan, now time.Time, run func(Check) (passed bool)) (Verified, error) {
	before, err := readTree(ctx, project)
	if err != nil {
		return Verified{}, err
	}
	outcomes := map[string][]Outcome{}
	for _, check := range plan.Checks {
		if check.Command == "" {
			continue
		}
		outcome := Fail
		if run(check) {
			outcome = Pass
		}
		if err := ctx.Err(); err != nil {
			return Verified{}, err
		}
		outcomes[check.Command] = append(outcomes[check.Command], outcome)
	}
	after, err := readTree(ctx, project)
	if err != nil {
		return Verified{}, err
	}
	// Files that merely appeared are the commands' own reports and output.
	altered, id := changedOrLost(before, after), after.Digest().Short()
	if len(altered) > 0 {
		id = before.Digest().Short()
	}
	err = document.Reader{Project: project}.Edit(filepath.Join(project.Root, plan.Path), func(file document.File) (string, error) {
		if file.Real == "" {
			return "", fmt.Errorf("%s went away while its commands ran", plan.Path)
		}
		return record(file.Text, outcomes, now.Format(time.DateOnly), id), nil
	})
	if err == nil {
		plan, err = load(project, plan.Path)
	}
	return Verified{plan, append([]string{}, altered...)}, err
}

func record(text string, outcomes map[string][]Outcome, date, tree string) string {
	var out strings.Builder
	at := 0
	for _, check := range Parse(text).Checks {
		if queue := outcomes[check.Command]; len(queue) > 0 {
			check.Outcome, check.Date, check.Tree, outcomes[check.Command] = queue[0], date, tree, queue[1:]
			out.WriteString(text[at:check.start] + check.result())
			at = check.end
		}
	}
	return out.String() + text[at:]
}

// obstacles says, a line each, what keeps the plan from being done while the
// project's files are those of this [treeID].
func (p Plan) obstacles(tree string) []string {
	obstacles := []string{}
	add := func(line int, text string) {
		obstacles = append(obstacles, fmt.Sprintf("%s:%d: %s", p.Path, max(line, 1), text))
	}
	if len(p.Steps) == 0 {
		add(p.headings[steps], "the plan has no steps")
	}
	for _, step := range p.Open() {
		add(step.Line, "step not ticked: "+step.Text)
	}
	if len(p.Checks) == 0 {
		add(p.headings[verification], "nothing is listed under Verification")
	}
	for _, check := range p.Checks {
		switch {
		case check.block:
			add(check.Line, check.Text+" are not run; write each as: - unit: `pnpm test`")
		case check.Command == "" && check.Outcome != Pass:
			add(check.Line, "not a pass: "+check.Text)
		case check.Outcome == Pending:
			add(check.Line, "not verified yet: "+check.Command)
		case check.Outcome == Fail:
			add(check.Line, "failed: "+check.Command)
		case check.Command != "" && check.Tree != tree:
			add(check.Line, "stale, files have changed since it passed: "+check.Command)
		}
	}
	return obstacles
}

// Finish moves a plan to docs/plans/completed and returns its new path, unless there
// are obstacles, which it returns instead.
func Finish(ctx context.Context, project git.Project, plan Plan) (moved string, obstacles []string, err error) {
	tree, err := treeID(ctx, project)
	if err != nil {
		return "", nil, err
	}
	reader := document.Reader{Project: project}
	unlock, err := reader.Lock()
	if err != nil {
		return "", nil, err
	}
	defer unlock()
	if plan, err = load(project, plan.Path); err != nil {
		return "", nil, err
	}
	if obstacles := plan.obstacles(tree); len(obstacles) > 0 {
		return "", obstacles, nil
	}
	moved = path.Join(completedDir, path.Base(plan.Path))
	target, err := reader.Place(filepath.Join(project.Root, moved))
	if err != nil {
		return "", nil, err
	}
	if _, err := os.Lstat(target); err == nil {
		return "", nil, fmt.Errorf("%s exists already; rename one of the two", moved)
	}
	return moved, nil, os.Rename(filepath.Join(project.Root, plan.Path), target)
}
