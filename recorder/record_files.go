package recorder

import (
	"database/sql"
	"path/filepath"
	"slices"
	"time"

	"guard/interceptors"
	"guard/recorder/internal/textdiff"
	"guard/recorder/keep"
)

// maxUnattributed bounds the files kept of what others did during a task: a
// person who switches branches can change a whole repository.
const maxUnattributed = 1000

// Wrote attributes a write to the task. Call it for every write that is
// allowed, before it goes ahead: the first call for a path copies the file as
// it stands. Output is only counted.
func (r *Recorder) Wrote(w interceptors.Write) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if w.Output {
		r.task.Outputs++
		return
	}
	if name, ok := r.tree.Name(w.Path); ok {
		r.span.Wrote(w.Op, name)
		r.settleIn(2 * keep.SettleAfter)
	}
}

// BeginCommand notes that the command line of a tool call is about to run. Without
// the kernel interceptor, what changes until EndCommand is taken for its doing.
func (r *Recorder) BeginCommand(call string) {
	r.currentSpan().BeginCommand(call)
	r.repos.beginCommand(call)
}

// EndCommand notes that the tool call has returned.
func (r *Recorder) EndCommand(call string) {
	r.currentSpan().EndCommand(call)
	r.repos.endCommand(call)
}

func (r *Recorder) currentSpan() *keep.Span {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.span
}

// SnapshotReady returns a channel that is closed once the current task's first
// snapshot is taken. Writes other than Output should wait for it.
func (r *Recorder) SnapshotReady() <-chan struct{} { return r.currentSpan().Ready() }

// Changes returns what has changed so far in the open task. It asks git.
func (r *Recorder) Changes() []Change {
	return r.forAudit(r.currentSpan().Until(r.tree.Begin()))
}

func (r *Recorder) forAudit(changes []keep.Change) []Change {
	var all []Change
	for _, c := range changes {
		all = append(all, Change{
			Path: filepath.Join(r.project.Root, c.Name), Op: opBetween(c.Before, c.After), Attributed: c.Attributed, Ignored: c.Ignored,
			DuringCommand: c.DuringCommand, CheckedOut: c.CheckedOut,
			Text: func() (before, after *string) { return r.text(c.Before), r.text(c.After) },
		})
	}
	return all
}

func (r *Recorder) text(v keep.Version) *string {
	if content, ok := r.tree.Content(v); ok && v.Type == keep.File {
		return new(string(content))
	}
	return nil
}

func (r *Recorder) settleIn(delay time.Duration) {
	if !r.settling {
		r.settling = true
		time.AfterFunc(delay, r.settle)
	}
}

// settle stores the written files that have come to rest, ahead of the task's end.
func (r *Recorder) settle() {
	r.steps.Lock()
	defer r.steps.Unlock()
	r.mu.Lock()
	t, span := r.task, r.span
	r.settling = false
	r.mu.Unlock()

	changes, waiting := span.Settle()
	var files []File
	for _, c := range changes {
		files = append(files, r.fileFor(t, c))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if waiting {
		r.settleIn(4 * keep.SettleAfter)
	}
	if !t.stored && slices.ContainsFunc(files, File.differs) {
		r.saveTask(t)
	}
	if len(files) > 0 {
		r.writer.add(func(tx *sql.Tx) error { return putFiles(tx, files) })
	}
}

func (f File) differs() bool { return !f.before.Same(f.after) }

// putFiles stores changes, and forgets files that are back as they were.
func putFiles(tx *sql.Tx, files []File) error {
	statements, now := newStatements(tx), time.Now()
	for _, f := range files {
		var err error
		if f.differs() {
			err = putFile(statements, f, now)
		} else {
			err = exec(statements, `DELETE FROM files WHERE task = ? AND path = ?`, f.Task, f.Path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fileFor adds a change to what the task has already done to the file, and
// keeps the content.
func (r *Recorder) fileFor(t *running, c keep.Change) File {
	f := File{Task: t.ID, Path: c.Name, Attributed: c.Attributed, before: c.Before, after: c.After, shared: c.Shared, origin: c.Origin}
	if earlier := t.files[c.Name]; earlier.Attributed {
		f = earlier.then(f)
	}
	// With no row to name them, copies would only fill the disk.
	if !f.differs() || r.writer.hasStopped() {
		return f
	}
	if err := r.tree.Keep(f.before, f.after); err != nil {
		// Where the database has failed too, that is the greater news.
		r.writer.flush(false)
		r.fail("this session's changes cannot be undone", err)
	}
	if f.described().Skipped == "" {
		before, _ := r.tree.Content(f.before)
		after, _ := r.tree.Content(f.after)
		f.Added, f.Removed = textdiff.Count(before, after)
	}
	return f
}

// storeLateWrites stores what the agent's processes wrote after its last task.
func (r *Recorder) storeLateWrites() {
	r.mu.Lock()
	t, span, next := r.task, r.span, r.span
	if span.HasWrites() {
		next = r.tree.Begin()
		r.span = next
	}
	r.mu.Unlock()
	if next != span {
		r.storeWrites(t, span, next)
	}
}

// storeWrites adds to a task the attributed changes of a span that lay outside it.
func (r *Recorder) storeWrites(t *running, span, next *keep.Span) {
	if span.HasWrites() {
		r.storeFiles(t, slices.DeleteFunc(span.Until(next), func(c keep.Change) bool { return !c.Attributed }))
	}
}

// storeFiles adds a span's changes to a task, and stores the task with them.
func (r *Recorder) storeFiles(t *running, changes []keep.Change) {
	others := 0
	for _, c := range changes {
		c.Attributed = c.Attributed && !c.CheckedOut
		if !c.Attributed && (!c.Notable() || t.files[c.Name].Attributed || others >= maxUnattributed) {
			continue
		}
		if t.files[c.Name] = r.fileFor(t, c); c.Attributed {
			r.changed[c.Name] = true
		} else {
			others++
		}
	}
	var files []File
	added, removed, watched := 0, 0, false
	for _, f := range t.files {
		if files = append(files, f); f.Attributed {
			added, removed, watched = added+f.Added, removed+f.Removed, true
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	t.Added, t.Removed = added, removed
	if !t.stored && !watched && t.how == "" && !r.ranWithoutHooks() {
		return
	}
	r.saveTask(t)
	id := t.ID
	r.writer.add(func(tx *sql.Tx) error {
		if err := exec(tx, `UPDATE tasks SET watched = ? WHERE id = ?`, watched, id); err != nil {
			return err
		}
		if err := exec(tx, `DELETE FROM files WHERE task = ?`, id); err != nil {
			return err
		}
		return putFiles(tx, files)
	})
}
