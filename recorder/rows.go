package recorder

import (
	"database/sql"
	"time"

	"guard/interceptors"
	"guard/recorder/internal/database"
)

// This file pairs each table's columns with the fields of its type.

const sessionColumns = `id, agent, command, project, root, dir, branch, role, plan, interceptors, hooks_fired, briefed,
	instructions_version, policy_version, started, ended, exit, receipt, conversation`

// putSession updates a row in place, which spares columns that a later guard has added.
func putSession(tx *database.Tx, s Session) {
	tx.Exec(`INSERT INTO sessions (`+sessionColumns+`) VALUES (`+marks(sessionColumns)+`) ON CONFLICT (id) DO UPDATE SET
		hooks_fired = excluded.hooks_fired, ended = excluded.ended, exit = excluded.exit, receipt = excluded.receipt,
		conversation = excluded.conversation, briefed = excluded.briefed`,
		s.ID, s.Agent, asJSON(&s.Command), s.ProjectID, s.Root, s.Dir, s.Branch, s.Role, s.Plan, asJSON(&s.Interceptors), s.HooksFired, s.Briefed,
		s.InstructionsVersion, s.PolicyVersion, millis(s.Start), millis(s.End), asJSON(&s.Exit), string(s.Receipt), s.Conversation)
}

const selectSessions = `SELECT ` + sessionColumns + `,
	(SELECT count(*) FROM tasks WHERE session = t.id),
	(SELECT count(DISTINCT path) FROM files WHERE attributed AND task IN (SELECT id FROM tasks WHERE session = t.id)),
	(SELECT count(*) FROM events WHERE verdict <> 'allow' AND refused AND task IN (SELECT id FROM tasks WHERE session = t.id)),
	coalesce((SELECT text FROM tasks WHERE session = t.id ORDER BY started LIMIT 1), '')
	FROM sessions t`

func scanSession(rows *sql.Rows) (Session, error) {
	s := Session{Interceptors: []interceptors.Interceptor{}}
	err := rows.Scan(&s.ID, &s.Agent, asJSON(&s.Command), &s.ProjectID, &s.Root, &s.Dir, &s.Branch, &s.Role, &s.Plan,
		asJSON(&s.Interceptors), &s.HooksFired, &s.Briefed, &s.InstructionsVersion, &s.PolicyVersion,
		moment{&s.Start}, moment{&s.End}, asJSON(&s.Exit), asJSON(&s.Receipt), &s.Conversation, &s.Tasks, &s.Files, &s.Refusals, &s.Title)
	return s, err
}

const taskColumns = `id, session, agent, project, root, person, kind, started, ended, waited_ms, branch, role, plan,
	lines_added, lines_removed, output_writes, tokens_input, tokens_output, tokens_cached,
	instructions_version, policy_version, result, intervention, imported, text, summary, conversation, models, files_unknown, repository`

// putTask stores a task without its files and hits. A row that is there keeps
// its result and intervention, and a kind that a person has marked.
func putTask(tx *database.Tx, t Task, imported string) {
	tx.Exec(`INSERT INTO tasks (`+taskColumns+`) VALUES (`+marks(taskColumns)+`) ON CONFLICT (id) DO UPDATE SET
		kind = coalesce(marked_kind, excluded.kind), text = excluded.text,
		started = excluded.started, ended = excluded.ended, waited_ms = excluded.waited_ms, branch = excluded.branch,
		lines_added = excluded.lines_added, lines_removed = excluded.lines_removed, output_writes = excluded.output_writes,
		tokens_input = excluded.tokens_input, tokens_output = excluded.tokens_output, tokens_cached = excluded.tokens_cached,
		summary = excluded.summary, conversation = excluded.conversation, models = excluded.models`,
		t.ID, t.Session, t.Agent, t.Project, t.Root, t.Person, t.Kind, millis(t.Start), millis(t.End), t.WaitedMS, t.Branch, t.Role, t.Plan,
		t.Added, t.Removed, t.Outputs, t.Tokens.Input, t.Tokens.Output, t.Tokens.Cached,
		t.InstructionsVersion, t.PolicyVersion, t.Result, t.Intervention, imported, t.Text, t.Summary, t.Conversation, asJSON(&t.Models),
		t.FilesUnknown, t.Repository)
}

const selectTasks = `SELECT ` + taskColumns + `,
	(SELECT json_group_array(path) FROM files WHERE task = t.id AND attributed),
	(SELECT json_group_array(json_object('time', time, 'interceptor', interceptor, 'answer', answer, 'matches', json(matches)) ORDER BY seq)
		FROM events WHERE task = t.id AND verdict <> 'allow' AND matches <> '')
	FROM tasks t`

func scanTask(rows *sql.Rows) (Task, error) {
	t := Task{Hits: []Hit{}}
	var imported string
	var events []struct {
		Time        int64
		Interceptor interceptors.Interceptor
		Answer      Answer
		Matches     []interceptors.Match
	}
	err := rows.Scan(&t.ID, &t.Session, &t.Agent, &t.Project, &t.Root, &t.Person, &t.Kind, moment{&t.Start}, moment{&t.End}, &t.WaitedMS,
		&t.Branch, &t.Role, &t.Plan, &t.Added, &t.Removed, &t.Outputs, &t.Tokens.Input, &t.Tokens.Output, &t.Tokens.Cached,
		&t.InstructionsVersion, &t.PolicyVersion, &t.Result, &t.Intervention, &imported, &t.Text, &t.Summary, &t.Conversation,
		asJSON(&t.Models), &t.FilesUnknown, &t.Repository, asJSON(&t.Files), asJSON(&events))
	t.Repository = knownRepository(t.Repository)
	t.Imported = imported != ""
	for _, e := range events {
		t.Hits = append(t.Hits, Event{Time: fromMillis(e.Time), Interceptor: e.Interceptor, Answer: e.Answer, Matches: e.Matches}.Hits()...)
	}
	return t, err
}

const eventColumns = `task, time, interceptor, op, verdict, answer, is_inner, count, recursive, subagent,
	dir, path, moved_from, matches, line, argv, under, note, status`

func putEvent(tx *database.Tx, e Event, seq int) {
	rule := ""
	if len(e.Matches) > 0 {
		rule = e.Matches[0].Rule
	}
	tx.Exec(`INSERT INTO events (seq, rule, refused, `+eventColumns+`) VALUES (?, ?, ?, `+marks(eventColumns)+`)`,
		seq, rule, e.Refused(), e.Task, millis(e.Time), e.Interceptor, e.Op, e.Decision, e.Answer, e.Inner, e.Count, e.Recursive, e.Subagent,
		e.Dir, e.Path, e.From, asJSON(&e.Matches), e.Line, asJSON(&e.Argv), asJSON(&e.Under), e.Note, e.Status)
}

// CROSS JOIN makes SQLite start from the tasks, which have the indexes.
const selectEvents = `SELECT t.session, ` + eventColumns + ` FROM tasks t CROSS JOIN events e ON e.task = t.id`

func scanEvent(rows *sql.Rows) (e Event, err error) {
	err = rows.Scan(&e.Session, &e.Task, moment{&e.Time}, &e.Interceptor, &e.Op, &e.Decision, &e.Answer,
		&e.Inner, &e.Count, &e.Recursive, &e.Subagent,
		&e.Dir, &e.Path, &e.From, asJSON(&e.Matches), &e.Line, asJSON(&e.Argv), asJSON(&e.Under), &e.Note, &e.Status)
	return e, err
}

// inProject is the condition for a task's own change to a file of its project.
const inProject = `attributed AND path NOT LIKE '../%' AND path NOT LIKE '/%'`

const fileColumns = `task, path, attributed, shared, added, removed, old, new, origin, inferred, secrets`

// putFile stores a file's change, as seen at a time; an imported one has none.
func putFile(tx *database.Tx, f File, at time.Time) {
	tx.Exec(`INSERT OR REPLACE INTO files (time, `+fileColumns+`) VALUES (?, `+marks(fileColumns)+`)`,
		millis(at), f.Task, f.Path, f.Attributed, f.shared, f.Added, f.Removed, asJSON(&f.before), asJSON(&f.after), f.origin, f.Inferred,
		asJSON(&f.secrets))
}

func scanFile(rows *sql.Rows) (f File, err error) {
	err = rows.Scan(&f.Task, &f.Path, &f.Attributed, &f.shared, &f.Added, &f.Removed, asJSON(&f.before),
		asJSON(&f.after), &f.origin, &f.Inferred, asJSON(&f.secrets))
	return f.described(), err
}
