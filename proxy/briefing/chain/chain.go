// Package chain finds the AGENTS.md files that apply in a folder, exactly as
// Codex does, and says how much of each Codex would load.
package chain

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"guard/recorder/notes/document"
)

// The names that are tried before any fallback.
const (
	Override = "AGENTS.override.md"
	Standard = "AGENTS.md"
)

// Chain is the instruction files for one working directory.
type Chain struct {
	// Root is the folder that the project's part starts in.
	Root string
	// Files is in the order that the model reads: the global file, then from
	// the root down. It also holds the files that were passed over.
	Files []File
	// Broken is the fault that makes Codex drop all the project's files.
	Broken error
}

// File is one candidate that exists.
type File struct {
	document.File
	Global bool
	// Chosen is set for the one file of its folder that is in the chain.
	Chosen bool
	// HiddenBy names the file that won this one's folder.
	HiddenBy string
	// Loaded is how many of its bytes Codex gives to the model.
	Loaded int
	// Fault is why guard cannot use the text, which Codex may load even so.
	Fault *document.Fault
}

// Blank reports whether the file holds nothing but white space.
func (f File) Blank() bool { return len(f.Text) == f.Size && strings.TrimSpace(f.Text) == "" }

// Resolve returns the chain for dir, which must be free of links. It looks at
// no folder but those on the way there, and lists none.
func Resolve(reader document.Reader, dir string, settings Settings) Chain {
	chain := Chain{Root: FindRoot(dir, settings.Markers)}
	if settings.Home != "" {
		chain.Files = global(reader, settings.Home)
	}
	first := len(chain.Files)
	for _, folder := range Folders(chain.Root, dir) {
		chain.Files = append(chain.Files, InFolder(reader, folder, settings.Names())...)
	}
	if !settings.Untrusted {
		chain.spend(chain.Files[first:], settings.Budget)
	}
	return chain
}

// InFolder returns those of the names that exist in a folder. The first regular
// file is chosen, even a blank one.
func InFolder(reader document.Reader, folder string, names []string) []File {
	return choose(reader, folder, names, func(File) bool { return true })
}

func global(reader document.Reader, home string) []File {
	files := choose(reader, home, []string{Override, Standard}, func(f File) bool { return !f.Blank() })
	for i := range files {
		if files[i].Global = true; files[i].Chosen {
			files[i].Loaded = files[i].Size
		}
	}
	return files
}

func choose(reader document.Reader, folder string, names []string, wins func(File) bool) []File {
	var files []File
	var winner string
	for _, name := range names {
		read, err := reader.Read(filepath.Join(folder, name), document.MaxInstructions)
		if document.Absent(err) {
			continue
		}
		file := File{File: read, HiddenBy: winner}
		file.Fault, _ = errors.AsType[*document.Fault](err)
		if regular := read.Real != ""; regular && winner == "" && wins(file) {
			file.Chosen, winner = true, name
		}
		files = append(files, file)
	}
	return files
}

// spend shares the budget out from the root down.
func (c *Chain) spend(files []File, budget int) {
	for i := range files {
		file := &files[i]
		// Codex looks at every folder first, but reads only while budget is left.
		if file.Fault != nil && file.Fault.Err != nil && file.HiddenBy == "" && (!file.Chosen || budget > 0) {
			c.Broken = file.Fault
			for j := range files {
				files[j].Loaded = 0
			}
			return
		}
		taken := min(file.Size, budget)
		if file.Chosen && (len(file.Text) < taken || strings.TrimSpace(file.Text[:taken]) != "") {
			file.Loaded = taken
			budget -= taken
		}
	}
}

// FindRoot returns the nearest folder that holds one of the markers, or else dir.
func FindRoot(dir string, markers []string) string {
	for at := dir; ; at = filepath.Dir(at) {
		for _, marker := range markers {
			if _, err := os.Stat(filepath.Join(at, marker)); err == nil {
				return at
			}
		}
		if at == filepath.Dir(at) {
			return dir
		}
	}
}

// Folders returns each folder from root down to dir, which lies in it.
func Folders(root, dir string) []string {
	if dir == root || dir == filepath.Dir(dir) {
		return []string{dir}
	}
	return append(Folders(root, filepath.Dir(dir)), dir)
}
