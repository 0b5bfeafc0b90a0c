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
		if staged, err = listFiles(ctx, project, "--stage"); err != nil {
			return nil, err
		}
		for _, line := range staged {
			blob, path, _ := strings.Cut(line, "\t")
			versions[path] = version(blob)
		}
		unstaged, err = listFiles(ctx, project, "--modified", "--others", "--exclude-standard")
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

func listFiles(ctx context.Context, project git.Project, flags ...string) ([]string, error) {
	args := append([]string{"ls-files", "-z"}, flags...)
	return project.Command(ctx, append(args, "--", "*.md", "*.mdx", "*.markdown", ":!:*vendor/*", ":!:*node_modules/*")...).List()
}
