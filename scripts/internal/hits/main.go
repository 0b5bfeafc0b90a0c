// Hits counts how many of a repository's latest commits would meet the built-in
// rules on committed secrets and weakened checks. It only reads the repository.
//
//	go run ./scripts/internal/hits GIT_DIR…
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/engine"
	"guard/interceptors/git"
	"guard/interceptors/policy"
)

const commits = "300"

func main() {
	for _, gitDir := range os.Args[1:] {
		if err := count(context.Background(), gitDir); err != nil {
			log.Fatal(err)
		}
	}
}

// count replays each commit in a scratch repository that borrows the objects.
func count(ctx context.Context, gitDir string) error {
	root, err := os.MkdirTemp("", "guard-hits-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	if err := (git.Project{Root: root}).Command(ctx, "init", "--quiet").Run(); err != nil {
		return err
	}
	scratch := git.Find(root)
	objects, _ := filepath.Abs(gitDir + "/objects")
	rules, loadErr := policy.Load(scratch)
	ids, listErr := git.Project{Root: gitDir}.Command(ctx, "rev-list", "--min-parents=1", "--no-merges", "-n", commits, "HEAD").Lines()
	if err := errors.Join(loadErr, listErr, os.WriteFile(scratch.GitDir+"/objects/info/alternates", []byte(objects), 0o600)); err != nil {
		return err
	}
	var secrets, weakened, either int
	for _, id := range ids {
		matches, err := replay(ctx, scratch, rules, id)
		if err != nil {
			return err
		}
		for _, m := range matches {
			fmt.Printf("%.10s %s %s: %s %q\n", id, m.Rule, m.Subject, m.Why, m.Detail)
		}
		isSecret := func(m interceptors.Match) bool { return m.Rule == "secret-commit" }
		if slices.ContainsFunc(matches, isSecret) {
			secrets++
		}
		if len(matches) > 0 {
			either++
		}
		if len(slices.DeleteFunc(matches, isSecret)) > 0 {
			weakened++
		}
	}
	fmt.Printf("%s: of %d commits, %d add a secret, %d weaken a check, %d do either\n", gitDir, len(ids), secrets, weakened, either)
	return nil
}

// replay judges git commit with the commit staged on its parent, and each of its files as an edit.
func replay(ctx context.Context, scratch git.Project, rules *policy.Policy, id string) ([]interceptors.Match, error) {
	changes, err := scratch.Command(ctx, "diff-tree", "-r", "-z", "--name-status", "--no-renames", "--diff-filter=AM", id+"^", id).List()
	err = errors.Join(err, scratch.Command(ctx, "update-ref", "HEAD", id+"^").Run(), scratch.Command(ctx, "read-tree", id).Run())
	judge := engine.New(engine.Config{Policy: rules, Project: scratch, Env: os.Environ()})
	matches := judge.Judge(interceptors.Action{Op: interceptors.Run, Line: "git commit -m replay", Dir: scratch.Root}).Matches
	for change := range slices.Chunk(changes, 2) {
		edit := interceptors.Action{Op: interceptors.Modify, Stage: interceptors.Past, Path: filepath.Join(scratch.Root, change[1])}
		// A new file has no earlier text, and a submodule none at all.
		before, _ := scratch.Command(ctx, "cat-file", "blob", id+"^:"+change[1]).Text()
		after, _ := scratch.Command(ctx, "cat-file", "blob", id+":"+change[1]).Text()
		if edit.Before, edit.Content = &before, &after; strings.HasPrefix(change[0], "A") {
			edit.Op = interceptors.Create
		}
		matches = append(matches, judge.Judge(edit).Matches...)
	}
	return slices.DeleteFunc(matches, func(m interceptors.Match) bool {
		weakens := slices.ContainsFunc(rules.Rules, func(r policy.Rule) bool { return r.ID == m.Rule && r.WeakensChecks() })
		return !weakens && m.Rule != "secret-commit"
	}), err
}
