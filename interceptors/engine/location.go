package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/files/glob"
	"guard/interceptors/git"
)

// zone is the kind of place that a path lies in. Where two have the same
// folder, the later one wins: the project and the home are never temp space.
type zone uint8

const (
	elsewhere zone = iota
	inTemp
	inHome
	inProject
	inGitDir
	inGuardFiles
)

type area struct {
	root string
	zone zone
	tree *git.State
}

// location is a path, and where it lies.
type location struct {
	path string
	zone zone
	// rel is the path from the top of its zone. In the project that is its
	// worktree's root, and in the git folder it starts with .git.
	rel  string
	tree *git.State
}

func (e *Engine) fixedAreas() []area {
	var areas []area
	add := func(z zone, roots ...string) {
		for _, root := range roots {
			if filepath.IsAbs(root) && root != "/" {
				areas = append(areas, area{root: resolve("/", filepath.Clean(root), true), zone: z})
			}
		}
	}
	add(inTemp, "/tmp", "/var/tmp", "/var/folders", "/dev/shm", "/run/user", e.getenv("TMPDIR"))
	add(inHome, e.home)
	add(inGuardFiles, files.Data(), files.Config())
	return areas
}

// allAreas returns the areas with the innermost first.
func (e *Engine) allAreas() []area {
	if areas := e.areas.Load(); areas != nil {
		return *areas
	}
	project := e.config.Project
	areas := slices.Clone(e.fixed)
	for _, p := range project.Worktrees() {
		areas = append(areas, area{p.Root, inProject, e.state(p)})
	}
	if project.IsRepository() {
		areas = append(areas, area{project.CommonDir, inGitDir, e.state(project)})
	}
	slices.SortFunc(areas, func(a, b area) int {
		return cmp.Or(cmp.Compare(len(b.root), len(a.root)), cmp.Compare(b.zone, a.zone))
	})
	e.areas.Store(&areas)
	return areas
}

// locate takes a path that is absolute, clean and free of symbolic links.
func (e *Engine) locate(path string) location {
	areas := e.allAreas()
	for i := range areas {
		a := &areas[i]
		if rel, ok := files.Within(a.root, path); ok {
			if a.zone == inGitDir {
				rel = ".git" + path[len(a.root):]
			}
			return location{path, a.zone, rel, a.tree}
		}
	}
	return location{path: path}
}

// globPath is the place as globs see it. The project's see nothing outside it.
func (p location) globPath() glob.Path {
	if p.tree == nil {
		return glob.Path{Abs: p.path}
	}
	return glob.Path{Abs: p.path, Rel: p.rel}
}

// inGitFolder goes by the path from the top of the zone, since a worktree may itself lie below a .git.
func (p location) inGitFolder() bool { return isInGitFolder(cmp.Or(p.rel, p.path)) }

// display writes a path as a person would.
func (e *Engine) display(p location) string {
	if p.tree != nil {
		return p.rel
	}
	if rest, ok := files.Within(e.home, p.path); ok {
		return filepath.Join("~", rest)
	}
	return p.path
}

// realPath follows the symbolic links in a path as a write or a delete would.
func (e *Engine) realPath(path string, followLast bool) string {
	for _, a := range e.allAreas() {
		if files.Contains(a.root, path) {
			return resolve(a.root, path, followLast)
		}
	}
	// These lead somewhere else for each process.
	if strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/") {
		return path
	}
	return resolve("/", path, followLast)
}

// resolve follows the links in the part of path below known. Unlike
// filepath.EvalSymlinks it takes paths that do not exist, and dangling links:
// a write through one creates its target.
func resolve(known, path string, followLast bool) string {
	const maxLinks = 40
	rest, _ := files.Within(known, path)
	for links := 0; rest != "" && links < maxLinks; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(known, name)
		if rest == "" && !followLast {
			return next
		}
		target, err := os.Readlink(next)
		if err != nil {
			known = next
			continue
		}
		if filepath.IsAbs(target) {
			known = "/"
		}
		links, rest = links+1, strings.Trim(target+"/"+rest, "/")
	}
	return filepath.Join(known, rest)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func isEmptyFolder(path string) bool {
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}
