package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxListed is how many commits are named as lost.
const maxListed = "50"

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
	out, _ := s.Read(s.Root, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	return strings.TrimSpace(out)
}

// Branch returns the name of the branch that is checked out, or "".
func (s *State) Branch() string {
	out, _ := s.Read(s.Root, "branch", "--show-current")
	return strings.TrimSpace(out)
}

// Branches returns the names of the local branches.
func (s *State) Branches() ([]string, error) {
	out, err := s.Read(s.Root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
	return split(out, "\n"), err
}

// Stashes describes each stash, the newest first.
func (s *State) Stashes() ([]string, error) {
	out, err := s.Read(s.Root, "stash", "list", "--no-show-signature", "--format=%gd (%gs)")
	return split(out, "\n"), err
}

// Unreachable describes the commits that tip has and that neither a remote, a
// tag nor any of the keepers has. Keepers are revisions or options of git
// rev-list, and need not exist.
func (s *State) Unreachable(tip string, keepers ...string) ([]string, error) {
	args := []string{"rev-list", "--oneline", "--max-count=" + maxListed, "--ignore-missing", tip, "--not", "--remotes", "--tags"}
	out, err := s.Read(s.Root, slices.Concat(args, keepers, []string{"--"})...)
	return split(out, "\n"), err
}

// Setting is one line of git's configuration. The section and the last part of
// its key are in lower case.
type Setting struct{ Key, Value string }

// Config is git's configuration, in the order that git reads it.
type Config []Setting

// Config returns the configuration that git uses here, the user's included.
func (s *State) Config() Config {
	config, _ := s.config.get(s, func() (Config, error) {
		out, err := s.Read(s.Root, "config", "--list", "-z")
		var config Config
		for _, item := range split(out, "\x00") {
			key, value, _ := strings.Cut(item, "\n")
			config = append(config, Setting{key, value})
		}
		return config, err
	})
	return config
}

// Get returns the value that is in force for a key.
func (c Config) Get(key string) (string, bool) {
	for _, setting := range slices.Backward(c) {
		if strings.EqualFold(setting.Key, key) {
			return setting.Value, true
		}
	}
	return "", false
}

// Remote returns the values of remote.NAME.field; for all remotes if name is "".
func (c Config) Remote(name, field string) []string {
	var values []string
	for _, setting := range c {
		rest, isRemote := strings.CutPrefix(setting.Key, "remote.")
		if of, ok := strings.CutSuffix(rest, "."+field); isRemote && ok && (name == "" || name == of) {
			values = append(values, setting.Value)
		}
	}
	return values
}

// URLs returns where a remote is fetched from and pushed to; for all remotes if
// name is "".
func (c Config) URLs(name string) []string {
	return append(c.Remote(name, "url"), c.Remote(name, "pushurl")...)
}
