// Package git answers what git knows of a project: where it is, and what
// in it is tracked, ignored or dirty.
package git

import (
	"os"
	"path/filepath"
	"strings"

	"guard/interceptors/files"
)

// Project is the nearest folder with a .git entry, or else the folder that the
// search began in. Its paths are absolute and free of symbolic links.
type Project struct {
	// Root is the top of this worktree.
	Root string
	// GitDir is this worktree's git folder; "" outside a repository.
	GitDir string
	// CommonDir is the git folder that all the repository's worktrees share.
	CommonDir string
}

// Find returns the project around dir. It reads git's pointer files itself,
// because it runs at every launch and starting git costs more than all the rest.
func Find(dir string) Project {
	dir = resolve("", dir)
	for at := dir; ; at = filepath.Dir(at) {
		if gitDir, ok := gitDirAt(at); ok {
			common, linked := pointer(gitDir, "commondir", "")
			if !linked {
				common = gitDir
			}
			return Project{Root: at, GitDir: gitDir, CommonDir: common}
		}
		if at == filepath.Dir(at) {
			return Project{Root: dir}
		}
	}
}

// IsRepository reports whether git has anything to say of the project.
func (p Project) IsRepository() bool { return p.GitDir != "" }

// ID names the project in the record and in trust. It is the main worktree's
// folder, so all the worktrees of one repository share it.
func (p Project) ID() string {
	switch {
	case !p.IsRepository():
		return p.Root
	case filepath.Base(p.CommonDir) == ".git":
		return filepath.Dir(p.CommonDir)
	}
	return p.CommonDir
}

func gitDirAt(dir string) (string, bool) {
	// Codex's sandbox leaves empty .git folders about, in /tmp for one.
	if _, err := os.Stat(filepath.Join(dir, ".git", "HEAD")); err == nil {
		return resolve(dir, ".git"), true
	}
	return pointer(dir, ".git", "gitdir:")
}

// pointer reads a file in dir that holds the path of another folder.
func pointer(dir, name, prefix string) (string, bool) {
	text, err := files.Read(filepath.Join(dir, name))
	target, ok := strings.CutPrefix(string(text), prefix)
	if err != nil || !ok {
		return "", false
	}
	return resolve(dir, strings.TrimSpace(target)), true
}

func resolve(base, path string) string {
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(base, path))
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Clean(path)
}
