package history

import (
	"cmp"
	"context"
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

// locator finds the projects of logs. Its answers are kept, since thousands of logs share a few folders.
type locator struct {
	here git.Project
	// repository is the root commit of here, where it has one.
	repository string
	places     map[string]place
	gone       map[string]bool
	clones     map[string]bool
	// commits holds those that here has, of the ones that logs from folders that are gone have named.
	commits map[string]bool
}

func newLocator(here git.Project, repository string) *locator {
	return &locator{here, repository, map[string]place{}, map[string]bool{}, map[string]bool{here.ID(): true}, map[string]bool{}}
}

func (l *locator) isGone(dir string) bool {
	if _, known := l.gone[dir]; !known {
		l.gone[dir] = !files.Exists(dir)
	}
	return l.gone[dir]
}

func (l *locator) learnCommits(ctx context.Context, logs []log) {
	var ids strings.Builder
	for _, log := range logs {
		if log.Commit != "" && strings.Trim(log.Commit, "0123456789abcdef") == "" && l.isGone(log.Dir) {
			ids.WriteString(log.Commit + "\n")
		}
	}
	if ids.Len() == 0 || !l.here.IsRepository() {
		return
	}
	// Where git cannot say, the logs count as another project's. A partial clone would ask its remote for each unknown id.
	lines, _ := l.here.Command(ctx, "cat-file", "--batch-check=%(objectname) %(objecttype)").
		Env("GIT_NO_LAZY_FETCH=1").Input(ids.String()).Lines()
	for _, line := range lines {
		if id, ok := strings.CutSuffix(line, " commit"); ok {
			l.commits[id] = true
		}
	}
}

// locate finds a log's project. Its folder may be gone, as an agent's worktree soon is.
func (l *locator) locate(source *Source, head recorder.LogHead) place {
	p, known := l.places[head.Dir]
	if !known {
		p = place{project: head.Dir, root: head.Dir, dir: head.Dir, logged: head.Dir}
		// A log from Windows names no folder of this machine.
		if filepath.IsAbs(head.Dir) && !head.Unplaced {
			p.dir = files.Resolve(head.Dir)
			project := git.Find(p.dir)
			p.project, p.root = project.ID(), project.Root
		}
		l.places[head.Dir] = p
	}
	if !l.isGone(head.Dir) {
		return p
	}
	worktrees := filepath.Join(p.root, source.Worktrees)
	if rest, ok := files.Within(worktrees, p.dir); ok && source.Worktrees != "" {
		name, _, _ := strings.Cut(rest, "/")
		p.root = filepath.Join(worktrees, name)
	} else if p.project != l.here.ID() && l.commits[head.Commit] {
		p.project, p.root = l.here.ID(), p.dir
	}
	return p
}

// isHere reports whether a project's folder holds this repository, or another clone of it.
func (l *locator) isHere(ctx context.Context, folder string) bool {
	if _, known := l.clones[folder]; !known {
		project := git.Find(folder)
		l.clones[folder] = project.IsRepository() && project.ID() == folder && project.HasCommit(ctx, l.repository)
	}
	return l.clones[folder]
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
