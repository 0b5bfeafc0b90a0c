package keep

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"guard/interceptors/files/mounts"
)

// Every write waits for a snapshot, and hooks for a span's looks at its files, so neither may wait for a
// silent mount. What lies in one is unknown: not absent, not clean, and no change.

// take lists the tree, and with copying set copies what git does not have.
func (t *Tree) take(began time.Time, copying bool) *snapshot {
	return mounts.Around(context.Background(), t.Project.Root, func(ctx context.Context, silent mounts.Set) *snapshot {
		return t.takeWithout(ctx, silent, began, copying)
	})
}

// lockWhile holds a lock until unlock is called, or the snapshot that took it has been given up.
func lockWhile(ctx context.Context, mu *sync.Mutex) (unlock func()) {
	mu.Lock()
	unlock = sync.OnceFunc(mu.Unlock)
	context.AfterFunc(ctx, unlock)
	return unlock
}

// misses reports whether a name lies in a mount that was silent for a snapshot.
func (t *Tree) misses(s *snapshot, name string) bool {
	return len(s.unseen) > 0 && s.unseen.Holds(t.path(name))
}

// Until returns what changed from the start of s to the start of next, by name.
func (s *Span) Until(next *Span) []Change {
	<-s.ready
	<-next.ready
	var outside []string
	s.mu.Lock()
	for name := range s.writes {
		if !filepath.IsLocal(name) {
			outside = append(outside, s.tree.path(name))
		}
	}
	s.mu.Unlock()
	return mounts.Around(context.Background(), s.tree.Project.Root, func(_ context.Context, silent mounts.Set) []Change {
		silent = slices.Concat(silent, next.first.unseen)
		changes := append(s.until(next, silent), s.lastSeen(silent)...)
		slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Name, b.Name) })
		return changes
	}, outside...)
}

// dropUnknown takes out the names that cannot be compared: those in a silent mount,
// and those in one that was silent at the start, unless a write has had them read since.
func dropUnknown[V any](s *Span, silent mounts.Set, byName map[string]V) {
	if len(silent)+len(s.first.unseen) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(byName, func(name string, _ V) bool {
		w := s.writes[name]
		return silent.Holds(s.tree.path(name)) || s.tree.misses(s.first, name) && (w == nil || w.before == nil)
	})
}

// lastSeen returns the writes in silent mounts that were seen to their end before the silence.
func (s *Span) lastSeen(silent mounts.Set) (changes []Change) {
	if len(silent) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, w := range s.writes {
		path := s.tree.path(name)
		_, listed := s.tree.Name(path)
		if listed && silent.Holds(path) && !w.checkout && w.before != nil && w.after != nil && !w.before.Same(*w.after) {
			changes = append(changes, Change{
				Name: name, Before: *w.before, After: *w.after, Attributed: w.announced, Inferred: w.inferred,
				Shared: w.shared, Origin: w.origin, Ignored: s.first.ignores(name), Unseen: true,
			})
		}
	}
	return changes
}

// unlessSilent runs work on one name, and does not wait for it if that lies
// in a silent mount. The span must be locked, and is so for work.
func (s *Span) unlessSilent(name string, work func()) {
	s.unlocked(func() {
		mounts.Reach(s.tree.Project.Root, s.tree.path(name), func() bool {
			s.mu.Lock()
			defer s.mu.Unlock()
			work()
			return true
		})
	})
}
