package memory

import (
	"os"
	"path/filepath"
	"strings"

	"guard/interceptors/files"
)

// FilesFromRoot names the files that are found from dir as MEMORY.md's readers
// will look for them. Any other name stays as it was given.
func FilesFromRoot(root, dir string, names []string) []string {
	for i, name := range names {
		path := strings.TrimSpace(name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		rest, inside := files.Within(root, path)
		if _, err := os.Lstat(path); err == nil && inside && path != root && rest != filepath.Clean(name) && strings.TrimSpace(name) != "" {
			names[i] = rest
		}
	}
	return names
}
