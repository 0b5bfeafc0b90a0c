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
	"guard/recorder/keep/repo"
	"guard/recorder/keep/restore"
)

// movedRepository is a nested repository or a submodule that a task moved. Its git folder is
// in no row, so taking the move back file by file would part the files from their history.
type movedRepository struct {
	// from is "" where the record does not tell.
	from, to string
	// likeness ranks the places that it may have come from, which matters where a task has moved several clones of one origin.
	likeness int
}

// keepMoves leaves each moved repository where it is, and returns the changes with its edits as made there.
func (u *Undo) keepMoves(tasks []Task, changes []restore.Change, byDir map[string][]repo.Change) []restore.Change {
	for _, m := range u.place.movedRepositories(tasks, changes) {
		back := []string{"mv"}
		if above := git.Find(filepath.Dir(m.to)); above.IsRepository() {
			if index := above.Lister(context.Background(), "").Index(); index[files.NameFrom(above.Root, m.to)].Mode == git.ModeSubmodule {
				m.from = cmp.Or(m.from, m.formerSubmodule(above.Root, index, tasks[0].Start))
				back, changes = []string{"git", "mv"}, m.keepEntries(above.Root, u.place.root, changes, byDir)
			}
		}
		changes = m.carry(changes, u.place.root)
		name, why := files.NameFrom(u.place.root, m.to), "the task moved this repository here"
		if m.from != "" {
			from := files.NameFrom(u.place.root, m.from)
			delete(byDir, from)
			u.deleted = slices.DeleteFunc(u.deleted, func(d deletedRepository) bool { return files.Contains(m.from, d.path) })
			why += "; to move it back: " + shell.Join(append(back, name, from))
		}
		u.unplanned = append(u.unplanned, LeftFile{name, why})
	}
	return changes
}

// movedRepositories returns those where most of the files of the last commit before the tasks arrived by a move.
func (p place) movedRepositories(tasks []Task, changes []restore.Change) (moved []movedRepository) {
	origins, above := map[string]string{}, map[string]bool{}
	for _, c := range changes {
		if c.Origin != "" && !c.Before.Exists() && !errors.Is(c.Obstacle, restore.ErrNotTheirs) {
			origins[c.Path] = c.Origin
			for dir := filepath.Dir(c.Path); !above[dir]; dir = filepath.Dir(dir) {
				above[dir] = true
			}
		}
	}
	var possible []movedRepository
	for _, dir := range slices.Sorted(maps.Keys(above)) {
		gitDir := filepath.Join(dir, ".git")
		withAnother := slices.ContainsFunc(possible, func(m movedRepository) bool { return files.Contains(m.to, dir) })
		if withAnother || files.Contains(dir, p.root) || !files.Exists(gitDir) || madeDuring(tasks, gitDir) {
			continue
		}
		tracked, arrived := committedBefore(dir, tasks[0].Start), map[string]string{}
		for name := range tracked {
			if origin := origins[filepath.Join(dir, name)]; origin != "" {
				arrived[name] = origin
			}
		}
		if 2*len(arrived) > len(tracked) {
			possible = append(possible, movesTo(dir, arrived, changes)...)
		}
	}
	slices.SortStableFunc(possible, func(a, b movedRepository) int { return b.likeness - a.likeness })
	for _, m := range possible {
		if !slices.ContainsFunc(moved, func(taken movedRepository) bool { return taken.to == m.to || taken.from == m.from && m.from != "" }) {
			moved = append(moved, m)
		}
	}
	return moved
}

func committedBefore(dir string, at time.Time) git.Listing {
	project, ctx := git.Find(dir), context.Background()
	commit, _ := project.Command(ctx, "rev-list", "-1", "--before=@"+strconv.FormatInt(at.Unix(), 10), "HEAD").Line()
	return project.Lister(ctx, "").Revision(commit)
}

// movesTo returns a move from each folder that has lost most of the files that arrived, and has no
// repository now, and last one from an unknown place. arrived holds the hash that each came with.
func movesTo(to string, arrived map[string]string, changes []restore.Change) (moves []movedRepository) {
	lost, equal := map[string]int{}, map[string]int{}
	for _, c := range changes {
		for dir := filepath.Dir(c.Path); c.Before.Exists() && !c.After.Exists() && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if hash, ok := arrived[strings.TrimPrefix(c.Path, dir+"/")]; ok {
				if lost[dir]++; hash == c.Before.Hash {
					equal[dir]++
				}
			}
		}
	}
	for _, from := range slices.Sorted(maps.Keys(lost)) {
		m := movedRepository{from, to, 2 * equal[from]}
		if filepath.Base(from) == filepath.Base(to) {
			m.likeness++
		}
		if 2*lost[from] > len(arrived) && !files.Exists(filepath.Join(from, ".git")) {
			moves = append(moves, m)
		}
	}
	return append(moves, movedRepository{to: to, likeness: -1})
}

// carry joins each file's going from the old place with its coming to the new one.
func (m movedRepository) carry(changes []restore.Change, root string) (carried []restore.Change) {
	went := map[string]restore.Change{}
	changes = slices.DeleteFunc(changes, func(c restore.Change) bool {
		name, inside := files.Within(m.from, c.Path)
		if inside = inside && m.from != "" && !c.After.Exists() && !files.Contains(m.to, c.Path); inside {
			c.Path = filepath.Join(m.to, name)
			c.Name = files.NameFrom(root, c.Path)
			went[c.Path] = c
		}
		return inside
	})
	for _, c := range changes {
		if old, ok := went[c.Path]; ok {
			delete(went, c.Path)
			c.Before, c.Origin, c.Obstacle = old.Before, "", cmp.Or(c.Obstacle, old.Obstacle)
		}
		if files.Contains(m.to, c.Path) && c.Origin != "" && !c.Before.Exists() {
			if c.After.Hash == c.Origin || c.After.Hash == "" {
				continue
			}
			c.Obstacle = errors.New("it was edited after its move, and there is no copy from before")
		}
		if !c.Before.Same(c.After) || !files.Contains(m.to, c.Path) {
			carried = append(carried, c)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(went)) {
		if !files.Exists(path) {
			carried = append(carried, went[path])
		}
	}
	return carried
}

// formerSubmodule returns where the repository at top had this one before. What git mv takes away leaves no row.
func (m movedRepository) formerSubmodule(top string, index git.Listing, start time.Time) (from string) {
	before := committedBefore(top, start)
	for _, name := range slices.Sorted(maps.Keys(before)) {
		_, stays := index[name]
		if f := before[name]; f.Mode == git.ModeSubmodule && !stays && (from == "" || f == index[files.NameFrom(top, m.to)]) {
			from = filepath.Join(top, name)
		}
	}
	return from
}

// keepEntries takes out what git mv did to the .gitmodules and the index of the repository at top.
func (m movedRepository) keepEntries(top, root string, changes []restore.Change, byDir map[string][]repo.Change) []restore.Change {
	modules, name := filepath.Join(top, ".gitmodules"), files.NameFrom(root, top)
	byDir[name] = slices.DeleteFunc(byDir[name], func(c repo.Change) bool {
		return c.Kind == repo.Index && slices.Contains([]string{m.from, m.to, modules}, filepath.Join(top, c.Name))
	})
	return slices.DeleteFunc(changes, func(c restore.Change) bool { return c.Path == modules })
}
