package keep

import (
	"path/filepath"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/git"
)

// settleByGit is [Span.Settle] for the files that only git has written. Once git is done, those that differ
// from HEAD are no checkout but the task's changes, as after git stash pop, git apply or git mv.
func (s *Span) settleByGit() (changes []Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	busy := len(s.byGit) == 0
	s.unlocked(func() { busy = busy || files.Exists(filepath.Join(s.tree.Project.GitDir, "index.lock")) })
	if busy {
		return nil
	}
	rested := s.byGit
	s.byGit = map[string]*write{}
	var inHead map[string]Version
	s.unlocked(func() { inHead = s.tree.committedIfChanged(rested) })
	for name, w := range rested {
		before, differs := inHead[name]
		if !differs && w.base == nil {
			continue
		}
		var after Version
		s.unlessSilent(name, func() { after = s.copySmall(name) })
		if !w.checkout || w.after == nil || w.after.fileStat != after.fileStat || after.Skipped == tooLate {
			continue
		}
		if w.base = new(before.withPermOf(after)); !differs {
			w.base = &after
		}
		changes = append(changes, Change{Name: name, Before: *w.base, After: after, Attributed: true})
	}
	return changes
}

// committedIfChanged returns what HEAD has of those of the written files that git status lists.
func (t *Tree) committedIfChanged(written map[string]*write) map[string]Version {
	now, blobs := t.take(time.Now(), false), git.Listing{}
	for name := range now.files {
		if written[name] != nil && now.byGit && !now.ignores(name) {
			blobs[name] = now.inHead[name]
		}
	}
	return t.fetch(t.Project, blobs)
}
