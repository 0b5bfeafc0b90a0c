package engine

import (
	"os"
	"path/filepath"
	"strings"

	"guard/interceptors"
)

// tempSibling reports whether a system call is about a file that an edit tool
// writes in order to rename it over another. That is no file in its own right.
// Where it is being written and its name tells, the change that it stands for
// is returned, so that a refusal comes first and leaves nothing behind.
func (j *judgement) tempSibling(c *change) (target *change, temporary bool) {
	if !j.syscall() || c.entry.Tracked || c.entry.Disposable || c.zone == inTemp || c.from != "" {
		return nil, false
	}
	dir, name := filepath.Split(c.path)
	stem, sure := siblingStem(name)
	switch {
	case stem == "":
		return nil, sure || c.to != "" && filepath.Dir(c.to)+"/" == dir && j.isDraft(c.place)
	case exists(dir + stem):
	case stem[0] == '.' && exists(dir+stem[1:]):
		stem = stem[1:]
	case !sure:
		return nil, false
	}
	if c.op == interceptors.Delete {
		return nil, sure || c.to == dir+stem
	}
	edit := j.at(change{op: interceptors.Create, top: dir + stem}, dir+stem)
	if exists(edit.path) {
		edit.op = interceptors.Modify
	}
	return &edit, true
}

// siblingStem returns the name that a temp file's was made from. Sure is set
// where the name is a temp file's even if no such file is there.
func siblingStem(name string) (stem string, sure bool) {
	if i := strings.LastIndex(name, ".tmp"); i >= 0 {
		// name.tmp.PID.TIME from Claude, name.UUID.tmp from Gemini, .tmpXXXXXX from Rust.
		if rest := name[i+len(".tmp"):]; rest == "" || rest[0] == '.' && isRandom(rest[1:]) || i == 0 && len(rest) == len("XXXXXX") {
			stem = name[:i]
			if ext := filepath.Ext(stem); ext != stem && len(ext) > 1 && isRandom(ext[1:]) {
				stem = strings.TrimSuffix(stem, ext)
			}
			return stem, true
		}
	}
	if len(name) == len("XXaaaaaa") && (strings.HasPrefix(name, "XX") && !strings.Contains(name, ".")) {
		// From perl -i.
		return "", true
	}
	// name.1234567890 from write-file-atomic, .name.XXXXXX from rsync.
	if ext := filepath.Ext(name); len(ext) > len("XXXXXX") && ext != name && (isRandom(ext[1:]) || name[0] == '.' && len(ext) == len(".XXXXXX") && name[1:4] != "env") {
		return strings.TrimSuffix(name, ext), false
	}
	return "", false
}

// isRandom reports whether text looks like a process id, a time or a hash.
func isRandom(text string) bool {
	return strings.Trim(text, "0123456789abcdef.-_") == "" && strings.ContainsAny(text, "0123456789")
}

// isMountPoint reports whether a system call is about one of the empty
// placeholders that Codex's sandbox makes and removes around each tool call.
func (j *judgement) isMountPoint(c *change) bool {
	if c.zone != inProject || c.entry.Tracked || !j.syscall() {
		return false
	}
	switch filepath.Base(c.rel) {
	case ".codex", ".agents", ".aws":
		info, err := os.Lstat(c.path)
		return c.from == "" && (err != nil || info.Mode().IsRegular() && info.Size() == 0 || isEmptyFolder(c.path))
	}
	return false
}
