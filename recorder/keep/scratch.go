package keep

import (
	"errors"
	"os"
	"sync"
)

// scratchLimit bounds the disk that one session's copies may take.
const scratchLimit = 1 << 30

// scratch holds copies that may never be needed, since most uncommitted files
// do not change. It is one file with no name, so not even a crash leaves it behind.
type scratch struct {
	dir string

	mu      sync.Mutex
	file    *os.File
	size    int64
	extents map[string]extent
	err     error
}

type extent struct{ offset, size int64 }

// put reports whether the content is now held.
func (s *scratch) put(hash string, content []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, held := s.extents[hash]; held {
		return true
	}
	if s.file == nil && s.err == nil {
		s.err = s.open()
	}
	if s.err != nil || s.size > scratchLimit {
		return false
	}
	if _, s.err = s.file.WriteAt(content, s.size); s.err != nil {
		return false
	}
	s.extents[hash] = extent{s.size, int64(len(content))}
	s.size += int64(len(content))
	return true
}

func (s *scratch) open() (err error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	if s.file, err = os.CreateTemp(s.dir, ".scratch"); err != nil {
		return err
	}
	s.extents = map[string]extent{}
	return os.Remove(s.file.Name())
}

func (s *scratch) get(hash string) ([]byte, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, held := s.extents[hash]
	if !held {
		return nil, false
	}
	content := make([]byte, at.size)
	_, err := s.file.ReadAt(content, at.offset)
	return content, err == nil
}

func (s *scratch) fault() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if errors.Is(s.err, os.ErrClosed) {
		return nil
	}
	return s.err
}

func (s *scratch) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		s.file.Close()
	}
	s.extents, s.err = nil, os.ErrClosed
}
