package recorder

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/shell"
	"guard/recorder/internal/gitread"
	"guard/recorder/keep"
	"guard/recorder/keep/repo"
	"guard/recorder/keep/restore"
)

// keepMoves leaves each moved repository where it is, and returns the changes with its edits as made there.
func (u *Undo) keepMoves(tasks []Task, changes []restore.Change, byDir map[string][]repo.Change) []restore.Change {
	for _, m := range u.place.movedRepositories(tasks, changes) {
		if m.above != "" {
			changes = m.keepEntries(u.place.root, changes, byDir)
		}
		changes = m.carry(changes, u.place.root, tasks[0].Start)
		name, why := files.NameFrom(u.place.root, m.to), "the task moved this repository here"
		if m.from != "" {
			from := files.NameFrom(u.place.root, m.from)
			delete(byDir, from)
			u.deleted = slices.DeleteFunc(u.deleted, func(d deletedRepository) bool { return files.Contains(m.from, d.path) })
			if m.replaced {
				why += ", and put another in " + from
			} else {
				why += "; to move it back: " + shell.Join(append(m.mover(), name, from))
			}
		}
		u.unplanned = append(u.unplanned, LeftFile{name, why})
	}
	return changes
}

// mover returns the command that made the move.
func (m movedRepository) mover() []string {
	if m.above != "" {
		return []string{"git", "mv"}
	}
	// Only git worktree move tells the repository of a worktree's new place.
	if known, _ := files.Read(filepath.Join(git.Find(m.to).GitDir, "gitdir")); strings.TrimSpace(string(known)) == filepath.Join(m.to, ".git") {
		return []string{"git", "worktree", "move"}
	}
	return []string{"mv"}
}

// carry joins each file's going from the old place with its coming to the new one.
func (m movedRepository) carry(changes []restore.Change, root string, start time.Time) []restore.Change {
	went := map[string]restore.Change{}
	changes = slices.DeleteFunc(changes, func(c restore.Change) bool {
		name, inside := files.Within(m.from, c.Path)
		if inside = inside && m.from != "" && c.Before.Exists() && (m.replaced || !c.After.Exists()) && !files.Contains(m.to, c.Path); inside {
			c.Path, c.After = filepath.Join(m.to, name), keep.Version{}
			c.Name = files.NameFrom(root, c.Path)
			went[c.Path] = c
		}
		return inside
	})
	for i, c := range changes {
		if old, ok := went[c.Path]; ok {
			delete(went, c.Path)
			changes[i].Before, changes[i].Origin, changes[i].Obstacle = old.Before, "", cmp.Or(c.Obstacle, old.Obstacle)
		}
	}
	renamed := map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(went)) {
		if !files.Exists(path) {
			changes, renamed[went[path].Before.Hash] = append(changes, went[path]), true
		}
	}
	// Git takes a number this large for a time, and includes that second.
	was := git.Find(m.to).Lister(context.Background(), "").Revision("HEAD@{" + strconv.FormatInt(start.Unix()-1, 10) + "}")
	is := committedBefore(m.to, start)
	var carried []restore.Change
	for _, c := range changes {
		name, inside := files.Within(m.to, c.Path)
		if old := was[name]; inside && !c.Before.Exists() && old.ID != "" && cmp.Or(c.Origin, old.ID) == old.ID {
			c = startingFrom(committedChange(m.to, root, gitread.Change{Path: name, Before: old}), c)
			c.Origin = ""
		}
		switch unpaired := c.Origin != "" && !c.Before.Exists() && !renamed[c.Origin]; {
		case !inside:
		case unpaired && (c.After.Hash == c.Origin || c.After.Hash == ""), c.Before.Same(c.After):
			continue
		case unpaired:
			c.Obstacle = errors.New("it was edited after its move, and there is no copy from before")
		case c.Before.Hash == was[name].ID && c.After.Hash == is[name].ID && was[name] != is[name]:
			// It has followed a pull.
			continue
		}
		carried = append(carried, c)
	}
	return carried
}

// keepEntries takes out what git mv did to .gitmodules and the index.
func (m movedRepository) keepEntries(root string, changes []restore.Change, byDir map[string][]repo.Change) []restore.Change {
	modules, name := filepath.Join(m.above, ".gitmodules"), files.NameFrom(root, m.above)
	byDir[name] = slices.DeleteFunc(byDir[name], func(c repo.Change) bool {
		return c.Kind == repo.Index && slices.Contains([]string{m.from, m.to, modules}, filepath.Join(m.above, c.Name))
	})
	return slices.DeleteFunc(changes, func(c restore.Change) bool { return c.Path == modules })
}
