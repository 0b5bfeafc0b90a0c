package recall

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"guard/interceptors/git"
	"guard/recorder/notes/memory"
)

// version changes whenever a file's text does.
type version string

// documents returns the project's Markdown files, by path from its root. Git
// gives the version of each that is as staged, so none of those is touched.
func documents(ctx context.Context, project git.Project) (map[string]version, error) {
	versions := map[string]version{}
	var unstaged []string
	var err error
	if project.IsRepository() {
		var staged []string
		if staged, err = listFiles(ctx, project, "ls-files", "--stage"); err != nil {
			return nil, err
		}
		for _, line := range staged {
			blob, path, _ := strings.Cut(line, "\t")
			versions[path] = version(blob)
		}
		// ls-files --modified would look at every tracked file, those in a silent mount
		// too, and diff-files takes a file that was only touched for edited.
		status, err := listFiles(ctx, project, "status", "--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
		if err != nil {
			return nil, err
		}
		for _, line := range status {
			if len(line) > len("XY ") && line[1] != ' ' {
				unstaged = append(unstaged, line[len("XY "):])
			}
		}
	} else {
		// Any folder can be a project, so only the likely places are walked.
		unstaged, err = doublestar.Glob(os.DirFS(project.Root), "{*,docs/**/*}.md", doublestar.WithNoFollow())
	}
	// Some teams keep their memory out of git.
	for _, path := range append(unstaged, memory.FileName) {
		delete(versions, path)
		if info, err := os.Stat(filepath.Join(project.Root, path)); err == nil {
			versions[path] = version(fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano()))
		}
	}
	return versions, err
}

func listFiles(ctx context.Context, project git.Project, args ...string) ([]string, error) {
	args = append(args, "-z", "--", "*.md", "*.mdx", "*.markdown", ":!:*vendor/*", ":!:*node_modules/*")
	names, _, err := project.Command(ctx, args...).ListAround()
	return names, err
}
