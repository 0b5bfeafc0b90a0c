package repo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"guard/interceptors/git"
	"guard/recorder/internal/gitread"
)

// Plan is what taking changes back would do to one repository.
type Plan struct {
	// Steps holds what to do: Before is how each thing stands now, and After how it is to stand.
	Steps []Change
	// Left holds what should go back and cannot.
	Left []Left
	// Commits holds the commits that stay.
	Commits []Commit
	// Notes tells of the rest that stays on purpose.
	Notes []string
	// LeftBranch is the branch that the task switched away from, where HEAD stays.
	LeftBranch string

	repository
	now *state
	// refs holds the refs as they are, and planned as they will be.
	refs, planned refs
}

// Left is a change that cannot be taken back.
type Left struct {
	Change
	Why string
}

// Commit is a commit that an undo does not take back.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	// Pushed is set where a remote's branch has it.
	Pushed bool `json:"pushed"`
	// Merge is set for a commit with several parents.
	Merge bool `json:"merge,omitempty"`
}

// Unfinished is the error of undoing a task that left git half-way through a command, which it names.
// With the files put back, the next commit would finish it and drop all that it brought.
type Unfinished string

func (u Unfinished) Error() string { return fmt.Sprintf("it left a git %s unfinished", string(u)) }

// Hint says what the user could do about it.
func (u Unfinished) Hint() string { return fmt.Sprintf("run git %s --abort, then undo", string(u)) }

// ErrGone is the error of planning for a repository that is no longer there.
var ErrGone = errors.New("the repository is gone")

func newPlan(dir string) (*Plan, error) {
	project := git.Find(dir)
	if project.Root != dir || !project.IsRepository() {
		return nil, ErrGone
	}
	p := &Plan{repository: repository{project}}
	p.now = p.state()
	defer p.now.close()
	p.refs = p.now.refs()
	p.planned = maps.Clone(p.refs)
	return p, nil
}

// PlanUndo works out how to take back a task's changes to the worktree at dir. Commits stay, unless
// they took the place of others. The branch that is checked out goes back only if follow
// reports that the files can, each from After to Before. Call [Plan.DropStashes] once the files are planned.
func PlanUndo(dir string, changes []Change, follow func([]gitread.Change) bool) (*Plan, error) {
	p, err := newPlan(dir)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		switch {
		case c.Kind == Operation && c.After == p.now.unfinished:
			return nil, Unfinished(c.Name)
		case c.Kind == Ref && c.Name != head && c.Before != "":
			p.planOldRef(c, follow)
		case c.Kind == Stash && c.After == "" && p.stashAt(c.Name) < 0:
			p.Steps = append(p.Steps, c.reversed())
		}
	}
	// HEAD may go back to a branch that has only just been planned, and so set a new one free.
	for _, c := range changes {
		if c.Kind == Ref && c.Name == head {
			p.planHead(c)
		}
	}
	for _, c := range changes {
		if c.Kind == Ref && c.Before == "" && strings.HasPrefix(c.Name, branches) {
			p.planNewBranch(c)
		}
	}
	return p, p.planIndex(changes)
}

// PlanSteps plans steps exactly as they are given, but for those that have been taken. It
// finishes an undo, or, with each step [Reversed], takes one back.
func PlanSteps(dir string, steps []Change) (*Plan, error) {
	p, err := newPlan(dir)
	if err != nil {
		return nil, err
	}
	index, err := listEntries(p.git("ls-files", "--stage", "-z"))
	for _, step := range steps {
		now := p.refs[step.Name]
		if step.Kind == Index {
			now = index.at(step.Name)
		} else if i := p.stashAt(step.Name); step.Kind == Stash && i >= 0 {
			now = label(p.now.stashes[i])
		}
		switch now {
		case step.After:
		case step.Before:
			p.Steps = append(p.Steps, step)
		default:
			p.Left = append(p.Left, Left{step, "it has changed since"})
		}
	}
	return p, err
}

// Reversed returns the steps that take these back.
func Reversed(steps []Change) (back []Change) {
	for _, step := range steps {
		back = append(back, step.reversed())
	}
	return back
}

func (c Change) reversed() Change {
	c.Before, c.After, c.Commits = c.After, c.Before, nil
	return c
}

func (p *Plan) setRef(name, value string) {
	p.Steps = append(p.Steps, Change{Kind: Ref, Name: name, Before: p.refs[name], After: value})
	p.planned[name] = value
}

// planOldRef puts back a ref that was deleted, or that lost commits.
func (p *Plan) planOldRef(c Change, follow func([]gitread.Change) bool) {
	if p.refs[c.Name] == c.Before {
		return
	}
	made := p.describe(c.Commits)
	grew := c.After != "" && !strings.HasPrefix(c.Name, tags) && p.git("merge-base", "--is-ancestor", c.Before, c.After).Run() == nil
	why := ""
	switch {
	case grew:
	case slices.ContainsFunc(made, func(c Commit) bool { return c.Pushed }):
		why = "what took its commits' place has been pushed"
	case p.refs[c.Name] != c.After:
		why = "it has moved since"
	case p.checkedOutElsewhere(c.Name):
		why = "another worktree has it checked out"
	case p.refs[head] == symbolic+c.Name && p.git("cat-file", "-e", c.Before).Run() != nil:
		why = "git has thrown its commits away, and guard restore lists what was kept"
	case c.After != "" && p.refs[head] == symbolic+c.Name && !p.filesFollow(c, follow):
		why = "its files have changed since"
	default:
		p.setRef(c.Name, c.Before)
		return
	}
	if p.stay(made); why != "" {
		p.Left = append(p.Left, Left{c, why + "; it was at " + Short(c.Before)})
	}
}

func (p *Plan) filesFollow(c Change, follow func([]gitread.Change) bool) bool {
	changes, err := gitread.Diff(context.Background(), p.Project, c.Before, c.After)
	return err == nil && follow(changes)
}

func (p *Plan) checkedOutElsewhere(branch string) bool {
	return slices.ContainsFunc(p.Worktrees()[1:], func(other git.Project) bool {
		name, _ := repository{other}.git("symbolic-ref", "--quiet", head).Line()
		return name == branch
	})
}

// planHead switches back only where no file has to change for it, as after git switch -c.
func (p *Plan) planHead(c Change) {
	p.stay(p.describe(c.Commits))
	branch, onBranch := strings.CutPrefix(c.Before, symbolic)
	switch {
	case p.refs[head] != c.After:
	case p.planned.resolve(c.Before) == p.planned.resolve(c.After) && !p.checkedOutElsewhere(branch):
		p.setRef(head, c.Before)
	case onBranch:
		p.LeftBranch = strings.TrimPrefix(branch, branches)
	}
}

// planNewBranch removes a branch that the task made, if nothing goes with it.
func (p *Plan) planNewBranch(c Change) {
	if len(c.Commits) > 0 {
		p.stay(p.describe(c.Commits))
		return
	}
	if p.refs[c.Name] != c.After || p.planned[head] == symbolic+c.Name || p.checkedOutElsewhere(c.Name) {
		return
	}
	held := slices.ContainsFunc(p.holders(c.After), func(name string) bool { return name != c.Name && p.planned[name] == p.refs[name] })
	for name, id := range p.planned {
		held = held || name != c.Name && id == c.After
	}
	if held {
		p.setRef(c.Name, "")
	}
}

// planIndex stages again what was staged before the task, and unstages the rest of what the task staged.
func (p *Plan) planIndex(changes []Change) error {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Kind != Index })
	now, then := p.refs.resolve(p.refs[head]), p.planned.resolve(p.planned[head])
	if len(changes) == 0 && now == then {
		return nil
	}
	index, err1 := listEntries(p.git("ls-files", "--stage", "-z"))
	inHead, err2 := p.committed(now)
	inPlanned, err3 := p.committed(then)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	byPath := map[string]Change{}
	// Where the branch goes back, so must what merely followed it.
	for _, c := range differences(Index, inPlanned, inHead) {
		byPath[c.Name] = Change{Kind: Index, Name: c.Name}
	}
	for _, c := range changes {
		byPath[c.Name] = c
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		c := byPath[path]
		step := Change{Kind: Index, Name: path, Before: index.at(path), After: c.Before}
		if c.Before == "" {
			step.After = inPlanned.at(path)
		}
		switch step.Before {
		case step.After:
		case c.After, inHead.at(path):
			p.Steps = append(p.Steps, step)
		default:
			p.Left = append(p.Left, Left{c, "another version has been staged since"})
		}
	}
	return nil
}

// MovesHead reports whether the plan takes the worktree to another commit.
func (p *Plan) MovesHead() bool {
	return p.refs.resolve(p.refs[head]) != p.planned.resolve(p.planned[head])
}
