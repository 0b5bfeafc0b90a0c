package recorder

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
	"guard/interceptors/git"
	"guard/recorder/internal/database"
	"guard/recorder/internal/textdiff"
	"guard/recorder/keep"
)

const (
	// editWindow is how long after a task an edit still counts as mending it.
	editWindow = 12 * time.Hour
	// maxFollowed bounds the files of one task that are looked at again.
	maxFollowed = 200
)

// noticeEdits looks, at a prompt, for what a person has done to the files of the
// tasks before it.
func (r *Recorder) noticeEdits(span *keep.Span) {
	project, dir := r.project, r.dir
	look := func(name string) (keep.Version, []byte) {
		v := span.AtStart(name)
		content, _ := r.content(name, v)
		return v, content
	}
	session, prompted := r.id, time.Now()
	r.writer.add(func(tx *database.Tx) {
		tasks, err := watchedTasks(tx, project.ID())
		tx.Fail(err)
		for _, t := range tasks {
			// Another live session's next prompt is still to come.
			if t.Root == project.Root && (t.Session == session || !dir.running(t.Session)) {
				dir.findEdits(tx, t, prompted, look)
				unwatch(tx, t.ID)
			}
		}
	})
}

// watchedTasks returns the tasks that have had no next prompt yet; all, for no project.
func watchedTasks(q database.Querier, project string) ([]Task, error) {
	scan := scanInto(func(t *Task) []any {
		return []any{&t.ID, &t.Session, &t.Root, &t.Branch, moment{&t.Start}, moment{&t.End}}
	})
	return Collect(stream(q, scan, `SELECT id, session, root, branch, started, ended FROM tasks INDEXED BY tasks_watched
		WHERE watched AND ended > 0 AND (?1 = '' OR repository = `+repositoryOf("?1")+`)`, project))
}

func unwatch(tx *database.Tx, task string) {
	tx.Exec(`UPDATE tasks SET watched = 0 WHERE id = ?`, task)
}

// looker returns a file's version and content.
type looker func(name string) (keep.Version, []byte)

// findEdits compares a task's files with how look finds them. A change after
// until is the next task's.
func (d dataDir) findEdits(tx *database.Tx, t Task, until time.Time, look looker) {
	// On another branch, or with the folder gone, every file may differ.
	project := git.Find(t.Root)
	if project.Root != t.Root || branchOf(project) != t.Branch {
		return
	}
	files, err := Collect(stream(tx, scanFile, `SELECT `+fileColumns+` FROM files WHERE task = ? AND `+inProject+` LIMIT ?`,
		t.ID, maxFollowed))
	tx.Fail(err)
	var committed time.Time
	tx.Get([]any{moment{&committed}}, `SELECT max(time) FROM evidence WHERE task = ? AND fact = ?`, t.ID, Committed)
	var edits []laterEdit
	for _, f := range files {
		edit, _ := mounts.Reach(t.Root, filepath.Join(t.Root, f.Path), func() *laterEdit {
			now, content := look(f.Path)
			// What follows the commit of its work is new work, even where that commit has since been amended.
			afterCommit := !committed.IsZero() && (!now.Exists() || now.ChangedAt().After(committed))
			if edit := (laterEdit{f, now, content}); !afterCommit && d.changedByHand(t, edit, until) {
				return &edit
			}
			return nil
		})
		if edit == nil {
			continue
		}
		var byAgent bool
		tx.Get([]any{&byAgent}, `SELECT EXISTS (SELECT 1 FROM files INDEXED BY files_by_path WHERE time > 0 AND time >= ?
			AND path = ? AND new = ? AND attributed AND task <> ?)`, millis(t.Start), f.Path, asJSON(&edit.now), t.ID)
		if !byAgent {
			edits = append(edits, *edit)
		}
	}
	// What was found at an earlier look may have been put back, as by git stash pop.
	replaceEvidence(tx, t.ID, []Fact{Edited, Reverted}, editEvidence(d.withoutGits(project, t, edits), len(files))...)
}

// editEvidence says what a person's edits to some of a task's files come to.
func editEvidence(edits []laterEdit, files int) []Evidence {
	switch {
	case len(edits) == 0:
		return nil
	case len(edits) == files && !slices.ContainsFunc(edits, func(e laterEdit) bool { return !e.now.Same(e.before) }):
		return []Evidence{{Fact: Reverted, Text: "its changes were taken back by hand"}}
	}
	text := "a person changed " + edits[0].Path
	if len(edits) > 1 {
		text += fmt.Sprintf(" and %d more of its files", len(edits)-1)
	}
	return []Evidence{{Fact: Edited, Text: text + " before the next prompt"}}
}

// changedByHand reports whether a file has changed since the task, in more than
// layout, and not under a process that still writes it.
func (d dataDir) changedByHand(t Task, f laterEdit, until time.Time) bool {
	if f.Skipped != "" {
		return false
	}
	path, now := filepath.Join(t.Root, f.Path), f.now
	changedAt := now.ChangedAt()
	if !now.Exists() {
		changedAt = until
	}
	if now.Same(f.after) || changedAt.After(until) || changedAt.After(t.End.Add(editWindow)) {
		return false
	}
	if open, _ := files.HasWriter(path); open && now.Same(keep.Stat(path)) {
		return false
	}
	left, err := d.kept().Text(f.after)
	return err == nil && (now.Exists() != f.after.Exists() || !textdiff.SameButForLayout(left, f.content))
}
