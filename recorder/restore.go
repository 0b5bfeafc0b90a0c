package recorder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/hints"
	"guard/recorder/keep"
	"guard/recorder/keep/restore"
)

// Copy is something that guard has kept.
type Copy struct {
	// ID names this version, for [Restoring.From].
	ID   string    `json:"id"`
	Kind keep.Kind `json:"kind"`
	// Path is absolute. For a ref it is that of the repository.
	Path    string    `json:"path"`
	Ref     string    `json:"ref,omitempty"`
	Message string    `json:"message,omitempty"`
	Time    time.Time `json:"time"`
	Task    string    `json:"task"`
	Command string    `json:"command,omitempty"`
	Size    int64     `json:"size"`
	Sealed  bool      `json:"sealed,omitempty"`
}

func copyOf(e keep.Entry) Copy {
	return Copy{e.ID(), e.Kind, e.Path, e.Ref, e.Message, e.Time, e.Task, e.Command, e.Size, e.Sealed}
}

// Copies lists what was replaced or deleted and can be brought back, newest first, for
// one project or for all with "". It leaves out litter and what git still has, and needs no database.
func Copies(project string) ([]Copy, error) {
	store := dataDir(files.Data()).kept()
	entries, err := store.All()
	var copies []Copy
	// The journal names a deleted draft when it goes, and again when the task ends.
	type version struct{ task, path, hash string }
	listed := map[version]bool{}
	for _, e := range slices.Backward(entries) {
		switch {
		case project != "" && e.Project != project, e.Kind == keep.Left, e.Owner == interceptors.InGit, !restorable(store, e):
		case e.Kind == keep.Ref && keep.HasRef(git.Find(e.Path), e), e.Kind == keep.Replaced && isLitter(e):
		case e.Kind == keep.Replaced && listed[version{e.Task, e.Path, e.Hash}]:
		default:
			listed[version{e.Task, e.Path, e.Hash}] = e.Kind == keep.Replaced
			copies = append(copies, copyOf(e))
		}
	}
	return copies, err
}

// isLitter reports whether nobody would look for a file: an editor's, or the agent's own backup or log. A person's backup may be missed.
func isLitter(e keep.Entry) bool {
	return files.TempEditor(filepath.Base(e.Path)) == "vim" || e.Owner < interceptors.Person && files.IsLitter(e.Path)
}

func restorable(store keep.Store, e keep.Entry) bool {
	return e.Kind != keep.Reopened && store.Has(e.Version)
}

// Restoring says what to bring back.
type Restoring struct {
	// Names holds files, folders and refs, as a person in Dir would name them.
	Names []string
	Dir   string
	// From is the start of the id of a task, a session or a version; "" for the newest.
	From string
	// To is a folder to put them in; "" for their old places.
	To string
}

// Restored is one thing that [Restore] brought back, or could not.
type Restored struct {
	Copy
	// To is where it is now: a path, or a ref.
	To string `json:"to"`
	// Unchanged is set where that held it already.
	Unchanged bool `json:"unchanged,omitempty"`
	// Replaced is the id of the version that was there, which is kept in turn.
	Replaced string `json:"replaced,omitempty"`
	Error    string `json:"error,omitempty"`
}

// Restore brings copies back. Where a name has none it changes nothing. It needs no database.
func Restore(ctx context.Context, r Restoring) ([]Restored, error) {
	store := dataDir(files.Data()).kept()
	store.UseReserve = true
	entries, err := store.All()
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e keep.Entry) bool { return e.Kind == keep.Reopened || !e.Exists() || !r.isFrom(e) })
	var chosen []keep.Entry
	var all []Restored
	for _, name := range r.Names {
		path := files.Absolute(r.Dir, name)
		path = filepath.Join(files.Resolve(filepath.Dir(path)), filepath.Base(path))
		found := r.filesAt(store, entries, path)
		if len(found) == 0 {
			path = files.Resolve(path)
			found = append(r.filesAt(store, entries, path), r.refsNamed(store, entries, name)...)
		}
		if len(found) == 0 {
			return nil, r.noCopy(name)
		}
		for _, e := range found {
			chosen, all = append(chosen, e), append(all, Restored{Copy: copyOf(e), To: r.destination(path, e)})
		}
	}
	here := git.Find(r.Dir)
	by := keep.Entry{Task: NewID(), Command: "guard restore", Project: here.ID(), Root: here.Root, Owner: interceptors.Person}
	for i, e := range chosen {
		if err := all[i].bringBack(ctx, store, e, by); err != nil {
			all[i].Error = err.Error()
		}
	}
	return all, nil
}

func (r Restoring) noCopy(name string) error {
	if r.From != "" {
		name += " from " + r.From
	}
	return hints.Add(fmt.Errorf("guard has no copy of %s", name), "guard restore lists what is kept")
}

func (r Restoring) isFrom(e keep.Entry) bool {
	start, number, isTask := strings.Cut(r.From, ".")
	return strings.HasPrefix(e.Task, start) && (!isTask || strings.HasSuffix(e.Task, "."+number)) || strings.HasPrefix(e.ID(), r.From)
}

// filesAt picks a version of each file at or below a path: the newest, or the one from before what From names.
func (r Restoring) filesAt(store keep.Store, entries []keep.Entry, path string) (found []keep.Entry) {
	best, latest := map[string]keep.Entry{}, ""
	for _, e := range entries {
		if !files.Contains(path, e.Path) || e.Kind == keep.Ref || !store.Has(e.Version) {
			continue
		}
		if old, met := best[e.Path]; !met || r.prefers(e, old) {
			best[e.Path] = e
		}
		if e.Kind != keep.Left {
			latest = e.Task
		}
	}
	for _, name := range slices.Sorted(maps.Keys(best)) {
		// Of a folder's files that are still there, only those that were last replaced go back.
		_, absent := os.Lstat(name)
		if e := best[name]; name == path || absent != nil || r.To != "" || e.Kind != keep.Left && (r.From != "" || e.Task == latest) {
			found = append(found, e)
		}
	}
	return found
}

// prefers reports whether a later entry is wanted more than an earlier one of the same file. What a task
// destroyed comes before what it left, and a file before the version that the same task unstaged.
func (r Restoring) prefers(later, earlier keep.Entry) bool {
	rank := func(e keep.Entry) int { return slices.Index([]keep.Kind{keep.Staged, keep.Left}, e.Kind) }
	if rank(later) < rank(earlier) {
		return true
	}
	return r.From == "" && (rank(later) == rank(earlier) || later.Kind == keep.Staged && later.Task != earlier.Task)
}

// refsNamed picks the latest of this name that the repository has lost, and with From all of a task's stashes.
func (r Restoring) refsNamed(store keep.Store, entries []keep.Entry, name string) (found []keep.Entry) {
	repo := git.Find(r.Dir)
	for _, e := range entries {
		if !slices.Contains([]string{name, "refs/" + name, "refs/heads/" + name, "refs/tags/" + name}, e.Ref) ||
			git.Find(e.Path).CommonDir != repo.CommonDir || !store.Has(e.Version) || keep.HasRef(repo, e) {
			continue
		}
		if last := len(found) - 1; last >= 0 && (e.Ref != keep.StashRef || e.Task != found[last].Task) {
			found = nil
		}
		found = append(found, e)
	}
	return found
}

func (r Restoring) destination(named string, e keep.Entry) string {
	if e.Kind == keep.Ref {
		return git.Find(files.Absolute(r.Dir, cmp.Or(r.To, "."))).Root
	}
	if r.To == "" {
		return e.Path
	}
	rest, _ := files.Within(named, e.Path)
	return filepath.Join(files.Resolve(files.Absolute(r.Dir, r.To)), filepath.Base(named), rest)
}

func (r *Restored) bringBack(ctx context.Context, store keep.Store, e, by keep.Entry) (err error) {
	switch e.Kind {
	case keep.Ref:
		r.To, err = store.RestoreRef(ctx, git.Find(r.To), e)
		return err
	case keep.Repository:
		return store.Extract(e, r.To)
	}
	now := keep.Identify(r.To)
	if r.Unchanged = now.Same(e.Version); r.Unchanged {
		return nil
	}
	content, err := store.Open(e.Version)
	if err != nil {
		return err
	}
	defer content.Close()
	if by.Path, by.Sealed = r.To, e.Sealed; now.Exists() {
		if by, err = store.KeepFile(by); err != nil {
			return errors.Join(errors.New("what is there now cannot be kept; use --to"), err)
		}
		r.Replaced = by.ID()
	}
	return restore.Put(r.To, e.Version, content)
}
