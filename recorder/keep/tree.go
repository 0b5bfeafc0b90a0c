package keep

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
)

// Config says what a [Tree] watches, and how.
type Config struct {
	Project git.Project
	Store   Store
	Session string
	// Exact is set where every write of the agent's is announced, so any other change must be somebody else's.
	Exact bool
	// Secrets is set where they are kept too.
	Secrets bool
	// Leftovers holds the names of the empty files that the agent's sandbox leaves beside a .git. They are nobody's change.
	Leftovers []string
	// Found is told of the repositories inside the project by each snapshot that copies, before that
	// is ready. Until it returns, [Tree.KeepRepository] has those of the snapshot before.
	Found func([]git.Project)
}

// Tree watches one worktree for one session. It is safe for concurrent use.
type Tree struct {
	Config
	held   held
	links  links
	hidden hiddenFiles
	nested nested
	// tooBroad is set where the root is no project's folder, and is never walked.
	tooBroad bool
	data     string
	hooked   atomic.Bool
	// covering keeps two snapshots from copying the same files side by side.
	covering sync.Mutex

	mu     sync.Mutex
	copied map[string]Version
	// secrets holds the digests of the secret files that were seen.
	secrets map[string]bool
	noted   map[noted]bool
	// ignoredNested holds what nested repositories have said of their folders that are named like output.
	ignoredNested map[string]bool
}

// noted names an entry that is in the journal.
type noted struct {
	task, path, hash string
	kind             Kind
}

// NewTree returns a Tree that has looked at nothing yet.
func NewTree(config Config) *Tree {
	root := config.Project.Root
	_, holdsHome := files.Within(root, files.Resolve(files.Home()))
	shared := slices.ContainsFunc([]string{os.TempDir(), "/tmp", "/var/tmp"}, func(dir string) bool { return root == files.Resolve(dir) })
	return &Tree{
		Config: config, tooBroad: holdsHome || shared || root == "/", data: files.Resolve(config.Store.Data),
		held: held{
			store: config.Store, dir: config.Store.in(heldDir, config.Session), sizes: map[string]int64{}, secrets: map[string][]byte{},
		},
		links:  links{store: config.Store, byInode: map[uint64]Version{}},
		copied: map[string]Version{}, secrets: map[string]bool{}, noted: map[noted]bool{}, ignoredNested: map[string]bool{},
	}
}

// HooksAreLive says that the agent tells of its commands. Until then, where not
// every write is announced, all that changes is taken for its doing.
func (t *Tree) HooksAreLive() { t.hooked.Store(true) }

// Hooked reports whether [Tree.HooksAreLive] has been called.
func (t *Tree) Hooked() bool { return t.hooked.Load() }

// Close lets go of the copies that were not kept.
func (t *Tree) Close() {
	t.links.close()
	t.held.sweep(nil)
	os.Remove(t.held.dir)
}

// Name returns an absolute path as it is recorded: from the root. It reports
// false for the files of git, of guard and of programs' own housekeeping.
func (t *Tree) Name(path string) (string, bool) {
	name, err := filepath.Rel(t.Project.Root, path)
	_, isOwn := files.Within(t.data, path)
	hidden := t.tooBroad && strings.HasPrefix(name, ".") && strings.Contains(name, "/")
	return name, err == nil && name != "." && !isOwn && !hidden && !strings.Contains("/"+name+"/", "/.git/")
}

func (t *Tree) path(name string) string { return filepath.Join(t.Project.Root, name) }

// copy returns the version at name, and holds on to its content.
func (t *Tree) copy(name string) Version {
	if v, ok := t.known(name, Stat(t.path(name))); ok {
		return v
	}
	v, content := read(t.path(name), name)
	if !v.Exists() || v.Skipped != "" {
		return v
	}
	v = t.hold(name, v, content)
	// File times are coarse: a file changed just now may change again unseen.
	grain := fileTick
	if v.fileStat.changed%int64(time.Second) == 0 {
		grain = 2 * time.Second
	}
	if v.Skipped != noRoom && time.Since(v.ChangedAt()) > grain {
		t.mu.Lock()
		defer t.mu.Unlock()
		if len(t.copied) < 2*maxFiles {
			t.copied[name] = v
		}
	}
	return v
}

// copySmall is copy for a version that nothing may ever need: a large file is only looked at.
func (t *Tree) copySmall(name string) Version {
	v := Stat(t.path(name))
	if v.Size() <= maxText {
		return t.copy(name)
	}
	if known, ok := t.known(name, v); ok {
		return known
	}
	v.Skipped = tooLate
	return v
}

// known returns the whole version behind a bare stat, where that takes no reading.
func (t *Tree) known(name string, now Version) (Version, bool) {
	if !now.Exists() {
		return now, true
	}
	t.mu.Lock()
	v, ok := t.copied[name]
	t.mu.Unlock()
	return v, ok && v.fileStat == now.fileStat && (v.Hash == "" || t.held.has(v))
}

// hold holds a version's content, or the file itself where the version has no hash yet.
func (t *Tree) hold(name string, v Version, content []byte) Version {
	v.digest = v.Hash
	if v.Sealed = t.seals(name, v); v.Sealed && !t.Secrets {
		return v.NotKept(errors.New(secret))
	}
	var err error
	if v.Hash == "" {
		v.Hash, err = t.held.putFile(t.path(name), v.Size())
		v.digest = v.Hash
	} else {
		err = t.held.put(v, content)
	}
	if errors.Is(err, os.ErrPermission) && !canRead(t.path(name)) {
		v.Hash, v.Skipped = "", unreadable
	} else if err != nil {
		v.Hash, v.Skipped = "", noRoom
	}
	return v
}

func canRead(path string) bool {
	f, err := openPlain(path)
	return err == nil && f.Close() == nil
}

// seals knows .env under another name too, as after cp .env backup. A template is
// where such a file came from, and no secret.
func (t *Tree) seals(name string, v Version) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if v.Sealed && v.Size() > 1 && v.digest != "" {
		t.secrets[v.digest] = true
	}
	return v.Sealed || t.secrets[v.digest] && !files.IsTemplate(name)
}

// Content returns the text of a version that this Tree has seen. A secret has none.
func (t *Tree) Content(v Version) ([]byte, bool) {
	if v.Hash == "" || v.Sealed {
		return nil, false
	}
	if content, ok := t.held.get(v); ok {
		return content, true
	}
	content, err := t.Store.Text(v)
	return content, err == nil
}

// Entry begins an entry for what a task does to a file.
func (t *Tree) Entry(task, name string, owner interceptors.Owner) Entry {
	return Entry{Task: task, Project: t.Project.ID(), Root: t.Project.Root, Path: t.path(name), Kind: Replaced, Owner: owner}
}

// Keep puts a version that this Tree has seen in the store, unless the task has done so already.
func (t *Tree) Keep(e Entry) error {
	t.mu.Lock()
	done := t.noted[noted{e.Task, e.Path, e.Hash, e.Kind}]
	t.mu.Unlock()
	if done || !e.Exists() || e.Hash == "" && e.Skipped != noRoom {
		return nil
	}
	return t.keep(e)
}

// Elsewhere returns a version that could not be kept by its hash alone, where an undo needs no more:
// git has what a commit holds, and what a task left is on disk until the undo keeps it.
func (e Entry) Elsewhere() (Version, bool) {
	v, ok := e.named()
	return v, ok && (e.Kind == Left || e.Owner == interceptors.InGit)
}

// named gives back its hash to a version that was read and found no room, unless it is a secret.
func (v Version) named() (Version, bool) {
	if v.lacksOnlyRoom() && !v.Sealed {
		v.Hash, v.Skipped = v.digest, ""
	}
	return v, v.Hash != "" && !v.Sealed
}

func (t *Tree) keep(e Entry) error {
	switch {
	case e.Skipped == noRoom:
		return cmp.Or(t.Store.fault(), ErrFull)
	case e.Skipped == unreadable:
		return ErrUnreadable
	case e.Skipped != "":
		return errors.New("it " + e.Skipped)
	case e.Sealed && e.Owner != interceptors.InGit:
		e.Owner = interceptors.Secret
	}
	err := t.held.keep(e)
	if err == nil {
		t.wasNoted(e)
	}
	return err
}

func (t *Tree) wasNoted(e Entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.noted[noted{e.Task, e.Path, e.Hash, e.Kind}] = true
}

// Release lets go of the copies that a span has no use for. No other span may be in use.
func (t *Tree) Release(s *Span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	needed := map[string]bool{}
	if t.held.hasGrown() && s.needs(needed) {
		t.nested.needs(needed)
		t.held.sweep(needed)
	}
}
