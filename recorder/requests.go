package recorder

import (
	"database/sql"
	"time"
)

// Heard stores a person's own words in the latest task's prompt, so that a resumed
// conversation still knows what they asked for. With record_prompts off it stores nothing.
func (r *Recorder) Heard(words string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	task, conversation, now := r.task.ID, r.session.Conversation, millis(time.Now())
	if words = r.prose(words, ""); words == "" || conversation == "" {
		return
	}
	r.writer.add(func(tx *sql.Tx) error {
		return exec(tx, `INSERT INTO requests (task, conversation, time, words) VALUES (?, ?, ?, ?)`, task, conversation, now, words)
	})
}

// Requests returns what was heard in a conversation before a time, the oldest first.
func (s *Store) Requests(conversation string, before time.Time) ([]string, error) {
	scan := func(rows *sql.Rows) (words string, err error) {
		err = rows.Scan(&words)
		return words, err
	}
	return Collect(read(s, scan, `SELECT words FROM requests WHERE conversation = ? AND time < ? ORDER BY time, rowid`,
		conversation, millis(before)))
}
