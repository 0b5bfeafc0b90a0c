package git

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"guard/interceptors/shell"
)

// RefusalError says that git will not read a repository.
type RefusalError struct {
	Root string
	Err  error
}

func (e *RefusalError) Error() string {
	const effect = ". So guard cannot tell output and committed files from unsaved work"
	if errors.Is(e.Err, exec.ErrNotFound) {
		return "git is not on PATH" + effect
	}
	cause, _, _ := strings.Cut(e.Err.Error(), "\n")
	if e.foreign() {
		cause = "it belongs to another user, and is not listed under safe.directory"
	}
	return "git refuses " + e.Root + ": " + cause + effect
}

func (e *RefusalError) Unwrap() error { return e.Err }

// Hint returns the fix, where guard knows one.
func (e *RefusalError) Hint() string {
	if !e.foreign() {
		return ""
	}
	return "if you trust it, run " + shell.Join([]string{"git", "config", "--global", "--add", "safe.directory", e.Root})
}

func (e *RefusalError) foreign() bool { return strings.Contains(e.Err.Error(), "safe.directory") }

// Refusal returns a [*RefusalError] where git will not read the repository. guard
// does not overrule safe.directory: that is the user's decision.
func (p Project) Refusal(ctx context.Context) error {
	if err := p.Command(ctx, "rev-parse", "--git-dir").Run(); err != nil {
		return &RefusalError{Root: p.Root, Err: err}
	}
	return nil
}

// Warnings says so where git is missing, or refuses the repository for being another user's. It starts
// no git in one of the user's own, so a launch can afford it.
func (p Project) Warnings() []string {
	anothers := func(dir string) bool {
		info, err := os.Stat(dir)
		return err == nil && int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid()
	}
	if !p.IsRepository() {
		return nil
	}
	if _, missing := findGit(); missing == nil && !anothers(p.Root) && !anothers(p.GitDir) {
		return nil
	}
	if refusal, ok := errors.AsType[*RefusalError](p.Refusal(context.Background())); ok {
		return []string{strings.TrimSuffix(refusal.Error()+"; "+refusal.Hint(), "; ")}
	}
	return nil
}
