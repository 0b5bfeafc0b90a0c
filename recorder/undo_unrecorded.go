package recorder

import (
	"context"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder/keep"
)

// noteUnrecorded makes an undo partial where the record stops short of what the session did, as on a full disk.
// Nothing tells the agent's later changes from a person's, so they are named and stay.
func (s *Store) noteUnrecorded(u *Undo, tasks []Task) error {
	if len(tasks) == 0 {
		return nil
	}
	last := tasks[len(tasks)-1]
	// A session that is live or was killed has its lock's file. Only one that ran to its end removes that.
	if files.Exists(s.dir.lock(last.Session)) {
		return nil
	}
	_, stopsShort, err := first(read(s, scanOne[int], `SELECT 1 FROM sessions s WHERE id = ?1 AND ended = 0
		AND ?2 = (SELECT id FROM tasks WHERE session = s.id ORDER BY rowid DESC LIMIT 1)`, last.Session, last.ID))
	if !stopsShort {
		return err
	}
	u.unplanned = append(u.unplanned, LeftFile{"the rest of the session", "it could not be recorded"})
	// Outside a repository, that line is all that can be said.
	names, _, _ := git.Find(u.place.root).Uncommitted(context.Background())
	// File times can lag behind the clock.
	since := last.Start.Add(-20 * time.Millisecond)
	for _, name := range names {
		if now := keep.Stat(u.place.path(name)); !u.rows[name].Attributed && (!now.Exists() || now.ChangedAt().After(since)) {
			u.unplanned = append(u.unplanned, LeftFile{name, "the agent may have changed it after the record stops"})
		}
	}
	return nil
}
