package keep

import (
	"cmp"
	"errors"
	"maps"
	"time"

	"guard/interceptors"
	"guard/interceptors/engine/witness"
)

// mostUnstaked is the size of the largest file that is copied though nothing of it is at stake, as when it moves.
const mostUnstaked = 64 << 20

// Announcement is a write that is about to happen.
type Announcement struct {
	Op   interceptors.Op
	Name string
	// Command is what does it, for the journal.
	Command string
	// AtStake is set where the bytes that are there would be lost, and Owner then says whose they are.
	AtStake bool
	Owner   interceptors.Owner
	// Going is set where nothing writes to the file before its name goes, so that a link is as good as a copy.
	Going bool
	// ByGit is set for a step of a git command.
	ByGit bool
	// Witness will tell whose the file's next change is, where every write is announced.
	Witness *witness.Witness
}

// Announce notes a write, and first keeps the file if the task has no copy of what
// it holds: its first version, or one that somebody else has saved since.
func (s *Span) Announce(a Announcement) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.takeTurn(a.Name)()
	path := s.tree.path(a.Name)
	if a.Op != interceptors.Delete {
		s.unlocked(func() { s.tree.links.unshare(Stat(path)) })
	}
	w := s.writes[a.Name]
	if w != nil {
		err = s.announceAgain(a, w, s.stat(a.Name))
	} else if w, err = s.announceFirst(a, s.stat(a.Name)); len(s.writes) >= maxWrites {
		return err
	}
	var found Version
	var isVacant bool
	s.unlocked(func() {
		found = Stat(path)
		isVacant = a.Op != interceptors.Delete && !found.Exists() && !isFullFolder(path)
	})
	if s.writes[a.Name], s.pending[a.Name] = w, w; !s.tree.Exact {
		s.fresh[a.Name] = w
	}
	w.at, w.found, w.witness, w.after, w.rest = time.Now(), found, a.Witness, nil, nil
	w.doubtful = w.doubtful && w.found.fileStat != w.kept
	w.announced, w.written = true, w.written || !a.AtStake
	if a.Op == interceptors.Delete {
		w.deleted = true
		if w.found.Exists() && w.before != nil && !w.before.Exists() && !a.AtStake {
			s.made[w.found.fileStat.inode] = true
		}
	} else if isVacant {
		w.arrived = w.at
	}
	return err
}

func (s *Span) announceFirst(a Announcement, now Version) (*write, error) {
	w, clean := &write{}, a.ByGit && !a.AtStake && now.Exists() && s.isClean(a.Name, now)
	if clean && s.dirtyInNested(a.Name) {
		clean, a.Owner = false, interceptors.Person
	}
	switch {
	case a.ByGit && !a.AtStake && !now.Exists():
		w.checkout, w.before = true, &Version{}
	case clean:
		w.checkout = true
	case s.changedWithFolder(a.Name, now, false):
		if s.noteMove(a.Name, w); now.Exists() {
			_, err := s.keep(a, w, now)
			return w, err
		}
	default:
		before, err := s.keep(a, w, now)
		w.before = &before
		s.originOf(before)
		return w, err
	}
	return w, nil
}

func (s *Span) announceAgain(a Announcement, w *write, now Version) error {
	foreign := s.isForeign(a.Name, w, now)
	if w.checkout && a.ByGit && !a.AtStake && !foreign {
		return nil
	}
	if w.checkout && w.base == nil && !foreign {
		w.base = new(s.copySmall(a.Name))
	}
	w.checkout = false
	w.shared = w.shared || s.disturbed(a.Name, w)
	if now.Exists() && now.fileStat.inode != w.found.fileStat.inode && len(w.passed) < maxPassed {
		w.passed = append(w.passed, s.copySmall(a.Name))
	}
	s.noteMove(a.Name, w)
	if w.after != nil {
		e := s.entry(a)
		e.Kind, e.Version = Reopened, *w.after
		// Without this line, only an undo after a crash is the poorer.
		_ = s.tree.Store.note(e)
	}
	switch {
	case !now.Exists(), now.fileStat == w.kept, now.fileStat == w.owed && !a.AtStake:
		return nil
	case now.fileStat == w.owed:
		before, err := s.keep(a, w, now)
		if w.before != nil && w.before.fileStat == now.fileStat {
			w.before = &before
		}
		return err
	case foreign:
		_, err := s.keep(a, w, now)
		return err
	case a.AtStake && a.ByGit:
		// A discard puts the old file back, so the task's end would find nothing to keep.
		_, _ = s.keep(a, w, now)
	case a.AtStake && a.Op == interceptors.Delete:
		s.holdLast(a, w, now)
	}
	return nil
}

// isClean reports whether a file stands as it does in the commit that the span began on.
func (s *Span) isClean(name string, now Version) bool {
	return s.isReady() && s.WasCommitted(name) && now.ChangedAt().Before(s.began)
}

// isForeign reports whether a file may hold what the agent's last write did not put there.
func (s *Span) isForeign(name string, w *write, now Version) bool {
	switch {
	case !now.Exists():
		return false
	case w.doubtful, s.brought[now.moveStat()]:
		return true
	case s.tree.Exact:
		return w.changedTo(now) && s.look(name, w) != witness.Own
	case w.changedTo(now) && now.fileStat.modified < w.at.Add(-fileTick).UnixNano() && !s.made[now.fileStat.inode]:
		// It was moved here from where the line did not say.
		return true
	}
	left := cmp.Or(w.rest, w.after)
	return left != nil && left.fileStat != now.fileStat
}

func (s *Span) entry(a Announcement) Entry {
	e := s.tree.Entry(s.task, a.Name, a.Owner)
	e.Command = a.Command
	return e
}

// keep puts the file in the store as it stands.
func (s *Span) keep(a Announcement, w *write, now Version) (Version, error) {
	e := s.entry(a)
	if !a.AtStake && now.Exists() && !s.isClean(a.Name, now) {
		e.Owner = interceptors.Person
	}
	if w.owed = now.fileStat; !a.AtStake && now.Size() > mostUnstaked {
		now.Skipped = notAtStake
		return now, nil
	}
	var kept Version
	var err error
	if s.unlocked(func() { kept, err = s.store(a, e, now) }); err == nil {
		w.kept = kept.fileStat
	}
	return kept, err
}

// store is the part of keep that is at the disk.
func (s *Span) store(a Announcement, e Entry, now Version) (Version, error) {
	if linked, ok := s.link(a, e, now); ok {
		return linked, nil
	}
	// Where the disk is what is short, older copies must go before this one is made.
	if e.Size = now.Size(); e.Size > s.tree.Store.diskRoom() {
		s.tree.Store.fits(e, true)
	}
	e.Version = s.tree.copy(a.Name)
	if e.Owner == interceptors.Secret && e.Type == File && e.Hash != "" {
		if e.Sealed = true; !s.tree.Secrets {
			e.Version = e.NotKept(errors.New(secret))
		}
	}
	if e.Skipped == secret {
		return e.Version, nil
	}
	return e.Version, s.tree.keep(e)
}

func (s *Span) link(a Announcement, e Entry, now Version) (Version, bool) {
	if !a.Going || now.Type != File || now.Size() < leastLinked || e.Owner == interceptors.Secret || isSecret(a.Name, nil) {
		return now, false
	}
	e, err := s.tree.Store.link(e)
	if err != nil {
		return now, false
	}
	e.digest = e.Hash
	s.tree.links.add(e.Version)
	s.tree.wasNoted(e)
	return e.Version, true
}

// holdLast takes the task's own version of a file that it deletes. A program may make
// and delete one file a thousand times, so only the last goes to the store, with [Span.End].
func (s *Span) holdLast(a Announcement, w *write, now Version) {
	e := s.entry(a)
	e.Owner = interceptors.AgentsOwn
	linked := false
	s.unlocked(func() {
		if now.Size() > maxText {
			e.Version, linked = s.link(a, e, now)
		}
		if !linked {
			e.Version, e.Size = s.tree.copy(a.Name), now.Size()
		}
	})
	if linked {
		w.kept = e.fileStat
	} else if e.Hash != "" {
		w.kept, w.last = e.fileStat, &e
		_ = s.tree.Store.note(e)
	}
}

// Returned notes that a tool call is over. What it wrote is then complete, and any
// further change is kept before the agent writes over it.
func (s *Span) Returned() {
	s.tree.links.unshareAll()
	s.tree.links.hashLater()
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, w := range maps.Clone(s.fresh) {
		s.unlessSilent(name, func() {
			if s.turns[name] != nil {
				return
			}
			defer s.takeTurn(name)()
			if open, _ := s.openForWriting(name); !open {
				w.rest = new(s.stat(name))
				delete(s.fresh, name)
			}
		})
	}
}

// WouldKeep reports whether an announcement would have to keep a file as it is now.
func (s *Span) WouldKeep(name string, now Version) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.writes[name]
	return w == nil || now.fileStat != w.kept && (now.fileStat == w.owed || s.isForeign(name, w, now))
}

// End is [Span.Until] for a span that is over.
func (s *Span) End(next *Span) []Change {
	s.endCommands(next)
	s.keepLast()
	return s.Until(next)
}

// keepLast keeps the last versions of the task's own files that it deleted, where there is room.
func (s *Span) keepLast() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, w := range s.writes {
		if last := w.last; last != nil {
			w.last = nil
			s.unlessSilent(name, func() {
				if !s.stat(name).Exists() {
					_ = s.tree.keep(*last)
				}
			})
		}
	}
}
