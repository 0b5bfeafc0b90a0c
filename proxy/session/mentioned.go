package session

import (
	"os"
	"path/filepath"
	"strings"

	"guard/interceptors"
	"guard/interceptors/lists"
	"guard/interceptors/shell"
)

// mentioned returns the places that an action works in, reads or writes, so
// that their instructions can be handed over. An agent such as Codex reads
// files only through its shell, so a line's arguments count too.
func (s *Session) mentioned(action interceptors.Action, v interceptors.Verdict) []string {
	var places []string
	for _, w := range v.Sources() {
		places = append(places, w.Path)
	}
	if action.Line == "" {
		return places
	}
	// Only a guide to folders: a line that cannot be analysed has been refused.
	commands, _ := shell.Analyze(action.Line, shell.Context{Dir: action.Dir, Env: s.Env})
	const mostPlaces = 64
	for _, command := range commands {
		if command.Dir == "" || command.Remote {
			continue
		}
		places = lists.AppendNew(places, command.Dir)
		words := command.Args
		if program, _, _ := strings.Cut(command.Text, " "); strings.Contains(program, "/") {
			words = append([]shell.Word{{Text: program}}, words...)
		}
		for _, word := range words {
			path := word.Text
			if !filepath.IsAbs(path) {
				path = filepath.Join(command.Dir, path)
			}
			if len(places) >= mostPlaces {
				return places
			}
			if _, err := os.Lstat(path); err == nil && !word.Unknown {
				places = append(places, path)
			}
		}
	}
	return places
}
