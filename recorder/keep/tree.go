package keep

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/git"
)

// Tree watches one worktree for one session. It is safe for concurrent use.
type Tree struct {
	project git.Project
	blobs   BlobStore
	scratch scratch
	// tooBroad is set where the root is no project's folder, and is never walked.
	tooBroad bool
	data     string
	exact    bool

	mu     sync.Mutex
	copied map[string]Version
	// secrets holds the digests of the secret files that were seen.
	secrets map[string]bool
}

// NewTree returns a Tree that keeps the content of changed files in blobs. With
// exact set, every write of the agent's is announced, so any other change must
// be somebody else's.
func NewTree(project git.Project, blobs BlobStore, exact bool) *Tree {
	_, holdsHome := files.Within(project.Root, files.Resolve(files.Home()))
	shared := slices.ContainsFunc([]string{os.TempDir(), "/tmp", "/var/tmp"}, func(dir string) bool {
		return project.Root == files.Resolve(dir)
	})
	return &Tree{
		project: project, blobs: blobs, exact: exact, scratch: scratch{dir: filepath.Dir(string(blobs))},
		tooBroad: holdsHome || shared || project.Root == "/", data: files.Resolve(files.Data()),
		copied: map[string]Version{}, secrets: map[string]bool{},
	}
}

// Close lets go of the copies that were not kept.
func (t *Tree) Close() { t.scratch.close() }

// Name returns an absolute path as it is recorded: from the root. It reports
// false for the files of git, of guard and of programs' own housekeeping.
func (t *Tree) Name(path string) (string, bool) {
	name, err := filepath.Rel(t.project.Root, path)
	_, isOwn := files.Within(t.data, path)
	hidden := t.tooBroad && strings.HasPrefix(name, ".") && strings.Contains(name, "/")
	return name, err == nil && name != "." && !isOwn && !hidden && !strings.Contains("/"+name+"/", "/.git/")
}

// copy returns the version at name, and holds on to its content.
func (t *Tree) copy(name string) Version {
	if v, ok := t.known(name, Stat(filepath.Join(t.project.Root, name))); ok {
		return v
	}
	v, content := Read(t.project.Root, name)
	v = t.hold(t.hideCopyOfSecret(name, v), content)
	// File times are coarse: a file changed just now may change again unseen.
	grain := fileTick
	if v.fileStat.changed%int64(time.Second) == 0 {
		grain = 2 * time.Second
	}
	if v.Exists() && time.Since(v.ChangedAt()) > grain {
		t.mu.Lock()
		defer t.mu.Unlock()
		if len(t.copied) < maxFiles {
			t.copied[name] = v
		}
	}
	return v
}

// hideCopyOfSecret keeps .env out of the store under another name too, as after
// cp .env backup. A template is where such a file came from, and no secret.
func (t *Tree) hideCopyOfSecret(name string, v Version) Version {
	t.mu.Lock()
	defer t.mu.Unlock()
	if v.Skipped == secret && v.fileStat.size > 1 {
		t.secrets[v.digest] = true
	} else if t.secrets[v.digest] && !files.IsTemplate(name) {
		v.Hash, v.Skipped = "", secret
	}
	return v
}

// known returns the whole version behind a bare stat, where that takes no reading.
func (t *Tree) known(name string, now Version) (Version, bool) {
	if !now.Exists() {
		return now, true
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	v, ok := t.copied[name]
	return v, ok && v.fileStat == now.fileStat
}

func (t *Tree) hold(v Version, content []byte) Version {
	if v.Hash != "" && !t.scratch.put(v.Hash, content) {
		v.Hash, v.Skipped = "", overBudget
	}
	return v
}

// Content returns the content of a version that this Tree has seen.
func (t *Tree) Content(v Version) ([]byte, bool) { return t.scratch.get(v.Hash) }

// Keep moves the content of versions to the blob store, to outlive the session.
func (t *Tree) Keep(versions ...Version) error {
	for _, v := range versions {
		if v.Hash == "" || t.blobs.Has(v.Hash) {
			continue
		}
		if content, ok := t.Content(v); ok {
			if err := t.blobs.Put(content); err != nil {
				return err
			}
		}
	}
	return t.scratch.fault()
}
