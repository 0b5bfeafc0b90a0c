package recorder

import (
	"cmp"
	"database/sql"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

// Filter selects tasks or sessions. A field left at zero selects all. Every
// query reads through an index, so it costs no more as history grows.
type Filter struct {
	// Project is a [git.Project.ID], and stands for every clone of its repository.
	Project string
	// Since and Until bound the start: Since <= start < Until.
	Since, Until time.Time
	// Session and Task are whole ids; Task is no filter for sessions.
	Session, Task string
	// Newest turns the order round, which is oldest first.
	Newest bool
	Limit  int
}

// clauses returns what follows FROM, for a table named t. then is a further sort key.
func (f Filter) clauses(sessionColumn, condition, then string) (string, []any) {
	conditions, args := []string{condition}, []any{}
	add := func(given bool, condition string, arg ...any) {
		if given {
			conditions, args = append(conditions, condition), append(args, arg...)
		}
	}
	add(f.Project != "", "t.repository = "+repositoryOf("?"), f.Project, f.Project)
	add(!f.Since.IsZero(), "t.started >= ?", millis(f.Since))
	add(!f.Until.IsZero(), "t.started < ?", millis(f.Until))
	add(f.Session != "", "t."+sessionColumn+" = ?", f.Session)
	add(f.Task != "", "t.id = ?", f.Task)
	order := "t.started, t.rowid"
	if f.Newest {
		order = "t.started DESC, t.rowid DESC"
	}
	text := " WHERE " + strings.Join(conditions, " AND ") + " ORDER BY " + order + then
	if f.Limit > 0 {
		text += " LIMIT " + strconv.Itoa(f.Limit)
	}
	return text, args
}

// Tasks yields tasks with their files and hits, one at a time; see [Collect].
func (s *Store) Tasks(f Filter) iter.Seq2[Task, error] {
	clauses, args := f.clauses("session", "1", "")
	return read(s, scanTask, selectTasks+clauses, args...)
}

// CountTasks returns how many tasks f selects.
func (s *Store) CountTasks(f Filter) (n int, err error) {
	clauses, args := f.clauses("session", "1", "")
	err = s.db.QueryRow(`SELECT count(*) FROM (SELECT 1 FROM tasks t`+clauses+`)`, args...).Scan(&n)
	return n, s.dir.fault(err)
}

// Events yields the events of the selected tasks that a person would read: task
// by task, and in order within each.
func (s *Store) Events(f Filter) iter.Seq2[Event, error] {
	clauses, args := f.clauses("session", "NOT e.is_inner", ", e.seq")
	return read(s, scanEvent, selectEvents+clauses, args...)
}

// AllEvents is Events with the inner ones too, as a backtest needs them.
func (s *Store) AllEvents(f Filter) iter.Seq2[Event, error] {
	clauses, args := f.clauses("session", "1", ", e.seq")
	return read(s, scanEvent, selectEvents+clauses, args...)
}

// Files returns what changed during a task, attributed or not, by path. While
// the task runs, it holds the attributed files that have come to rest.
func (s *Store) Files(task string) ([]File, error) {
	files, err := Collect(read(s, scanFile, `SELECT `+fileColumns+` FROM files WHERE task = ? ORDER BY path`, task))
	if err != nil {
		return nil, err
	}
	return s.recoverFiles(task, files)
}

// Sessions yields the user's own sessions; imported tasks have none.
func (s *Store) Sessions(f Filter) iter.Seq2[Session, error] {
	clauses, args := f.clauses("id", "1", "")
	return read(s, func(rows *sql.Rows) (Session, error) {
		session, err := scanSession(rows)
		session.State = s.dir.state(session)
		return session, err
	}, selectSessions+clauses, args...)
}

// PlanSession is what one session did on a plan.
type PlanSession struct {
	ID    string
	Agent string
	Start time.Time
	// Files holds the files attributed to its tasks, sorted.
	Files []string
	// Summary is the last one that the agent gave.
	Summary string
}

// LastOnPlan returns the project's latest session on a plan that changed any file.
func (s *Store) LastOnPlan(project, plan string) (PlanSession, bool, error) {
	return s.planSession(`SELECT session FROM tasks t WHERE project = ? AND plan = ? AND plan <> ''
		AND EXISTS (SELECT 1 FROM files WHERE task = t.id AND attributed) ORDER BY started DESC LIMIT 1`, project, plan)
}

// LastToWrite returns the project's latest session that changed a file.
func (s *Store) LastToWrite(project, path string) (PlanSession, bool, error) {
	return s.planSession(`SELECT t.session FROM files f INDEXED BY files_by_path JOIN tasks t ON t.id = f.task
		WHERE +t.project = ? AND f.path = ? AND f.time > 0 AND f.attributed ORDER BY f.time DESC LIMIT 1`, project, path)
}

// planSession sums up the session whose id the query finds.
func (s *Store) planSession(query, project, key string) (PlanSession, bool, error) {
	id, found, err := first(read(s, scanOne[string], query, project, key))
	if !found {
		return PlanSession{}, false, err
	}
	last := PlanSession{ID: id}
	for task, err := range s.Tasks(Filter{Session: last.ID}) {
		if err != nil {
			return PlanSession{}, false, err
		}
		if last.Start.IsZero() {
			last.Agent, last.Start = task.Agent, task.Start
		}
		if last.Files = append(last.Files, task.Files...); task.Summary != "" {
			last.Summary = task.Summary
		}
	}
	slices.Sort(last.Files)
	last.Files = slices.Compact(last.Files)
	return last, true, nil
}

// OthersSince returns the tasks of the project's other sessions, live or not,
// that have changed a file since a time. A task that still runs has no End.
func (s *Store) OthersSince(project, session string, since time.Time) ([]Task, error) {
	return Collect(read(s, scanTask, selectTasks+
		` WHERE t.id IN (SELECT task FROM files INDEXED BY files_by_time WHERE time > 0 AND time >= ? AND attributed)
		AND +t.project = ? AND t.session <> ? ORDER BY t.started`, millis(since), project, session))
}

// Hits returns the rules that the event met.
func (e Event) Hits() []Hit {
	var hits []Hit
	for _, m := range e.Matches {
		if m.Decision == policy.Allow {
			continue
		}
		hit := Hit{
			Rule: m.Rule, Decision: m.Decision, Subject: m.Subject, Why: m.Why, Instead: m.Instead, Source: m.Source,
			Interceptor: e.Interceptor, Time: e.Time, Targets: m.Targets,
		}
		if m.Decision.Stops() {
			hit.Answer = cmp.Or(Answer(m.Answer), e.Answer)
		}
		hits = append(hits, hit)
	}
	return hits
}

// Command returns a Run's line, or its argv as it would be typed.
func (e Event) Command() string {
	if e.Line != "" {
		return e.Line
	}
	return shell.Join(e.Argv)
}
