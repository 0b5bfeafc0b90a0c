package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"guard/interceptors/lists"
)

// trustFor is how long an answer is used without a look at the files that
// it came from, unless [State.Refresh] is called.
const trustFor = 100 * time.Millisecond

// State caches what git says of one worktree. Each answer is kept beside the
// times and sizes of the files that it came from, so that it stays true when a
// person works in the tree too. Paths are from the root, with "." for the root.
// It is safe for concurrent use.
type State struct {
	Project

	born time.Time
	// refreshed is the time of the last Refresh, as now gives it.
	refreshed atomic.Int64

	index   cached[indexed]
	status  cached[snapshot]
	config  cached[Config]
	ignores ignores
	// nested holds a *State for each repository inside that has been asked what it tracks.
	nested sync.Map
}

// NewState returns an empty cache. Nothing is read until it is asked for.
func NewState(p Project) *State {
	s := &State{Project: p, born: time.Now()}
	home, _ := os.UserHomeDir()
	// A soft reset shows only in the reflog, or in the list of ref tables.
	s.index.sources = []string{p.GitDir + "/index"}
	s.status.sources = []string{p.GitDir + "/index", p.GitDir + "/HEAD", p.GitDir + "/logs/HEAD", p.CommonDir + "/reftable/tables.list"}
	s.config.sources = []string{p.CommonDir + "/config", p.GitDir + "/config.worktree", home + "/.gitconfig", home + "/.config/git/config"}
	return s
}

// Refresh makes each cached answer be checked before its next use.
func (s *State) Refresh() { s.refreshed.Store(s.now()) }

func (s *State) now() int64 { return int64(time.Since(s.born)) }

// due reports whether something last checked then needs another look.
func (s *State) due(checked, now int64) bool {
	return checked < s.refreshed.Load() || now-checked > int64(trustFor)
}

// Read returns the output of a git command that changes nothing, run in dir.
func (s *State) Read(dir string, args ...string) (string, error) {
	out, err := s.command(append([]string{"-C", dir}, args...)...).Text()
	if err != nil {
		return "", err
	}
	return out, nil
}

// List is Read in the root, for a command that was given -z.
func (s *State) List(args ...string) ([]string, error) {
	out, err := s.Read(s.Root, args...)
	return split(out, "\x00"), err
}

func (s *State) command(args ...string) Command { return s.Command(context.Background(), args...) }

// tracked returns the sorted paths in the index. Where git fails there are
// none, which makes every file look like unsaved work: the careful reading.
func (s *State) tracked(now int64, wait bool) ([]string, bool) {
	if !s.IsRepository() {
		return nil, true
	}
	if index := s.index.peek(s, now); index != nil {
		return index.value.paths, true
	}
	if !wait {
		return nil, false
	}
	index, _ := s.index.get(s, s.readIndex)
	return index.paths, true
}

func (s *State) abs(path string) string { return filepath.Join(s.Root, path) }

// fileStat changes whenever a file does. An absent file has the zero fileStat.
type fileStat struct {
	inode   uint64
	size    int64
	changed unix.Timespec
}

func statOf(path string) fileStat {
	var st unix.Stat_t
	if unix.Stat(path, &st) != nil {
		return fileStat{}
	}
	return fileStat{st.Ino, st.Size, st.Ctim}
}

// cached is an answer that holds for as long as its sources are unchanged.
type cached[T any] struct {
	sources []string
	// loading is held while git runs, so peek must never take it.
	loading sync.Mutex
	current atomic.Pointer[answer[T]]
}

type answer[T any] struct {
	value   T
	err     error
	stats   []fileStat
	checked atomic.Int64
}

// peek returns the answer if it still holds, and otherwise nil.
func (c *cached[T]) peek(s *State, now int64) *answer[T] {
	a := c.current.Load()
	if a != nil && s.due(a.checked.Load(), now) {
		// A failure is kept only briefly: git may do better next time.
		if a.err != nil || !slices.Equal(a.stats, lists.Map(c.sources, statOf)) {
			return nil
		}
		a.checked.Store(now)
	}
	return a
}

func (c *cached[T]) get(s *State, load func() (T, error)) (T, error) {
	c.loading.Lock()
	defer c.loading.Unlock()
	a := c.peek(s, s.now())
	if a == nil {
		// The stats come first, so that a change during the load is seen later.
		a = &answer[T]{stats: lists.Map(c.sources, statOf)}
		a.value, a.err = load()
		a.checked.Store(s.now())
		c.current.Store(a)
	}
	return a.value, a.err
}
