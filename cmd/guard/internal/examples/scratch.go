package examples

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"guard/interceptors/git"
	"guard/interceptors/policy"
)

//go:embed project.sh
var projectScript string

// RunBuiltin judges built-in rules, whose examples depend on a tree, in a scratch
// project. It points this process's home at a scratch folder, for good.
func RunBuiltin(p *policy.Policy, rules []policy.Rule) ([]Result, error) {
	if len(rules) == 0 {
		return nil, nil
	}
	base, err := os.MkdirTemp("", "guard-examples-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(base)
	root, home := filepath.Join(base, "project"), filepath.Join(base, "home")
	if err := makeProject(root, home); err != nil {
		return nil, fmt.Errorf("make a scratch project: %w", err)
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "GIT_CONFIG_GLOBAL"} {
		_ = os.Unsetenv(name)
	}
	_ = os.Setenv("HOME", home)
	return Place{p, git.Find(root), []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}}.Run(rules), nil
}

func makeProject(root, home string) error {
	git := git.Project{Root: root}.Git(context.Background())
	if err := cmp.Or(git.Err, os.Mkdir(root, 0o700)); err != nil {
		return err
	}
	// The user's PATH comes last, since a repository may have put its own programs on it.
	path := filepath.Dir(git.Path) + ":/usr/bin:/bin:" + os.Getenv("PATH")
	script := exec.Command("/bin/sh", "-c", projectScript, "project.sh", "examples")
	script.Dir, script.Env = root, []string{"HOME=" + home, "PATH=" + path, "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := script.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}
