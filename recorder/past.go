package recorder

import (
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"

	"guard/interceptors"
	"guard/recorder/internal/database"
	"guard/recorder/redact"
)

// This file stores what recorder/history has read in the agents' own logs.

// PastSession is a conversation that an agent had without guard.
type PastSession struct {
	Agent, Conversation string
	Project, Root, Dir  string
	Tasks               []PastTask
	// Logs holds what it was read from.
	Logs []Log
}

// PastCount counts what an import of history did.
type PastCount struct {
	Sessions int `json:"sessions"`
	Added    int `json:"added"`
	// Updated counts the tasks that have grown since they were imported.
	Updated int `json:"updated"`
	// Recorded and Pruned count the tasks that were left out: guard saw them itself, or a prune has covered their time.
	Recorded int `json:"recorded_by_guard"`
	Pruned   int `json:"pruned"`

	// The rest is of the tasks that were added or updated.

	Commands   int       `json:"commands"`
	Edits      int       `json:"edits"`
	Rejections int       `json:"rejections"`
	Interrupts int       `json:"interrupts"`
	Requests   int       `json:"requests"`
	Tokens     Tokens    `json:"tokens"`
	First      time.Time `json:"first,omitzero"`
	Last       time.Time `json:"last,omitzero"`
}

// PastImport stores conversations one at a time.
type PastImport struct {
	store         *Store
	recordPrompts bool
	again         bool
	// recorded is read when the first conversation needs it.
	recorded []recordedSpan
	secrets  map[string]redact.Redactor
}

// NewPastImport begins an import of history. With again, it stores every task afresh, pruned ones too.
func (s *Store) NewPastImport(recordPrompts, again bool) *PastImport {
	return &PastImport{store: s, recordPrompts: recordPrompts, again: again, secrets: map[string]redact.Redactor{}}
}

// FromHistory reports whether the session was read from an agent's log.
func (s Session) FromHistory() bool { return slices.Contains(s.Interceptors, interceptors.Log) }

// fromHistory is [Session.FromHistory] in SQL.
const fromHistory = `interceptors = '["log"]'`

func (im *PastImport) secretsOf(s PastSession) redact.Redactor {
	root := s.Root
	if _, err := os.Stat(root); err != nil {
		root = s.Project
	}
	if !filepath.IsAbs(root) {
		root = ""
	}
	if _, known := im.secrets[root]; !known {
		im.secrets[root] = redact.ForProject(root, os.Environ())
	}
	return im.secrets[root]
}

// Add stores a conversation's new and grown tasks in one transaction, and returns their ids.
func (im *PastImport) Add(s PastSession, count *PastCount) (stored []string, err error) {
	secrets := im.secretsOf(s)
	recorded, err := im.recordedTasks(s, secrets)
	if err != nil {
		return nil, im.store.dir.fault(err)
	}
	// Redacting comes before the transaction, for which live sessions wait.
	var tasks []pastRows
	for i, t := range s.Tasks {
		if recorded[i] {
			count.Recorded++
			continue
		}
		rows := t.rows(s, secrets, im.recordPrompts)
		if i+1 < len(s.Tasks) {
			rows.evidence = append(rows.evidence, correctionEvidence(s.Tasks[i+1].Prompt)...)
		}
		tasks = append(tasks, rows)
	}
	err = im.store.update(func(tx *database.Tx) {
		w := pastWriter{PastImport: im, PastSession: s, tx: tx, count: count}
		for _, t := range tasks {
			if w.put(t); tx.Failed() {
				return
			}
		}
		if stored = w.stored; len(stored) > 0 {
			count.Sessions++
			tx.Exec(`DELETE FROM reconciled WHERE project = ?`, historyOf+s.Project)
		}
		putLogs(tx, s.Agent, s.Logs, true)
	})
	return stored, err
}

// pastWriter writes one conversation.
type pastWriter struct {
	*PastImport
	PastSession
	tx     *database.Tx
	count  *PastCount
	stored []string
}

func (w *pastWriter) put(t pastRows) {
	var id, session, conversation string
	var digest, size int64
	known := w.tx.Get([]any{&id, &session, &conversation, &digest, &size},
		`SELECT id, session, conversation, digest, size FROM turns JOIN tasks ON id = task WHERE turns.agent = ? AND turn = ?`, w.Agent, t.turn)
	switch {
	case !known && !w.again && w.wasPruned(t.Task):
		w.count.Pruned++
		return
	case !known:
		id, session = w.place(t.Task)
		w.count.Added++
	// A fork has copies of its parent's turns. Whichever is read first has the task, and the fuller copy fills it.
	case conversation != w.Conversation && t.size() <= size, t.size() < size && !w.again, t.digest() == digest && !w.again:
		return
	default:
		w.count.Updated++
		t.Conversation = conversation
		deleteFrom(w.tx, `task = ?`, id, "events", "files", "checks")
		w.tx.Exec(`DELETE FROM evidence WHERE task = ? AND fact <> 'marked'`, id)
	}
	digest = t.digest()
	t.ID, t.Session = id, session
	w.count.add(t)
	w.stored = append(w.stored, id)
	t.put(w.tx)
	w.tx.Exec(`INSERT OR REPLACE INTO turns (agent, turn, task, digest, size) VALUES (?, ?, ?, ?, ?)`, w.Agent, t.turn, id, digest, t.size())
	w.tx.Exec(`UPDATE sessions SET started = min(started, ?), ended = max(ended, ?) WHERE id = ?`, millis(t.Start), millis(t.End), session)
}

func (w *pastWriter) wasPruned(t Task) (pruned bool) {
	w.tx.Get([]any{&pruned}, `SELECT EXISTS (SELECT 1 FROM prunes WHERE project IN ('', ?) AND until > ?)`, t.Project, millis(t.Start))
	return pruned
}

// place returns the id for a new task, in its conversation's session, which it makes if need be.
func (w *pastWriter) place(t Task) (id, session string) {
	var tasks int
	if !w.tx.Get([]any{&session, &tasks}, `SELECT s.id, (SELECT count(*) FROM tasks WHERE session = s.id)
		FROM tasks t JOIN sessions s ON s.id = t.session
		WHERE t.conversation <> '' AND t.conversation = ? AND s.agent = ? AND `+fromHistory+` LIMIT 1`, w.Conversation, w.Agent) {
		session = pastID(w.Agent, w.Conversation, t.Start)
		putSession(w.tx, Session{
			ID: session, Agent: w.Agent, Command: []string{w.Agent}, Conversation: w.Conversation,
			Interceptors: []interceptors.Interceptor{interceptors.Log},
			ProjectID:    w.Project, Root: w.Root, Dir: w.Dir, Branch: t.Branch, Start: t.Start, End: t.End, Exit: &Exit{},
		})
	}
	return taskID(session, tasks+1), session
}

// pastID is like [NewID] at a conversation's start, and the same on every machine, so that exports of it do not double.
func pastID(agent, conversation string, start time.Time) string {
	sum := sha256.Sum256([]byte(agent + " " + conversation))
	id := uuid.UUID(sum[:16])
	copy(id[:6], binary.BigEndian.AppendUint64(nil, uint64(start.UnixMilli()))[2:])
	id[6], id[8] = id[6]&0x0f|0x70, id[8]&0x3f|0x80
	return id.String()
}

func (c *PastCount) add(t pastRows) {
	for _, e := range t.events {
		switch {
		case e.Answer == No:
			c.Rejections++
		case e.Op == interceptors.Run:
			c.Commands++
		default:
			c.Edits++
		}
	}
	if slices.ContainsFunc(t.evidence, func(e Evidence) bool { return e.Fact == TurnInterrupted }) {
		c.Interrupts++
	}
	for _, use := range t.Models {
		c.Requests += use.Requests
	}
	if c.Tokens = c.Tokens.Plus(t.Tokens); c.First.IsZero() || t.Start.Before(c.First) {
		c.First = t.Start
	}
	if t.Start.After(c.Last) {
		c.Last = t.Start
	}
}

// notePrune keeps what was pruned from coming back out of the agents' logs.
func (s *Store) notePrune(project string, before time.Time) error {
	return s.exec(`INSERT INTO prunes (project, until) VALUES (?, ?) ON CONFLICT DO UPDATE SET until = max(until, excluded.until)`,
		project, millis(before))
}
