package session

import (
	"maps"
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
type otherWorktrees struct {
	mu      sync.Mutex
	written map[git.Project]map[string]bool
}

// note asks the disk with no lock held, since a silent mount must hold up only its own caller.
func (o *otherWorktrees) note(own git.Project, writes []interceptors.Write) {
	for _, w := range writes {
		if w.Ignored {
			continue
		}
		if project := git.Find(filepath.Dir(w.Path)); project.Root != own.Root && project.IsRepository() && project.CommonDir == own.CommonDir {
			name, _ := files.Within(project.Root, w.Path)
			o.add(project, name)
		}
	}
}

func (o *otherWorktrees) add(project git.Project, name string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.written == nil {
		o.written = map[git.Project]map[string]bool{}
	}
	if o.written[project] == nil {
		o.written[project] = map[string]bool{}
	}
	o.written[project][name] = true
}

// list leaves out the worktrees that have been removed since.
func (o *otherWorktrees) list() (trees []changedWorktree) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for project, names := range o.written {
		if git.Find(project.Root) == project {
			trees = append(trees, changedWorktree{project, slices.Sorted(maps.Keys(names))})
		}
	}
	slices.SortFunc(trees, func(a, b changedWorktree) int { return strings.Compare(a.project.Root, b.project.Root) })
	return trees
}

func (o *otherWorktrees) clear() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.written = nil
}
