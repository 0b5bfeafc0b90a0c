package recorder

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/shell"
	"guard/recorder/internal/gitread"
	"guard/recorder/keep"
	"guard/recorder/keep/repo"
	"guard/recorder/keep/restore"
)

// ownRepository is the name of the project's own folder in the record.
const ownRepository = "."

// GitStep is what an undo does to one thing in a repository.
type GitStep struct {
	// Repository is "" for the project's own.
	Repository string    `json:"repository,omitempty"`
	Kind       repo.Kind `json:"kind"`
	// Name is a ref's full name, a stash's id, or a path in the index.
	Name string          `json:"name"`
	Op   interceptors.Op `json:"op"`
	// Subject names the thing for a person.
	Subject string `json:"-"`
}

// GitIn returns the start of a git command for the Repository of a [GitStep].
func GitIn(repository string) []string {
	if repository == "" {
		return []string{"git"}
	}
	return []string{"git", "-C", repository}
}

// repoPlan is the part of an undo that lies in one repository.
type repoPlan struct {
	*repo.Plan
	name string
}

// planWithRepos plans the files and the repositories together, since each bears on the other:
// a branch that goes back takes files with it, and a stash may hold the only copy of one.
func (s *Store) planWithRepos(u *Undo, tasks []Task, changes []restore.Change) error {
	var ids []string
	for _, t := range tasks {
		ids = append(ids, t.ID)
	}
	byDir, err := s.repoChanges(ids...)
	if err != nil {
		return err
	}
	if _, changed := byDir[ownRepository]; !changed {
		byDir[ownRepository] = nil
	}
	changes = u.keepMoves(tasks, changes, byDir)
	for _, dir := range u.place.madeRepositories(tasks, changes) {
		name := files.NameFrom(u.place.root, dir)
		delete(byDir, name)
		changes = slices.DeleteFunc(changes, func(c restore.Change) bool { return files.Contains(dir, c.Path) && !c.Before.Exists() })
		u.unplanned = append(u.unplanned, LeftFile{filepath.Join(name, ".git"), "the task made this repository; it stays, with its new files"})
	}
	var restashed []string
	for _, name := range slices.Sorted(maps.Keys(byDir)) {
		dir := u.place.path(name)
		plan, err := repo.PlanUndo(dir, byDir[name], func(moved []gitread.Change) (ok bool) {
			changes, ok = u.followBranch(dir, moved, changes)
			return ok
		})
		if _, unfinished := errors.AsType[repo.Unfinished](err); unfinished {
			return err
		}
		if u.addRepo(name, plan, err, len(byDir[name]) > 0 && !u.removedSince(dir, changes)) {
			restashed = append(restashed, plan.Restashed()...)
		}
	}
	u.files = restore.NewPlan(changes, restashed)
	restored := u.files.Restored()
	for _, r := range u.repos {
		r.DropStashes(byDir[r.name], restored)
		versions := u.versionsIn(r)
		r.FindCommits(versions, u.Target.Time)
		r.NoteStaged(versions)
	}
	u.tasks, err = s.withWork(tasks)
	return err
}

// withWork returns the ids of those of the tasks that changed anything.
func (s *Store) withWork(tasks []Task) (ids []string, err error) {
	for _, t := range tasks {
		changed, err := s.repoChanges(t.ID)
		if err != nil {
			return nil, err
		}
		if len(t.Files)+len(changed) > 0 {
			ids = append(ids, t.ID)
		}
	}
	return ids, nil
}

func (u *Undo) addRepo(name string, plan *repo.Plan, err error, matters bool) bool {
	if err == nil {
		u.repos = append(u.repos, repoPlan{plan, name})
	} else if matters {
		u.unplanned = append(u.unplanned, LeftFile{filepath.Join(name, ".git"), err.Error()})
	}
	return err == nil
}

// planSteps plans what an undo did in repositories: forward where u is Resumed, and otherwise back.
func (u *Undo) planSteps(byDir map[string][]repo.Change) {
	for _, name := range slices.Sorted(maps.Keys(byDir)) {
		steps := byDir[name]
		if !u.Resumed {
			steps = repo.Reversed(steps)
		}
		plan, err := repo.PlanSteps(u.place.path(name), steps)
		u.addRepo(name, plan, err, true)
	}
}

// versionsIn returns the hashes of the versions that go from a repository's files, by path from its top.
// Where its branch goes back, no commit of them stays.
func (u *Undo) versionsIn(r repoPlan) map[string]string {
	versions := map[string]string{}
	if r.MovesHead() {
		return nil
	}
	for _, step := range u.files.Steps {
		if name, inside := files.Within(r.Root, step.Path); inside && step.After.Hash != "" {
			versions[name] = step.After.Hash
		}
	}
	return versions
}

// followBranch adds to changes the files that a checkout changed when the branch of the
// worktree at dir lost commits. It adds none unless all of them can go back.
func (u *Undo) followBranch(dir string, moved []gitread.Change, changes []restore.Change) ([]restore.Change, bool) {
	all, at := slices.Clone(changes), map[string]int{}
	for i, c := range all {
		at[c.Path] = i
	}
	for _, m := range moved {
		c := committedChange(dir, u.place.root, m)
		i, recorded := at[c.Path]
		switch {
		case !recorded:
			i, all = len(all), append(all, c)
		case errors.Is(all[i].Obstacle, restore.ErrNotTheirs):
			all[i] = c
		case all[i].Before.Hash == c.After.Hash:
			// The task's edit was counted from the checkout.
			all[i] = startingFrom(c, all[i])
		}
		if !all[i].Possible() {
			return changes, false
		}
	}
	return all, true
}

// committedChange returns what differs between two commits of the worktree at dir as something to take back.
func committedChange(dir, root string, m gitread.Change) restore.Change {
	path := filepath.Join(dir, m.Path)
	return restore.Change{
		Name: files.NameFrom(root, path), Path: path, Before: versionOf(m.Before, path), After: versionOf(m.After, path),
		Open: func(v keep.Version) (io.ReadCloser, error) {
			content, err := repo.Blob(dir, v.Hash)
			return io.NopCloser(bytes.NewReader(content)), err
		},
	}
}

// startingFrom returns the sum of a checkout and the edit that followed it.
func startingFrom(checkout, edit restore.Change) restore.Change {
	sum := edit
	sum.Before = checkout.Before
	sum.Open = func(v keep.Version) (io.ReadCloser, error) {
		if v.Hash == checkout.Before.Hash {
			return checkout.Open(v)
		}
		return edit.Open(v)
	}
	return sum
}

// versionOf returns a committed file as it would lie at path. Git knows only the run bit of its mode.
func versionOf(f git.File, path string) keep.Version {
	v := keep.BlobVersion(f)
	if v.Exists() {
		v.Hash, v.Skipped = f.ID, ""
	}
	if now := keep.Stat(path); v.Type == keep.File && now.Type == keep.File && now.Perm&0o100 == v.Perm&0o100 {
		v.Perm = now.Perm
	}
	return v
}

func (u *Undo) describeRepo(r repoPlan) {
	name, where := r.name, " in "+r.name
	if name == ownRepository {
		name, where = "", ""
	}
	for _, step := range r.Steps {
		u.Git = append(u.Git, GitStep{name, step.Kind, step.Name, opBetween(step.Before != "", step.After != ""), step.Subject() + where})
	}
	for _, left := range r.Left {
		u.Left, u.Partial = append(u.Left, LeftFile{left.Subject() + where, left.Why}), true
	}
	for _, commit := range r.Commits {
		u.Commits = append(u.Commits, StayingCommit{commit, name})
	}
	if r.LeftBranch != "" {
		back := shell.Join(append(GitIn(name), "switch", r.LeftBranch))
		u.Notes = append(u.Notes, "The task left the branch "+r.LeftBranch+where+". To go back to it: "+back)
	}
	for _, note := range r.Notes {
		if name != "" {
			note = name + ": " + note
		}
		u.Notes = append(u.Notes, note)
	}
}
