package keep

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"guard/interceptors/files"
)

// The reasons for which the store does not give content.
var (
	ErrGone       = errors.New("its snapshot is gone")
	ErrUnreadable = errors.New("it " + unreadable)
	ErrSealed     = errors.New("it may hold secrets")
	ErrTooLarge   = errors.New("it is larger than 8 MiB")
)

// Store holds every copy that guard keeps, each once, under its hash. It is
// plain files, which any number of processes may use at once.
type Store struct {
	// Data is guard's data folder.
	Data string
	// Max is the most that the copies may take, in bytes. Zero sets no limit.
	Max int64
	// UseReserve lets copies take the part of the disk that is otherwise left free, for what a person asked for.
	UseReserve bool
	// Running reports whether a session is live, so that its open task loses no copy. It must be set.
	Running func(session string) bool
}

// The folders of a store.
const (
	objectsDir = "objects"
	sealedDir  = "sealed"
	journalDir = "journal"
	// heldDir has a folder for each session, with the copies that may never be needed.
	heldDir = "held"
	// tempDir has the copies that are being made.
	tempDir = "new"
)

func (s Store) in(names ...string) string {
	return filepath.Join(s.Data, "kept", filepath.Join(names...))
}

func (s Store) object(v Version) string {
	if v.Sealed {
		return s.in(sealedDir, v.Hash)
	}
	return s.in(objectsDir, v.Hash)
}

// find returns the file with a version's content. Format 1 compressed them.
func (s Store) find(v Version) (path string, compressed bool) {
	if v.Hash == "" {
		return "", false
	}
	if path = s.object(v); files.Exists(path) {
		return path, false
	}
	if path = inAnyFolder(s.in(heldDir), v.Hash); path != "" {
		return path, false
	}
	return inAnyFolder(filepath.Join(s.Data, "snapshots"), v.Hash), true
}

func inAnyFolder(parent, name string) string {
	folders, _ := os.ReadDir(parent)
	for _, folder := range folders {
		if path := filepath.Join(parent, folder.Name(), name); files.Exists(path) {
			return path
		}
	}
	return ""
}

// Has reports whether the store holds a version's content.
func (s Store) Has(v Version) bool {
	path, _ := s.find(v)
	return path != ""
}

// Open returns a version's content, sealed or not: only undo and restore may call
// it. Content that does not match its hash ends in an error, and not in [io.EOF].
func (s Store) Open(v Version) (io.ReadCloser, error) {
	switch {
	case !v.Exists():
		return io.NopCloser(strings.NewReader("")), nil
	case v.Hash == "":
		return nil, errors.New("not copied: " + v.Skipped)
	}
	v = s.Resolve(v)
	path, compressed := s.find(v)
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrGone
	} else if err != nil {
		return nil, err
	}
	if compressed {
		defer f.Close()
		return decompress(f, v)
	}
	info, err := f.Stat()
	if err != nil || isLinked(v) && linkedName(info) != v.Hash {
		f.Close()
		return nil, cmp.Or(err, damaged(path))
	}
	if isLinked(v) {
		return f, nil
	}
	return &checked{f, newHash(info.Size()), v.Hash}, nil
}

func damaged(path string) error { return fmt.Errorf("%s is damaged", path) }

func decompress(f *os.File, v Version) (io.ReadCloser, error) {
	if z, err := gzip.NewReader(f); err == nil {
		if content, err := io.ReadAll(io.LimitReader(z, maxText)); err == nil && hashOf(content) == v.Hash {
			return io.NopCloser(strings.NewReader(string(content))), nil
		}
	}
	return nil, damaged(f.Name())
}

// checked reads a file and compares it with its hash.
type checked struct {
	file *os.File
	sum  hash.Hash
	want string
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.file.Read(p)
	c.sum.Write(p[:n])
	if errors.Is(err, io.EOF) && hex.EncodeToString(c.sum.Sum(nil)) != c.want {
		err = damaged(c.file.Name())
	}
	return n, err
}

func (c *checked) Close() error { return c.file.Close() }

// Text returns content that may be shown or compared: not a secret's, nor a large file's.
func (s Store) Text(v Version) ([]byte, error) {
	if v.Sealed {
		return nil, ErrSealed
	}
	if info, err := os.Stat(s.object(v)); v.Hash != "" && err == nil && info.Size() > maxText {
		return nil, ErrTooLarge
	}
	from, err := s.Open(v)
	if err != nil || !v.Exists() {
		return nil, err
	}
	defer from.Close()
	content, err := io.ReadAll(io.LimitReader(from, maxText+1))
	if len(content) > maxText {
		return nil, ErrTooLarge
	}
	return content, err
}
