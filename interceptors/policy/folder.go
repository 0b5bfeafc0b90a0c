package policy

import (
	"os"
	"path/filepath"

	"guard/interceptors/git"
)

// rootOf returns the folder whose .guard holds for a project. A linked worktree with none,
// as one that was made before the policy was committed, goes by the main worktree's.
func rootOf(project git.Project) string {
	if project.GitDir != project.CommonDir && !hasFolder(project.Root) && hasFolder(project.ID()) {
		return project.ID()
	}
	return project.Root
}

// HasOwn reports whether a project has a policy or hook scripts.
func HasOwn(project git.Project) bool { return hasFolder(rootOf(project)) }

func hasFolder(root string) bool {
	for _, name := range []string{ProjectFile, HooksDir} {
		if _, err := os.Lstat(filepath.Join(root, name)); !absent(err) {
			return true
		}
	}
	return false
}
