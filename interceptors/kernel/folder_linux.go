package kernel

import (
	"errors"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// folderLife is how long a folder's path is trusted. Its identity is checked at
// every use, but that would not show that someone outside the tree has moved it.
const folderLife = 20 * time.Millisecond

// lastFolder remembers where the latest change was made. Installers and builds
// write many files in a row to one folder, and naming it anew for each of them
// is half of what a call costs.
type lastFolder struct{ atomic.Pointer[namedFolder] }

type namedFolder struct {
	image *image
	dirfd int
	// text is the part of the call's path up to its last slash, and path is the
	// folder's name for the rules, with a slash at its end.
	text, path string
	node       node
	at         time.Time
}

// remember takes an entry that was found and named the long way.
func (last *lastFolder) remember(c caller, from lookup, text string, e entry, path string) {
	folder, name := filepath.Split(text)
	if !e.direct || from.confined || name != e.name || name == "." || name == ".." {
		return
	}
	if holder, err := examine(e.fd, ""); err == nil && (!e.exists() || e.mount == holder.mount) {
		last.Store(&namedFolder{c.image, from.dirfd, folder, strings.TrimSuffix(path, name), holder, time.Now()})
	}
}

// find returns what is at text, and its path, if it lies in the same folder and
// is a plain file or nothing.
func (last *lastFolder) find(c caller, from lookup, text string) (node, string, bool) {
	folder, name := filepath.Split(text)
	f := last.Load()
	if f == nil || f.image != c.image || f.dirfd != from.dirfd || f.text != folder || from.confined || name == "" ||
		time.Since(f.at) > folderLife {
		return node{}, "", false
	}
	way := from.origin(strings.HasPrefix(text, "/")) + "/" + folder
	if holder, err := examine(unix.AT_FDCWD, way); err != nil || !holder.same(f.node) || holder.mount != f.node.mount {
		return node{}, "", false
	}
	n, err := examine(unix.AT_FDCWD, way+name)
	return n, f.path + name, errors.Is(err, unix.ENOENT) || err == nil && n.is(unix.S_IFREG) && n.mount == f.node.mount
}

// forget is for a rename, or the removal of a folder, whose number a new one
// may get.
func (last *lastFolder) forget() { last.Store(nil) }
