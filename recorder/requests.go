package recorder

import "time"

// Heard stores a person's own words in the latest task's prompt, so that a resumed
// conversation still knows what they asked for. With record_prompts off it stores nothing.
func (r *Recorder) Heard(words string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if words = r.prose(words, ""); words != "" && r.session.Conversation != "" {
		r.writer.exec(`INSERT INTO requests (task, conversation, time, words) VALUES (?, ?, ?, ?)`,
			r.task.ID, r.session.Conversation, millis(time.Now()), words)
	}
}

// Requests returns what was heard in a conversation before a time, the oldest first.
func (s *Store) Requests(conversation string, before time.Time) ([]string, error) {
	return Collect(read(s, scanOne[string], `SELECT words FROM requests WHERE conversation = ? AND time < ? ORDER BY time, rowid`,
		conversation, millis(before)))
}
