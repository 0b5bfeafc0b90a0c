package chain

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var documentationFolders = []string{
	"docs", "doc", "documentation", "content", "wiki", "commands", "prompts", "instructions", "references", "reference", "rules", "skills",
}

// IsPage reports whether a file with a name like that of instructions is one
// page among others, as docs/agents.md is. The name is from root.
func IsPage(root, name string) bool {
	dir := path.Dir(name)
	if dir == "." {
		return false
	}
	if dir[0] == '.' {
		return true
	}
	entries, _ := os.ReadDir(filepath.Join(root, dir))
	pages, others := 0, 0
	for _, entry := range entries {
		if ext := path.Ext(entry.Name()); ext == ".md" || ext == ".mdx" {
			pages++
		} else if !entry.IsDir() {
			others++
		}
	}
	named := slices.ContainsFunc(strings.Split(dir, "/"), func(folder string) bool { return slices.Contains(documentationFolders, folder) })
	return pages > others && (pages > 3 || named)
}
