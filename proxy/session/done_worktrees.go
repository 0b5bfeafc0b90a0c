package session

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
)

// changedWorktree is a worktree, and the paths from its root that a task changed.
type changedWorktree struct {
	project git.Project
	changed []string
}

// otherWorktrees holds what a task wrote in the project's other worktrees. Agents make
// them for their work, and the record's snapshots cover only the session's own.
type otherWorktrees struct{ written sync.Map }

// worktreeFile is a key of written.
type worktreeFile struct {
	project git.Project
	name    string
}

// note asks the disk with no lock held, since a silent mount must hold up only its own caller.
func (o *otherWorktrees) note(own git.Project, writes []interceptors.Write) {
	for _, w := range writes {
		if w.Ignored {
			continue
		}
		if project := git.Find(filepath.Dir(w.Path)); project.Root != own.Root && project.IsRepository() && project.CommonDir == own.CommonDir {
			name, _ := files.Within(project.Root, w.Path)
			o.written.Store(worktreeFile{project, name}, true)
		}
	}
}

// list leaves out the worktrees that have been removed since.
func (o *otherWorktrees) list() (trees []changedWorktree) {
	changed := map[git.Project][]string{}
	for key := range o.written.Range {
		file := key.(worktreeFile)
		changed[file.project] = append(changed[file.project], file.name)
	}
	for project, names := range changed {
		if git.Find(project.Root) == project {
			trees = append(trees, changedWorktree{project, slices.Sorted(slices.Values(names))})
		}
	}
	slices.SortFunc(trees, func(a, b changedWorktree) int { return strings.Compare(a.project.Root, b.project.Root) })
	return trees
}
