package recorder

import (
	"path/filepath"
	"slices"
	"time"

	"guard/interceptors"
	"guard/recorder/internal/database"
	"guard/recorder/internal/textdiff"
	"guard/recorder/keep"
)

// maxUnattributed bounds the files kept of what others did during a task: a
// person who switches branches can change a whole repository.
const maxUnattributed = 1000

// Wrote attributes a write to the task. Call it for every write that is
// allowed, before it goes ahead: the first call for a path copies the file as
// it stands. Output is only counted.
func (r *Recorder) Wrote(w interceptors.Write, by Cause) {
	if w.Output {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.task.Outputs++
	} else if name, ok := r.tree.Name(w.Path); ok {
		// What must not be lost has been through Keep. The task's end tells of the rest.
		_ = r.announce(keep.Announcement{Op: w.Op, Name: name, Command: r.command(by), ByGit: by.ByGit, Witness: by.Witness})
	}
}

// MovesWork notes that the file at path, a person's, is about to be moved.
func (r *Recorder) MovesWork(path string) { r.currentSpan().ExpectWork(path) }

// BeginCommand notes that the command line of a tool call is about to run. Without
// the kernel interceptor, what changes until EndCommand is taken for its doing.
func (r *Recorder) BeginCommand(call, line string) {
	line = r.command(Cause{Command: line})
	if !r.tree.Exact {
		r.steps.Lock()
		defer r.steps.Unlock()
		span := r.currentSpan()
		span.BeginCommand(call, line)
		r.tree.Release(span)
	}
	r.repos.beginCommand(call, line)
}

// BeginReading is BeginCommand for a line that changes no file, and so needs no snapshot.
func (r *Recorder) BeginReading(call string) { r.repos.beginCommand(call, "") }

// EndCommand notes that the tool call has returned. Without the kernel interceptor it returns what changed meanwhile.
func (r *Recorder) EndCommand(call string) []Change {
	defer r.repos.endCommand(call)
	if r.tree.Exact {
		return nil
	}
	r.steps.Lock()
	defer r.steps.Unlock()
	return r.forAudit(r.currentSpan().EndCommand(call))
}

// Returned notes that any tool call has returned, and so has written all that it will.
func (r *Recorder) Returned() { r.currentSpan().Returned() }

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
	return r.forAudit(r.currentSpan().Until(r.tree.Probe()))
}

func (r *Recorder) forAudit(changes []keep.Change) []Change {
	var all []Change
	for _, c := range changes {
		if c.Unseen || c.OnlyAtStake && !filepath.IsLocal(c.Name) {
			continue
		}
		all = append(all, Change{
			Path: filepath.Join(r.project.Root, c.Name), Op: opBetween(c.Before.Exists(), c.After.Exists()), Attributed: c.Attributed,
			Ignored: c.Ignored, DuringCommand: c.DuringCommand, CheckedOut: c.CheckedOut, Older: c.Origin != "",
			Text: func() (before, after *string) { return r.text(c.Name, c.Before), r.text(c.Name, c.After) },
		})
	}
	return all
}

func (r *Recorder) text(name string, v keep.Version) *string {
	if content, ok := r.content(name, v); ok && v.Type == keep.File {
		return new(string(content))
	}
	return nil
}

// content reads a version from its copy, or from the file where the copy has been let go.
func (r *Recorder) content(name string, v keep.Version) ([]byte, bool) {
	if content, ok := r.tree.Content(v); ok || v.Hash == "" || v.Sealed {
		return content, ok
	}
	now, content := keep.Read(r.project.Root, name)
	return content, now.Hash == v.Hash && !now.Sealed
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
		if !t.survivors {
			files = append(files, r.fileFor(t, c))
		}
	}
	r.tree.Release(span)
	r.mu.Lock()
	defer r.mu.Unlock()
	if waiting {
		r.settleIn(4 * keep.SettleAfter)
	}
	if !t.stored && slices.ContainsFunc(files, File.differs) {
		r.saveTask(t)
	}
	if len(files) > 0 {
		r.writer.add(func(tx *database.Tx) { putFiles(tx, files) })
	}
}

func (f File) differs() bool { return !f.before.Same(f.after) }

// putFiles stores changes, and forgets files that are back as they were.
func putFiles(tx *database.Tx, files []File) {
	now := time.Now()
	for _, f := range files {
		if f.differs() {
			putFile(tx, f, now)
		} else {
			tx.Exec(`DELETE FROM files WHERE task = ? AND path = ?`, f.Task, f.Path)
		}
	}
}

// fileFor adds a change to what the task has already done to the file.
func (r *Recorder) fileFor(t *running, c keep.Change) File {
	f := File{
		Task: t.ID, Path: c.Name, Attributed: c.Attributed, Inferred: c.Inferred,
		before: c.Before, after: c.After, shared: c.Shared, origin: c.Origin,
	}
	if earlier := t.files[c.Name]; earlier.Attributed {
		f = earlier.then(f)
	}
	if f.differs() && f.described().Skipped == "" && !f.before.Sealed && !f.after.Sealed {
		before, hasBefore := r.tree.Content(f.before)
		after, hasAfter := r.tree.Content(f.after)
		if hasBefore == f.before.Exists() && hasAfter == f.after.Exists() {
			f.Added, f.Removed = textdiff.Count(before, after)
		}
		f.secrets = placesOf(r.secrets.Known(), before, after)
	}
	return f
}

// storeLateWrites stores what the agent's processes wrote after its last task.
func (r *Recorder) storeLateWrites() {
	r.mu.Lock()
	t, span, next := r.task, r.span, r.span
	if span.HasWrites() {
		next = r.tree.Begin(t.ID)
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
		r.storeFiles(t, slices.DeleteFunc(span.End(next), func(c keep.Change) bool { return !c.Attributed }))
	}
}

// storeFiles adds a span's changes to a task, and stores the task with them.
func (r *Recorder) storeFiles(t *running, changes []keep.Change) {
	if t.survivors {
		return
	}
	others := 0
	for _, c := range changes {
		c.Attributed, c.Inferred = (c.Attributed || c.Inferred) && !c.CheckedOut, c.Inferred && !c.CheckedOut
		if !c.Attributed && (!c.Notable() || t.files[c.Name].Attributed || others >= maxUnattributed) {
			continue
		}
		if t.files[c.Name] = r.fileFor(t, r.keepChange(t, c)); c.Attributed {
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
	r.writer.add(func(tx *database.Tx) {
		tx.Exec(`UPDATE tasks SET watched = ? WHERE id = ?`, watched, id)
		tx.Exec(`DELETE FROM files WHERE task = ?`, id)
		putFiles(tx, files)
	})
}
