package recorder

import (
	"database/sql"
	"iter"
	"time"
)

// This file reads a little of many tasks, for reports.

// Outline is the least of a task.
type Outline struct {
	ID, Project, Repository string
	// Thread is shared by the tasks that follow one another: the conversation, or else the session.
	Thread string
	Start  time.Time
	// Opening is the start of the prompt.
	Opening                      string
	ChangedNothing, Intervention bool
}

// Outlines yields the selected tasks, at a small part of the cost of [Store.Tasks].
func (s *Store) Outlines(f Filter) iter.Seq2[Outline, error] {
	clauses, args := f.clauses("session", "1", "")
	return read(s, func(rows *sql.Rows) (o Outline, err error) {
		err = rows.Scan(&o.ID, &o.Project, &o.Repository, &o.Thread, moment{&o.Start}, &o.Opening, &o.ChangedNothing, &o.Intervention)
		o.Repository = knownRepository(o.Repository)
		return o, err
	}, `SELECT id, project, repository, iif(conversation = '', session, conversation), started, substr(text, 1, 2000),
		NOT files_unknown AND NOT EXISTS (SELECT 1 FROM files WHERE task = t.id AND `+inProject+`), intervention FROM tasks t`+clauses, args...)
}

// Attempt is a command that an agent ran in a task, and whose status is known.
type Attempt struct {
	Task string
	Ran
	// AfterEdit is set where the agent has edited a file since its last attempt.
	AfterEdit bool
}

// Attempts yields those of the selected tasks: task by task, and in order within each.
func (s *Store) Attempts(f Filter) iter.Seq2[Attempt, error] {
	clauses, args := f.clauses("session", "NOT e.is_inner AND (e.status >= 0 OR e.op IN ('create', 'modify', 'delete'))", ", e.seq")
	type row struct {
		task, line string
		status     *int
	}
	scan := scanInto(func(r *row) []any { return []any{&r.task, &r.line, &r.status} })
	rows := read(s, scan, `SELECT t.id, e.line, e.status FROM tasks t CROSS JOIN events e ON e.task = t.id`+clauses, args...)
	return func(yield func(Attempt, error) bool) {
		editedIn := ""
		for r, err := range rows {
			switch {
			case err != nil:
				yield(Attempt{}, err)
			case r.status == nil:
				editedIn = r.task
			case !yield(Attempt{r.task, Ran{r.line, *r.status}, editedIn == r.task}, nil):
				return
			default:
				editedIn = ""
			}
		}
	}
}

// LeftFailing returns, by task, the evidence that a selected task ended with a check that failed.
func (s *Store) LeftFailing(f Filter) (map[string]Evidence, error) {
	clauses, args := f.clauses("session", "e.fact IN ('check-failed', 'done-failed')", "")
	byTask, err := grouped(s, func(e *Evidence) []any { return []any{&e.Fact, &e.Text} },
		`SELECT t.id, e.fact, e.text FROM tasks t CROSS JOIN evidence e ON e.task = t.id`+clauses, args...)
	last := map[string]Evidence{}
	for task, evidence := range byTask {
		last[task] = evidence[len(evidence)-1]
	}
	return last, err
}
