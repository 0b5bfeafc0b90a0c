package keep

import (
	"context"
	"errors"
	"slices"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder/internal/gitread"
)

// holder returns repo, unless that only surrounds the place where the ref's submodule was checked out.
func (e Entry) holder(repo git.Project) git.Project {
	if e.GitDir != "" && repo.Root != e.Path && repo == git.Find(e.Path) && files.Exists(e.GitDir) {
		return git.Project{Root: e.Path, GitDir: e.GitDir, CommonDir: e.GitDir}
	}
	return repo
}

// HasRef reports whether a repository still has a kept ref, where it was.
func HasRef(repo git.Project, e Entry) bool {
	if repo = e.holder(repo); e.Ref == StashRef {
		return slices.ContainsFunc(gitread.Stashes(repo), func(s gitread.Stash) bool { return s.ID == e.Commit })
	}
	now, _ := gitread.Command(context.Background(), repo, "rev-parse", "--quiet", "--verify", e.Ref).Line()
	return now == e.Commit
}

// RestoreRef makes a kept ref anew, and returns its name. One that has since moved is left
// where it is, and the old commit gets a name beside it.
func (s Store) RestoreRef(ctx context.Context, repo git.Project, e Entry) (string, error) {
	if repo = e.holder(repo); !repo.IsRepository() {
		return e.Ref, errors.New("a branch or stash can only be restored to a repository")
	}
	if err := s.Unpack(ctx, repo, e.Commit); err != nil {
		return e.Ref, err
	}
	if e.Ref == StashRef {
		return e.Ref, gitread.Command(ctx, repo, "stash", "store", "-m", e.Message, e.Commit).Run()
	}
	if gitread.Command(ctx, repo, "rev-parse", "--quiet", "--verify", e.Ref).Run() == nil {
		e.Ref += "-" + e.ID()
	}
	return e.Ref, gitread.Command(ctx, repo, "update-ref", "-m", "guard restore", e.Ref, e.Commit).Run()
}
