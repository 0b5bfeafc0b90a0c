package keep

import (
	"cmp"
	"maps"
	"time"
)

// How long an announced write is waited for, to be put on record. A hook comes before the agent's own
// permission prompt, which may take a person a while.
const (
	kernelWait = 2 * time.Second
	hookWait   = 10 * time.Minute
)

// Settle reads the announced files that have come to rest, so that a session
// that is killed has its changes on record, and so that a later change can be
// told from the agent's. A Change whose versions are the same takes back an
// earlier one. It also reports whether any file is still awaited.
func (s *Span) Settle() (changes []Change, waiting bool) {
	s.mu.Lock()
	for name, w := range maps.Clone(s.pending) {
		s.unlessSilent(name, func() {
			// On a slow mount this may come after Settle has returned.
			if change, ok := s.settle(name, w); ok {
				s.settled = append(s.settled, change)
			}
		})
	}
	s.mu.Unlock()
	byGit := s.settleByGit()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tree.links.hashLater()
	changes, s.settled = s.settled, nil
	return append(changes, byGit...), len(s.pending)+len(s.byGit)+len(s.turns) > 0
}

// settle needs the span locked.
func (s *Span) settle(name string, w *write) (Change, bool) {
	if s.turns[name] != nil {
		return Change{}, false
	}
	defer s.takeTurn(name)()
	path, exact := s.tree.path(name), s.tree.Exact
	now, age := s.stat(name), time.Since(w.at)
	landed := now.fileStat != w.found.fileStat
	switch {
	case age < SettleAfter, now.Exists() && time.Since(now.ChangedAt()).Abs() < SettleAfter:
		return Change{}, false
	case !landed && (age < kernelWait || !exact && age < hookWait):
		return Change{}, false
	}
	open, certain := now.Type == File, true
	if open {
		open, certain = s.openForWriting(name)
	}
	if open {
		return Change{}, false
	}
	delete(s.pending, name)
	s.unlocked(func() { s.tree.links.unshare(now) })
	if w.checkout {
		if w.after, w.sure = &now, certain && exact; now.Exists() {
			now.Skipped = checkedOut
		}
		s.byGit[name] = w
		return Change{}, false
	}
	after := s.copySmall(name)
	w.shared = w.shared || s.savedOver(name, w, after)
	w.after, w.sure = &after, certain && exact
	s.noteMove(name, w)
	before := cmp.Or(w.base, w.before)
	if !after.Exists() {
		// It may have gone with a whole worktree.
		before = cmp.Or(w.before, w.base)
	}
	if _, listed := s.tree.Name(path); before == nil || !listed || after.Skipped == tooLate {
		return Change{}, false
	}
	return Change{
		Name: name, Before: *before, After: after, Attributed: true, Shared: w.shared, Origin: w.origin, Inferred: w.inferred,
	}, true
}
