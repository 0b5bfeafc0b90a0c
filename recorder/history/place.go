package history

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder"
)

// place is where a conversation worked.
type place struct {
	project, root string
	// dir is its working directory, and logged the same as the log spells it.
	dir, logged string
}

func isOwnRun(dir string) bool { return strings.HasPrefix(filepath.Base(dir), recorder.OwnRunFolder) }

// locate finds a log's project. Its folder may be gone, as an agent's worktree soon is.
// Only with askGit does it look for the log's commit in this project.
func (im *importer) locate(ctx context.Context, source *Source, head recorder.LogHead, askGit bool) place {
	head = recorder.LogHead{Dir: head.Dir, Commit: head.Commit, Unplaced: head.Unplaced}
	if p, known := im.places[head]; known {
		return p
	}
	p := place{project: head.Dir, root: head.Dir, dir: head.Dir, logged: head.Dir}
	// A log from Windows names no folder of this machine.
	if filepath.IsAbs(head.Dir) && !head.Unplaced {
		p.dir = files.Resolve(head.Dir)
		project := git.Find(p.dir)
		p.project, p.root = project.ID(), project.Root
	}
	if _, err := os.Stat(p.dir); err != nil {
		worktrees := filepath.Join(p.root, source.Worktrees)
		if rest, ok := files.Within(worktrees, p.dir); ok && source.Worktrees != "" {
			name, _, _ := strings.Cut(rest, "/")
			p.root = filepath.Join(worktrees, name)
		} else if p.project != im.Here.ID() && !askGit {
			return p
		} else if p.project != im.Here.ID() && im.hasCommit(ctx, head.Commit) {
			p.project, p.root = im.Here.ID(), p.dir
		}
	}
	im.places[head] = p
	return p
}

func (im *importer) hasCommit(ctx context.Context, id string) bool {
	if id == "" || strings.Trim(id, "0123456789abcdef") != "" || !im.Here.IsRepository() {
		return false
	}
	_, err := im.Here.Command(ctx, "cat-file", "-e", id+"^{commit}").List()
	return err == nil
}

// path makes a path of the log absolute, and spells the conversation's folder as the record does.
func (p place) path(dir, path string) string {
	dir, path = slashed(cmp.Or(dir, p.logged)), slashed(path)
	if !isAbsolute(dir) {
		dir = filepath.Join(slashed(p.logged), dir)
	}
	if !isAbsolute(path) {
		path = filepath.Join(dir, path)
	}
	// The folder may have been reached through a link, as /tmp is on macOS.
	logged, resolved := slashed(p.logged), p.dir
	for resolved != p.root && filepath.Base(logged) == filepath.Base(resolved) && len(resolved) > 1 {
		logged, resolved = filepath.Dir(logged), filepath.Dir(resolved)
	}
	if rest, ok := files.Within(logged, filepath.Clean(path)); ok {
		return filepath.Join(resolved, rest)
	}
	return filepath.Clean(path)
}

func hasDrive(path string) bool {
	return len(path) > 2 && path[1] == ':' && (path[2] == '\\' || path[2] == '/')
}

func isAbsolute(path string) bool { return filepath.IsAbs(path) || hasDrive(path) }

func slashed(path string) string {
	if hasDrive(path) {
		return strings.ReplaceAll(path, `\`, "/")
	}
	return path
}
