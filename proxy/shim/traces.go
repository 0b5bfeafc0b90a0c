package shim

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// traces is what installing has left outside the shims' folder, so that removal
// can take back exactly that, whatever ZDOTDIR and the like say by then.
type traces struct {
	// Created lists files and folders that were not there before, outermost first.
	Created []string `json:"created"`
	Edited  []string `json:"edited"`
}

func tracesFile() string { return filepath.Join(Dir(), ".traces.json") }

func readTraces() traces {
	var t traces
	text, _ := os.ReadFile(tracesFile())
	// Without this file, removal still finds the usual start-up files.
	_ = json.Unmarshal(text, &t)
	return t
}

func addTraces(more traces) error {
	t := readTraces()
	t.Created = append(t.Created, more.Created...)
	t.Edited = slices.Compact(append(t.Edited, more.Edited...))
	text, _ := json.Marshal(t)
	return renameio.WriteFile(tracesFile(), text, 0o600)
}

// missing lists path and those of its parents that do not exist, outermost first.
func missing(path string) []string {
	if _, err := os.Lstat(path); !os.IsNotExist(err) {
		return nil
	}
	return append(missing(filepath.Dir(path)), path)
}

func makeFolder(dir string) error {
	created := missing(dir)
	if len(created) == 0 {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return addTraces(traces{Created: created})
}

// Tidy takes back all else that installing did, once no shim is left. It returns
// the start-up files that it changed.
func Tidy() (changed []string, err error) {
	if len(Installed()) > 0 {
		return nil, nil
	}
	t := readTraces()
	for _, file := range append(t.Edited, Bash.StartupFile(), Zsh.StartupFile(), Fish.StartupFile()) {
		removed, err := removeBlock(file)
		if err != nil {
			return changed, err
		}
		if removed {
			changed = append(changed, file)
		}
	}
	_ = os.Remove(tracesFile())
	for _, path := range slices.Backward(append(t.Created, Dir())) {
		// Remove refuses a folder that has anything in it.
		if info, err := os.Lstat(path); err == nil && (info.IsDir() || info.Size() == 0) {
			_ = os.Remove(path)
		}
	}
	return changed, nil
}
