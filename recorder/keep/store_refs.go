package keep

import (
	"context"
	"errors"
	"slices"

	"guard/interceptors/git"
	"guard/recorder/internal/gitread"
)

// HasRef reports whether a repository still has a kept ref, where it was.
func HasRef(repo git.Project, e Entry) bool {
	if e.Ref == StashRef {
		return slices.ContainsFunc(gitread.Stashes(repo), func(s gitread.Stash) bool { return s.ID == e.Commit })
	}
	now, _ := repo.Command(context.Background(), "rev-parse", "--quiet", "--verify", e.Ref).Line()
	return now == e.Commit
}

// RestoreRef makes a kept ref anew, and returns its name. One that has since moved is left
// where it is, and the old commit gets a name beside it.
func (s Store) RestoreRef(ctx context.Context, repo git.Project, e Entry) (string, error) {
	if !repo.IsRepository() {
		return e.Ref, errors.New("a branch or stash can only be restored to a repository")
	}
	if err := s.Unpack(ctx, repo, e.Commit); err != nil {
		return e.Ref, err
	}
	if e.Ref == StashRef {
		return e.Ref, repo.Command(ctx, "stash", "store", "-m", e.Message, e.Commit).Run()
	}
	if repo.Command(ctx, "rev-parse", "--quiet", "--verify", e.Ref).Run() == nil {
		e.Ref += "-" + e.ID()
	}
	return e.Ref, repo.Command(ctx, "update-ref", "-m", "guard restore", e.Ref, e.Commit).Run()
}
