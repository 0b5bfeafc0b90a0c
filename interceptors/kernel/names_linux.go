package kernel

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"guard/interceptors/files"
)

// namer gives a file the path that the rules know it by, whichever mount the
// caller reached it through.
type namer struct {
	// anchors are the project and the home folder. A file with several paths
	// goes by one inside them.
	anchors []string
	// descriptors is /proc/self/fd, and -1 once it is closed.
	descriptors atomic.Int32

	mu     sync.Mutex
	mounts []mount
	// own holds this process's mounts by id.
	own map[uint64]ownMount
	// foreign remembers a sandbox's mounts. Ids are reused, so it is only a hint.
	foreign map[uint64]mount
}

type ownMount struct {
	mount
	// twins are the other mounts that show some of the same files.
	twins []mount
}

func newNamer(anchors ...string) (*namer, error) {
	descriptors, err := unix.Open("/proc/self/fd", pathOnly, 0)
	if err != nil {
		return nil, os.NewSyscallError("open /proc/self/fd", err)
	}
	n := &namer{anchors: anchors, foreign: map[uint64]mount{}}
	n.descriptors.Store(int32(descriptors))
	n.load()
	return n, nil
}

func (n *namer) close() { unix.Close(int(n.descriptors.Swap(-1))) }

func (n *namer) load() {
	mounts := readMounts("/proc/self/mountinfo")
	n.mu.Lock()
	defer n.mu.Unlock()
	n.mounts, n.own = mounts, map[uint64]ownMount{}
}

// known returns this process's mounts, and what is remembered of a sandbox's.
func (n *namer) known(id uint64) (own []mount, foreign mount) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.mounts, n.foreign[id]
}

func (n *namer) isOwn(id uint64) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	_, own := n.own[id]
	return own
}

func (n *namer) rememberForeign(m mount) {
	const remembered = 256
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.foreign) > remembered {
		clear(n.foreign)
	}
	n.foreign[m.id] = m
}

func (n *namer) ownMount(id uint64) (ownMount, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if own, ok := n.own[id]; ok {
		return own, true
	}
	i := slices.IndexFunc(n.mounts, func(m mount) bool { return m.id == id })
	if i < 0 {
		return ownMount{}, false
	}
	own := ownMount{mount: n.mounts[i]}
	for _, other := range n.mounts {
		if other.id != id && other.overlaps(own.mount) {
			own.twins = append(own.twins, other)
		}
	}
	n.own[id] = own
	return own, true
}

// pathOf returns false for what has no path outside the caller's sandbox, or
// none at all: a private /tmp, a pipe, a deleted file, anything in /proc.
func (n *namer) pathOf(tid int, e entry) (string, bool) { return n.name(tid, e, false) }

// pathToChange also returns false where a sandbox has mounted the entry
// read-only, so that the change will fail.
func (n *namer) pathToChange(tid int, e entry) (string, bool) {
	return n.name(tid, e, !e.is(unix.S_IFBLK))
}

func (n *namer) name(tid int, e entry, writable bool) (string, bool) {
	holder, err := e.node, error(nil)
	if e.name != "" {
		holder, err = examine(e.fd, "")
	}
	if err != nil || holder.links == 0 {
		return "", false
	}
	if e.exists() && (e.mount != holder.mount || e.name == "..") {
		// Something is mounted on it, so its folder says nothing about it.
		fd, err := unix.Openat(e.fd, e.name, pathOnly|unix.O_NOFOLLOW, 0)
		if err != nil {
			return "", false
		}
		defer unix.Close(fd)
		e, holder = entry{fd: fd}, e.node
	}
	if writable && !n.isOwn(holder.mount) && isReadOnly(e.fd) {
		return "", false
	}
	var buffer [unix.PathMax]byte
	length, err := unix.Readlinkat(int(n.descriptors.Load()), strconv.Itoa(e.fd), buffer[:])
	if err != nil || buffer[0] != '/' {
		return "", false
	}
	path, ok := n.translate(tid, e.fd, string(buffer[:length]), holder)
	switch {
	case !ok || strings.HasPrefix(path, "/proc/"):
		return "", false
	case e.name == "" || e.name == ".":
		return path, true
	case path == "/":
		return path + e.name, true
	}
	return path + "/" + e.name, true
}

// translate takes the path of an open file in its own mount namespace.
func (n *namer) translate(tid, fd int, path string, file node) (string, bool) {
	own, ok := n.ownMount(file.mount)
	if !ok {
		// A sandbox mostly shows things where they already were.
		here, err := examine(unix.AT_FDCWD, path)
		if err != nil || !here.same(file) {
			return n.translateMoved(tid, fd, path, file)
		}
		if own, ok = n.ownMount(here.mount); !ok {
			n.load()
			if own, ok = n.ownMount(here.mount); !ok {
				// Inside a chroot, mountinfo leaves out the mount that holds it.
				n.mu.Lock()
				n.own[here.mount] = own
				n.mu.Unlock()
			}
		}
	}
	return n.best(path, own.mount, own.twins, path, file), true
}

// translateMoved handles a file that the caller sees at another path than guard.
func (n *namer) translateMoved(tid, fd int, path string, file node) (string, bool) {
	mounts, foreign := n.known(file.mount)
	if found := n.best("", foreign, mounts, path, file); found != "" {
		return found, true
	}
	if isPrivate(fd, file, mounts) {
		return "", false
	}
	root, _ := os.Readlink(procPath(tid, "root"))
	for _, m := range readMounts(procPath(tid, "mountinfo")) {
		if m.id == file.mount {
			m.point = filepath.Join(root, m.point)
			foreign = m
			n.rememberForeign(m)
		}
	}
	found := n.best("", foreign, mounts, path, file)
	return found, found != ""
}

// isPrivate reports whether the file is on a tmpfs or /proc that a sandbox made
// for itself.
func isPrivate(fd int, file node, own []mount) bool {
	var fs unix.Statfs_t
	if unix.Fstatfs(fd, &fs) != nil || fs.Type != unix.TMPFS_MAGIC && fs.Type != unix.PROC_SUPER_MAGIC {
		return false
	}
	device := strconv.Itoa(int(unix.Major(file.device))) + ":" + strconv.Itoa(int(unix.Minor(file.device)))
	return !slices.ContainsFunc(own, func(m mount) bool { return m.device == device })
}

// best improves on a known path, which may be "", with those that other mounts
// give to the file that from shows at path.
func (n *namer) best(known string, from mount, others []mount, path string, file node) string {
	if len(others) == 0 {
		return known
	}
	rank := n.rank(known)
	for _, other := range others {
		if rank == 0 {
			break
		}
		alias, ok := from.elsewhere(path, other)
		if !ok || n.rank(alias) >= rank {
			continue
		}
		// Another mount may hide it.
		if there, err := examine(unix.AT_FDCWD, alias); err == nil && there.same(file) {
			known, rank = alias, n.rank(alias)
		}
	}
	return known
}

// rank is lowest for a path in the first anchor, and highest for none.
func (n *namer) rank(path string) int {
	if path == "" {
		return len(n.anchors) + 1
	}
	for i, anchor := range n.anchors {
		if files.Contains(anchor, path) {
			return i
		}
	}
	return len(n.anchors)
}

func isReadOnly(fd int) bool {
	var fs unix.Statfs_t
	return unix.Fstatfs(fd, &fs) == nil && fs.Flags&unix.ST_RDONLY != 0
}
