package recorder

import (
	"fmt"
	"slices"
	"sync"
	"syscall"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder/internal/database"
	"guard/recorder/keep"
	"guard/recorder/keep/repo"
)

// repoWatches follows the index, refs and stashes of the project, and of each
// other repository where the task puts something at stake.
type repoWatches struct {
	mu sync.Mutex
	// byRoot is nil between tasks.
	byRoot map[string]*repo.Watch
	// running holds the tool calls whose commands have not returned. Until the task's first,
	// nothing tells the agent's use of git from a person's, and the watches run.
	running   map[string]bool
	worktrees *repo.NewWorktrees
}

// begin starts over, for a new task.
func (w *repoWatches) begin(project git.Project) {
	w.mu.Lock()
	for _, watch := range w.byRoot {
		watch.Drop()
	}
	w.byRoot, w.running, w.worktrees = map[string]*repo.Watch{}, nil, repo.WatchWorktrees(project)
	w.mu.Unlock()
	w.add(project)
}

func (w *repoWatches) add(project git.Project) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byRoot == nil || !project.IsRepository() {
		return
	}
	if w.byRoot[project.Root] == nil {
		w.byRoot[project.Root] = repo.NewWatch(project)
	}
	w.byRoot[project.Root].Resume()
}

func (w *repoWatches) beginCommand(call string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.worktrees.Look()
	for _, watch := range w.byRoot {
		if w.running == nil {
			watch.Drop()
		}
		watch.Resume()
	}
	if w.running == nil {
		w.running = map[string]bool{}
	}
	w.running[call] = true
}

func (w *repoWatches) endCommand(call string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if delete(w.running, call); w.running != nil && len(w.running) == 0 {
		for _, watch := range w.byRoot {
			watch.Pause()
		}
	}
}

// end returns what the task changed, by the top of each worktree. With hooked set the agent
// tells of its commands, so a task with none changed nothing.
func (w *repoWatches) end(hooked bool) map[string][]repo.Change {
	w.mu.Lock()
	watches, ranNothing := w.byRoot, hooked && w.running == nil
	w.byRoot = nil
	w.mu.Unlock()
	changed := map[string][]repo.Change{}
	for root, watch := range watches {
		if ranNothing {
			watch.Drop()
		} else if changes := watch.End(); len(changes) > 0 {
			changed[root] = changes
		}
	}
	return changed
}

// lookForWorktrees must come before a worktree's files change or go.
func (w *repoWatches) lookForWorktrees() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.worktrees.Look()
}

// withoutGoneWorktrees drops the changes in the worktrees that the task made and removed.
func (w *repoWatches) withoutGoneWorktrees(root string, changes []keep.Change) []keep.Change {
	w.mu.Lock()
	gone := w.worktrees.Gone()
	w.mu.Unlock()
	return slices.DeleteFunc(changes, func(c keep.Change) bool {
		return slices.ContainsFunc(gone, func(worktree string) bool {
			_, inside := files.Within(worktree, place{root, root}.path(c.Name))
			return inside
		})
	})
}

// WatchRepository has the task's undo cover the index, refs and stashes of
// the repository at dir. Call it before they change.
func (r *Recorder) WatchRepository(dir string) { r.repos.add(git.Find(dir)) }

// storeRepos stores what a task changed in repositories.
func (r *Recorder) storeRepos(t *running, changed map[string][]repo.Change) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for root, changes := range changed {
		r.saveIfNew(t)
		id, name := t.ID, nameFrom(r.project.Root, root)
		r.writer.add(func(tx *database.Tx) { putRepoChanges(tx, id, name, changes) })
	}
}

// nameFrom returns a path from root, or whole where it lies outside.
func nameFrom(root, path string) string {
	if name, inside := files.Within(root, path); inside {
		return name
	}
	return path
}

func putRepoChanges(tx *database.Tx, task, dir string, changes []repo.Change) {
	for _, c := range changes {
		tx.Exec(`INSERT OR REPLACE INTO git_changes (task, dir, kind, name, old, new, position, commits) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			task, dir, c.Kind, c.Name, c.Before, c.After, c.Position, asJSON(&c.Commits))
	}
}

// repoChanges returns what some tasks, or an undo, changed in all, by the name of each repository's folder.
func (s *Store) repoChanges(ids ...string) (map[string][]repo.Change, error) {
	fields := func(c *repo.Change) []any {
		return []any{&c.Kind, &c.Name, &c.Before, &c.After, &c.Position, asJSON(&c.Commits)}
	}
	byDir, err := grouped(s, fields, `SELECT dir, kind, name, old, new, position, commits
		FROM json_each(?) ids CROSS JOIN git_changes ON task = ids.value ORDER BY ids.key`, jsonList(ids))
	for dir, changes := range byDir {
		byDir[dir] = repo.Sum(changes)
	}
	return byDir, err
}

// folderID returns what a folder is known by after it has been renamed; "" if it is not there.
func folderID(path string) string {
	var st syscall.Stat_t
	if syscall.Stat(path, &st) != nil {
		return ""
	}
	// An inode's number is used again, but not with the same birth. A device's may change at each boot.
	if born, known := files.Birth(path); known {
		return fmt.Sprintf("%d born %d", st.Ino, born.UnixNano())
	}
	return fmt.Sprintf("%d on %d", st.Ino, st.Dev)
}

// putFolder notes which folder a session or an undo worked in.
func putFolder(tx *database.Tx, id, folder string) {
	tx.Exec(`INSERT OR IGNORE INTO folders (id, folder) VALUES (?, ?)`, id, folder)
}
