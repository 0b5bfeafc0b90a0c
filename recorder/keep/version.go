// Package keep finds what changed in a project's tree over a span of time,
// and keeps the old and the new content.
//
// A snapshot is the commit at HEAD and a copy of whatever differs from it, so it
// costs one git status however large the repository is. Git is only read. The
// content of each changed file moves to a [BlobStore] when the span ends, and from
// then on nothing depends on the repository's objects.
package keep

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"guard/interceptors/files"
)

// maxSize is the size of the largest file that is copied.
const maxSize = 8 << 20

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
	secret     = "may hold secrets"
	tooBig     = "larger than 8 MiB"
	overBudget = "past the snapshot's size limit"
	unreadable = "could not be read"
	filtered   = "git stores it through a filter"
	tooLate    = "changed before the snapshot reached it"
)

// Version is the state of one path at one moment.
type Version struct {
	Type Type        `json:"type,omitempty"`
	Perm fs.FileMode `json:"perm,omitempty"`
	// Hash is the id that git would give the content, or a link's target.
	Hash string `json:"hash,omitempty"`
	// Skipped says why there is no Hash.
	Skipped string `json:"skipped,omitempty"`

	fileStat fileStat
	// digest tells whether a secret has changed. It never leaves memory.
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

// ChangedAt returns when the file was last changed, for a version just read.
func (v Version) ChangedAt() time.Time { return time.Unix(0, v.fileStat.changed) }

type fileStat struct {
	size, changed int64
	inode         uint64
}

// Stat returns what can be said of a path without reading it.
func Stat(path string) Version {
	var st unix.Stat_t
	if err := unix.Lstat(path, &st); errors.Is(err, fs.ErrPermission) {
		return Version{Type: File, Skipped: unreadable, fileStat: fileStat{size: -1}}
	} else if err != nil {
		return Version{}
	}
	at := fileStat{st.Size, st.Ctim.Nano(), st.Ino}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return Version{Type: File, Perm: fs.FileMode(st.Mode).Perm(), fileStat: at}
	case unix.S_IFLNK:
		return Version{Type: Link, fileStat: at}
	}
	return Version{}
}

// Read returns the version at root/name, and its content where that may be kept.
func Read(root, name string) (Version, []byte) {
	path := filepath.Join(root, name)
	v := Stat(path)
	if !v.Exists() {
		return v, nil
	}
	if v.fileStat.size > maxSize {
		v.Skipped = tooBig
		return v, nil
	}
	content, err := readContent(path, v.Type)
	if errors.Is(err, fs.ErrNotExist) {
		return Version{}, nil
	} else if err != nil {
		v.Skipped = unreadable
		return v, nil
	}
	return v.holding(name, content)
}

// holding completes v for this content, and returns the content if it may be kept.
func (v Version) holding(name string, content []byte) (Version, []byte) {
	v.digest = hash(content)
	switch {
	case len(content) > maxSize:
		v.Skipped = tooBig
	case v.Type == File && (files.IsSecret(name) || isPrivateKey(content)):
		v.Skipped = secret
	default:
		v.Hash = v.digest
		return v, content
	}
	return v, nil
}

func readContent(path string, t Type) ([]byte, error) {
	if t == Link {
		target, err := os.Readlink(path)
		return []byte(target), err
	}
	// The path may have become a link or a named pipe since it was looked at.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var content bytes.Buffer
	_, err = content.ReadFrom(io.LimitReader(f, maxSize+1))
	return content.Bytes(), err
}

// hash is git's, so that a later commit of this content can be recognised.
func hash(content []byte) string {
	h := sha1.New()
	fmt.Fprintf(h, "blob %d\x00", len(content))
	h.Write(content)
	return hex.EncodeToString(h.Sum(nil))
}

func isPrivateKey(content []byte) bool {
	line, _, _ := bytes.Cut(content, []byte("\n"))
	return bytes.HasPrefix(line, []byte("-----BEGIN")) && bytes.Contains(line, []byte("PRIVATE KEY"))
}
