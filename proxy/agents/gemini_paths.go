package agents

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"guard/interceptors/files"
	"guard/recorder/history/reported"
)

// geminiSearchLimit is how many folders are searched. Gemini stops at 50, but does not count ignored ones.
const geminiSearchLimit = 1000

// readInput judges the file that Gemini would edit, which need not be the one that its hook names.
func (g gemini) readInput(e *Event, raw json.RawMessage) error {
	in := reported.Lenient[reported.ToolInput](raw)
	if in.FilePath == "" {
		return e.readTool(raw)
	}
	path := g.withoutMention(e.Dir, strings.ReplaceAll(in.FilePath, "\x00", ""))
	paths := []string{path}
	if e.Tool == "replace" && in.OldString != "" && !filepath.IsAbs(path) && !files.Exists(files.InDir(e.Dir, path)) {
		if found := g.search(e.Dir, path); len(found) > 0 {
			paths = found
		}
	}
	input := reported.Lenient[map[string]json.RawMessage](raw)
	for _, path := range paths {
		input["file_path"] = marshal(path)
		if err := e.readTool(marshal(input)); err != nil {
			return err
		}
	}
	return nil
}

// withoutMention drops the @ with which a prompt names a file, unless a folder is really called so.
func (gemini) withoutMention(dir, path string) string {
	rest, mentioned := strings.CutPrefix(path, "@")
	first, _, _ := strings.Cut(path, "/")
	if rest = strings.TrimLeft(rest, `/\`); !mentioned || rest == "" || files.Exists(files.InDir(dir, first)) {
		return path
	}
	return rest
}

// search returns the files whose path ends so, nearest first. Gemini edits one only if it finds no other.
func (gemini) search(dir, ending string) (found []string) {
	queue := []string{dir}
	for at := 0; at < min(len(queue), geminiSearchLimit); at++ {
		entries, _ := os.ReadDir(queue[at])
		for _, entry := range entries {
			path := filepath.Join(queue[at], entry.Name())
			if entry.IsDir() && !files.IsToolFolder(entry.Name()) {
				queue = append(queue, path)
			} else if entry.Name() == filepath.Base(ending) && strings.HasSuffix(path, ending) {
				found = append(found, path)
			}
		}
	}
	return found
}
