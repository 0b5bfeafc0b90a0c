package recorder

import (
	"fmt"
	"syscall"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder/internal/database"
	"guard/recorder/keep/repo"
)

// WatchRepository has the task's undo cover the index, refs and stashes of
// the repository at dir. Call it before they change.
func (r *Recorder) WatchRepository(dir string) {
	w, project := &r.repos, git.Find(dir)
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.ended || len(w.running) > 0 {
		w.resume(project)
	}
}

// storeRepos stores an ended task that changed repositories, which may not have been on record when it did.
func (r *Recorder) storeRepos(t *running, changed map[string][]repo.Change) {
	if len(changed) == 0 {
		return
	}
	r.mu.Lock()
	r.saveIfNew(t)
	r.mu.Unlock()
	r.repos.mu.Lock()
	defer r.repos.mu.Unlock()
	r.repos.store()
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
