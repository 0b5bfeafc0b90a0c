package briefing

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/recorder/notes/document"
)

// Native says what an agent loads by itself, so that guard repeats none of it.
// The zero value describes a program that loads nothing.
type Native struct {
	// Agent is the agent's name, for the receipt.
	Agent string

	// CodexChain is set for an agent that loads the AGENTS.md chain by Codex's
	// rules, within Codex's budget.
	CodexChain bool
	// CodexOverrides holds the KEY=VALUE of each -c flag, in order, and
	// CodexProfile the value of --profile. Codex's own files are read here.
	CodexOverrides []string
	CodexProfile   string

	// Files holds the absolute paths of other files that the agent loads whole
	// at its start, such as CLAUDE.md. Those that do not exist are passed over,
	// and a link counts as its target.
	Files []string
	// Imports is set where those files may pull in others by writing @PATH.
	Imports bool
	// HidesClaude is set where it would load CLAUDE.md, but for an AGENTS.md.
	HidesClaude bool

	// Nested holds the names of files that the agent loads by itself when it
	// first opens a file in their folder, such as CLAUDE.md or AGENTS.md. See
	// [Briefing.Opened].
	Nested []string
	// CopilotInstructions is set for an agent that reads both
	// .github/copilot-instructions.md and .github/instructions.
	CopilotInstructions bool
	// SkillDirs holds the folders, from the project root, in which the agent
	// finds skills: ".claude/skills", for one.
	SkillDirs []string

	// ContextLimit is how many bytes of a hook's context the agent passes on
	// whole; 0 stands for no limit.
	ContextLimit int
}

// importDepth is how many imports deep Claude Code goes.
const importDepth = 5

// loads is a set of files that have reached the model.
type loads []document.File

// holder returns the file that already gave the model this one's text: the file
// itself, a link to it or a copy of it.
func (l loads) holder(file document.File) (document.File, bool) {
	at := slices.IndexFunc(l, func(have document.File) bool {
		return have.Real == file.Real || file.Body() != "" && have.Body() == file.Body()
	})
	if at < 0 {
		return document.File{}, false
	}
	return l[at], true
}

// ownFiles returns those of the paths that exist, and what they import.
func (s *sources) ownFiles(paths []string) loads {
	var found loads
	for depth := 0; depth <= importDepth && len(paths) > 0; depth++ {
		var next []string
		for _, path := range paths {
			// Whatever guard thinks of the file, the agent loads it.
			file, _ := s.reader.Read(path, document.MaxNotes)
			if file.Real == "" || slices.ContainsFunc(found, func(f document.File) bool { return f.Real == file.Real }) {
				continue
			}
			if found = append(found, file); s.Native.Imports {
				next = append(next, s.imports(file)...)
			}
		}
		paths = next
	}
	return found
}

// imports returns the paths that a file names as @PATH, outside code.
func (s *sources) imports(file document.File) []string {
	var paths []string
	for _, line := range document.Lines(file.Text) {
		if line.Kind == document.Code || line.Kind == document.Unseen || !strings.Contains(line.Text, "@") {
			continue
		}
		for i, stretch := range strings.Split(line.Text, "`") {
			for word := range strings.FieldsSeq(stretch) {
				if name, ok := strings.CutPrefix(strings.Trim(word, "*"), "@"); ok && i%2 == 0 {
					name, _, _ = strings.Cut(name, "#")
					paths = append(paths, files.Absolute(filepath.Dir(file.Path), name))
				}
			}
		}
	}
	return paths
}

func (r Request) getenv(name string) string {
	if r.Env == nil {
		return os.Getenv(name)
	}
	for _, pair := range slices.Backward(r.Env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}
