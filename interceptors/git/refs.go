package git

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxListed is how many commits are named as lost.
	maxListed = "50"
	// maxSearched is how many are looked through for a branch's changes.
	maxSearched = "1000"
)

// Worktrees returns all the worktrees of the repository, p first. Like [Find],
// it reads git's pointer files itself.
func (p Project) Worktrees() []Project {
	all := []Project{p}
	if !p.IsRepository() {
		return all
	}
	add := func(root, gitDir string) {
		if found, ok := gitDirAt(root); ok && found == gitDir && root != p.Root {
			all = append(all, Project{Root: root, GitDir: gitDir, CommonDir: p.CommonDir})
		}
	}
	if p.GitDir != p.CommonDir {
		add(filepath.Dir(p.CommonDir), p.CommonDir)
	}
	entries, _ := os.ReadDir(filepath.Join(p.CommonDir, "worktrees"))
	for _, entry := range entries {
		gitDir := filepath.Join(p.CommonDir, "worktrees", entry.Name())
		if dotGit, ok := pointer(gitDir, "gitdir", ""); ok {
			add(filepath.Dir(dotGit), gitDir)
		}
	}
	return all
}

// Commit returns the id of the commit that a revision names, or "".
func (s *State) Commit(revision string) string {
	line, _ := s.command("rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}").Line()
	return line
}

// Branch returns the name of the branch that is checked out, or "".
func (s *State) Branch() string {
	line, _ := s.command("branch", "--show-current").Line()
	return line
}

// Branches returns the names of the local branches.
func (s *State) Branches() ([]string, error) {
	return s.command("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").Lines()
}

// Stashes describes each stash, the newest first.
func (s *State) Stashes() ([]string, error) {
	return s.command("stash", "list", "--no-show-signature", "--format=%gd (%gs)").Lines()
}

// Unreachable describes the commits that tip has and that neither a remote, a
// tag nor any of the keepers has. Keepers are revisions or options of git
// rev-list, and need not exist.
func (s *State) Unreachable(tip string, keepers ...string) ([]string, error) {
	args := []string{"rev-list", "--oneline", "--max-count=" + maxListed, "--ignore-missing", tip, "--not", "--remotes", "--tags"}
	return s.command(slices.Concat(args, keepers, []string{"--"})...).Lines()
}

// Squashed reports whether each file that the unreachable commits change has
// been committed, as they leave it, on a remote or a keeper since. A squash
// merge, a rebase merge and a cherry-pick all do that.
func (s *State) Squashed(tip string, keepers ...string) bool {
	kept := map[fileVersion]bool{}
	for _, v := range s.versions(slices.Concat([]string{"--max-count=" + maxSearched, "--remotes"}, keepers, []string{"--not", tip})) {
		kept[v] = true
	}
	seen := map[string]bool{}
	for _, v := range s.versions(slices.Concat([]string{tip, "--not", "--remotes", "--tags"}, keepers)) {
		if !seen[v.path] && !kept[v] {
			return false
		}
		seen[v.path] = true
	}
	return len(seen) > 0
}

type fileVersion struct{ path, blob string }

// versions returns what some commits wrote, the newest first; nothing if git fails.
func (s *State) versions(revisions []string) []fileVersion {
	args := []string{"log", "--format=", "--raw", "-c", "--root", "--no-abbrev", "--no-renames", "--topo-order", "--ignore-missing"}
	out, _ := s.Read(s.Root, slices.Concat(args, revisions, []string{"--"})...)
	var versions []fileVersion
	for _, line := range split(out, "\n") {
		// The modes, the blobs and a letter come before the tab.
		about, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) > 2 {
			versions = append(versions, fileVersion{path, fields[len(fields)-2]})
		}
	}
	return versions
}

// HoldsStash reports whether the files on disk have all the changes of a stash.
func (s *State) HoldsStash(number int) bool {
	patch, err := s.Read(s.Root, "stash", "show", "--patch", "--include-untracked", "--binary", "--no-color",
		"--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/", strconv.Itoa(number))
	return err == nil && s.command("apply", "--reverse", "--check").Input(patch).Run() == nil
}
