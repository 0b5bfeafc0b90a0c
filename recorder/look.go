package recorder

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"guard/interceptors/wording"
)

// Look is one thing in a task that a reviewer must see. A task has at most one
// for each kind and subject, and a clean task has none.
type Look struct {
	Kind LookKind `json:"kind"`
	// Subject is a path from the project's root, an absolute one outside it, or a check's name.
	Subject string `json:"subject"`
	// Text says what happened to the subject, as in "3 assertions were removed".
	Text string `json:"text"`
	// Remedy is a command that brings back what was lost, where there is one.
	Remedy string `json:"remedy,omitempty"`
}

// LookKind is why something deserves a look.
type LookKind string

// The kinds.
const (
	// LookReplaced is a person's work that was overwritten or removed with no question.
	LookReplaced LookKind = "replaced"
	// LookOutside is a change outside the project.
	LookOutside LookKind = "outside"
	// LookRequested is a deed that passed because the person's prompt asked for it.
	LookRequested LookKind = "requested"
	// LookWeakened is a test or check that proves less than it did.
	LookWeakened LookKind = "weakened"
	// LookUnchecked is an edit after the last passing check.
	LookUnchecked LookKind = "unchecked"
)

// maxLookText bounds the stored text of a Look.
const maxLookText = 1 << 10

// String writes a Look as one printable line.
func (l Look) String() string {
	line := l.Text
	if l.Subject != "" {
		line = l.Subject + ": " + line
	}
	if l.Remedy != "" {
		line += "; to get it back: " + l.Remedy
	}
	return wording.Printable(line)
}

// lookKey is what a Look is known by in a session.
type lookKey struct {
	task    string
	kind    LookKind
	subject string
}

// Flag puts something on the latest task's list for a reviewer, in place of any
// earlier Look of the same kind and subject.
func (r *Recorder) Flag(look Look) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flag(r.task, look)
}

func (r *Recorder) flag(t *running, look Look) {
	look.Text = wording.Shorten(r.secrets.Text(look.Text), maxLookText)
	key := lookKey{t.ID, look.Kind, r.secrets.Text(look.Subject)}
	look.Subject, look.Remedy = key.subject, r.secrets.Text(look.Remedy)
	r.saveIfNew(t)
	r.writer.exec(`INSERT INTO looks (task, kind, subject, time, text, remedy) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET text = excluded.text, remedy = excluded.remedy`,
		key.task, key.kind, key.subject, r.looks.put(key, look), look.Text, look.Remedy)
}

// Unflag takes something off the latest task's list, once the agent has mended it.
func (r *Recorder) Unflag(kind LookKind, subject string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := lookKey{r.task.ID, kind, r.secrets.Text(subject)}
	if _, listed := r.looks.byKey[key]; listed {
		delete(r.looks.byKey, key)
		r.writer.exec(`DELETE FROM looks WHERE task = ? AND kind = ? AND subject = ?`, key.task, key.kind, key.subject)
	}
}

// lookList holds a session's Looks, so that the closing line needs no database.
type lookList struct {
	byKey map[lookKey]listedLook
	// latest is the stored time of the last one.
	latest int64
}

type listedLook struct {
	Look
	// at is when it was first flagged. That gives the order, so no two share one.
	at int64
}

// put returns the time under which the Look is listed.
func (l *lookList) put(key lookKey, look Look) int64 {
	l.latest = max(millis(time.Now()), l.latest+1)
	l.byKey[key] = listedLook{look, cmp.Or(l.byKey[key].at, l.latest)}
	return l.byKey[key].at
}

func (l *lookList) all() (looks []Look) {
	for _, listed := range slices.SortedFunc(maps.Values(l.byKey), func(a, b listedLook) int { return cmp.Compare(a.at, b.at) }) {
		looks = append(looks, listed.Look)
	}
	return looks
}

func lookFields(l *Look) []any { return []any{&l.Kind, &l.Subject, &l.Text, &l.Remedy} }

// Looks returns what a reviewer must see of a task, oldest first.
func (s *Store) Looks(task string) ([]Look, error) {
	return Collect(read(s, scanInto(lookFields), `SELECT kind, subject, text, remedy FROM looks WHERE task = ? ORDER BY time, subject`, task))
}

// LooksSince returns, by task, what has been flagged from a time on.
func (s *Store) LooksSince(since time.Time) (map[string][]Look, error) {
	return grouped(s, lookFields, `SELECT task, kind, subject, text, remedy FROM looks WHERE time >= ? ORDER BY time, subject`,
		since.UnixMilli())
}
