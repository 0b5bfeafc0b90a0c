package kernel

import (
	"errors"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	pathOnly = unix.O_PATH | unix.O_CLOEXEC
	// maxLinks is the kernel's own limit on symbolic links in one path.
	maxLinks = 40
)

// node is what the kernel says of a file. The zero node is one that does not exist.
type node struct {
	mode   uint16
	links  uint32
	device uint64
	inode  uint64
	mount  uint64
}

func (n node) exists() bool      { return n.mode != 0 }
func (n node) is(k uint16) bool  { return n.mode&unix.S_IFMT == k }
func (n node) same(o node) bool  { return n.device == o.device && n.inode == o.inode }
func (n node) holdsData() bool   { return n.is(unix.S_IFREG) || n.is(unix.S_IFBLK) }
func (n node) isDirectory() bool { return n.is(unix.S_IFDIR) }

// examine describes name in dir without following it; "" is dir itself.
func examine(dir int, name string) (node, error) {
	const flags = unix.AT_SYMLINK_NOFOLLOW | unix.AT_EMPTY_PATH | unix.AT_STATX_DONT_SYNC | unix.AT_NO_AUTOMOUNT
	const wanted = unix.STATX_TYPE | unix.STATX_MODE | unix.STATX_NLINK | unix.STATX_INO | unix.STATX_MNT_ID
	var s unix.Statx_t
	if err := unix.Statx(dir, name, flags, wanted, &s); err != nil {
		return node{}, err
	}
	return node{s.Mode, s.Nlink, unix.Mkdev(s.Dev_major, s.Dev_minor), s.Ino, s.Mnt_id}, nil
}

// entry is a name in an open folder, and what is there. Where name is "", fd is
// the file itself. Its finder closes fd.
type entry struct {
	fd   int
	name string
	node
	// direct is set where no symbolic link was followed on the way.
	direct bool
}

func (e entry) close() { unix.Close(e.fd) }

// lookup resolves paths as one thread would: from its root, its working
// directory and its descriptors, and among its mounts.
type lookup struct {
	tid int
	// dirfd is where relative paths start.
	dirfd int
	// confined makes dirfd the root too, as openat2 can.
	confined bool
}

func (l lookup) start(absolute bool) (int, error) { return unix.Open(l.origin(absolute), pathOnly, 0) }

// origin returns the link in /proc to where a path starts.
func (l lookup) origin(absolute bool) string {
	from := "root"
	switch {
	case absolute && !l.confined:
	case l.dirfd == unix.AT_FDCWD:
		from = "cwd"
	default:
		from = "fd/" + strconv.Itoa(l.dirfd)
	}
	return procPath(l.tid, from)
}

// find returns the entry that path names. Only its last part may be missing.
// An empty path names dirfd.
func (l lookup) find(path string, follow bool) (entry, error) {
	trimmed := strings.TrimRight(path, "/")
	if trimmed == "" && path != "" {
		trimmed = "/."
	}
	e, err := l.findDirectly(trimmed)
	if err == nil && follow && e.is(unix.S_IFLNK) {
		e.close()
		err = unix.ELOOP
	}
	if needsWalk(err) {
		e, err = l.walk(trimmed, follow)
	}
	if err == nil && trimmed != path && e.exists() && !e.isDirectory() {
		e.close()
		return entry{}, unix.ENOTDIR
	}
	return e, err
}

// needsWalk reports whether openat2 gave up on a path that may well exist: at a
// link, or because a rename raced with it.
func needsWalk(err error) bool {
	return errors.Is(err, unix.ELOOP) || errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EXDEV)
}

// findDirectly is the fast way, for a path with no symbolic link among its folders.
func (l lookup) findDirectly(path string) (entry, error) {
	absolute := strings.HasPrefix(path, "/")
	dir, err := l.start(absolute)
	if err != nil {
		return entry{}, err
	}
	slash := strings.LastIndexByte(path, '/')
	if slash > 0 {
		how := unix.OpenHow{Flags: pathOnly | unix.O_DIRECTORY, Resolve: unix.RESOLVE_NO_SYMLINKS}
		if absolute || l.confined {
			how.Resolve |= unix.RESOLVE_IN_ROOT
		}
		start := dir
		dir, err = unix.Openat2(start, path[:slash], &how)
		unix.Close(start)
		if err != nil {
			return entry{}, err
		}
	}
	e, err := entryAt(dir, path[slash+1:])
	e.direct = true
	return e, err
}

// entryAt takes dir over.
func entryAt(dir int, name string) (entry, error) {
	n, err := examine(dir, name)
	if err != nil && !errors.Is(err, unix.ENOENT) {
		unix.Close(dir)
		return entry{}, err
	}
	return entry{fd: dir, name: name, node: n}, nil
}

// walk goes a part at a time. Left to the kernel, an absolute link would start
// from this process's root, and /proc/self would mean this process.
func (l lookup) walk(path string, follow bool) (entry, error) {
	dir, err := l.start(strings.HasPrefix(path, "/"))
	for links := 0; err == nil; {
		name, rest, _ := strings.Cut(strings.TrimLeft(path, "/"), "/")
		var e entry
		if e, err = entryAt(dir, name); err != nil {
			break
		}
		switch isLink := e.is(unix.S_IFLNK); {
		case rest == "" && (!isLink || !follow || name == ""):
			return e, nil
		case isLink && links < maxLinks:
			links++
			dir, path, err = l.through(e, rest)
		default:
			dir, err = unix.Openat(e.fd, name, pathOnly|unix.O_NOFOLLOW|unix.O_DIRECTORY, 0)
			path = rest
		}
		e.close()
	}
	return entry{}, err
}

// through follows a link. It returns where to go on from, and with what.
func (l lookup) through(link entry, rest string) (dir int, path string, err error) {
	if isProc(link.fd) {
		// Such a link leads to an open file, whatever its text says.
		target := link.name
		if target == "self" || target == "thread-self" {
			target = procPath(l.tid, "")
		}
		dir, err = unix.Openat(link.fd, target, pathOnly, 0)
		return dir, rest, err
	}
	var buffer [unix.PathMax]byte
	n, err := unix.Readlinkat(link.fd, link.name, buffer[:])
	if err != nil {
		return -1, "", err
	}
	path = strings.TrimRight(string(buffer[:n])+"/"+rest, "/")
	if buffer[0] == '/' {
		dir, err = l.start(true)
	} else {
		dir, err = unix.FcntlInt(uintptr(link.fd), unix.F_DUPFD_CLOEXEC, 0)
	}
	return dir, path, err
}

func isProc(fd int) bool {
	var fs unix.Statfs_t
	return unix.Fstatfs(fd, &fs) == nil && fs.Type == unix.PROC_SUPER_MAGIC
}
