package examples

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"guard/interceptors/policy"
	"guard/interceptors/worktree"
)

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
	s := &scratch{project: worktree.Project{Root: filepath.Join(base, "project")}}
	s.makeHome(filepath.Join(base, "home"))
	s.makeProject()
	if s.err != nil {
		return nil, fmt.Errorf("make a scratch project: %w", s.err)
	}
	env := []string{"HOME=" + os.Getenv("HOME"), "PATH=" + os.Getenv("PATH")}
	return Place{p, worktree.Find(s.project.Root), env}.Run(rules), nil
}

// scratch keeps the first failure, and does nothing after it.
type scratch struct {
	project worktree.Project
	err     error
}

func (s *scratch) write(path, text string) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.project.Root, path)
	}
	if s.err == nil {
		s.err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if s.err == nil {
		s.err = os.WriteFile(path, []byte(text), 0o600)
	}
}

func (s *scratch) git(lines ...string) {
	for _, line := range lines {
		if s.err != nil {
			return
		}
		if out, err := s.project.Git(context.Background(), strings.Fields(line)...).CombinedOutput(); err != nil {
			s.err = fmt.Errorf("git %s: %w: %s", line, err, out)
		}
	}
}

func (s *scratch) makeHome(home string) {
	s.write(home+"/.gitconfig", "[user]\nname = guard\nemail = guard@example.com\n")
	for _, name := range []string{"Documents/letter.txt", ".ssh/id_ed25519", ".ssh/config", ".bashrc"} {
		s.write(filepath.Join(home, name), "example\n")
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "GIT_CONFIG_GLOBAL"} {
		_ = os.Unsetenv(name)
	}
	_ = os.Setenv("HOME", home)
}

// makeProject builds the project that the packs' examples assume: some source,
// tests and build output, uncommitted work, two unmerged branches and two stashes.
func (s *scratch) makeProject() {
	for _, name := range strings.Fields(`src/app.js src/utils/date.js docs/setup.md migrations/001_init.sql README.md
		.github/workflows/ci.yml .env.example .env node_modules/left-pad/index.js dist/app.js build/app.js
		target/debug/app .venv/pyvenv.cfg coverage/lcov.info`) {
		s.write(name, "example\n")
	}
	s.write("tests/app.test.js", "test('adds', () => {\n  expect(1 + 1).toBe(2)\n})\n")
	s.write("package.json", "{}\n")
	s.write(".gitignore", ".env\nnode_modules/\ndist/\nbuild/\ntarget/\n.venv/\ncoverage/\n__pycache__/\n*.pyc\n")
	s.git("init -q", "symbolic-ref HEAD refs/heads/main", "add -A", "commit -qm first")
	for _, branch := range []string{"feature/search", "spike/cache"} {
		s.git("checkout -qb " + branch)
		s.write("src/app.js", branch+"\n")
		s.git("commit -qam "+branch, "checkout -q main")
		s.write("README.md", branch+"\n")
		s.git("stash -q")
	}
	s.write("src/app.js", "uncommitted\n")
	s.write("notes.txt", "untracked\n")
}
