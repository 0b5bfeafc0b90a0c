package keep

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"os"
	"path/filepath"
	"sync"
)

// held has one session's copies that may never be needed, since most files do not
// change, and most versions are soon replaced. Secrets stay in memory.
type held struct {
	store Store
	dir   string

	mu      sync.Mutex
	sizes   map[string]int64
	secrets map[string][]byte
	// added counts the bytes since the last sweep.
	added int64
}

func (h *held) path(hash string) string { return filepath.Join(h.dir, hash) }

func (h *held) has(v Version) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, onDisk := h.sizes[v.Hash]
	_, inMemory := h.secrets[v.Hash]
	return onDisk || inMemory && v.Sealed
}

// put holds content that has been read.
func (h *held) put(v Version, content []byte) error {
	if h.has(v) {
		return nil
	}
	if v.Sealed {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.secrets[v.Hash], h.added = content, h.added+int64(len(content))
		return nil
	}
	temp, err := h.store.spool(func(to io.Writer) error {
		_, err := to.Write(content)
		return err
	})
	if err != nil {
		return err
	}
	return h.adopt(temp, v.Hash, int64(len(content)))
}

// putFile holds a large file, and returns its hash.
func (h *held) putFile(path string, size int64) (string, error) {
	if h.store.Max > 0 && size > h.store.Max {
		return "", ErrFull
	}
	temp, err := h.store.clone(path, size)
	if err != nil {
		return "", err
	}
	return h.putTemp(temp)
}

func (h *held) putTemp(temp string) (string, error) {
	defer os.Remove(temp)
	hash, size, err := hashFile(temp)
	if err != nil {
		return "", err
	}
	return hash, h.adopt(temp, hash, size)
}

func (h *held) adopt(temp, hash string, size int64) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := cmp.Or(os.MkdirAll(h.dir, 0o700), os.Rename(temp, h.path(hash))); err != nil {
		os.Remove(temp)
		return err
	}
	h.sizes[hash], h.added = size, h.added+size
	return nil
}

func (h *held) get(v Version) ([]byte, bool) {
	h.mu.Lock()
	size, onDisk := h.sizes[v.Hash]
	h.mu.Unlock()
	if !onDisk || size > maxText {
		return nil, false
	}
	content, err := os.ReadFile(h.path(v.Hash))
	return content, err == nil
}

func (h *held) open(v Version) (io.ReadCloser, error) {
	h.mu.Lock()
	secret, inMemory := h.secrets[v.Hash]
	h.mu.Unlock()
	if inMemory {
		return io.NopCloser(bytes.NewReader(secret)), nil
	}
	return h.store.Open(v)
}

// keep puts an entry's content in the store.
func (h *held) keep(e Entry) error {
	h.mu.Lock()
	secret, inMemory := h.secrets[e.Hash]
	size, onDisk := h.sizes[e.Hash]
	h.mu.Unlock()
	switch {
	case inMemory && e.Sealed:
		_, err := h.store.KeepContent(e, bytes.NewReader(secret))
		return err
	case onDisk:
		e.Size = size
		return h.store.commit(e, h.path(e.Hash))
	}
	return h.store.commit(e, "")
}

func (h *held) hasGrown() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.added > 0
}

// sweep lets go of all that is not needed.
func (h *held) sweep(needed map[string]bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.added = 0
	maps.DeleteFunc(h.secrets, func(hash string, _ []byte) bool { return !needed[hash] })
	for hash := range h.sizes {
		if !needed[hash] {
			os.Remove(h.path(hash))
			delete(h.sizes, hash)
		}
	}
}
