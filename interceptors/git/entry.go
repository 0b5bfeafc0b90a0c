package git

import (
	"path"
	"slices"
	"strings"

	"guard/interceptors/files"
)

// Entry is what git, and the usual names of things, say of one path.
type Entry struct {
	// Tracked is set for a file in the index.
	Tracked bool
	// Ignored is the name of the outermost ignored file or folder on the path.
	Ignored string
	// Output is set for what is ignored and can be made again.
	Output bool
	// Disposable is set for a dependency, build or cache folder and all that is in it.
	Disposable bool
	// Incidental is set for all that is ignored, but for secrets, databases and
	// checkouts. It may be a person's work, but it is no part of the project's source.
	Incidental bool
	// HoldsTracked is set for a folder with tracked files in it.
	HoldsTracked bool
}

// Lookup classifies a path, which need not exist. It may have to wait for git.
func (s *State) Lookup(rel string) Entry {
	entry, _ := s.lookup(rel, true)
	return entry
}

// Cached is Lookup that reports false where it would have to ask git.
func (s *State) Cached(rel string) (Entry, bool) { return s.lookup(rel, false) }

func (s *State) lookup(rel string, wait bool) (Entry, bool) {
	if rel == "." {
		return Entry{}, true
	}
	now := s.now()
	tracked, ok := s.tracked(now, wait)
	if !ok {
		return Entry{}, false
	}
	i, found := slices.BinarySearch(tracked, rel)
	if found {
		return Entry{Tracked: true}, true
	}
	entry := Entry{HoldsTracked: holds(tracked[i:], rel)}
	top, node, nested, ok := s.outermostIgnored(rel, now, wait)
	if node == nil {
		return entry, ok
	}
	entry.Ignored = path.Base(top)
	entry.Disposable = node.output && !node.checkout
	// Among ignored documents, a folder called temp or out is only a name.
	for name := range strings.SplitSeq(rel[len(top):], "/") {
		entry.Disposable = entry.Disposable || files.IsInstalledFolder(name) || node.checkout && files.IsBuildFolder(name)
	}
	entry.Incidental = entry.Disposable || !node.checkout && !files.IsPrecious(rel)
	entry.Output = entry.Disposable || entry.Incidental && files.IsCompiled(rel)
	if nested == "" || nested == rel || !entry.Output && !entry.Incidental {
		return entry, true
	}
	// What a repository inside the project tracks is work, whatever its folder is called.
	inside := rel[len(nested)+1:]
	if tracked, ok = s.nestedState(nested).tracked(now, wait); !ok {
		return Entry{}, false
	}
	if i, found = slices.BinarySearch(tracked, inside); found {
		return Entry{Ignored: entry.Ignored}, true
	}
	entry.HoldsTracked = entry.HoldsTracked || holds(tracked[i:], inside)
	return entry, true
}

// nestedState returns that of the repository whose top is at rel. It shares this one's clock.
func (s *State) nestedState(rel string) *State {
	found, ok := s.nested.Load(rel)
	if !ok {
		inner := Find(s.abs(rel))
		if inner.Root != s.abs(rel) {
			inner = Project{Root: s.abs(rel)}
		}
		state := NewState(inner)
		state.born = s.born
		found, _ = s.nested.LoadOrStore(strings.Clone(rel), state)
	}
	state := found.(*State)
	state.refreshed.Store(s.refreshed.Load())
	return state
}

// holds reports whether any of the paths, which all sort after dir, lie in it.
// Names such as dir.txt come between dir and dir/.
func holds(paths []string, dir string) bool {
	for _, file := range paths {
		if !strings.HasPrefix(file, dir) || file[len(dir)] > '/' {
			break
		}
		if file[len(dir)] == '/' {
			return true
		}
	}
	return false
}
