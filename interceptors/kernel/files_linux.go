package kernel

import (
	"encoding/binary"

	"golang.org/x/sys/unix"

	"guard/interceptors"
)

// translate works out what a call would do. One that changes no file, or is
// bound to fail, amounts to nothing: a rule that fired on it would be wrong.
func (s *server) translate(c caller, r request) (translation, error) {
	switch r.kind {
	case kindExec:
		return s.exec(c, r)
	case kindOpen, kindOpenHow:
		return s.open(c, r)
	case kindRemove:
		return s.remove(c, r)
	case kindRename:
		s.folder.forget()
		return s.rename(c, r)
	case kindLink, kindSymlink:
		return s.link(c, r)
	case kindTruncate, kindChmod:
		return s.alter(c, r)
	}
	return translation{}, nil
}

// find resolves a path argument. An empty one names the descriptor if the flags
// hold AT_EMPTY_PATH.
func (c caller) find(arg pathArgument, follow bool, flags uint64) (entry, error) {
	path, err := c.text(arg.address, unix.PathMax)
	if err != nil {
		return entry{}, err
	}
	if path == "" && flags&unix.AT_EMPTY_PATH == 0 {
		return entry{}, unix.ENOENT
	}
	return lookup{tid: c.tid, dirfd: arg.dirfd}.find(path, follow)
}

func (c caller) action(op interceptors.Op, path string) interceptors.Action {
	stage := interceptors.SystemCall
	if op == interceptors.Run {
		stage = interceptors.Exec
	}
	return interceptors.Action{Op: op, Stage: stage, Interceptor: interceptors.Kernel, Path: path, Caller: c.image.process}
}

// change is the translation of doing a to one entry, whose path it fills in.
func (s *server) change(c caller, a interceptors.Action, e entry) (d translation) {
	if path, ok := s.names.pathToChange(c.tid, e); ok {
		a.Path = path
		d.actions = []interceptors.Action{a}
	}
	return d
}

func (s *server) open(c caller, r request) (translation, error) {
	from := lookup{tid: c.tid, dirfd: r.target.dirfd}
	if r.kind == kindOpenHow {
		// struct open_how: flags, mode and resolve.
		var how [24]byte
		if _, err := c.read(r.value, how[:]); err != nil {
			return translation{}, err
		}
		r.flags = binary.NativeEndian.Uint64(how[:])
		from.confined = binary.NativeEndian.Uint64(how[16:])&unix.RESOLVE_IN_ROOT != 0
	}
	// O_DIRECTORY is also part of O_TMPFILE, whose file is judged when it is linked.
	if r.flags&writeFlags == 0 || r.flags&(unix.O_PATH|unix.O_DIRECTORY) != 0 {
		return translation{}, nil
	}
	path, err := c.text(r.target.address, unix.PathMax)
	if err != nil || path == "" || path == "/dev/null" || path[len(path)-1] == '/' {
		return translation{}, err
	}
	if n, named, ok := s.folder.find(c, from, path); ok {
		return c.opening(r.flags, n, named), nil
	}
	e, err := from.find(path, !isExclusive(r.flags) && r.flags&unix.O_NOFOLLOW == 0)
	if err != nil {
		return translation{}, err
	}
	defer e.close()
	if openOp(r.flags, e.node) == "" {
		return translation{}, nil
	}
	named, ok := s.names.pathToChange(c.tid, e)
	if !ok {
		return translation{}, nil
	}
	s.folder.remember(c, from, path, e, named)
	return c.opening(r.flags, e.node, named), nil
}

func isExclusive(flags uint64) bool { return flags&unix.O_CREAT != 0 && flags&unix.O_EXCL != 0 }

// openOp says what an open does to what is there; "" if nothing.
func openOp(flags uint64, n node) interceptors.Op {
	switch {
	case !n.exists() && flags&unix.O_CREAT != 0:
		return interceptors.Create
	case n.holdsData() && !isExclusive(flags) && flags&(writeFlags&^unix.O_CREAT) != 0:
		return interceptors.Modify
	}
	return ""
}

func (c caller) opening(flags uint64, n node, path string) translation {
	if op := openOp(flags, n); op != "" {
		action := c.action(op, path)
		action.Appends = flags&unix.O_APPEND != 0 && flags&unix.O_TRUNC == 0
		return translation{actions: []interceptors.Action{action}}
	}
	return translation{}
}

func (s *server) link(c caller, r request) (translation, error) {
	if r.kind == kindLink {
		source, err := c.find(r.source, r.flags&unix.AT_SYMLINK_FOLLOW != 0, r.flags)
		if err != nil {
			return translation{}, err
		}
		source.close()
		if !source.exists() || source.isDirectory() {
			return translation{}, nil
		}
	}
	e, err := c.find(r.target, false, 0)
	if err != nil {
		return translation{}, err
	}
	defer e.close()
	if e.exists() {
		return translation{}, nil
	}
	return s.change(c, c.action(interceptors.Create, ""), e), nil
}

// alter covers truncate and chmod.
func (s *server) alter(c caller, r request) (translation, error) {
	e, err := c.find(r.target, r.flags&unix.AT_SYMLINK_NOFOLLOW == 0, r.flags)
	if err != nil {
		return translation{}, err
	}
	defer e.close()
	const permissions = 0o7777
	if !e.is(unix.S_IFREG) || r.kind == kindChmod && uint64(e.mode&permissions) == r.value&permissions {
		return translation{}, nil
	}
	a := c.action(interceptors.Modify, "")
	if a.ModeOnly = r.kind == kindChmod; !a.ModeOnly && r.value == 0 {
		a.Content = new(string)
	}
	return s.change(c, a, e), nil
}

func (s *server) rename(c caller, r request) (translation, error) {
	from, err := c.find(r.source, false, 0)
	if err != nil {
		return translation{}, err
	}
	defer from.close()
	to, err := c.find(r.target, false, 0)
	if err != nil {
		return translation{}, err
	}
	defer to.close()
	if !renames(from, to, r.flags) {
		return translation{}, nil
	}
	source, ok := s.names.pathToChange(c.tid, from)
	target, ok2 := s.names.pathToChange(c.tid, to)
	if !ok || !ok2 {
		return translation{}, nil
	}
	d := translation{actions: []interceptors.Action{c.move(source, from, target, to)}}
	if r.flags&unix.RENAME_EXCHANGE != 0 {
		d.actions = append(d.actions, c.move(target, to, source, from))
	}
	return d, nil
}

func (c caller) move(source string, from entry, target string, to entry) interceptors.Action {
	a := c.action(interceptors.Create, target)
	if to.exists() {
		a.Op = interceptors.Modify
	}
	a.From, a.Recursive = source, from.isDirectory()
	return a
}

// renames reports whether a rename can succeed and change something.
func renames(from, to entry, flags uint64) bool {
	// Between mounts it fails, and the copy that follows is judged instead.
	if folder, err := examine(to.fd, ""); err != nil || !from.exists() || folder.mount != from.mount {
		return false
	}
	switch {
	case flags&unix.RENAME_EXCHANGE != 0:
		return to.exists() && !to.same(from.node)
	case !to.exists():
		return true
	case flags&unix.RENAME_NOREPLACE != 0 || to.same(from.node) || to.isDirectory() != from.isDirectory():
		return false
	}
	return !to.isDirectory() || firstName(to.fd, to.name) == ""
}
