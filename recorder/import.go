package recorder

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"guard/interceptors"
	"guard/interceptors/hints"
	"guard/recorder/internal/database"
	"guard/recorder/redact"
)

const (
	maxImportLine = 16 << 20
	// importBatch keeps each transaction short, since live sessions wait for it.
	importBatch = 500
)

// Import brings in tasks from exports. Every line is checked before any is
// stored, and meanwhile waits in a temporary file, so memory stays constant.
type Import struct {
	// Person and Project stand in where a line names none.
	Person, Project string
	// Secrets masks the tasks' texts.
	Secrets redact.Redactor
	// Progress, if set, is told the number of tasks read and stored so far.
	Progress func(read, stored int)

	store *Store
	file  *os.File
	spool *bufio.Writer
	tasks *json.Encoder
	read  int
}

// Imported counts what an import did.
type Imported struct {
	Added int `json:"added"`
	// Updated counts tasks that were imported before and have changed since.
	Updated int `json:"updated"`
	Known   int `json:"known"`
	// Elsewhere counts the tasks, new or not, of repositories other than that of Import.Project.
	Elsewhere int `json:"elsewhere"`
}

// spooled is a checked task, with the digest of its line.
type spooled struct {
	Task   Task
	Digest string
}

// NewImport begins an import. Call Read for each file, then Commit, and Close.
func (s *Store) NewImport() (*Import, error) {
	file, err := os.CreateTemp(string(s.dir), ".import")
	if err != nil {
		return nil, err
	}
	spool := bufio.NewWriter(file)
	return &Import{store: s, file: file, spool: spool, tasks: json.NewEncoder(spool)}, os.Remove(file.Name())
}

// Close lets go of the temporary file.
func (im *Import) Close() error { return im.file.Close() }

// Read checks one export. Its errors begin with name and the line's number.
func (im *Import) Read(name string, from io.Reader) error {
	lines, number := bufio.NewScanner(from), 1
	lines.Buffer(nil, maxImportLine)
	for ; lines.Scan(); number++ {
		// A mark may stand on any line, where several files were joined with cat.
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		t, err := parseTask(line)
		if err != nil {
			return badLine(name, number, err)
		}
		t = t.redacted(im.Secrets)
		t.Person = cmp.Or(t.Person, im.Person)
		// The digest leaves out a project that only the importer's place gave.
		digest := t.digest()
		t.FilesUnknown = t.FilesUnknown || t.Files == nil
		// Ids that sort by time keep a large import's writes close together.
		t.ID, t.Project = cmp.Or(t.ID, fmt.Sprintf("%09x%s", t.Start.Unix(), digest[:16])), cmp.Or(t.Project, im.Project)
		if err := im.tasks.Encode(spooled{t, digest}); err != nil {
			return err
		}
		if im.read++; im.Progress != nil {
			im.Progress(im.read, 0)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return badLine(name, number, errors.New("it is longer than 16 MiB"))
	}
	return lines.Err()
}

func badLine(name string, number int, cause error) error {
	return hints.Add(fmt.Errorf("%s:%d: %w", name, number, cause), fmt.Sprintf("nothing was imported; mend line %d and import again", number))
}

// Commit stores what was read. Doing so twice changes nothing, so an import that
// is interrupted can be run again.
func (im *Import) Commit() (Imported, error) {
	var done Imported
	if err := im.spool.Flush(); err != nil {
		return done, err
	}
	tasks := json.NewDecoder(bufio.NewReader(io.NewSectionReader(im.file, 0, 1<<62)))
	for stored := 0; stored < im.read; {
		// Decoding outside the transaction gives waiting sessions their turn.
		batch := make([]spooled, min(importBatch, im.read-stored))
		for i := range batch {
			if err := tasks.Decode(&batch[i]); err != nil {
				return done, err
			}
		}
		if err := im.store.update(func(tx *database.Tx) { im.mergeTasks(tx, batch, &done) }); err != nil {
			return done, err
		}
		if stored += len(batch); im.Progress != nil {
			im.Progress(im.read, stored)
		}
	}
	return done, nil
}

func (im *Import) mergeTasks(tx *database.Tx, batch []spooled, done *Imported) {
	const lookUp = `SELECT imported, started FROM tasks WHERE id = ?`
	repositories := importedRepositories{tx, map[string]string{}}
	here := repositories.of(Task{Project: im.Project})
	for _, in := range batch {
		t := in.Task
		if t.Repository = repositories.of(t); t.Repository != here {
			done.Elsewhere++
		}
		var digest string
		var started int64
		known := tx.Get([]any{&digest, &started}, lookUp, t.ID)
		if known && started != millis(t.Start) {
			// Two people have each numbered their tasks from 1.
			t.ID += "-" + in.Digest[:8]
			known = tx.Get([]any{&digest, &started}, lookUp, t.ID)
		}
		switch {
		case !known:
			done.Added++
			putImported(tx, t, in.Digest)
		case digest == "" || digest == in.Digest:
			done.Known++
		default:
			done.Updated++
			replaceImported(tx, t, in.Digest)
		}
	}
}

// replaceImported stores a later export of a task, and keeps what a person has marked here.
func replaceImported(tx *database.Tx, t Task, digest string) {
	var m Mark
	tx.Get([]any{&m.Result, &m.Kind, &m.Intervention},
		`SELECT coalesce(marked_result, ''), coalesce(marked_kind, ''), marked_intervention FROM tasks WHERE id = ?`, t.ID)
	deleteTask(tx, t.ID)
	putImported(tx, t, digest)
	putMark(tx, t.ID, m)
}

func putImported(tx *database.Tx, t Task, digest string) {
	for _, path := range t.Files {
		putFile(tx, File{Task: t.ID, Path: path, Attributed: true}, time.Time{})
	}
	for i, e := range eventsOf(t) {
		putEvent(tx, e, i+1)
	}
	putTask(tx, t, digest)
}

// eventsOf gives a task's hits back their events. Neighbours that nothing tells
// apart share one.
func eventsOf(t Task) []Event {
	var events []Event
	for i, hit := range t.Hits {
		if i == 0 || !sameEvent(t.Hits[i-1], hit) {
			events = append(events, Event{Task: t.ID, Time: hit.Time, Interceptor: hit.Interceptor, Decision: hit.Decision,
				Answer: hit.Answer, Count: 1})
		}
		e := &events[len(events)-1]
		e.Matches = append(e.Matches, interceptors.Match{
			Rule: hit.Rule, Decision: hit.Decision, Subject: hit.Subject, Why: hit.Why, Instead: hit.Instead, Source: hit.Source,
		})
	}
	return events
}

func sameEvent(a, b Hit) bool {
	return a.Time.Equal(b.Time) && a.Interceptor == b.Interceptor && a.Decision == b.Decision && a.Answer == b.Answer
}
