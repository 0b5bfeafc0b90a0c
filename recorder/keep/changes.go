package keep

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
	"guard/interceptors/git"
)

// Change is a file that differs between the start of a span and its end.
type Change struct {
	// Name is the path from the root.
	Name          string
	Before, After Version
	// Attributed is set where the write was announced. Where somebody else then
	// changed the file, After is the file as the agent left it.
	Attributed bool
	// Inferred is set where it changed, unannounced, while the agent may have been at work.
	Inferred bool
	// OnlyAtStake is set where it was announced as being at stake, and not as a write.
	OnlyAtStake bool
	// Owner is whose Before is, as far as git tells.
	Owner interceptors.Owner
	// Shared is set where somebody else's edit may lie between Before and After.
	Shared bool
	// Origin is set where older work was moved here, from another path or a
	// stash: the hash of what it held then.
	Origin string
	// DuringCommand is set where the file last changed while a command ran.
	DuringCommand bool
	Ignored       bool
	// Committed is set where a commit made in the span holds After.
	Committed bool
	// CheckedOut is set where the file only followed HEAD to an existing commit,
	// as after git switch or git pull. That is nobody's edit.
	CheckedOut bool
	// Unseen is set where the file's mount has gone silent since After was read.
	Unseen bool
}

// Notable reports whether a person would want the change listed.
func (c Change) Notable() bool {
	return c.Attributed || !c.Ignored || files.IsPrecious(c.Name) || c.Before.Hash != ""
}

func (s *Span) until(next *Span, silent mounts.Set) []Change {
	from, to := s.first, next.first
	moved, authored := git.Listing{}, git.Listing{}
	if from.byGit && to.byGit && from.head != to.head {
		moved, authored = s.tree.between(from.head, to.head), committedSince(s.tree.Project, from.began, to.head, from.head)
	}
	s.tree.links.unshareAll()
	dropUnknown(s, silent, moved)
	changes := s.takeCheckouts(to, moved, authored)
	before, fromGit := s.oldVersions(to, moved)
	for _, c := range changes {
		delete(before, c.Name)
	}
	dropUnknown(s, silent, before)
	unstashed := s.tree.unstashed(from, to)
	for _, name := range slices.Sorted(maps.Keys(before)) {
		c := Change{Name: name, Before: s.tree.Store.Resolve(before[name]), Ignored: to.ignores(name) || from.ignores(name)}
		if _, listed := s.tree.Name(s.tree.path(name)); !listed {
			continue
		}
		if c.After = s.newVersion(c, next); !fromGit[name] {
			c.Owner = interceptors.Person
		}
		if s.tree.isLeftover(c) {
			continue
		}
		_, dirty := to.files[name]
		if fromGit[name] {
			c.Before = c.Before.withPermOf(c.After)
		}
		_, inCommit := moved[name]
		_, wasDirty := from.files[name]
		base, isAuthored := authored[name]
		c.Committed, c.CheckedOut = isAuthored && !dirty, inCommit && !isAuthored && !dirty && !wasDirty
		if old := moved[name]; inCommit && !wasDirty && (!c.Before.Exists() || c.Before.Hash == old.ID) {
			s.startFromCheckout(&c, cmp.Or(base.ID, to.inHead[name].ID))
		}
		s.attribute(&c)
		// A file that came and went may be one of a new checkout's that the agent deleted.
		if c.Origin = cmp.Or(c.Origin, unstashed[name]); !c.Before.Same(c.After) || !c.After.Exists() && c.Attributed {
			changes = append(changes, c)
		}
	}
	return s.withoutCheckouts(changes)
}

func (t *Tree) isLeftover(c Change) bool {
	return slices.Contains(t.Leftovers, filepath.Base(c.Name)) && !c.Before.Exists() && c.After.Type == File && c.After.fileStat.size == 0 &&
		files.Exists(filepath.Join(filepath.Dir(t.path(c.Name)), ".git"))
}

// takeCheckouts takes out of moved the files that only followed HEAD. Git has both versions, so neither is read.
func (s *Span) takeCheckouts(to *snapshot, moved, authored git.Listing) (changes []Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, old := range moved {
		_, dirty := to.files[name]
		_, wasDirty := s.first.files[name]
		_, isAuthored := authored[name]
		w := s.writes[name]
		if dirty || wasDirty || isAuthored || w != nil && !w.checkout {
			continue
		}
		delete(moved, name)
		c := Change{Name: name, Before: BlobVersion(old), After: s.stat(name), Attributed: w != nil, CheckedOut: true}
		for _, v := range []*Version{&c.Before, &c.After} {
			if v.Exists() {
				v.Skipped = checkedOut
			}
		}
		if c.DuringCommand = s.duringCommand(c.After); c.Before.Exists() || c.After.Exists() {
			changes = append(changes, c)
		}
	}
	return changes
}

// newVersion returns how a file stood at the start of next. What that did not copy is read only where it is needed.
func (s *Span) newVersion(c Change, next *Span) Version {
	v, listed := next.first.files[c.Name]
	if listed && (v.digest != "" || !v.Exists()) {
		return v
	}
	if !listed {
		v = Stat(s.tree.path(c.Name))
	}
	switch {
	case s.announced(c.Name) || !v.Exists():
	case v.fileStat == c.Before.fileStat && (c.Before.digest == "" || time.Since(v.ChangedAt()) > time.Since(s.began)+fileTick):
		return c.Before
	case c.Ignored && c.Before.Hash == "" && !files.IsSecret(c.Name):
		v.Skipped = ignoredByGit
		return v
	}
	return next.AtStart(c.Name)
}

// startFromCheckout leaves out of a change what git switch or git pull did to the
// file before the agent edited it. Taking that back would revert other people's commits.
func (s *Span) startFromCheckout(c *Change, id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// After git reset --soft, HEAD has moved to a version that the file never had.
	if w := s.writes[c.Name]; w != nil {
		if i := slices.IndexFunc(w.passed, func(v Version) bool { return v.Hash == id }); i >= 0 && id != "" {
			c.Before = w.passed[i]
		}
	}
}

// oldVersions returns how each path that may have changed stood at the start,
// and which of those answers came from a commit.
func (s *Span) oldVersions(to *snapshot, moved git.Listing) (before map[string]Version, fromGit map[string]bool) {
	from := s.first
	before, fromGit = map[string]Version{}, map[string]bool{}
	blobs := maps.Clone(moved)
	for name := range to.files {
		if b, tracked := to.inHead[name]; tracked && from.byGit {
			if _, known := blobs[name]; !known {
				blobs[name] = b
			}
		} else if from.byGit == to.byGit && !from.mayLack(name) && (!from.ignores(name) || files.IsSecret(name) && to.ignores(name)) {
			before[name] = Version{}
		}
	}
	for name, v := range from.files {
		if at := v.ChangedAt(); v.Exists() && at.After(from.began) && at.Before(time.Now()) {
			v = Version{Type: v.Type, Perm: v.Perm, Skipped: tooLate}
		}
		before[name] = v
		delete(blobs, name)
	}
	s.mu.Lock()
	for name, w := range s.writes {
		if w.before != nil {
			if before[name] = *w.before; !w.before.lacksOnlyRoom() {
				delete(blobs, name)
			}
		}
	}
	s.mu.Unlock()
	for name, v := range s.beforeGitInNested(to) {
		before[name], fromGit[name] = v, true
	}
	for name, v := range s.tree.fetch(s.tree.Project, blobs) {
		if seen := before[name]; !seen.lacksOnlyRoom() {
			before[name], fromGit[name] = v, true
		} else if v.Hash == seen.digest {
			// The disk was full at the write, and git has the very content that was read then.
			seen.Hash, seen.Skipped = v.Hash, ""
			before[name], fromGit[name] = seen, true
		}
	}
	return before, fromGit
}

// AtStart returns how a file stood when the span began, as nearly as is known.
// It does not wait for the snapshot.
func (s *Span) AtStart(name string) (v Version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if w := s.writes[name]; w != nil && w.before != nil {
		return *w.before
	}
	if s.isReady() {
		if v, ok := s.first.files[name]; ok && (v.digest != "" || !v.Exists()) {
			return v
		}
	}
	s.unlocked(func() { v = s.tree.copy(name) })
	return v
}

func (s *Span) announced(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writes[name] != nil
}

func (s *Span) attribute(c *Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.writes[c.Name]
	if w != nil && w.after == nil && s.savedOver(c.Name, w, c.After) {
		w.shared = true
	}
	withFolder := (!c.Ignored || files.IsPrecious(c.Name)) && s.changedWithFolder(c.Name, c.After, true)
	c.Attributed, c.DuringCommand = w != nil && w.announced || withFolder, s.duringCommand(c.After)
	c.Inferred = !c.Attributed && !s.tree.Exact && !s.tree.hooked.Load() && c.Notable()
	if w != nil {
		c.Shared, c.Origin, c.Inferred, c.OnlyAtStake = w.shared, w.origin, w.inferred, w.announced && !w.written
		switch {
		case w.after == nil || withFolder || w.after.sameContent(c.After):
		case w.sure && w.after.Same(c.Before):
			// The agent opened it and changed nothing.
			c.Attributed, c.Inferred = false, false
			return
		case w.sure:
			c.After, c.Committed, c.CheckedOut = *w.after, false, false
			return
		case !s.mayBeUnannounced(c.After, w.after.ChangedAt()):
			c.Shared = true
		}
	}
	if (c.Attributed || c.Inferred) && c.Origin == "" {
		c.Origin = s.movedFrom(c.Name, c.Before)
	}
}
