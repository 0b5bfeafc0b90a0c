package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
)

const (
	// Files up to smallFile are read whenever a line reads them, and files up
	// to largeFile where the verdict depends on them.
	smallFile = 32 << 10
	largeFile = 1 << 20
	// maxPath is longer than any path that a system accepts.
	maxPath = 8 << 10
)

// overlay is what the line has done to the files so far.
type overlay struct {
	entries map[string]entry
	// children holds, for each folder, the paths directly in it that have been
	// entries or led to one. indexed is the set of all those paths.
	children map[string][]string
	indexed  map[string]bool
	// lately holds the last few answers of the disk, since one change asks about
	// its path several times.
	lately [4]struct {
		path string
		entry
	}
}

// entry is what is at a path.
type entry struct {
	absent, isDir bool
	// link is the absolute path that a link leads to.
	link string
	// content may hold marks. It is that of source, where that is set.
	content string
	// source is the path on disk that holds what is here.
	source string
	// moved is set where source is no longer in its own place.
	moved bool
	// fresh is set where nothing was here before the line.
	fresh bool
}

func (o *overlay) put(path string, e entry) {
	if o.entries == nil {
		o.entries, o.children, o.indexed = map[string]entry{}, map[string][]string{}, map[string]bool{}
	}
	o.entries[path] = e
	for dir := filepath.Dir(path); dir != path && !o.indexed[path]; path, dir = dir, filepath.Dir(dir) {
		o.children[dir], o.indexed[path] = append(o.children[dir], path), true
	}
}

// madeBelow returns the paths below dir that the overlay holds.
func (a *analysis) madeBelow(dir string) []string {
	var list []string
	for _, path := range a.files.children[dir] {
		a.walk(1)
		if _, ok := a.files.entries[path]; ok {
			list = append(list, path)
		}
		list = append(list, a.madeBelow(path)...)
	}
	return list
}

// resolve makes a path absolute and clean. The result starts with a mark where
// it may lie anywhere.
func resolve(dir, path string) string {
	mark := firstMark(path)
	switch {
	case len(dir)+len(path) > maxPath:
		return unknown
	case mark == 0:
		return path
	case !strings.HasPrefix(path, "/"):
		path = dir + "/" + path
	}
	if mark = firstMark(path); mark >= 0 && strings.Contains(path[mark:], "/..") {
		return path[mark:]
	}
	return filepath.Clean(path)
}

func (c *call) resolve(word Word) string {
	path, _ := c.shell.onHost(resolve(c.dir, word.value()))
	return path
}

// read returns the text of the file that a word names, or a mark.
func (c *call) read(file Word) string { return c.shell.read(c.resolve(file)) }

// stat returns what is at a path, without following a last link.
func (a *analysis) stat(path string) entry {
	if path == "" || !known(path) {
		return entry{absent: true}
	}
	if e, ok := a.files.entries[path]; ok {
		return e
	}
	for dir := path; len(a.files.entries) > 0 && len(dir) > 1; {
		dir = filepath.Dir(dir)
		switch e, ok := a.files.entries[dir]; {
		case !ok:
		case e.source == "" && e.link == "":
			return entry{absent: true}
		case e.link != "":
			return a.onDisk(e.link + path[len(dir):])
		default:
			below := a.onDisk(e.source + path[len(dir):])
			below.moved, below.fresh = e.moved, e.fresh
			return below
		}
	}
	return a.onDisk(path)
}

func (a *analysis) onDisk(path string) entry {
	lately := &a.files.lately
	for i := range lately {
		if lately[i].path == path {
			return lately[i].entry
		}
	}
	copy(lately[1:], lately[:])
	lately[0].path, lately[0].entry = path, lstat(path)
	return lately[0].entry
}

func lstat(path string) entry {
	info, err := os.Lstat(path)
	if err != nil {
		return entry{absent: true}
	}
	e := entry{isDir: info.IsDir(), source: path}
	if info.Mode()&fs.ModeSymlink != 0 {
		if target, err := os.Readlink(path); err == nil {
			e.link = resolve(filepath.Dir(path), target)
		}
	}
	return e
}

// follow returns the path that links lead to, and what is there.
func (a *analysis) follow(path string) (string, entry) {
	const maxLinks = 16
	path = a.throughNewLinks(path)
	e := a.stat(path)
	for i := 0; e.link != "" && i < maxLinks; i++ {
		path = e.link
		e = a.stat(path)
	}
	return path, e
}

// throughNewLinks resolves a folder of path that is a link made by this line,
// which nobody who looks at the disk could do.
func (a *analysis) throughNewLinks(path string) string {
	for dir := path; len(a.files.entries) > 0 && len(dir) > 1; {
		dir = filepath.Dir(dir)
		if link := a.files.entries[dir].link; link != "" && strings.HasPrefix(path, dir) {
			return link + path[len(dir):]
		}
	}
	return path
}

func (a *analysis) isDir(path string) bool {
	_, e := a.follow(path)
	return e.isDir
}

// read returns a file's text, or a mark.
func (s *shell) read(path string) string {
	switch {
	case path == "/dev/null":
		return ""
	case (path == "/dev/stdin" || path == "/dev/fd/0") && s.stdin != nil:
		return s.stdin.text
	case strings.Contains(path, deferred):
		return deferred
	}
	_, e := s.follow(path)
	switch {
	case e.absent || e.isDir:
		return unknown
	case e.source == "":
		return e.content
	case !s.isHere(path):
		return unknown
	}
	// Opening a pipe or a device could block, and /proc gives no sizes.
	info, err := os.Stat(e.source)
	switch {
	case err != nil || !info.Mode().IsRegular() || info.Size() > largeFile || strings.HasPrefix(e.source, "/proc/"):
		return unknown
	case info.Size() > smallFile && !s.eager:
		return deferred
	}
	text, err := files.Read(e.source)
	if err != nil {
		return unknown
	}
	s.spend(len(text))
	return string(text)
}

// readDir lists a folder as it would be by now.
func (a *analysis) readDir(dir string) ([]fs.DirEntry, error) {
	dir, e := a.follow(filepath.Clean(dir))
	if !e.isDir {
		return nil, fs.ErrNotExist
	}
	var list []fs.DirEntry
	if e.source != "" {
		list, _ = os.ReadDir(e.source) // What cannot be listed cannot be swept either.
	}
	changes := a.files.children[dir]
	a.walk(len(list) + len(changes) + 1)
	if len(changes) == 0 {
		return list, nil
	}
	list = slices.DeleteFunc(list, func(d fs.DirEntry) bool {
		_, changed := a.files.entries[filepath.Join(dir, d.Name())]
		return changed
	})
	for _, path := range changes {
		if e, ok := a.files.entries[path]; ok && !e.absent {
			list = append(list, newFile{filepath.Base(path), e.isDir})
		}
	}
	slices.SortFunc(list, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return list, nil
}

// newFile is a directory entry that only the overlay holds.
type newFile struct {
	name  string
	isDir bool
}

func (f newFile) Name() string               { return f.name }
func (f newFile) IsDir() bool                { return f.isDir }
func (f newFile) Info() (fs.FileInfo, error) { return nil, fs.ErrNotExist }

func (f newFile) Type() fs.FileMode {
	if f.isDir {
		return fs.ModeDir
	}
	return 0
}
