package git

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"guard/interceptors/files/mounts"
)

// Change is a tracked file that differs from its last commit.
type Change struct {
	Path string
	// Staged and Unstaged are the two letters of git status --short.
	Staged, Unstaged byte
	// Skipped is set under skip-worktree, where git leaves the file alone.
	Skipped bool
}

// OnlyInIndex reports whether the staged version is neither committed nor on disk.
func (c Change) OnlyInIndex() bool { return (c.Staged == 'M' || c.Staged == 'A') && c.Unstaged != ' ' }

// Unmerged reports whether the file is in conflict.
func (c Change) Unmerged() bool {
	return c.Staged == 'U' || c.Unstaged == 'U' || c.Staged == c.Unstaged && (c.Staged == 'A' || c.Staged == 'D')
}

// Changes returns the changed tracked files that match the pathspecs, which
// git reads from dir; with none, all of them. It always asks git, since no
// cache can know that nothing at all was edited. It waits for a silent mount
// where the pathspecs reach tracked files in one, as a command with them would.
func (s *State) Changes(dir string, pathspecs ...string) ([]Change, error) {
	return s.changes(context.Background(), nil, dir, pathspecs)
}

// AllStaged is [State.Changes] for a caller that wants only those with a staged
// version. It waits for a silent mount only where one of them lies there.
func (s *State) AllStaged() ([]Change, error) {
	snap, err := s.look()
	staged := []string{"--literal-pathspecs", "diff-index", "--cached", "--quiet", "--ignore-submodules=all", "HEAD", "--"}
	if len(snap.unseen) > 0 && s.command(append(staged, snap.unseen...)...).Run() != nil {
		return s.Changes(s.Root)
	}
	return slices.Collect(maps.Values(snap.changes)), err
}

func (s *State) changes(ctx context.Context, silent mounts.Set, dir string, pathspecs []string) ([]Change, error) {
	args := []string{"-C", dir, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all", "--"}
	lines, err := s.Command(ctx, append(args, pathspecs...)...).Without(silent).List()
	var changes []Change
	for _, line := range lines {
		if len(line) > 3 && err == nil {
			changes = append(changes, Change{Path: line[3:], Staged: line[0], Unstaged: line[1]})
		}
	}
	if err == nil {
		changes, err = s.withHiddenEdits(changes, dir, pathspecs, silent)
	}
	return s.withoutUnchangedLFS(changes), err
}

func (s *State) withoutUnchangedLFS(changes []Change) []Change {
	touched := func(c Change) bool { return c.Staged == ' ' && c.Unstaged == 'M' }
	var suspects []string
	for _, c := range changes {
		if touched(c) {
			suspects = append(suspects, c.Path)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), defaultTimeout)
	defer cancel()
	modified := s.DropUnchangedLFS(ctx, suspects)
	slices.Sort(modified)
	return slices.DeleteFunc(changes, func(c Change) bool {
		_, found := slices.BinarySearch(modified, c.Path)
		return touched(c) && !found
	})
}

// snapshot is one git status. It holds for each file not changed since.
type snapshot struct {
	taken   time.Time
	changes map[string]Change
	// unseen holds the mounts that were silent, of whose files it says nothing.
	unseen mounts.Set
}

func (s *State) snapshot() (snapshot, error) { return s.status.get(s, s.look) }

// look takes a snapshot. Verdicts on any file wait for it, so it waits for no silent mount.
func (s *State) look() (snapshot, error) {
	type result struct {
		snapshot
		err error
	}
	r := mounts.Around(context.Background(), s.Root, func(ctx context.Context, silent mounts.Set) result {
		snap := snapshot{taken: time.Now(), changes: map[string]Change{}, unseen: silent}
		changes, err := s.changes(ctx, silent, s.Root, nil)
		for _, c := range changes {
			snap.changes[c.Path] = c
		}
		return result{snap, err}
	})
	return r.snapshot, r.err
}

// changeIn returns a file's change, or the zero Change. Of a file that the snapshot could not see, it asks git.
func (s *State) changeIn(snap snapshot, rel string) (Change, error) {
	if !snap.unseen.Holds(s.abs(rel)) {
		return snap.changes[rel], nil
	}
	changes, err := s.Changes(s.Root, ":(literal)"+rel)
	if len(changes) == 0 {
		return Change{}, err
	}
	return changes[0], err
}

// covers reports whether a file last changed then is older than the snapshot.
// File times come from a coarse clock, and some file systems keep only seconds.
func (snap snapshot) covers(changed unix.Timespec) bool {
	slack := 20 * time.Millisecond
	if changed.Nsec == 0 {
		slack = 2 * time.Second
	}
	return time.Unix(changed.Unix()).Add(slack).Before(snap.taken)
}

// Dirty reports whether the file holds anything that no commit has and no build
// would make again. Where git fails, it does.
func (s *State) Dirty(rel string) bool {
	var st unix.Stat_t
	if unix.Lstat(s.abs(rel), &st) != nil || st.Mode&unix.S_IFMT == unix.S_IFDIR {
		return false
	}
	if entry := s.Lookup(rel); !entry.Tracked {
		return !entry.Output
	}
	snap, err := s.snapshot()
	stale := !snap.covers(st.Ctim) || snap.unseen.Holds(s.abs(rel))
	if err == nil && stale && s.due(int64(snap.taken.Sub(s.born)), s.now()) {
		// Others have probably changed too, and one status serves for them all.
		s.status.loading.Lock()
		s.status.current.Store(nil)
		s.status.loading.Unlock()
		snap, err = s.snapshot()
	}
	if err != nil {
		return true
	}
	change, err := s.changeIn(snap, rel)
	return change != Change{} || err != nil
}

// CachedDirty is Dirty that reports false second where it would have to ask
// git. A file that was found changed counts as changed until git's own files do.
func (s *State) CachedDirty(rel string) (dirty, known bool) {
	if entry, ok := s.Cached(rel); !ok || !entry.Tracked {
		return !entry.Output, ok
	}
	snap := s.status.peek(s, s.now())
	if snap == nil || snap.err != nil || len(snap.value.unseen) > 0 && snap.value.unseen.Holds(s.abs(rel)) {
		return false, false
	}
	if _, changed := snap.value.changes[rel]; changed {
		return true, true
	}
	var st unix.Stat_t
	return false, unix.Lstat(s.abs(rel), &st) == nil && snap.value.covers(st.Ctim)
}

// Committed reports whether the last commit has a file at this path.
func (s *State) Committed(rel string) bool {
	if !s.Lookup(rel).Tracked {
		return false
	}
	snap, _ := s.snapshot()
	change, _ := s.changeIn(snap, rel)
	return change.Staged != 'A' && change.Unstaged != 'A'
}

// Cleaned returns what git clean would remove, as paths from dir. The flags
// must be ones that choose files, such as -d, -x and --exclude.
func (s *State) Cleaned(dir string, flags, pathspecs []string) ([]string, error) {
	args := append(append([]string{"clean"}, flags...), "--dry-run", "--")
	out, err := s.Read(dir, append(args, pathspecs...)...)
	var removed []string
	for _, line := range split(out, "\n") {
		if name, ok := strings.CutPrefix(line, "Would remove "); ok {
			if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
				name = plain
			}
			removed = append(removed, name)
		}
	}
	return removed, err
}

// Uncommitted returns the files that differ from HEAD or are untracked, as they are now. It leaves out submodules and silent mounts.
func (p Project) Uncommitted(ctx context.Context) (names []string, silent mounts.Set, err error) {
	status := p.Command(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
	entries, silent, err := status.ListAround()
	for _, entry := range entries {
		if len(entry) > len("XY ") {
			names = append(names, entry[len("XY "):])
		}
	}
	return names, silent, err
}
