package engine

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"guard/interceptors"
	"guard/interceptors/files"
)

// inodesLastFor is how long one look through the files serves. It is
// long because pnpm changes the mode of hundreds of hard links in a row.
const inodesLastFor = 30 * time.Second

// link is a protected name that is, or lies behind, a symbolic link.
type link struct{ name, target string }

type inode struct{ device, number uint64 }

// inodeIndex holds the names of each file that is protected, or may be work.
type inodeIndex struct {
	made  time.Time
	names map[inode][]string
}

// inodeOf also counts a regular file's names. For anything else that is zero.
func inodeOf(path string) (file inode, names int) {
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil || st.Mode&unix.S_IFMT != unix.S_IFREG {
		return inode{}, 0
	}
	return inode{uint64(st.Dev), st.Ino}, int(st.Nlink) //nolint:unconvert // Dev has another type on macOS.
}

func (e *Engine) allLinks() []link {
	if known := e.links.Load(); known != nil {
		return *known
	}
	var names []string
	for _, r := range e.rules.byPath {
		names = append(names, r.paths.Fixed(e.config.Project.Root)...)
	}
	slices.Sort(names)
	var found []link
	for _, name := range slices.Compact(names) {
		if target := e.realPath(name, true); target != name {
			found = append(found, link{name, target})
		}
	}
	addMoved := func(usual, variable string) {
		if dir := e.getenv(variable); filepath.IsAbs(dir) && e.home != "" {
			found = append(found, link{filepath.Join(e.home, usual), e.realPath(filepath.Clean(dir), true)})
		}
	}
	addMoved(".config", "XDG_CONFIG_HOME")
	for _, agent := range e.config.Agents {
		addMoved(agent.Home, agent.HomeVariable)
	}
	e.links.Store(&found)
	return found
}

// otherNames judges a change under each protected name of the same file. The
// kernel interceptor sees only where ~/.bashrc leads, and a hard link leads nowhere.
func (j *judgement) otherNames(c *change) (err error) {
	for _, l := range j.allLinks() {
		if rest, ok := files.Within(l.target, c.path); ok && l.name != l.target {
			err = cmp.Or(err, j.otherName(*c, filepath.Join(l.name, rest)))
		}
	}
	if c.op != interceptors.Modify || c.from != "" || j.past() {
		return err
	}
	file, names := inodeOf(c.path)
	if names < 2 {
		return err
	}
	index := j.inodes.Load()
	if index == nil || time.Since(index.made) > inodesLastFor {
		if j.quick {
			return ErrMustWait
		}
		index = j.indexInodes()
		j.inodes.Store(index)
	}
	linked, _ := j.ledger.trace(interceptors.Linked, file.String())
	var others []string
	for _, name := range append([]string{linked}, index.names[file]...) {
		if now, _ := inodeOf(name); now == file && name != c.path && !slices.Contains(others, name) {
			others, err = append(others, name), cmp.Or(err, j.otherName(*c, name))
		}
	}
	return cmp.Or(err, j.writeThrough(c, others))
}

// indexInodes looks through the project but for its output, and what path rules cover outside it.
func (j *judgement) indexInodes() *inodeIndex {
	roots := slices.Clone(j.rules.fixedOutside)
	for _, a := range j.allAreas() {
		if a.zone == inProject {
			roots = append(roots, a.root, filepath.Join(a.root, ".git", "hooks"))
		}
	}
	names := map[inode][]string{}
	seen := 0
	visit := func(path string, d fs.DirEntry, err error) error {
		if seen++; err != nil || seen > maxWalked {
			return fs.SkipDir
		}
		c := j.at(change{}, path)
		if d.IsDir() && (c.rel == ".git" || c.zone == inProject && j.isIgnoredByRules(&c)) {
			return fs.SkipDir
		}
		if file, count := inodeOf(path); count > 0 {
			names[file] = append(names[file], path)
		}
		return nil
	}
	for _, root := range roots {
		_ = filepath.WalkDir(root, visit)
	}
	return &inodeIndex{time.Now(), names}
}
