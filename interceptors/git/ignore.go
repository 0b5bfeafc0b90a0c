package git

import (
	"bufio"
	"context"
	"io"
	"os"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
)

const (
	// maxNodes bounds the cache, which temp files with random names would grow.
	maxNodes = 200_000
	// forgetAfter bounds how long an edit to the user's global excludes, which
	// are not watched, goes unseen.
	forgetAfter = 5 * time.Minute
	// lingerFor is how long check-ignore waits for another question.
	lingerFor = 250 * time.Millisecond
)

// ignores caches git check-ignore. Nothing below an ignored folder can be
// included again, so one answer serves for all of node_modules.
type ignores struct {
	mu    sync.RWMutex
	nodes map[string]*node
	since int64
	// edition counts the changes of the rules.
	edition atomic.Int64
	// askers holds an *asker for each mount that could go silent, and under "" for all other paths.
	askers sync.Map
}

// asker puts one question to git at a time. It is locked while git, or the disk, answers.
type asker struct {
	sync.Mutex
	checker *checker
	// edition is that of the rules which checker has read.
	edition int64
}

type node struct {
	ignored  bool
	checkout bool
	// output is set where what is ignored is a dependency, build or cache folder, or all that one holds.
	output bool
	// absent is set where the answer was given for a path that did not exist.
	absent bool
	folder bool
	// rules holds the stats of the ignore files of a folder that is not itself ignored.
	rules   [2]fileStat
	checked atomic.Int64
}

// outermostIgnored returns the first ignored step of the path; a nil node if
// there is none. nested is the last step up to there that has a .git. It reports false where it would have to wait.
func (s *State) outermostIgnored(rel string, now int64, wait bool) (top string, _ *node, nested string, ok bool) {
	for end := 0; ; {
		at, last := ".", end == len(rel)
		if end > 0 {
			at = rel[:end]
		}
		n, ok := s.node(at, !last, now, wait)
		if n != nil && n.checkout {
			nested = at
		}
		switch {
		case !ok:
			return "", nil, "", false
		case n == nil:
			end, nested = 0, ""
			continue
		case n.ignored:
			return at, n, nested, true
		case last:
			return "", nil, "", true
		}
		if next := strings.IndexByte(rel[end+1:], '/'); next >= 0 {
			end += 1 + next
		} else {
			end = len(rel)
		}
	}
}

// node returns nil where the rules have changed, and the walk must start again.
func (s *State) node(rel string, folder bool, now int64, wait bool) (*node, bool) {
	s.ignores.mu.RLock()
	n, since := s.ignores.nodes[rel], s.ignores.since
	s.ignores.mu.RUnlock()
	switch {
	case n == nil || folder && !n.folder:
	case !s.due(n.checked.Load(), now):
		return n, true
	case !n.ignored && n.folder && n.rules != s.ruleStats(rel), wait && now-since > int64(forgetAfter):
		if wait {
			s.forgetIgnores()
		}
		return nil, wait
	case n.ignored && n.folder:
		if n.checkout == s.isCheckout(rel) && (n.output || !files.HasCacheTag(s.abs(rel))) {
			n.checked.Store(now)
			return n, true
		}
	case !n.absent || !wait || statOf(s.abs(rel)) == fileStat{}:
		n.checked.Store(now)
		return n, true
	}
	if !wait {
		return nil, false
	}
	return s.learn(rel, folder), true
}

func (s *State) ruleStats(dir string) [2]fileStat {
	stats := [2]fileStat{statOf(s.abs(dir + "/.gitignore"))}
	if dir == "." {
		stats[1] = statOf(s.CommonDir + "/info/exclude")
	}
	return stats
}

func (s *State) isCheckout(rel string) bool { return statOf(s.abs(rel+"/.git")) != fileStat{} }

func (s *State) forgetIgnores() {
	s.ignores.mu.Lock()
	defer s.ignores.mu.Unlock()
	s.ignores.edition.Add(1)
	s.ignores.nodes = nil
}

func (s *State) learn(rel string, folder bool) *node {
	found, _ := s.ignores.askers.LoadOrStore(mounts.Of(s.Root, s.abs(rel)), &asker{})
	a := found.(*asker)
	a.Lock()
	defer a.Unlock()
	if edition := s.ignores.edition.Load(); a.edition != edition {
		a.edition = edition
		a.stopChecker()
	}
	info, err := os.Lstat(s.abs(rel))
	n := &node{absent: err != nil, folder: folder || err == nil && info.IsDir()}
	if n.folder {
		n.rules = s.ruleStats(rel)
	}
	n.ignored = rel != "." && s.isIgnored(a, rel, n)
	n.output = n.ignored && s.isOutput(a, rel, n)
	n.checkout = rel != "." && n.folder && s.isCheckout(rel)
	n.checked.Store(s.now())

	s.ignores.mu.Lock()
	defer s.ignores.mu.Unlock()
	if a.edition != s.ignores.edition.Load() {
		return n
	}
	if s.ignores.nodes == nil || len(s.ignores.nodes) >= maxNodes {
		s.ignores.nodes, s.ignores.since = map[string]*node{}, s.now()
	}
	s.ignores.nodes[strings.Clone(rel)] = n
	return n
}

func (s *State) isIgnored(a *asker, rel string, n *node) bool {
	name := path.Base(rel)
	mayBeFolder := n.folder || n.absent && (files.IsBuildFolder(name) || files.IsDependencyFolder(name))
	switch {
	case mayBeFolder && files.IsDependencyFolder(name):
		return true
	case !s.IsRepository():
		return mayBeFolder && files.IsBuildFolder(name)
	case s.ignoredBy(a, rel) != "":
		return true
	}
	// Git cannot see that an absent path is to be a folder. With a slash it
	// can, but then patterns for what is inside match as well.
	return n.absent && mayBeFolder && strings.HasSuffix(s.ignoredBy(a, rel+"/"), "/")
}

func (s *State) isOutput(a *asker, rel string, n *node) bool {
	if name := path.Base(rel); files.IsDependencyFolder(name) || files.IsBuildFolder(name) || n.folder && files.HasCacheTag(s.abs(rel)) {
		return true
	}
	// dist/* is how a folder is ignored that has a .gitkeep.
	return s.IsRepository() && files.IsBuildFolder(path.Base(path.Dir(rel))) && strings.Trim(path.Base(s.ignoredBy(a, rel)), "*") == ""
}

// ignoredBy returns the pattern that ignores a path, or "". Where git fails,
// nothing is ignored, so nothing is taken for output.
func (s *State) ignoredBy(a *asker, rel string) string {
	if a.checker == nil {
		if a.checker = s.startChecker(a); a.checker == nil {
			return ""
		}
	}
	pattern, err := a.checker.ask(rel)
	if err != nil {
		a.stopChecker()
	}
	if strings.HasPrefix(pattern, "!") {
		return ""
	}
	return pattern
}

// checker is a git check-ignore that stays for as long as questions keep
// coming, so that unpacking ten thousand files starts one process.
type checker struct {
	in     io.WriteCloser
	out    *bufio.Reader
	cancel context.CancelFunc
	wait   func() error
	idle   *time.Timer
}

func (s *State) startChecker(a *asker) *checker {
	ctx, cancel := context.WithCancel(context.Background())
	cmd := s.Git(ctx, "check-ignore", "--stdin", "-z", "--verbose", "--non-matching", "--no-index")
	cmd.Env = append(cmd.Env, "GIT_FLUSH=1")
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if inErr != nil || outErr != nil || cmd.Start() != nil {
		cancel()
		return nil
	}
	c := &checker{in: in, out: bufio.NewReader(out), cancel: cancel, wait: cmd.Wait}
	c.idle = time.AfterFunc(lingerFor, func() {
		a.Lock()
		defer a.Unlock()
		if a.checker == c {
			a.stopChecker()
		}
	})
	return c
}

func (a *asker) stopChecker() {
	if c := a.checker; c != nil {
		a.checker = nil
		c.idle.Stop()
		c.cancel()
		_ = c.wait()
	}
}

func (c *checker) ask(rel string) (pattern string, err error) {
	c.idle.Stop()
	defer c.idle.Reset(lingerFor)
	defer time.AfterFunc(defaultTimeout, c.cancel).Stop()
	// The dot keeps a name that starts with a colon from being pathspec magic.
	if _, err := io.WriteString(c.in, "./"+rel+"\x00"); err != nil {
		return "", err
	}
	var fields [4]string // source, line, pattern, path
	for i := range fields {
		if fields[i], err = c.out.ReadString(0); err != nil {
			return "", err
		}
	}
	return strings.TrimSuffix(fields[2], "\x00"), nil
}
