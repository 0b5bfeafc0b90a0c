package chain

import (
	"slices"
	"strings"
)

// Settings is the part of Codex's configuration that shapes the chain.
type Settings struct {
	// Home holds the user's global file; "" leaves that file out.
	Home string
	// Budget is project_doc_max_bytes.
	Budget    int
	Fallbacks []string
	Markers   []string
	// Untrusted is set where the user has marked the project so.
	Untrusted bool
}

// Names returns the file names that are tried in each folder, the winner first.
func (s Settings) Names() []string {
	names := []string{Override, Standard}
	for _, name := range s.Fallbacks {
		name = strings.TrimSpace(name)
		if name != "" && name != "." && name != ".." && !strings.Contains(name, "/") && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
