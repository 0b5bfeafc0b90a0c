package recorder

import (
	"context"
	"errors"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder/keep/restore"
)

// movedRepository is a nested repository or a submodule that a task moved. Its git folder is
// in no row, so taking the move back file by file would part the files from their history.
type movedRepository struct {
	// from is "" where the record does not tell.
	from, to string
	// above is the top of the repository whose submodule it is, if git mv has moved it.
	above string
	// replaced is set where the task has made another in its old place, as by a fresh clone.
	replaced bool
	// likeness ranks the places that it may have come from, which matters where a task has moved several clones of one origin.
	likeness int
}

// movedRepositories returns those where most of the files of the last commit before the tasks arrived by a move.
func (p place) movedRepositories(tasks []Task, changes []restore.Change) (moved []movedRepository) {
	origins := map[string]string{}
	for _, c := range changes {
		if c.Origin != "" && !c.Before.Exists() && !errors.Is(c.Obstacle, restore.ErrNotTheirs) {
			origins[c.Path] = c.Origin
		}
	}
	var possible []movedRepository
	for _, dir := range p.foldersAbove(maps.Keys(origins)) {
		gitDir := filepath.Join(dir, ".git")
		withAnother := slices.ContainsFunc(possible, func(m movedRepository) bool { return files.Contains(m.to, dir) })
		if withAnother || files.Contains(dir, p.root) || !files.Exists(gitDir) || madeDuring(tasks, gitDir) {
			continue
		}
		tracked, arrived, count := committedBefore(dir, tasks[0].Start), map[string]string{}, 0
		for path, origin := range origins {
			if name, inside := files.Within(dir, path); inside {
				if arrived[name] = origin; tracked[name].ID != "" {
					count++
				}
			}
		}
		if 2*count <= len(tracked) {
			continue
		}
		if m, ok := submoduleMovedTo(dir, tasks[0].Start); ok {
			possible = append(possible, m)
		} else {
			possible = append(possible, movesTo(dir, arrived, tasks, changes)...)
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

// movesTo returns a move from each folder that has lost the files that arrived, and has no repository now, and last one
// from an unknown place. arrived holds the hash that each came with. Of what git itself moves, only a person's work leaves a row.
func movesTo(to string, arrived map[string]string, tasks []Task, changes []restore.Change) (moves []movedRepository) {
	lost, equal := map[string]int{}, map[string]int{}
	for _, c := range changes {
		for dir := filepath.Dir(c.Path); c.Before.Exists() && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if hash, ok := arrived[strings.TrimPrefix(c.Path, dir+"/")]; ok && (!c.After.Exists() || madeDuring(tasks, filepath.Join(dir, ".git"))) {
				if lost[dir]++; hash == c.Before.Hash {
					equal[dir]++
				}
			}
		}
	}
	for _, from := range slices.Sorted(maps.Keys(lost)) {
		m := movedRepository{from: from, to: to, replaced: madeDuring(tasks, filepath.Join(from, ".git")), likeness: 2 * equal[from]}
		if m.replaced {
			// What the new one has in the same version has left no row.
			m.likeness += 2 * (len(arrived) - lost[from])
		}
		if filepath.Base(from) == filepath.Base(to) {
			m.likeness++
		}
		if 2*lost[from] > len(arrived) && !files.Exists(filepath.Join(from, ".git")) || equal[from] > 0 && (m.replaced || !files.Exists(from)) {
			moves = append(moves, m)
		}
	}
	return append(moves, movedRepository{to: to, likeness: -1})
}

// submoduleMovedTo learns a move from the index of the repository above, and its last commit before start.
func submoduleMovedTo(to string, start time.Time) (m movedRepository, ok bool) {
	above := git.Find(filepath.Dir(to))
	index := above.Lister(context.Background(), "").Index()
	now := index[files.NameFrom(above.Root, to)]
	if now.Mode != git.ModeSubmodule {
		return m, false
	}
	m, before := movedRepository{to: to, above: above.Root, likeness: math.MaxInt32}, committedBefore(above.Root, start)
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, stays := index[name]; before[name].Mode == git.ModeSubmodule && !stays && (m.from == "" || before[name] == now) {
			m.from = filepath.Join(above.Root, name)
		}
	}
	return m, m.from != ""
}
