package engine

import (
	"path/filepath"

	"guard/interceptors"
	"guard/interceptors/files"
)

// tempSibling reports whether a system call is about a file that an edit tool
// writes in order to rename it over another. That is no file in its own right.
// Where it is being written and its name tells, the file that it stands for
// is returned, so that a refusal comes first and leaves nothing behind.
func (j *judgement) tempSibling(c *change) (target string, temporary bool) {
	if !j.syscall() || c.entry.Tracked || c.entry.Disposable || c.zone == inTemp || c.from != "" {
		return "", false
	}
	dir, name := filepath.Split(c.path)
	stem, sure := files.TempStem(name)
	switch {
	case stem == "":
		return "", sure || c.to != "" && filepath.Dir(c.to)+"/" == dir && c.zone == inProject && j.created(c.location)
	case exists(dir + stem):
	case stem[0] == '.' && exists(dir+stem[1:]):
		stem = stem[1:]
	case !sure:
		return "", false
	}
	if c.op == interceptors.Delete {
		return "", sure || c.to == dir+stem
	}
	return dir + stem, true
}
