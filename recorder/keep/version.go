// Package keep has the copies of what agents destroy, and finds what changed in a
// project's tree over a span of time.
//
// A [Store] holds content by its hash, and a journal of why. A [Span] keeps a file
// before each announced write that would lose it. For writes that nobody announces it
// has a snapshot: the commit at HEAD and a copy of whatever differs from it, which
// costs one git status however large the repository is. Git is only read.
package keep

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
)

// maxText is the size of the largest file that is read into memory, or shown in a diff.
const maxText = 8 << 20

// Type is what stands at a path. Folders and devices count as nothing.
type Type string

// The types.
const (
	Absent Type = ""
	File   Type = "file"
	Link   Type = "link"
)

// The reasons for which content is not copied.
const (
	secret       = "may hold secrets"
	noRoom       = "there was no room for it"
	notCovered   = "past the snapshot's size limit"
	notAtStake   = "it is large, and was only moved"
	ignoredByGit = "ignored by git"
	checkedOut   = "git checked it out"
	unreadable   = "could not be read"
	filtered     = "git stores it through a filter"
	tooLate      = "changed before the snapshot reached it"
)

// Version is the state of one path at one moment.
type Version struct {
	Type Type        `json:"type,omitempty"`
	Perm fs.FileMode `json:"perm,omitempty"`
	// Hash is the id that git would give the content, or a link's target.
	Hash string `json:"hash,omitempty"`
	// Sealed is set for a secret, whose content only undo and restore may read.
	Sealed bool `json:"sealed,omitempty"`
	// Skipped says why there is no Hash.
	Skipped string `json:"skipped,omitempty"`

	fileStat fileStat
	// digest is the hash of a file that was read, even where it is not kept. It never leaves memory.
	digest string
}

// Exists reports whether there is a file or a link.
func (v Version) Exists() bool { return v.Type != Absent }

// Same reports whether two versions are known to be alike.
func (v Version) Same(other Version) bool {
	switch {
	case v.Type != other.Type || v.Perm != other.Perm:
		return false
	case !v.Exists(), v.fileStat != (fileStat{}) && v.fileStat == other.fileStat && (v.digest == "" || other.digest == ""):
		return true
	}
	return v.digest != "" && v.digest == other.digest || v.Hash != "" && v.Hash == other.Hash
}

// sameContent is Same but for the mode.
func (v Version) sameContent(other Version) bool {
	v.Perm = other.Perm
	return v.Same(other)
}

// lacksOnlyRoom reports whether the content was read, and could not be copied.
func (v Version) lacksOnlyRoom() bool { return v.Skipped == noRoom && v.digest != "" }

// ChangedAt returns when the file was last changed, for a version just read.
func (v Version) ChangedAt() time.Time { return time.Unix(0, v.fileStat.changed) }

// NotKept returns v as a version whose content the store does not have.
func (v Version) NotKept(why error) Version {
	v.Hash, v.Sealed, v.Skipped = "", false, why.Error()
	return v
}

// Size returns the file's size, for a version just read.
func (v Version) Size() int64 { return v.fileStat.size }

type fileStat struct {
	size, changed, modified int64
	inode                   uint64
}

// Stat returns what can be said of a path without reading it.
func Stat(path string) Version {
	var st unix.Stat_t
	if err := unix.Lstat(path, &st); errors.Is(err, fs.ErrPermission) || mounts.Failed(err) {
		return Version{Type: File, Skipped: unreadable, fileStat: fileStat{size: -1}}
	} else if err != nil {
		return Version{}
	}
	at := fileStat{st.Size, st.Ctim.Nano(), st.Mtim.Nano(), st.Ino}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return Version{Type: File, Perm: fs.FileMode(st.Mode).Perm(), fileStat: at}
	case unix.S_IFLNK:
		return Version{Type: Link, fileStat: at}
	}
	return Version{}
}

// Read returns the version at root/name. A large file has no hash, and neither it nor a secret comes with its content.
func Read(root, name string) (Version, []byte) {
	v, content := read(filepath.Join(root, name), name)
	if v.Sealed {
		return v, nil
	}
	return v, content
}

// Identify returns the version at a path, with its hash whatever its size.
func Identify(path string) Version {
	v, _ := read(path, filepath.Base(path))
	if v.Exists() && v.Hash == "" && v.Skipped == "" {
		var err error
		if v.Hash, _, err = hashFile(path); err != nil {
			v.Skipped = unreadable
		}
	}
	return v
}

// read returns the version at a path, which name tells the kind of. Only up to
// maxText does it come with a hash and its content.
func read(path, name string) (Version, []byte) {
	v := Stat(path)
	if !v.Exists() || v.Size() > maxText {
		v.Sealed = v.Exists() && isSecret(name, nil)
		return v, nil
	}
	content, err := readContent(path, v)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Version{}, nil
	case err != nil:
		v.Skipped = unreadable
		return v, nil
	}
	v.Hash, v.Sealed = hashOf(content), v.Type == File && isSecret(name, content)
	return v, content
}

func readContent(path string, v Version) ([]byte, error) {
	if v.Type == Link {
		target, err := os.Readlink(path)
		return []byte(target), err
	}
	f, err := openPlain(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content := bytes.NewBuffer(make([]byte, 0, max(v.Size(), 0)+bytes.MinRead))
	_, err = content.ReadFrom(f)
	return content.Bytes(), err
}

// newHash begins git's hash, so that a later commit of the content can be recognised.
func newHash(size int64) hash.Hash {
	h := sha1.New()
	fmt.Fprintf(h, "blob %d\x00", size)
	return h
}

func hashOf(content []byte) string {
	h := newHash(int64(len(content)))
	h.Write(content)
	return hex.EncodeToString(h.Sum(nil))
}

func hashFile(path string) (hash string, size int64, err error) {
	f, err := openPlain(path)
	if err != nil {
		return "", 0, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return "", 0, err
	}
	hash, err = hashStart(f, info.Size())
	return hash, info.Size(), err
}

func hashStart(content io.Reader, size int64) (string, error) {
	h := newHash(size)
	_, err := io.CopyN(h, content, size)
	return hex.EncodeToString(h.Sum(nil)), err
}

// keyHeader is enough of a file's start to know a private key by.
const keyHeader = 64

func isSecret(name string, start []byte) bool {
	line, _, _ := bytes.Cut(start[:min(len(start), keyHeader)], []byte("\n"))
	return files.IsSecret(name) || bytes.HasPrefix(line, []byte("-----BEGIN")) && bytes.Contains(line, []byte("PRIVATE KEY"))
}
