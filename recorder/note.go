package recorder

import (
	"time"

	"guard/recorder/internal/database"
)

// Note is one thing that the user's own agent has distilled from tasks.
type Note struct {
	Kind NoteKind `json:"kind"`
	// Key tells it from others of its kind: a day's date, or the gist of its words.
	Key    string     `json:"-"`
	Status NoteStatus `json:"-"`
	// Text is a summary, a decision, a line for AGENTS.md or a habit.
	Text string `json:"text"`
	// Title is a story's, or a day's date. Reason and Scope are a fact's.
	Title  string `json:"title,omitempty"`
	Reason string `json:"reason,omitempty"`
	Scope  string `json:"scope,omitempty"`
	// Supersedes is the older fact or habit that this one contradicts.
	Supersedes string `json:"supersedes,omitempty"`
	// Tasks holds the ids that it cites, and Last the start of the latest of them.
	Tasks []string  `json:"tasks"`
	Last  time.Time `json:"last"`
}

// OwnRunFolder starts the name of the empty folder in which guard has an agent distil. An agent's
// own log of such a run is nobody's work.
const OwnRunFolder = "guard-distill-"

// NoteKind is a layer of memory.
type NoteKind string

// The kinds of note. The last three are proposals.
const (
	DayNote         NoteKind = "day"
	StoryNote       NoteKind = "story"
	FactNote        NoteKind = "fact"
	InstructionNote NoteKind = "instruction"
	HabitNote       NoteKind = "habit"
)

// NoteStatus is what has become of a note.
type NoteStatus string

// The statuses. A day's or a story's note is Kept, and needs no review.
const (
	Kept     NoteStatus = "kept"
	Waiting  NoteStatus = "waiting"
	Accepted NoteStatus = "accepted"
	Rejected NoteStatus = "rejected"
)

// Notes returns those with a status, oldest first, of one project or of all for "".
// Habits hold across projects, so they come with each.
func (s *Store) Notes(project string, status NoteStatus) ([]Note, error) {
	scan := scanInto(func(n *Note) []any { return []any{&n.Key, &n.Status, asJSON(n)} })
	return Collect(read(s, scan, `SELECT key, status, note FROM notes WHERE status = ?2
		AND (?1 = '' OR project = `+repositoryOf("?1")+` OR kind = ?3) ORDER BY last, rowid`, project, status, HabitNote))
}

// Undistilled returns up to limit of the user's own tasks that no distillation has had, oldest
// first, and how many there are in all. A task with no end counts once it is older than stale.
func (s *Store) Undistilled(project string, stale time.Time, limit int) (tasks []Task, total int, err error) {
	const isNew = `t.person = '' AND t.id NOT IN (SELECT task FROM distilled) AND (t.ended > 0 OR t.started < ?)`
	clauses, args := Filter{Project: project}.clauses("session", isNew, "")
	args = append([]any{millis(stale)}, args...)
	ids, err := Collect(read(s, scanOne[string], `SELECT t.id FROM tasks t`+clauses, args...))
	if err != nil || len(ids) == 0 {
		return nil, 0, err
	}
	tasks, err = Collect(read(s, scanTask, selectTasks+clauses+" LIMIT ?", append(args, limit)...))
	return tasks, len(ids), err
}

// PutNotes stores notes and marks the tasks as distilled, all or nothing. A note takes
// the place of one with its kind and key.
func (s *Store) PutNotes(project string, notes []Note, distilled []string) error {
	return s.update(func(tx *database.Tx) {
		for _, n := range notes {
			owner := project
			if n.Kind == HabitNote {
				owner = ""
			}
			put := `INSERT OR REPLACE INTO notes (project, kind, key, status, last, note) VALUES (` + repositoryOf("?1") + `, ?, ?, ?, ?, ?)`
			tx.Exec(put, owner, n.Kind, n.Key, n.Status, millis(n.Last), asJSON(&n))
		}
		for _, id := range distilled {
			tx.Exec(`INSERT OR IGNORE INTO distilled VALUES (?)`, id)
		}
	})
}

// pruneNotes removes the notes whose tasks have all gone. One that was rejected stays, so that it cannot come back.
func (s *Store) pruneNotes() error {
	return s.exec(`DELETE FROM distilled WHERE task NOT IN (SELECT id FROM tasks);
		DELETE FROM notes WHERE status <> 'rejected'
		AND NOT EXISTS (SELECT 1 FROM json_each(note, '$.tasks') JOIN tasks ON tasks.id = json_each.value)`)
}
