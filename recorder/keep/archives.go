package keep

import (
	"io/fs"
	"path/filepath"
	"time"

	"guard/interceptors/files"
)

// archived is a git folder that a span has kept whole.
type archived struct {
	born, at time.Time
}

// ArchiveOnce calls keep for the repository in dir, unless that has only lost files since the last call.
// A sweep takes them one at a time, and the newest archive, which a restore picks, would be the emptiest.
// keep is told whether the repository was made in the span.
func (s *Span) ArchiveOnce(dir string, keep func(isNew bool) error) error {
	gitDir := filepath.Join(dir, ".git")
	born, known := files.Birth(gitDir)
	s.mu.Lock()
	last := s.archives[gitDir]
	s.mu.Unlock()
	if known && born.Equal(last.born) && !changedSince(gitDir, last.at) {
		return nil
	}
	began := time.Now()
	err := keep(born.After(s.began))
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.archives[gitDir] = archived{born, began.Add(-fileTick)}
	}
	return err
}

// wentWithNewRepository reports whether a file came and went with a repository that the span made and deleted.
// Where its checkout was not announced, that looks like a deletion.
func (s *Span) wentWithNewRepository(c Change) bool {
	if c.After.Exists() || !c.Before.ChangedAt().After(s.began) {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for gitDir, a := range s.archives {
		if a.born.After(s.began) && files.Contains(filepath.Dir(gitDir), s.tree.path(c.Name)) {
			return true
		}
	}
	return false
}

func changedSince(dir string, at time.Time) (changed bool) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if changed = Stat(path).ChangedAt().After(at); changed {
			return fs.SkipAll
		}
		return nil
	})
	return changed
}
