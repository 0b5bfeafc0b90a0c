package agents

import (
	"os"
	"path/filepath"
	"strings"

	"guard/interceptors/environ"
	"guard/interceptors/files"
	"guard/interceptors/shell"
)

func (in Invocation) getenv(name string) string { return environ.Get(in.Env, name) }

// folder returns the folder that a variable names, or else one below HOME.
func (in Invocation) folder(variable, belowHome string) string {
	if dir := in.getenv(variable); dir != "" {
		return files.InDir(in.Dir, dir)
	}
	return filepath.Join("/", in.getenv("HOME"), belowHome)
}

// hookCommand returns the shell line that calls guard's hook.
func (s Setup) hookCommand(dialect string) string { return shell.Quote(s.Guard) + " hook " + dialect }

// file is one file that a launch needs.
type file struct{ name, text string }

// write puts files in a new folder below StateDir, and returns the folder.
func (s Setup) write(files ...file) (string, error) {
	dir, err := os.MkdirTemp(s.StateDir, "agent-")
	if err != nil {
		return "", err
	}
	return dir, writeBelow(dir, files)
}

func writeBelow(dir string, files []file) error {
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(f.text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// isOff reports whether a setting that is on by default has been switched off.
func isOff(setting *bool) bool { return setting != nil && !*setting }

func isTruthy(value string) bool {
	return value != "" && value != "0" && !strings.EqualFold(value, "false")
}

// upTo returns, outermost first, the paths with these names in dir and in each
// folder above it as far as top.
func upTo(top, dir string, names ...string) []string {
	var found []string
	if len(dir) > len(top) {
		found = upTo(top, filepath.Dir(dir), names...)
	}
	for _, name := range names {
		found = append(found, filepath.Join(dir, name))
	}
	return found
}

const briefingFile = "briefing.md"

// owns reports whether an outer launch in this session put an entry in a list
// that is inherited through the environment, where it would now count twice.
func (s Setup) owns(entry string) bool { return strings.Contains(entry, s.StateDir+"/agent-") }
