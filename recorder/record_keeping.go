package recorder

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/engine/witness"
	"guard/interceptors/git"
	"guard/interceptors/wording"
	"guard/recorder/keep"
)

// maxCommand bounds a command as the journal holds it, once for each file.
const maxCommand = 200

// Cause is what is about to destroy or write files.
type Cause struct {
	Command string
	// Alone is set where no file that it deletes can be written, unseen, before it goes.
	Alone bool
	// ByGit is set for a step of a git command.
	ByGit bool
	// Witness is the kernel interceptor's. Without it, any change to a written file costs a copy there.
	Witness *witness.Witness
}

// Unkept is a person's work of which guard has no copy.
type Unkept struct {
	// Path is that of a file or a repository.
	Path string
	Size int64
	Why  error
}

func (r *Recorder) command(by Cause) string {
	r.secrets.LearnFrom(by.Command)
	return wording.Shorten(r.secrets.Text(by.Command), maxCommand)
}

// personsEntry begins an entry for a person's work that the latest task puts at stake.
func (r *Recorder) personsEntry() keep.Entry {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.tree.Entry(r.task.ID, ".", interceptors.Person)
}

// Unkeepable says beforehand which of a person's files [Recorder.Keep] would find no room for.
func (r *Recorder) Unkeepable(stakes []interceptors.Stake) (unkept []Unkept) {
	span, need := r.currentSpan(), r.personsEntry()
	for _, stake := range stakes {
		name, _ := r.tree.Name(stake.Path)
		if now := keep.Stat(stake.Path); stake.Owner >= interceptors.Person && now.Exists() && span.WouldKeep(name, now) {
			unkept = append(unkept, Unkept{stake.Path, now.Size(), keep.ErrFull})
			need.Size += now.Size()
		}
	}
	if len(unkept) == 0 {
		return nil
	}
	// Keep takes the smallest first, so those that do not fit are the largest.
	slices.SortStableFunc(unkept, func(a, b Unkept) int { return int(a.Size - b.Size) })
	room, err := r.tree.Store.Room(need)
	if err != nil {
		for i := range unkept {
			unkept[i].Why = err
		}
		return unkept
	}
	return slices.DeleteFunc(unkept, func(u Unkept) bool {
		fits := u.Size <= room
		if fits {
			room -= u.Size
		}
		return fits || r.tree.Store.HasFile(u.Path)
	})
}

// KeepsSecrets reports whether a secret that is at stake gets a copy.
func (r *Recorder) KeepsSecrets() bool { return r.settings.KeepSecrets }

// Keep puts on disk what an action is about to destroy, and returns the work of a
// person's that it could not. It needs no database.
func (r *Recorder) Keep(ctx context.Context, v interceptors.Verdict, by Cause) (unkept []Unkept) {
	command, stakes := r.command(by), slices.Clone(v.Stakes)
	for _, stake := range v.GitStakes {
		e := r.personsEntry()
		e.Command = command
		var err error
		if stake.Whole {
			err = r.currentSpan().ArchiveOnce(stake.Dir, func(isNew bool) error {
				// Undo must not bring back a repository that was not there before the task.
				if isNew {
					e.Owner = interceptors.AgentsOwn
				}
				stakes = append(stakes, checkedOutFiles(ctx, stake.Dir)...)
				return r.tree.Store.KeepGit(ctx, e, stake, r.settings.KeepSecrets)
			})
		} else {
			err = r.tree.Store.KeepGit(ctx, e, stake, r.settings.KeepSecrets)
		}
		if err != nil {
			unkept = append(unkept, Unkept{Path: stake.Dir, Size: -1, Why: err})
		}
	}
	sizes := map[string]int64{}
	for _, stake := range stakes {
		sizes[stake.Path] = keep.Stat(stake.Path).Size()
	}
	// Where room is short, it goes to a person's work, and to as many files as can be.
	slices.SortStableFunc(stakes, func(a, b interceptors.Stake) int {
		if mine := a.Owner >= interceptors.Person; mine != (b.Owner >= interceptors.Person) {
			return int(b.Owner) - int(a.Owner)
		}
		return int(sizes[a.Path] - sizes[b.Path])
	})
	for _, stake := range stakes {
		name, _ := r.tree.Name(stake.Path)
		err := r.announce(keep.Announcement{
			Op: stake.Op, Name: name, Command: command, AtStake: true, Owner: stake.Owner, ByGit: stake.ByGit,
			Going: by.Alone && stake.Op == interceptors.Delete, Witness: by.Witness,
		})
		if err != nil && stake.Owner >= interceptors.Person {
			unkept = append(unkept, Unkept{stake.Path, sizes[stake.Path], err})
		}
	}
	return unkept
}

// checkedOutFiles returns the tracked files of a repository that is going, without which it would come back empty.
func checkedOutFiles(ctx context.Context, dir string) (stakes []interceptors.Stake) {
	if repo := git.Find(dir); repo.GitDir == filepath.Join(dir, ".git") {
		state := git.NewState(repo)
		for name := range repo.Lister(ctx, "").Index() {
			stake := interceptors.Stake{Path: filepath.Join(dir, name), Owner: interceptors.InGit, Op: interceptors.Delete}
			// The task keeps it only once, and what a commit has is not listed, and is evicted first.
			if state.Dirty(name) {
				stake.Owner = interceptors.Person
			}
			stakes = append(stakes, stake)
		}
	}
	return stakes
}

// announce copies outside r.mu, which the kernel interceptor's quick path takes.
func (r *Recorder) announce(a keep.Announcement) error {
	for span := r.currentSpan(); ; {
		err := span.Announce(a)
		r.mu.Lock()
		ended := span != r.span
		span = r.span
		r.settleIn(2 * keep.SettleAfter)
		if r.mu.Unlock(); !ended {
			return err
		}
	}
}

// keepChange keeps both versions of a change. One that cannot be kept says so in its place.
func (r *Recorder) keepChange(t *running, c keep.Change) keep.Change {
	before, after := r.tree.Entry(t.ID, c.Name, c.Owner), r.tree.Entry(t.ID, c.Name, interceptors.AgentsOwn)
	before.Version, after.Version, after.Kind = c.Before, c.After, keep.Left
	if c.CheckedOut && c.After.Hash != "" {
		after.Version = c.After.NotKept(errors.New("git checked it out"))
	}
	c.Before, c.After = r.keepVersion(before), r.keepVersion(after)
	return c
}

func (r *Recorder) keepVersion(e keep.Entry) keep.Version {
	err := r.tree.Keep(e)
	if err == nil {
		return e.Version
	}
	if v, ok := e.Elsewhere(); ok && (errors.Is(err, keep.ErrFull) || errors.Is(err, keep.ErrGone)) {
		return v
	}
	// Where the database has failed too, that is the greater news.
	r.writer.flush(false)
	r.fail("some of this session's changes cannot be undone", err)
	if e.Skipped != "" {
		return e.Version
	}
	return e.NotKept(err)
}

// Uncovered returns the project's files and folders that are too large for a snapshot,
// unless an earlier session has named them all.
func (r *Recorder) Uncovered() []string {
	names := r.currentSpan().Uncovered()
	if len(names) == 0 {
		return nil
	}
	return r.tree.Store.Untold(r.project.Root, names)
}

// recoverFiles adds, from the journal, what a task was still writing when its supervisor was killed.
func (s *Store) recoverFiles(task string, known []File) ([]File, error) {
	var session string
	err := s.db.QueryRow(`SELECT session FROM tasks WHERE id = ? AND ended = 0 AND imported = ''`, task).Scan(&session)
	if err != nil || s.dir.running(session) {
		return known, nil //nolint:nilerr // any other task's rows are whole
	}
	entries, err := s.dir.kept().Entries(task)
	if err != nil {
		return known, fmt.Errorf("read what task %s kept: %w", ShortID(task), err)
	}
	byName := map[string]File{}
	for _, f := range known {
		byName[f.Path] = f
	}
	for _, e := range entries {
		name, _ := filepath.Rel(e.Root, e.Path)
		f, met := byName[name]
		switch {
		case strings.Contains("/"+name+"/", "/.git/"):
			continue
		case e.Kind == keep.Replaced && !met:
			f = File{Task: task, Path: name, Attributed: true, before: e.Version}
		case e.Kind != keep.Reopened || !met || !f.after.Same(e.Version):
			continue
		}
		// Nobody saw how the task left it.
		f.after, f.Inferred = keep.Identify(e.Path), true
		byName[name] = f.described()
	}
	return differing(byName), nil
}
