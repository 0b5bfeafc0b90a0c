package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/checksum"
	"guard/interceptors/files"
	"guard/interceptors/files/glob"
	"guard/interceptors/git"
	"guard/interceptors/shell"
)

// Remembered is one thing that this user has allowed for good in a project, by
// answering p: a path, or a command line in a folder. Paths in the project are from its root.
type Remembered struct {
	Rule    string `json:"rule"`
	Path    string `json:"path,omitempty"`
	Command string `json:"command,omitempty"`
	Dir     string `json:"dir,omitempty"`
	// Output is set where Path is ignored, and counts as build output from now on.
	Output bool `json:"output,omitempty"`
}

// Covers reports whether having allowed r allows other.
func (r Remembered) Covers(other Remembered) bool {
	_, below := files.Within(r.Path, other.Path)
	return r == other || r.Output && other.Output && below
}

func (r Remembered) String() string {
	switch {
	case r.Output:
		return r.Path + ", as output"
	case r.Command != "" && r.Dir != ".":
		return r.Command + ", in " + r.Dir
	}
	return r.Path + r.Command
}

// answersOf lies apart from the project's trust: revoking that is about the repository's files.
func answersOf(project git.Project) store {
	s := storeOf(project)
	s.dir = filepath.Join(files.Data(), "answers", filepath.Base(s.dir))
	return s
}

func (r Remembered) file() (name string, content []byte) {
	content, _ = json.Marshal(r)
	return checksum.Of(content) + ".json", append(content, '\n')
}

// Remember stores answers for a project.
func Remember(project git.Project, answers []Remembered) error {
	for _, r := range answers {
		name, content := r.file()
		if err := answersOf(project).write("", name, content); err != nil {
			return fmt.Errorf("store the answer: %w", err)
		}
	}
	return nil
}

// RememberedIn returns a project's stored answers. One that cannot be read allows nothing.
func RememberedIn(project git.Project) []Remembered {
	all := readAll(answersOf(project).dir, func(r Remembered, name string) bool {
		right, _ := r.file()
		return name == right
	})
	slices.SortFunc(all, func(a, b Remembered) int {
		return cmp.Or(strings.Compare(a.Rule, b.Rule), strings.Compare(a.String(), b.String()))
	})
	return all
}

// rememberedOutput returns the globs of what the user's answers have declared output.
func rememberedOutput(project git.Project) (globs []string) {
	for _, r := range RememberedIn(project) {
		if r.Output {
			globs = append(globs, glob.Escape(r.Path), glob.Escape(r.Path)+"/**")
		}
	}
	return globs
}

// Forget drops a project's stored answers under one rule, and returns them.
func Forget(project git.Project, rule string) ([]Remembered, error) {
	dropped := slices.DeleteFunc(RememberedIn(project), func(r Remembered) bool { return r.Rule != rule })
	for _, r := range dropped {
		name, _ := r.file()
		if err := os.Remove(filepath.Join(answersOf(project).dir, name)); err != nil {
			return nil, fmt.Errorf("forget the answer: %w", err)
		}
	}
	return dropped, nil
}

// ActsElsewhere reports whether a command is a client of a database, a cloud or another
// machine, whose target may lie in the environment. The built-in rules know these programs.
func ActsElsewhere(c *shell.Command) bool {
	if slices.Contains([]string{"ssh", "scp", "sftp", "rsync"}, c.Program) {
		return true
	}
	return slices.ContainsFunc(builtins().rules, func(rule Rule) bool {
		return (rule.Origin.File == "database.toml" || rule.Origin.File == "cloud.toml") &&
			slices.ContainsFunc(rule.Command, func(p shell.Pattern) bool {
				// A task runner is named there for a few of its tasks only.
				return p.Program() == c.Program && (!isTaskRunner(c.Program) || p.Matches(c))
			})
	})
}

func isTaskRunner(program string) bool {
	return slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "make", "just"}, program)
}
