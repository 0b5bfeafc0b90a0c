package recorder

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"

	"guard/recorder/keep"
)

var errMovedIn = errors.New("it was moved here or unstashed, and may be the only copy")

// spareLastCopies adds an obstacle for each file that may hold work from before
// the task, which the undo would not bring back anywhere else.
func spareLastCopies(root string, files []File, obstacles map[string]error) {
	if lost, found := lostFile(root, files); found {
		// As after gzip, or a conversion to another format.
		for _, f := range files {
			if obstacles[f.Path] == nil && !f.before.Exists() && f.origin == "" {
				obstacles[f.Path] = fmt.Errorf("it may hold what was in %s, which cannot come back", lost)
			}
		}
	}
	// A file that stays keeps its old content from coming back, and that may
	// have moved on in turn.
	for settled := false; !settled; {
		restored, spared := restoredContent(files, obstacles), map[string]error{}
		for _, f := range files {
			if obstacles[f.Path] == nil && f.origin != "" && f.after.Exists() && !restored[f.origin] {
				spared[f.Path] = errMovedIn
			}
		}
		maps.Copy(obstacles, spared)
		settled = len(spared) == 0
	}
}

// lostFile finds a file that the task deleted and that guard has no copy of. One
// that went along with its folder, or that is back, is not lost.
func lostFile(root string, files []File) (string, bool) {
	moved := map[string]bool{}
	for _, f := range files {
		if f.origin != "" {
			moved[path.Base(f.Path)] = true
		}
	}
	for _, f := range files {
		if f.Attributed && f.before.Skipped != "" && !f.after.Exists() && !moved[path.Base(f.Path)] &&
			!keep.Stat(filepath.Join(root, f.Path)).Exists() {
			return f.Path, true
		}
	}
	return "", false
}

// restoredContent returns the hashes of the old versions that will stand after the undo.
func restoredContent(files []File, obstacles map[string]error) map[string]bool {
	restored := map[string]bool{}
	for _, f := range files {
		if why := obstacles[f.Path]; why == nil || errors.Is(why, errAlreadyBack) {
			restored[f.before.Hash] = true
		}
	}
	return restored
}
