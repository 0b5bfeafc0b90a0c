package gitread

import (
	"context"
	"path/filepath"
	"slices"

	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
	"guard/interceptors/git"
)

// Submodules returns those in .gitmodules that have a git folder in the repository's own, with or without
// a worktree. It starts no process, and leaves out what lies on a mount that may go silent.
func Submodules(repo git.Project) (all []git.Project) {
	if !repo.IsRepository() {
		return nil
	}
	for _, module := range repo.Modules() {
		dir := filepath.Join(repo.GitDir, "modules", module.Name)
		sub := git.Project{Root: module.Root, GitDir: dir, CommonDir: dir}
		if mounts.Of(repo.Root, sub.Root) == "" && files.Exists(filepath.Join(dir, "HEAD")) {
			all = slices.Concat(all, []git.Project{sub}, Submodules(sub))
		}
	}
	return all
}

// Command is [git.Project.Command], also for a submodule whose git folder has outlasted its worktree.
func Command(ctx context.Context, repo git.Project, args ...string) git.Command {
	repo, args = Aim(repo, args...)
	return repo.Command(ctx, args...)
}

// Aim returns where and how to run git for [Command].
func Aim(repo git.Project, args ...string) (git.Project, []string) {
	if repo.IsRepository() && !files.Exists(filepath.Join(repo.Root, ".git")) {
		repo.Root, args = repo.GitDir, slices.Concat([]string{"--git-dir", repo.GitDir, "--work-tree", repo.GitDir}, args)
	}
	return repo, args
}
