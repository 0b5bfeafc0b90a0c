package keep

import (
	"bufio"
	"path/filepath"
	"strings"
	"sync"

	"guard/interceptors/git"
	"guard/recorder/internal/gitread"
)

// hiddenFiles lists what git status does not look at: the files under assume-unchanged or skip-worktree, and submodules.
type hiddenFiles struct {
	mu sync.Mutex
	// index is the index file as it stood when they were listed.
	index fileStat
	blobs git.Listing
}

// addHidden puts those files in the snapshot, since any may hold an edit.
func (t *Tree) addHidden(s *snapshot) {
	h := &t.hidden
	h.mu.Lock()
	index, blobs := h.index, h.blobs
	h.mu.Unlock()
	if now := Stat(filepath.Join(t.Project.GitDir, "index")).fileStat; now != index {
		if blobs = t.listHidden(s); len(s.unseen) == 0 {
			h.mu.Lock()
			h.index, h.blobs = now, blobs
			h.mu.Unlock()
		}
	}
	s.submodules = map[string]bool{}
	for name, b := range blobs {
		if t.misses(s, name) {
			continue
		}
		if b.Mode == git.ModeSubmodule {
			s.submodules[name] = true
		} else if _, listed := s.files[name]; !listed && len(s.files) < maxFiles {
			s.inHead[name] = b
			t.add(s, name)
		}
	}
}

func (t *Tree) listHidden(s *snapshot) git.Listing {
	blobs := git.Listing{}
	// Where this fails, so has the listing of all other files.
	_ = t.git("ls-files", "-v", "--stage", "-z").Stream(func(out *bufio.Reader) {
		for record, ok := gitread.Field(out); ok; record, ok = gitread.Field(out) {
			if !strings.ContainsAny(record[:1], "hsS") && !strings.HasPrefix(record[2:], git.ModeSubmodule) {
				continue
			}
			about, name, _ := strings.Cut(record, "\t")
			// A sparse checkout hides what it leaves out.
			f := strings.Fields(about)
			if len(f) == 4 && !t.misses(s, name) && (f[0] == "h" || f[1] == git.ModeSubmodule || Stat(t.path(name)).Exists()) {
				blobs[name] = git.File{Mode: f[1], ID: f[2]}
			}
		}
	})
	return blobs
}
