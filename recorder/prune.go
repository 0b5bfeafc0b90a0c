package recorder

import (
	"cmp"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"guard/recorder/internal/database"
)

// Pruned counts what [Prune] removed.
type Pruned struct {
	Sessions int `json:"sessions"`
	Tasks    int `json:"tasks"`
	// Bytes is the size of the recordings and snapshots.
	Bytes int64 `json:"bytes"`
}

// Prune removes all that was over before a time, in one project or in all for
// "": rows, recordings and snapshots. A session goes whole or not at all, and a
// live one stays. With dryRun set it only counts.
func Prune(project string, before time.Time, dryRun bool) (Pruned, error) {
	// On a full disk the store can be read, but not written until the files are gone.
	s, err := OpenReadOnly()
	if err != nil {
		return Pruned{}, err
	}
	defer s.Close()
	old := func(query string) ([]string, error) {
		return Collect(read(s, scanOne[string], query+` AND ?2 IN ('', project)`, millis(before), project))
	}
	sessions, err1 := old(`SELECT id FROM sessions s WHERE started < ?1 AND ended < ?1
		AND NOT EXISTS (SELECT 1 FROM tasks WHERE session = s.id AND started >= ?1)`)
	imported, err2 := old(`SELECT id FROM tasks WHERE started < ?1 AND ended < ?1 AND imported <> ''`)
	undos, err3 := old(`SELECT id FROM undos WHERE time < ?1`)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return Pruned{}, err
	}
	sessions = slices.DeleteFunc(sessions, s.dir.running)
	pruned := Pruned{Sessions: len(sessions), Tasks: len(imported)}
	for _, id := range sessions {
		n, err := s.CountTasks(Filter{Session: id})
		if pruned.Tasks += n; err != nil {
			return pruned, err
		}
	}
	// Files go first: with their rows gone, nothing would say whose they were.
	restores, err := s.dir.kept().EndedBefore(project, before)
	if err != nil {
		return pruned, err
	}
	// A journal with no row is that of a restore, or of a session that could not be recorded.
	restores = slices.DeleteFunc(restores, s.hasSession)
	if pruned.Bytes, err = s.dir.kept().Forget(slices.Concat(sessions, undos, restores), dryRun); err != nil {
		return pruned, err
	}
	for _, id := range slices.Concat(sessions, undos) {
		for _, path := range []string{s.dir.recording(id), s.dir.in("snapshots", id), s.dir.lock(id)} {
			if pruned.Bytes += sizeOf(path); dryRun {
				continue
			}
			if err := os.RemoveAll(path); err != nil {
				return pruned, err
			}
		}
	}
	pruned.Bytes += s.dir.sweep(leftBehind, before, dryRun) + s.dir.sweep(indexes, time.Now(), dryRun)
	if project == "" && !dryRun {
		// A session that could not be recorded has no row to say whose its recording is.
		pruned.Bytes += s.dir.sweep([]string{"recordings/*"}, before, false)
	}
	if dryRun {
		return pruned, nil
	}
	writable, err := Open()
	if err != nil {
		return pruned, err
	}
	// Only the last to close can empty the journal, where the rows would stay readable.
	s.Close()
	defer writable.Close()
	return pruned, cmp.Or(writable.deleteEach(sessions, deleteSession), writable.deleteEach(slices.Concat(imported, undos), deleteTask),
		writable.pruneNotes(), writable.notePrune(project, before), writable.pruneRepositories(), writable.forgetIndex())
}

func (s *Store) hasSession(id string) bool {
	return !errors.Is(s.db.QueryRow(`SELECT id FROM sessions WHERE id = ?`, id).Scan(&id), sql.ErrNoRows)
}

// deleteEach works in short transactions, so that no live session waits long.
func (s *Store) deleteEach(ids []string, remove func(*database.Tx, string)) error {
	for some := range slices.Chunk(ids, 100) {
		if err := s.update(func(tx *database.Tx) {
			for _, id := range some {
				remove(tx, id)
			}
		}); err != nil {
			return err
		}
	}
	return nil
}

func deleteSession(tx *database.Tx, id string) {
	// The ids of a session's tasks sort between these two.
	const ofItsTasks = `task > ?1 || '.' AND task < ?1 || '/'`
	deleteFrom(tx, ofItsTasks, id, "events", "files", "evidence", "looks", "checks", "requests", "git_changes", "turns")
	deleteFrom(tx, `session = ? AND imported = ''`, id, "tasks")
	deleteFrom(tx, `id = ?`, id, "folders", "sessions")
}

// deleteTask removes an imported task or an undo.
func deleteTask(tx *database.Tx, id string) {
	deleteFrom(tx, `task = ?`, id, "events", "files", "evidence", "git_changes")
	deleteFrom(tx, `id = ?`, id, "folders", "tasks", "undos")
}

func deleteFrom(tx *database.Tx, condition, id string, tables ...string) {
	for _, table := range tables {
		tx.Exec(`DELETE FROM `+table+` WHERE `+condition, id)
	}
}

func sizeOf(path string) (size int64) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
