package briefing

import (
	"os"
	"os/exec"
	"path/filepath"

	"guard/interceptors/files"
	"guard/interceptors/shell"
)

// command returns a line that runs guard in the agent's shell. Where the name
// alone would find nothing on its PATH, or another program such as Ruby's guard,
// the line has this program's whole path.
func (s *sources) command(arguments string) string {
	self, err := os.Executable()
	if err != nil || files.Same(self, s.guardOnPath()) {
		self = "guard"
	}
	return "`" + shell.Join([]string{self}) + " " + arguments + "`"
}

func (s *sources) guardOnPath() string {
	for _, dir := range filepath.SplitList(s.getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, "guard")); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}
