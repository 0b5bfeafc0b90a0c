package kernel

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"guard/interceptors"
	"guard/interceptors/files"
)

func (s *server) exec(c caller, r request) (translation, error) {
	path, err := c.text(r.target.address, unix.PathMax)
	if err != nil || path == "" && r.flags&unix.AT_EMPTY_PATH == 0 {
		return translation{}, err
	}
	// A search of PATH tries each folder in turn, and most have no such file.
	program, err := lookup{tid: c.tid, dirfd: r.target.dirfd}.findProgram(path)
	if err != nil {
		return translation{}, err
	}
	defer program.close()
	if !program.is(unix.S_IFREG) || program.mode&0o111 == 0 {
		return translation{}, nil
	}
	argv, err := c.texts(r.value)
	if err != nil {
		return translation{}, err
	}
	if len(argv) == 0 {
		argv = []string{path}
	}
	// The search goes on after a refusal, and may find the program again.
	command := func() string { return filepath.Base(path) + "\x00" + strings.Join(argv, "\x00") }
	if s.wasRefused(c.tid, command) {
		return translation{refused: true}, nil
	}

	a := c.action(interceptors.Run, "")
	a.Argv, a.Dir = argv, s.workingDirectory(c.tid)
	a.Path = files.InDir(a.Dir, path)
	filename := path
	if r.target.dirfd != unix.AT_FDCWD && !filepath.IsAbs(path) {
		filename = strings.TrimSuffix("/dev/fd/"+strconv.Itoa(r.target.dirfd)+"/"+path, "/")
	}
	if isIndirect(filename) {
		if named, ok := s.names.pathOf(c.tid, program); ok {
			a.Path = named
		}
	}
	a.Env = sync.OnceValue(func() []string {
		env, _ := c.texts(r.envp)
		return env
	})
	a.Stdin = sync.OnceValue(func() string { return peekInput(c.tid) })
	d := translation{actions: []interceptors.Action{a}}
	if s.unprivileged {
		d.note = lostPrivileges(program, a.Path)
	}
	d.settle = func(refused bool) {
		if refused {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.refusedExecs.add(c.tid, command())
		} else {
			s.family.attempted(c.tid, c.image, filename, &a)
		}
	}
	return d, nil
}

func (s *server) wasRefused(tid int, command func() string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, refused := s.refusedExecs[tid]
	return refused && s.refusedExecs.has(tid, command())
}

// isIndirect reports whether a path may mean something else to each process.
// Other paths of programs are left as given, since many a program goes by the
// name of the link that it was started through.
func isIndirect(path string) bool {
	return strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/")
}

// findProgram opens the file that an exec names. Nearly every such path leads
// through a link, as /bin is one, so the kernel follows them where it can.
func (l lookup) findProgram(path string) (entry, error) {
	if filepath.IsAbs(path) && !isIndirect(path) {
		root, err := l.start(true)
		if err != nil {
			return entry{}, err
		}
		how := unix.OpenHow{Flags: pathOnly, Resolve: unix.RESOLVE_IN_ROOT | unix.RESOLVE_NO_MAGICLINKS}
		fd, err := unix.Openat2(root, path, &how)
		unix.Close(root)
		switch {
		case err == nil:
			return entryAt(fd, "")
		case !needsWalk(err):
			return entry{}, err
		}
	}
	return l.find(path, true)
}

// workingDirectory falls back on the caller's own name for a folder that guard
// cannot see.
func (s *server) workingDirectory(tid int) string {
	if e, err := (lookup{tid: tid, dirfd: unix.AT_FDCWD}).find("", false); err == nil {
		defer e.close()
		if dir, ok := s.names.pathOf(tid, e); ok {
			return dir
		}
	}
	dir, _ := os.Readlink(procPath(tid, "cwd"))
	return dir
}
