package recorder

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder/internal/database"
	"guard/recorder/internal/gitread"
	"guard/recorder/keep"
	"guard/recorder/keep/repo"
)

// lookEvery is how often the repositories are looked at while the agent may be using git, so that
// a session that is killed has its changes on record, and a long command's losses are kept.
const lookEvery = 500 * time.Millisecond

// repoWatches follows the index, refs and stashes of the project, its submodules, the repositories in it that the
// snapshot finds, and each other where the task puts something at stake. It stores what changes, and keeps what is dropped.
type repoWatches struct {
	tree   *keep.Tree
	writer *writer
	fail   func(what string, err error)

	mu     sync.Mutex
	task   string
	ended  bool
	byRoot map[string]*repo.Watch
	// atStart holds the repositories that the task's first snapshot found; nil until then.
	atStart []git.Project
	// running holds the tool calls whose commands have not returned. Until the task's first,
	// nothing tells the agent's use of git from a person's, and the watches run.
	running map[string]bool
	command string
	// stored is set where the task has rows, and polling where a look is due.
	stored, polling bool

	// worktrees has a lock of its own, since each write waits for it, and a look may be slow.
	worktreesMu sync.Mutex
	worktrees   *repo.NewWorktrees
}

// begin starts over, for a new task. It must come before the task's snapshot.
func (w *repoWatches) begin(task string) {
	w.worktreesMu.Lock()
	w.worktrees = repo.WatchWorktrees(w.tree.Project)
	w.worktreesMu.Unlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stored = w.stored && task == w.task; w.byRoot == nil {
		w.byRoot = map[string]*repo.Watch{}
	}
	w.drop()
	clear(w.byRoot)
	w.task, w.ended, w.atStart, w.running, w.command = task, false, nil, nil, ""
	for _, project := range append(gitread.Submodules(w.tree.Project), w.tree.Project) {
		w.resume(project)
	}
}

// drop takes all that has changed for a person's doing.
func (w *repoWatches) drop() {
	for _, watch := range w.byRoot {
		watch.Drop()
	}
	if w.stored {
		w.store()
	}
}

func (w *repoWatches) watch(project git.Project) *repo.Watch {
	if old := w.byRoot[project.Root]; old == nil || old.Project != project {
		if old != nil {
			old.Drop()
		}
		w.byRoot[project.Root] = repo.NewWatch(project)
	}
	return w.byRoot[project.Root]
}

func (w *repoWatches) resume(project git.Project) {
	if project.IsRepository() {
		w.watch(project).Resume()
		w.pollIn(lookEvery)
	}
}

// found takes the repositories that a snapshot has met.
func (w *repoWatches) found(nested []git.Project) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// This is the last chance to keep one that has gone since the snapshot before.
	if w.atStart == nil {
		w.atStart = append([]git.Project{}, nested...)
	} else if len(w.byRoot) > 1 || !w.tree.Project.IsRepository() {
		w.look()
	}
	for _, project := range nested {
		if w.watch(project); w.running == nil || len(w.running) > 0 {
			w.resume(project)
		}
	}
}

// awaitsCommand reports whether the agent tells of its commands, and the task has had none.
func (w *repoWatches) awaitsCommand() bool { return w.running == nil && w.tree.Hooked() }

func (w *repoWatches) pollIn(delay time.Duration) {
	if w.polling || w.awaitsCommand() {
		return
	}
	w.polling = true
	time.AfterFunc(delay, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		began := time.Now()
		w.polling = false
		watches := slices.DeleteFunc(slices.Collect(maps.Values(w.byRoot)), func(watch *repo.Watch) bool { return !watch.Polls() })
		if len(watches) > 0 {
			changed := w.lookAt(watches)
			// However many refs there are, finding nothing new takes a hundredth of the time at most.
			if delay = lookEvery; !changed {
				delay = max(delay, 100*time.Since(began))
			}
			w.pollIn(delay)
		}
	})
}

func (w *repoWatches) look() { w.lookAt(slices.Collect(maps.Values(w.byRoot))) }

func (w *repoWatches) lookAt(watches []*repo.Watch) (changed bool) {
	if w.awaitsCommand() {
		return false
	}
	for _, watch := range watches {
		if sight := watch.Look(); sight.Changed {
			changed = true
			if err := w.keep(watch.Project, sight); err != nil {
				w.fail("some of this session's changes cannot be undone", err)
			}
		}
	}
	if changed {
		w.store()
	}
	return changed
}

func (w *repoWatches) keep(project git.Project, sight repo.Sight) error {
	e := w.tree.Entry(w.task, ".", interceptors.Person)
	e.Command = w.command
	err := w.tree.Store.KeepDropped(context.Background(), e, project, sight.Dropped, w.tree.Secrets)
	if !sight.Gone {
		return err
	}
	// Undo must not bring back a repository that was not there before the task.
	if i := slices.Index(w.atStart, project); i >= 0 {
		w.atStart = slices.Delete(w.atStart, i, i+1)
	} else {
		e.Owner = interceptors.AgentsOwn
	}
	return cmp.Or(err, w.tree.KeepRepository(e, project.Root))
}

// changes returns what the task has changed, by the top of each worktree.
func (w *repoWatches) changes() map[string][]repo.Change {
	changed := map[string][]repo.Change{}
	for root, watch := range w.byRoot {
		if changes := watch.Changes(); len(changes) > 0 {
			changed[root] = changes
		}
	}
	return changed
}

// store replaces the task's rows, if the task is on record.
func (w *repoWatches) store() {
	task, top, changed := w.task, w.tree.Project.Root, w.changes()
	w.stored = len(changed) > 0
	w.writer.add(func(tx *database.Tx) {
		tx.Exec(`DELETE FROM git_changes WHERE task = ?`, task)
		if tx.Get([]any{new(int)}, `SELECT 1 FROM tasks WHERE id = ?`, task) {
			for root, changes := range changed {
				putRepoChanges(tx, task, files.NameFrom(top, root), changes)
			}
		}
	})
	w.writer.kick()
}

func (w *repoWatches) beginCommand(call, line string) {
	w.lookForWorktrees()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.running == nil {
		w.drop()
		w.running = map[string]bool{}
	}
	// An earlier command may be running still, or may never be heard of again.
	w.look()
	w.running[call], w.command = true, cmp.Or(line, w.command)
	for _, watch := range w.byRoot {
		w.resume(watch.Project)
	}
}

func (w *repoWatches) endCommand(call string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.running == nil {
		return
	}
	w.look()
	if delete(w.running, call); len(w.running) == 0 {
		w.pause()
	}
}

func (w *repoWatches) pause() {
	w.running = map[string]bool{}
	for _, watch := range w.byRoot {
		watch.Pause()
	}
}

// end returns what the task changed. With hooked set the agent tells of its commands, so a
// task with none changed nothing. A command that comes before the next task is added to this one.
func (w *repoWatches) end(hooked bool) map[string][]repo.Change {
	w.mu.Lock()
	defer w.mu.Unlock()
	if hooked && w.running == nil {
		w.drop()
	}
	if w.running == nil {
		w.running = map[string]bool{}
	}
	w.look()
	w.pause()
	w.ended = true
	return w.changes()
}

// close lets go of the files that the watches hold open.
func (w *repoWatches) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stored = false
	w.drop()
}

// lookForWorktrees must come before a worktree's files change or go.
func (w *repoWatches) lookForWorktrees() {
	w.worktreesMu.Lock()
	defer w.worktreesMu.Unlock()
	w.worktrees.Look()
}

// withoutGoneWorktrees drops the changes in the worktrees that the task made and removed.
func (w *repoWatches) withoutGoneWorktrees(root string, changes []keep.Change) []keep.Change {
	w.worktreesMu.Lock()
	gone := w.worktrees.Gone()
	w.worktreesMu.Unlock()
	return slices.DeleteFunc(changes, func(c keep.Change) bool {
		return slices.ContainsFunc(gone, func(worktree string) bool {
			return files.Contains(worktree, place{root, root}.path(c.Name))
		})
	})
}
