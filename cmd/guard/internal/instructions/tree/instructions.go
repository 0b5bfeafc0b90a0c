package tree

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"guard/interceptors/files/glob"
	"guard/proxy/briefing/chain"
	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
)

// The names of instruction files, beside those of the chain.
const (
	Context = "context.md"
	Skill   = "SKILL.md"
)

// Instructions is one instruction file.
type Instructions struct {
	document.File
	// Dir is the folder that it speaks for, and Base its own name.
	Dir, Base string
	// Fault is set where the text cannot be used.
	Fault *document.Fault
	// Copy is set where a file before it is the same one, by a link or by its bytes.
	Copy      bool
	Sentences []*prose.Sentence
}

// Instructions reads the instruction files that no glob in ignore matches,
// parents before their children.
func (t *Tree) Instructions(ignore []string) []*Instructions {
	bases := append(t.Conventions.Chain.Names(), t.Conventions.AgentFile.Name, Context, Skill)
	var files []*Instructions
	seen := map[string]bool{}
	for _, name := range t.instructionNames(bases) {
		if Borrowed(name) || glob.Covers(ignore, name) || t.enclosure(name) || path.Base(name) == Context && t.Page(name) {
			continue
		}
		read, err := document.Reader{Project: t.Project}.Read(t.Path(name), document.MaxInstructions)
		if document.Absent(err) {
			continue
		}
		file := &Instructions{File: read, Dir: t.Conventions.AgentFile.Scope(name), Base: path.Base(name)}
		if file.Fault, _ = errors.AsType[*document.Fault](err); file.Fault == nil {
			same := file.Dir + "\x00" + file.Body()
			if file.Base == Skill {
				same = file.Body()
			}
			if file.Copy = seen[same] || seen[file.Real]; !file.Copy {
				file.Sentences = prose.Read(file.Text)
			}
			seen[same] = true
		} else {
			file.Copy = file.Real != "" && seen[file.Real]
		}
		seen[file.Real] = true
		files, t.instructed = append(files, file), append(t.instructed, name)
	}
	return files
}

// InToolFolder reports whether a file lies in a tool's own folder, such as
// .cursor, where no agent works.
func (f *Instructions) InToolFolder() bool {
	return f.Dir != "." && f.Dir[0] == '.' && !Within(".github", f.Dir)
}

// IsSpecification reports whether a file belongs to the plan for one feature.
func (f *Instructions) IsSpecification() bool {
	return prose.Pattern(`^(?:docs/)?(?:specs|plans|rfcs|proposals)/.|^openspec(?:/|$)`).In(f.Dir)
}

// Hidden reports whether an override in its folder takes a file's place.
func (t *Tree) Hidden(file *Instructions) bool {
	return file.Base == chain.Standard && t.Exists(path.Join(file.Dir, chain.Override))
}

// enclosure reports whether a file is reading matter that comes with a skill.
func (t *Tree) enclosure(name string) bool {
	dir := path.Dir(name)
	return path.Base(name) != Skill && (path.Base(path.Dir(dir)) == "skills" && dir[0] == '.' ||
		strings.Contains("/"+dir, "/skills/") && t.Exists(path.Join(dir, Skill)))
}

func (t *Tree) instructionNames(bases []string) []string {
	found := t.Named(bases...)
	// An agent reads the root's files even where git ignores them.
	entries, _ := os.ReadDir(t.Project.Root)
	for _, entry := range entries {
		if slices.Contains(bases, entry.Name()) && !slices.Contains(found, entry.Name()) {
			found = append(found, entry.Name())
		}
	}
	// Of two names for one file, the real one is where a fix goes.
	rank := map[string]int{}
	for _, name := range found {
		rank[name] = 2 * strings.Count(name, "/")
		if _, err := os.Readlink(t.Path(name)); err == nil {
			rank[name]++
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return rank[a] - rank[b] })
	return found
}

// Page reports whether a Markdown file is a page of documentation, or a prompt,
// that only happens to be named like an instruction file.
func (t *Tree) Page(name string) bool { return chain.IsPage(t.Project.Root, name) }
