package files

import (
	"os"
	"path/filepath"
)

// OnNetwork reports whether a path, which need not exist yet, lies where other machines may reach it too.
func OnNetwork(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(path); err == nil {
			break
		}
	}
	return isShared(path)
}
