package interceptors

import (
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"guard/interceptors/paths"
)

// links knows the other names of protected files. It is built when first needed
// after each Refresh.
type links struct {
	// symbolic holds the protected names that are, or lie behind, symbolic links.
	symbolic []link
	// hard holds the protected names, as a []string, of each inode asked about.
	hard sync.Map
}

type link struct{ name, target string }

type inode struct {
	device, number uint64
	// names is part of the key, so that a new link makes a new question.
	names uint64
}

// inodeOf returns a zero count of names for all but regular files.
func inodeOf(path string) inode {
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil || st.Mode&unix.S_IFMT != unix.S_IFREG {
		return inode{}
	}
	return inode{uint64(st.Dev), st.Ino, uint64(st.Nlink)} //nolint:unconvert // The types differ between systems.
}

func (e *Engine) allLinks() *links {
	if known := e.links.Load(); known != nil {
		return known
	}
	var names []string
	for _, r := range e.rules.byPath {
		names = append(names, r.paths.Fixed(e.config.Project.Root)...)
	}
	slices.Sort(names)
	found := &links{}
	for _, name := range slices.Compact(names) {
		if target := e.real(name, true); target != name {
			found.symbolic = append(found.symbolic, link{name, target})
		}
	}
	for _, moved := range [...]struct{ variable, usual string }{
		{"CODEX_HOME", ".codex"}, {"CLAUDE_CONFIG_DIR", ".claude"}, {"COPILOT_HOME", ".copilot"}, {"XDG_CONFIG_HOME", ".config"},
	} {
		if dir := e.getenv(moved.variable); filepath.IsAbs(dir) && e.home != "" {
			found.symbolic = append(found.symbolic, link{filepath.Join(e.home, moved.usual), e.real(filepath.Clean(dir), true)})
		}
	}
	e.links.Store(found)
	return found
}

// otherNames judges a change under each protected name of the same file. The
// kernel interceptor sees only where ~/.bashrc leads, and a hard link leads nowhere.
func (j *judgement) otherNames(c *change) {
	links := j.allLinks()
	for _, l := range links.symbolic {
		if rest, ok := paths.Within(l.target, c.path); ok && l.name != l.target {
			j.otherName(*c, filepath.Join(l.name, rest))
		}
	}
	if c.op != Modify || c.from != "" || j.past() {
		return
	}
	file := inodeOf(c.path)
	if file.names < 2 {
		return
	}
	names, known := links.hard.Load(file)
	if !known {
		if !j.mayWait() {
			return
		}
		names, _ = links.hard.LoadOrStore(file, j.protectedNames(file))
	}
	for _, name := range names.([]string) {
		if name != c.path {
			j.otherName(*c, name)
		}
	}
}

// protectedNames looks through all that path rules cover for one inode.
func (j *judgement) protectedNames(file inode) []string {
	roots := slices.Clone(j.rules.fixedOutside)
	for _, a := range j.allAreas() {
		if a.zone == inProject {
			roots = append(roots, a.root, filepath.Join(a.root, ".git", "hooks"))
		}
	}
	var names []string
	seen := 0
	visit := func(path string, d fs.DirEntry, err error) error {
		if seen++; err != nil || seen > maxWalked {
			return fs.SkipDir
		}
		c := j.at(change{}, path)
		if d.IsDir() && (c.rel == ".git" || c.zone == inProject && j.isOpaque(&c)) {
			return fs.SkipDir
		}
		if slices.ContainsFunc(j.rules.byPath, func(r *rule) bool { return r.reaches(&c) }) && inodeOf(path) == file {
			names = append(names, path)
		}
		return nil
	}
	for _, root := range roots {
		if root != "/dev" {
			_ = filepath.WalkDir(root, visit)
		}
	}
	return names
}
