package keep

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"guard/interceptors/files"
)

// A large file that is about to be deleted is kept by a hard link, and hashed later.
// Until then it is named by what a write to it would change. That name stays, as a
// symbolic link to the hash, for the entries and rows that hold it.
const linkedPrefix = "linked-"

var errShared = errors.New("something else can still write to it")

func isLinked(v Version) bool { return strings.HasPrefix(v.Hash, linkedPrefix) }

func linkedName(info fs.FileInfo) string {
	return fmt.Sprintf("%s%x-%x-%x", linkedPrefix, info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime().UnixNano())
}

func hasOtherNames(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

// link keeps the file at e.Path without reading it, if that is its only name and nobody has it open to write.
func (s Store) link(e Entry) (Entry, error) {
	info, err := os.Lstat(e.Path)
	if err != nil {
		return e, err
	}
	if open, certain := files.HasWriter(e.Path); open || !certain || hasOtherNames(info) {
		return e, errShared
	}
	e.Version, e.Size = Stat(e.Path), info.Size()
	e.Hash = linkedName(info)
	err = s.commit(e, e.Path)
	// A new name changes the file's time.
	e.fileStat = Stat(e.Path).fileStat
	return e, err
}

// Resolve gives its hash to a version that was kept by a link, once that is known.
func (s Store) Resolve(v Version) Version {
	if isLinked(v) {
		hash, _ := os.Readlink(s.object(v))
		v.Hash = cmp.Or(hash, v.Hash)
	}
	return v
}

// stillShared reports whether the file that a version was linked from has not gone after all.
func (s Store) stillShared(v Version) bool {
	info, err := os.Lstat(s.object(v))
	return err == nil && hasOtherNames(info)
}

// hashLinked puts a linked version under its hash. One that is still shared becomes a real copy.
func (s Store) hashLinked(v Version) error {
	linked := s.object(v)
	info, err := os.Lstat(linked)
	if err != nil || !info.Mode().IsRegular() {
		return ignoreAbsent(err)
	}
	from := linked
	if hasOtherNames(info) {
		if from, err = s.clone(linked, info.Size()); err != nil {
			return err
		}
		defer os.Remove(from)
	}
	hash, size, err := hashFile(from)
	if err != nil {
		return err
	}
	return s.locked(func(used *int64) error {
		if now, err := os.Lstat(linked); err != nil || linkedName(now) != v.Hash {
			return ignoreAbsent(err)
		}
		// The folder keeps others out, so a file that is not ours to change may stay as it is.
		_ = os.Chmod(from, 0o600)
		if err := os.Link(from, filepath.Join(filepath.Dir(linked), hash)); errors.Is(err, fs.ErrExist) {
			*used -= size
		} else if err != nil {
			return err
		}
		alias, err := s.tempName()
		if err = cmp.Or(err, os.Symlink(hash, alias)); err != nil {
			return err
		}
		return os.Rename(alias, linked)
	})
}
