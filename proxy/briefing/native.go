package briefing

import (
	"os"
	"path/filepath"
	"slices"

	"guard/interceptors/environ"
	"guard/proxy/briefing/chain"
	"guard/recorder/notes/document"
)

// Native says what an agent loads by itself, so that guard repeats none of it.
// The zero value describes a program that loads nothing.
type Native struct {
	// Agent is the agent's name, for the receipt.
	Agent string

	// Conventions is the same for every agent, but for the chain of one that loads it.
	Conventions Conventions
	// LoadsChain is set for an agent that loads the AGENTS.md chain, within its budget.
	LoadsChain bool

	// Files holds the absolute paths of other files that the agent loads whole
	// at its start. Those that do not exist are passed over,
	// and a link counts as its target.
	Files []string
	// Deferred holds those of Files of which it loads only the imports at its start.
	Deferred []string
	Imports  Imports
	// Checkout is set where it moves to a new worktree, which lacks what is not committed.
	Checkout bool
	// HidesAgentFile is set where it would load Conventions.AgentFile, but for an AGENTS.md.
	HidesAgentFile bool

	// Nested holds the names of files that the agent loads by itself when it
	// first opens a file in their folder. See [Briefing.Opened].
	Nested []string
	// LoadsInstructions is set for an agent that reads Conventions.Instructions and
	// ScopedDir. It loads a scoped file at its start if that has one of UniversalGlobs.
	LoadsInstructions bool
	UniversalGlobs    []string
	// SkillDirs holds the folders, from the project root, in which the agent finds skills.
	SkillDirs []string

	// ContextLimit is how many bytes of a hook's context the agent passes on
	// whole; 0 stands for no limit.
	ContextLimit int
}

// Conventions says where a project keeps instructions, whichever agent they were written for.
// Its paths are from the project's root.
type Conventions struct {
	Chain     chain.Settings
	SkillDirs []string
	// Instructions is a file for all work, and ScopedDir holds those with applyTo globs.
	Instructions, ScopedDir string
	ChainConfig             ChainConfig
	AgentFile               AgentFile
}

// ChainConfig names, for messages, where the chain's settings come from.
type ChainConfig struct {
	// Agent is the one whose configuration they are, and File is where a project keeps that.
	Agent, File           string
	BudgetKey, MarkersKey string
}

// AgentFile is an instruction file that one agent has beside the chain.
type AgentFile struct {
	Name string
	// Folder may hold the file too, which then speaks for the folder above.
	Folder string
	// Slips are the likely misspellings of Name.
	Slips []string
}

// Scope returns the folder that an instruction file speaks for.
func (a AgentFile) Scope(file string) string {
	dir := filepath.Dir(file)
	if filepath.Base(dir) == a.Folder {
		return filepath.Dir(dir)
	}
	return dir
}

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

func (l loads) has(file document.File) bool {
	return slices.ContainsFunc(l, func(have document.File) bool { return have.Real == file.Real })
}

// ownFiles returns those of the paths that exist, and what they import.
func (s *sources) ownFiles(paths []string) loads {
	read := func(path string) (document.File, bool) {
		// Whatever guard thinks of the file, the agent loads it.
		file, _ := s.reader.Read(path, document.MaxNotes)
		return file, file.Real != "" && !s.missesCheckout(file)
	}
	var found loads
	for _, path := range paths {
		top, ok := read(path)
		if !ok {
			continue
		}
		all := s.Native.Imports.follow(top, read)
		if !slices.Contains(s.Native.Deferred, path) {
			all = append(loads{top}, all...)
		}
		found = append(found, slices.DeleteFunc(all, found.has)...)
	}
	return found
}

func (r Request) getenv(name string) string {
	if r.Env == nil {
		return os.Getenv(name)
	}
	return environ.Get(r.Env, name)
}
