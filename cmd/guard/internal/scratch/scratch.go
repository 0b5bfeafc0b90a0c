// Package scratch makes a throwaway project with a home of its own, in which
// guard can run itself for real without touching the user's record or files.
package scratch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"guard/interceptors/files"
	"guard/proxy/agents"
)

// Project is a git repository, a home folder and the environment that leads to them.
type Project struct {
	Dir  string
	Home string
	// Self is guard's own program.
	Self string

	base string
	env  []string
}

// New makes a repository whose first commit holds the files of a txtar archive.
func New(archive string) (*Project, error) {
	tree, err := txtar.FS(txtar.Parse([]byte(archive)))
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	base, err := os.MkdirTemp("", "guard-scratch-")
	if err != nil {
		return nil, err
	}
	p := &Project{Dir: filepath.Join(base, "shop"), Home: filepath.Join(base, "home"), Self: self, base: base}
	prefixes := []string{"GUARD_", "GIT_", "XDG_"}
	for _, agent := range agents.Known() {
		prefixes = append(prefixes, strings.ToUpper(agent.Name)+"_")
	}
	p.env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool {
			return strings.HasPrefix(pair, prefix)
		})
	})
	p.env = append(p.env, "HOME="+p.Home, "GIT_CONFIG_NOSYSTEM=1")
	err = errors.Join(
		os.CopyFS(p.Dir, tree),
		p.Write(filepath.Join(p.Home, ".gitconfig"), "[user]\nname = demo\nemail = demo\n[init]\ndefaultBranch = main\n"),
	)
	for _, args := range [][]string{{"init"}, {"add", "--all"}, {"commit", "--allow-empty", "--message=Start"}} {
		if err == nil {
			err = p.git(args...)
		}
	}
	if err != nil {
		p.Remove()
		return nil, err
	}
	return p, nil
}

func (p *Project) git(args ...string) error {
	if out, err := p.Command("git", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, out)
	}
	return nil
}

// Path makes a path from the project's root absolute.
func (p *Project) Path(name string) string { return files.Absolute(p.Dir, name) }

// Write makes a file and its folders.
func (p *Project) Write(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(p.Path(name)), 0o700); err != nil {
		return err
	}
	return os.WriteFile(p.Path(name), []byte(text), 0o700)
}

// Command prepares a program to run in the project.
func (p *Project) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.Dir, slices.Clone(p.env)
	return cmd
}

// Remove deletes the project, its home and its record.
func (p *Project) Remove() { _ = os.RemoveAll(p.base) }
