package repo

import (
	"context"
	"slices"
	"strings"

	"guard/recorder/internal/gitread"
	"guard/recorder/keep"
)

// reason is what git's log of a ref says of a step.
const reason = "guard undo"

// revive gives the repository the objects that the steps need and that git has thrown away.
// It returns those that it could not.
func (p *Plan) revive(kept keep.Store) (lost map[string]bool) {
	lost = map[string]bool{}
	var blobs []string
	for _, step := range p.Steps {
		for _, id := range step.needs() {
			if step.Kind == Index {
				blobs = append(blobs, id)
			} else {
				lost[id] = kept.Unpack(context.Background(), p.Project, id) != nil
			}
		}
	}
	if len(blobs) == 0 {
		return lost
	}
	lines, _ := p.git("cat-file", "--batch-check").Input(strings.Join(blobs, "\n") + "\n").Lines()
	for _, line := range lines {
		if id, gone := strings.CutSuffix(line, " missing"); gone {
			v := keep.Version{Type: keep.File, Hash: id}
			v.Sealed = !kept.Has(v)
			lost[id] = p.addBlob(kept, v) != nil
		}
	}
	return lost
}

func (r repository) addBlob(kept keep.Store, v keep.Version) error {
	content, err := kept.Open(v)
	if err != nil {
		return err
	}
	defer content.Close()
	cmd := r.Git(context.Background(), "hash-object", "-w", "--no-filters", "--stdin")
	cmd.Stdin = content
	return cmd.Run()
}

func (c Change) needs() []string {
	switch {
	case c.Kind == Index:
		return objectsOf(c.After)
	case c.After == "" || c.Kind == Ref && strings.HasPrefix(c.After, symbolic):
		return nil
	case c.Kind == Stash:
		return []string{c.Name}
	}
	return []string{c.After}
}

// Apply takes the steps. One that fails moves to Left; it returns how many did.
func (p *Plan) Apply(kept keep.Store) (failures int) {
	lost := p.revive(kept)
	var done, index []Change
	settle := func(err error, steps ...Change) {
		if err == nil {
			done = append(done, steps...)
			return
		}
		for _, step := range steps {
			why, _, _ := strings.Cut(err.Error(), "\n")
			p.Left, failures = append(p.Left, Left{step, why}), failures+1
		}
	}
	slices.SortStableFunc(p.Steps, func(a, b Change) int { return a.turn() - b.turn() })
	for _, step := range p.Steps {
		switch {
		case slices.ContainsFunc(step.needs(), func(id string) bool { return lost[id] }):
			p.Left, failures = append(p.Left, Left{step, "git no longer has it, and guard has no copy"}), failures+1
		case step.Kind == Index:
			index = append(index, step)
		default:
			settle(p.take(step), step)
		}
	}
	if len(index) > 0 {
		settle(p.setEntries(index), index...)
	}
	p.Steps = done
	return failures
}

// turn orders steps so that HEAD never names a branch that is not there, and stashes find their old places.
func (c Change) turn() int {
	switch {
	case c.Kind == Ref && c.Name == head:
		return 1
	case c.After == "":
		return 2
	case c.Kind == Stash:
		return 3 + c.Position
	}
	return 0
}

// take changes a ref only if it still has the value that was planned for.
func (r repository) take(step Change) error {
	switch branch, isSymbolic := strings.CutPrefix(step.After, symbolic); {
	case step.Kind == Stash && step.After == "":
		return r.dropStash(step.Name)
	case step.Kind == Stash:
		return r.insertStash(gitread.Stash{ID: step.Name, Message: step.After}, step.Position)
	case isSymbolic:
		return r.git("symbolic-ref", "-m", reason, step.Name, branch).Run()
	case step.Name == head:
		return r.git("update-ref", "-m", reason, "--no-deref", head, step.After).Run()
	case step.After == "":
		return r.git("update-ref", "-m", reason, "-d", step.Name, step.Before).Run()
	}
	return r.git("update-ref", "-m", reason, step.Name, step.After, step.Before).Run()
}

// Subject names what a change is to, for a person.
func (c Change) Subject() string {
	switch {
	case c.Kind == Index:
		return "staged " + c.Name
	case c.Kind == Stash:
		return "stash " + Short(c.Name) + " (" + max(c.Before, c.After) + ")"
	case strings.HasPrefix(c.Name, tags):
		return "tag " + strings.TrimPrefix(c.Name, tags)
	case strings.HasPrefix(c.Name, branches):
		return "branch " + strings.TrimPrefix(c.Name, branches)
	}
	return c.Name
}
