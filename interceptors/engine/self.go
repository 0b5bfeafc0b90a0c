package engine

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"guard/interceptors"
	"guard/interceptors/files"
)

var ownBinary = sync.OnceValues(func() (string, inode) {
	path, _ := os.Executable()
	path = resolve("/", path, true)
	file, _ := inodeOf(path)
	return path, file
})

// byGuard reports whether guard's own binary makes the system call. Its name
// alone proves nothing, and an upgrade may have replaced the file since.
func (j *judgement) byGuard() bool {
	caller := j.action.Caller
	if caller == nil || !j.syscall() || !filepath.IsAbs(caller.Path) {
		return false
	}
	path := resolve("/", caller.Path, true)
	file, names := inodeOf(path)
	ownPath, ownFile := ownBinary()
	return path == ownPath || names > 0 && file == ownFile
}

func (j *judgement) changesGuardFiles(c *change) bool {
	if c.zone == inGuardFiles {
		return !j.byGuard()
	}
	return c.op == interceptors.Delete && c.recursive && !c.unknown && slices.ContainsFunc(j.fixed, func(a area) bool {
		return a.zone == inGuardFiles && files.Contains(c.path, a.root) && exists(a.root)
	})
}
