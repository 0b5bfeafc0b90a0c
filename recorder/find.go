package recorder

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"guard/interceptors/hints"
	"guard/interceptors/wording"
)

// Ref names a session, a task or an undo.
type Ref struct {
	ID   string  `json:"id"`
	Kind RefKind `json:"kind"`
	// Title is the task's text, the session's command, or what was undone.
	Title   string    `json:"title"`
	Project string    `json:"project"`
	Root    string    `json:"root"`
	Time    time.Time `json:"time"`
	// Session is a session's own id, or a task's session.
	Session string `json:"session,omitempty"`
}

// RefKind is what an id can name.
type RefKind string

// The things with ids.
const (
	SessionRef RefKind = "session"
	TaskRef    RefKind = "task"
	UndoRef    RefKind = "undo"
)

func selectRefs(kind RefKind) string {
	switch kind {
	case SessionRef:
		return `SELECT id, 'session', coalesce((SELECT text FROM tasks WHERE session = s.id ORDER BY started LIMIT 1), agent),
			project, root, started AS at, id FROM sessions s WHERE 1`
	case TaskRef:
		return `SELECT id, 'task', text, project, root, started AS at, session FROM tasks WHERE 1`
	}
	return `SELECT id, 'undo', target, project, root, time AS at, '' FROM undos WHERE 1`
}

func scanRef(rows *sql.Rows) (r Ref, err error) {
	if err = rows.Scan(&r.ID, &r.Kind, &r.Title, &r.Project, &r.Root, moment{&r.Time}, &r.Session); r.Kind == UndoRef {
		r.Title = "undo of " + ShortID(r.Title)
	}
	return r, err
}

// Find returns what an id, or a unique prefix of one, names. PREFIX.N is the
// Nth task of a session.
func (s *Store) Find(id string) (Ref, error) {
	const starts = ` AND id >= ?1 AND id < ?1 || char(0x10FFFF)`
	query, args := selectRefs(SessionRef)+starts+` UNION ALL `+selectRefs(UndoRef)+starts+
		` UNION ALL `+selectRefs(TaskRef)+starts+` AND imported <> ''`, []any{id}
	if prefix, number, ok := strings.Cut(id, "."); ok {
		query, args = selectRefs(TaskRef)+starts+` AND substr(id, instr(id, '.') + 1) = ?2`, []any{prefix, number}
	}
	found, err := Collect(read(s, scanRef, query+` LIMIT 6`, args...))
	switch exact := slices.IndexFunc(found, func(r Ref) bool { return r.ID == id }); {
	case err != nil:
		return Ref{}, err
	case exact >= 0:
		return found[exact], nil
	case len(found) == 0 || id == "":
		return Ref{}, hints.Add(fmt.Errorf("no session or task has the id %q", id), "guard sessions lists them")
	case len(found) == 1:
		return found[0], nil
	}
	hint := "give more of it:"
	for _, r := range found {
		hint += fmt.Sprintf("\n  %s  %s", r.ID, wording.Clip(r.Title, 40))
	}
	return Ref{}, hints.Add(fmt.Errorf("more than one id starts with %q", id), hint)
}

// Latest returns the newest thing of these kinds in a project, or in any for "".
// Work in the worktree at root comes before work in the project's others.
func (s *Store) Latest(project, root string, kinds ...RefKind) (Ref, error) {
	for _, scope := range []string{` AND project = ?1 AND root = ?2`, ` AND project = ?1 AND ?2 = ?2`, ` AND ?1 = '' AND ?2 = ?2`} {
		var latest Ref
		for _, kind := range kinds {
			r, found, err := first(read(s, scanRef, selectRefs(kind)+scope+` ORDER BY at DESC, rowid DESC LIMIT 1`, project, root))
			if err != nil {
				return Ref{}, err
			}
			if found && !r.Time.Before(latest.Time) {
				latest = r
			}
		}
		if latest.ID != "" {
			return latest, nil
		}
	}
	return Ref{}, hints.Add(errors.New("no "+string(kinds[0])+" has been recorded here yet"),
		"start an agent with guard in front, as in: guard codex; guard sessions --all lists other projects")
}

// LatestInClones is Latest for the project's other clones, or its folder under an earlier name.
func (s *Store) LatestInClones(project string, kind RefKind) (Ref, bool, error) {
	query := selectRefs(kind) + ` AND repository = ` + repositoryOf("?1") + ` ORDER BY at DESC, rowid DESC LIMIT 1`
	return first(read(s, scanRef, query, project))
}

// Session returns one of the user's own sessions by its whole id.
func (s *Store) Session(id string) (Session, bool, error) {
	if id == "" {
		return Session{}, false, nil
	}
	return first(s.Sessions(Filter{Session: id}))
}

// TasksOf returns a session's tasks, the one task, or none for an undo.
func (s *Store) TasksOf(ref Ref) ([]Task, error) {
	if ref.Kind == SessionRef {
		tasks, err := Collect(s.Tasks(Filter{Session: ref.ID}))
		// A task's number gives its place even where the clock stepped back.
		slices.SortFunc(tasks, func(a, b Task) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
		return tasks, err
	}
	return Collect(s.Tasks(Filter{Task: ref.ID}))
}
