package session

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/policy"
)

// project is a place with a session of its own, once the agent gets there.
type project struct {
	git.Project
	session atomic.Pointer[Session]
	// home is set once a conversation has begun in it.
	home atomic.Bool
	// young is set for a repository that was made during the launch. It counts once a tool
	// call names it: until then it may be a clone that is under way, or a test's fixture.
	young bool
}

// projects knows which project a path belongs to.
type projects struct {
	first   *project
	started time.Time

	mu     sync.RWMutex
	byRoot map[string]*project
	// around caches the projects that hold a folder, the innermost first.
	around map[string][]*project
}

func newProjects(first *Session) *projects {
	p := &project{Project: first.Project}
	p.session.Store(first)
	return &projects{first: p, started: time.Now(), byRoot: map[string]*project{p.Root: p}, around: map[string][]*project{}}
}

// refresh forgets where repositories were, since they come and go.
func (ps *projects) refresh() {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	clear(ps.around)
}

// homeFor returns the project of a conversation that begins in dir.
func (ps *projects) homeFor(dir string) *project {
	if !filepath.IsAbs(dir) {
		return ps.first
	}
	found := git.Find(dir)
	// Only a launched agent is known to mean a plain folder as its workplace. Any program can call a hook.
	if found.ID() == ps.first.ID() || !found.IsRepository() && !ps.first.session.Load().has.Hooks {
		return ps.first
	}
	// A conversation that follows another starts wherever that left the agent's shell.
	if files.Contains(ps.first.Root, found.Root) && (ps.first.IsRepository() || ps.first.home.Load()) {
		return ps.owners(found.Root, ps.first, true)[0]
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.byRoot[found.Root] == nil {
		ps.byRoot[found.Root] = &project{Project: found}
		clear(ps.around)
	}
	return ps.byRoot[found.Root]
}

// owners returns the projects whose rules hold at a path that is free of links, the innermost
// first. home is that of the agent who acts, and named is set where a tool call names the path.
func (ps *projects) owners(path string, home *project, named bool) (owners []*project) {
	for _, p := range ps.holding(path) {
		entered := p.session.Load() != nil
		switch {
		case p.young && !named && !entered:
		case !p.IsRepository():
			// A plain folder, such as the one that an editor started its agent in, claims nothing from others.
			if len(owners) == 0 && (p == home || p != ps.first || policy.HasOwn(p.Project)) {
				owners = append(owners, p)
			}
		// The rules of a repository that the agent works in still hold for what is nested in it.
		case len(owners) == 0, entered && !slices.ContainsFunc(owners, func(inner *project) bool { return inner.ID() == p.ID() }):
			owners = append(owners, p)
		}
	}
	return owners
}

func (ps *projects) holding(path string) []*project {
	if !filepath.IsAbs(path) {
		return nil
	}
	ps.mu.RLock()
	around, known := ps.around[path]
	ps.mu.RUnlock()
	if known {
		return around
	}
	if parent := filepath.Dir(path); parent != path {
		around = ps.holding(parent)
	}
	// The disk may be slow to answer, and every system call takes the lock.
	found := ps.foundAt(path, around)
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.byRoot[path] == nil && found != nil && found != ps.first {
		ps.byRoot[path] = found
	}
	if p := cmp.Or(ps.byRoot[path], found); p != nil {
		around = append([]*project{p}, around...)
	}
	ps.around[path] = around
	return around
}

// foundAt returns the project whose root is dir. Most repositories that an agent touches are
// none: a package manager's checkouts and a version manager's own are files like any other.
func (ps *projects) foundAt(dir string, outer []*project) *project {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
		return nil
	}
	found := git.Find(dir)
	if found.Root != dir || !found.IsRepository() {
		return nil
	}
	if found.ID() == ps.first.ID() {
		return ps.first
	}
	born, known := files.Birth(filepath.Join(dir, ".git"))
	p := &project{Project: found, young: known && born.After(ps.started)}
	counts := policy.HasOwn(found) && (!p.young || !inTemp(dir)) || !p.young && inPlainSight(dir, outer)
	if !counts {
		return nil
	}
	return p
}

// inPlainSight reports whether dir lies in a folder of projects that the agent started in.
func inPlainSight(dir string, outer []*project) bool {
	if len(outer) == 0 || outer[0].IsRepository() {
		return false
	}
	rest, _ := files.Within(outer[0].Root, dir)
	return !strings.Contains("/"+rest, "/.") && !strings.Contains(rest, "node_modules/")
}

func inTemp(dir string) bool {
	return slices.ContainsFunc([]string{os.TempDir(), "/tmp"}, func(temp string) bool {
		return files.Contains(files.Resolve(temp), dir)
	})
}
