package git

import (
	"context"
	"os"
	"slices"
	"strings"

	"guard/interceptors/files/mounts"
)

// indexed is what the index lists.
type indexed struct {
	// paths is sorted.
	paths []string
	// hidden holds the files that git status does not look at: true under
	// skip-worktree, and false under assume-unchanged.
	hidden map[string]bool
}

func (s *State) readIndex() (indexed, error) {
	records, err := s.List("ls-files", "-v", "-z")
	index := indexed{hidden: map[string]bool{}}
	for _, record := range records {
		tag, path, _ := strings.Cut(record, " ")
		index.paths = append(index.paths, path)
		if tag == "h" || tag == "s" || tag == "S" {
			index.hidden[path] = tag != "h"
		}
	}
	return index, err
}

// withHiddenEdits adds the edits that git has been told not to look for.
func (s *State) withHiddenEdits(changes []Change, dir string, pathspecs []string, silent mounts.Set) ([]Change, error) {
	index, _ := s.index.get(s, s.readIndex)
	var suspects []string
	for path := range index.hidden {
		if silent.Holds(s.abs(path)) {
			continue
		}
		// A sparse checkout hides what it leaves out.
		if info, err := os.Lstat(s.abs(path)); err == nil && info.Mode().IsRegular() {
			suspects = append(suspects, path)
		}
	}
	if len(suspects) == 0 {
		return changes, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), defaultTimeout)
	defer cancel()
	l := s.Lister(ctx, "")
	if len(pathspecs) > 0 {
		chosen := l.Matching(dir, pathspecs, false)
		suspects = slices.DeleteFunc(suspects, func(path string) bool { return !slices.Contains(chosen, path) })
	}
	slices.Sort(suspects)
	staged, disk := l.Index(), Listing{}
	l.Hash(disk, suspects)
	for _, path := range suspects {
		if disk[path].ID == staged[path].ID {
			continue
		}
		i := slices.IndexFunc(changes, func(c Change) bool { return c.Path == path })
		if i < 0 {
			i, changes = len(changes), append(changes, Change{Path: path, Staged: ' '})
		}
		changes[i].Unstaged, changes[i].Skipped = 'M', index.hidden[path]
	}
	return changes, l.Err
}

// Submodules returns those that are checked out, and theirs in turn.
func (s *State) Submodules() []Project {
	all, _ := s.submodules()
	return all
}

// HasVacantSubmodule reports whether a submodule, at any depth, is not checked out.
func (s *State) HasVacantSubmodule() bool {
	_, vacant := s.submodules()
	return vacant
}

func (s *State) submodules() (all []Project, vacant bool) {
	if _, err := os.Lstat(s.abs(".gitmodules")); err != nil {
		return nil, false
	}
	records, _ := s.List("ls-files", "--stage", "-z")
	for _, record := range records {
		if _, path, _ := strings.Cut(record, "\t"); strings.HasPrefix(record, ModeSubmodule) {
			if sub := Find(s.abs(path)); sub.Root == s.abs(path) && sub.IsRepository() {
				inner, innerVacant := NewState(sub).submodules()
				all, vacant = append(append(all, sub), inner...), vacant || innerVacant
			} else {
				vacant = true
			}
		}
	}
	return all, vacant
}

// AddedBy returns the files that a commit has and HEAD has not. Like git switch,
// it takes "-" for the last branch, and looks for a branch on the remote too.
func (s *State) AddedBy(revision string) []string {
	if revision == "-" {
		revision = "@{-1}"
	}
	for _, name := range []string{revision, "origin/" + revision} {
		added, err := s.command("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=A",
			"--end-of-options", "HEAD", name, "--").List()
		if err == nil {
			return added
		}
	}
	return nil
}
