package repo

import (
	"context"
	"slices"
	"strconv"

	"guard/interceptors/git"
	"guard/recorder/internal/gitread"
)

func position(all []gitread.Stash, id string) int {
	return slices.IndexFunc(all, func(s gitread.Stash) bool { return s.ID == id })
}

func (p *Plan) stashAt(id string) int { return position(p.now.stashes, id) }

// stashed returns the ids of the files that a stash holds, and whether git could say.
func (r repository) stashed(id string) (blobs []string, ok bool) {
	changes, err := gitread.Stashed(context.Background(), r.Project, id)
	for _, c := range changes {
		if c.After.Mode != git.ModeAbsent {
			blobs = append(blobs, c.After.ID)
		}
	}
	return blobs, err == nil
}

// Restashed returns the ids of the files in the stashes that come back.
func (p *Plan) Restashed() (blobs []string) {
	for _, step := range p.Steps {
		if step.Kind == Stash && step.After != "" {
			// A stash that git has lost gives none.
			ids, _ := p.stashed(step.Name)
			blobs = append(blobs, ids...)
		}
	}
	return blobs
}

// DropStashes plans to drop each stash that the task made, if all of its files are among those restored.
func (p *Plan) DropStashes(changes []Change, restored map[string]bool) {
	for _, c := range changes {
		at := p.stashAt(c.Name)
		if c.Kind != Stash || c.Before != "" || at < 0 {
			continue
		}
		if blobs, ok := p.stashed(c.Name); ok && !slices.ContainsFunc(blobs, func(id string) bool { return !restored[id] }) {
			p.Steps = append(p.Steps, Change{Kind: Stash, Name: c.Name, Before: c.After, Position: at})
		} else {
			p.Notes = append(p.Notes, "The stash that the task made stays, since it holds work that would be nowhere else: "+c.After)
		}
	}
}

func (r repository) storeStash(s gitread.Stash) error {
	return r.git("stash", "store", "-m", label(s), s.ID).Run()
}

// dropStash drops the oldest entry with this id.
func (r repository) dropStash(id string) error {
	all := gitread.Stashes(r.Project)
	at := position(all, id)
	if at < 0 {
		return nil
	}
	return r.git("stash", "drop", "--quiet", "stash@{"+strconv.Itoa(len(all)-1-at)+"}").Run()
}

// insertStash puts a stash back in its old place, so that git stash pop takes the one that it would have.
func (r repository) insertStash(s gitread.Stash, at int) error {
	all := gitread.Stashes(r.Project)
	if err := r.storeStash(s); err != nil {
		return err
	}
	// Git adds only at the top. Each newer stash is copied there before its old entry goes.
	for _, newer := range all[min(at, len(all)):] {
		if err := r.storeStash(newer); err != nil {
			return err
		}
		if err := r.dropStash(newer.ID); err != nil {
			return err
		}
	}
	return nil
}

// NewlyStashed returns the ids of the files in the stashes that changes made in the worktree at dir.
func NewlyStashed(dir string, changes []Change) (blobs []string) {
	for _, c := range changes {
		if c.Kind == Stash && c.Before == "" {
			ids, _ := repository{git.Find(dir)}.stashed(c.Name)
			blobs = append(blobs, ids...)
		}
	}
	return blobs
}
