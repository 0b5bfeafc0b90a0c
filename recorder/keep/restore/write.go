// Package restore puts kept versions of files back on disk, and works out which
// can go back without harm to what has been done since.
package restore

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"guard/interceptors/checksum"
	"guard/interceptors/files"
	"guard/recorder/keep"
)

// Staged is a version that lies complete beside its place. Moving it there needs no more space.
type Staged struct{ temp, path string }

// tempIn names a path's temporary file. The name is short whatever the path's, and
// always the same, so that a later run finds what a killed one left.
func tempIn(dir, path string) string {
	return filepath.Join(dir, ".guard-restore-"+checksum.Of(path)[:16])
}

// Sweep removes what a killed run had staged for a path.
func Sweep(path string) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		_ = os.Remove(tempIn(dir, path))
	}
}

// nearestFolder returns the innermost folder above path that exists.
func nearestFolder(path string) string {
	dir := filepath.Dir(path)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			break
		}
	}
	return dir
}

// Stage writes a version's content, or a link's target, under a temporary name.
func Stage(path string, v keep.Version, content io.Reader) (Staged, error) {
	Sweep(path)
	s := Staged{tempIn(nearestFolder(path), path), path}
	err := s.write(v, content)
	if err != nil {
		s.Discard()
	}
	// The temporary name would mean nothing to a person.
	if onPath, ok := errors.AsType[*fs.PathError](err); ok && onPath.Path == s.temp {
		err = onPath.Err
	}
	return s, err
}

func (s Staged) write(v keep.Version, content io.Reader) error {
	if v.Type == keep.Link {
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return os.Symlink(string(target), s.temp)
	}
	f, err := os.OpenFile(s.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	// Root must not take over a user's file. Anyone else may be refused, and goes on.
	if old := new(syscall.Stat_t); syscall.Lstat(s.path, old) == nil || os.Geteuid() == 0 && syscall.Lstat(filepath.Dir(s.temp), old) == nil {
		_ = f.Chown(int(old.Uid), int(old.Gid))
	}
	_, err = io.Copy(f, content)
	return cmp.Or(err, f.Chmod(v.Perm), f.Sync(), f.Close())
}

// Commit moves the version into its place.
func (s Staged) Commit() error {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o777); err != nil {
		return err
	}
	// An empty folder may have been left in the file's place.
	_ = syscall.Rmdir(s.path)
	return syscall.Rename(s.temp, s.path)
}

// Discard removes the version, unless it has been committed.
func (s Staged) Discard() { _ = os.Remove(s.temp) }

// Put replaces what is at path with a version, wholly or not at all.
func Put(path string, v keep.Version, content io.Reader) error {
	s, err := Stage(path, v, content)
	if err != nil {
		return err
	}
	defer s.Discard()
	return s.Commit()
}

// remove removes a file as git does, with the folders in root that this empties,
// but never the folder that the person stands in.
func remove(root, path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	here, _ := syscall.Getwd()
	for dir := filepath.Dir(path); dir != root && dir != here; dir = filepath.Dir(dir) {
		if _, inside := files.Within(root, dir); !inside || syscall.Rmdir(dir) != nil {
			break
		}
	}
	return nil
}
