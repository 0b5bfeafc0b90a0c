package repo

import (
	"os"
	"path/filepath"

	"guard/interceptors/git"
)

// NewWorktrees finds the worktrees that a task makes and removes again. What was
// in one looks like deleted files, and must not come back. It is not safe for concurrent use.
type NewWorktrees struct {
	project git.Project
	// old holds the git folders of the worktrees at the start, which a move leaves the same.
	old map[string]bool
	// roots holds where new ones have been seen.
	roots map[string]bool
	// listed is git's folder of worktrees at the start.
	listed os.FileInfo
}

// WatchWorktrees notes the worktrees that are there already.
func WatchWorktrees(project git.Project) *NewWorktrees {
	w := &NewWorktrees{project: project, old: map[string]bool{}, roots: map[string]bool{}}
	w.listed = w.list()
	for _, tree := range project.Worktrees() {
		w.old[tree.GitDir] = true
	}
	return w
}

func (w *NewWorktrees) list() os.FileInfo {
	if !w.project.IsRepository() {
		return nil
	}
	info, _ := os.Stat(filepath.Join(w.project.CommonDir, "worktrees"))
	return info
}

// Look notes the worktrees that have come since. Until one has, it costs one stat.
func (w *NewWorktrees) Look() {
	if now := w.list(); now == nil || w.listed != nil && now.ModTime().Equal(w.listed.ModTime()) {
		return
	}
	for _, tree := range w.project.Worktrees() {
		if !w.old[tree.GitDir] {
			w.roots[tree.Root] = true
		}
	}
}

// Gone returns the roots of the new worktrees that are no longer there.
func (w *NewWorktrees) Gone() (roots []string) {
	for root := range w.roots {
		if _, err := os.Lstat(root); err != nil {
			roots = append(roots, root)
		}
	}
	return roots
}
