package keep

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// BlobStore is a folder of file contents, each compressed and named by its hash.
// A session has one, so that it can expire as a whole.
type BlobStore string

var compressors sync.Pool

// Has reports whether the blob store holds this content.
func (s BlobStore) Has(hash string) bool {
	_, err := os.Stat(filepath.Join(string(s), hash))
	return err == nil
}

// Put stores content.
func (s BlobStore) Put(content []byte) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(string(s), ".new")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := cmp.Or(compress(f, content), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), filepath.Join(string(s), hashOf(content)))
}

func compress(to io.Writer, content []byte) error {
	z, ok := compressors.Get().(*gzip.Writer)
	if !ok {
		z, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed)
	}
	defer compressors.Put(z)
	z.Reset(to)
	if _, err := z.Write(content); err != nil {
		return err
	}
	return z.Close()
}

// Get returns a version's content, checked against its hash; nil if it is absent.
func (s BlobStore) Get(v Version) ([]byte, error) {
	switch {
	case !v.Exists():
		return nil, nil
	case v.Hash == "":
		return nil, errors.New("not copied: " + v.Skipped)
	}
	f, err := os.Open(filepath.Join(string(s), v.Hash))
	if errors.Is(err, os.ErrNotExist) {
		return nil, errors.New("its snapshot is gone")
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	if z, err := gzip.NewReader(f); err == nil {
		if content, err := io.ReadAll(io.LimitReader(z, maxText)); err == nil && hashOf(content) == v.Hash {
			return content, nil
		}
	}
	return nil, fmt.Errorf("%s is damaged", f.Name())
}
