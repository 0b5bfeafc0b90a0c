package briefing

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files/glob"
	"guard/proxy/briefing/chain"
	"guard/recorder/notes/document"
)

const (
	contextName  = "context.md"
	scopedSuffix = ".instructions.md"
)

// scoped is an instructions file for the files that its applyTo globs match.
type scoped struct {
	handout
	globs []string
}

func (s scoped) applies(name string) bool {
	return slices.ContainsFunc(s.globs, func(pattern string) bool { return glob.Covers([]string{fromRoot(pattern)}, name) })
}

// fromRoot takes a glob with no slash to mean a name in any folder, which is what people intend.
func fromRoot(pattern string) string {
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	return strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
}

func (b *builder) projectInstructions() {
	if file, ok := b.read(filepath.Join(b.Project.Root, b.Instructions), KindInstructions, document.MaxInstructions); ok {
		b.giveOnce(file, KindInstructions, "Instructions from "+file.Name, b.Native.LoadsInstructions)
	}
}

// contexts gives the context.md of each folder that the agent starts within.
func (b *builder) contexts() {
	for _, folder := range chain.Folders(b.Project.Root, b.Dir) {
		if file, ok := b.read(filepath.Join(folder, contextName), KindContext, document.MaxInstructions); ok {
			b.giveOnce(file, KindContext, "Context from "+file.Name, false)
		}
		b.note(b.misnamed(folder, KindContext, contextName, contextSlips...)...)
	}
}

func (b *builder) scopedInstructions() {
	dir := filepath.Join(b.Project.Root, b.ScopedDir)
	// A folder that is missing or unreadable has nothing to give.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir() || !strings.HasSuffix(name, ".md") || strings.EqualFold(entry.Name(), "README.md"):
		case !strings.HasSuffix(name, scopedSuffix):
			file, _ := b.reader.Read(filepath.Join(dir, name), document.MaxInstructions)
			b.note(itemFor(file, KindInstructions, Misnamed, "only *"+scopedSuffix+" is read"))
		default:
			if file, ok := b.read(filepath.Join(dir, name), KindInstructions, document.MaxInstructions); ok {
				b.scope(file)
			}
		}
		return nil
	})
}

func (b *builder) scope(file document.File) {
	front, body := document.SplitFrontMatter(file.Text)
	globs, body := front.List("applyTo"), document.Clean(body)
	when := "for " + strings.Join(globs, ", ")
	universal := func(pattern string) bool { return slices.Contains(b.Native.UniversalGlobs, pattern) }
	switch bad := slices.IndexFunc(globs, func(pattern string) bool { return !glob.Valid(pattern) }); {
	case body == "":
		b.note(itemFor(file, KindInstructions, Skipped, "blank"))
	case len(globs) == 0:
		b.note(itemFor(file, KindInstructions, Skipped, "no applyTo in its front matter"))
	case b.Native.LoadsInstructions && slices.ContainsFunc(globs, universal):
		b.note(itemFor(file, KindInstructions, Loaded, when))
	case bad >= 0:
		b.skip(file, KindInstructions, &document.Fault{Name: file.Name, Cause: "has a broken glob in applyTo: " + globs[bad]})
	default:
		title := "Instructions from " + file.Name + ", " + when
		h := handout{Item: itemFor(file, KindInstructions, OnDemand, when), title: title, body: body, own: b.Native.LoadsInstructions}
		b.scoped = append(b.scoped, scoped{h, globs})
		b.note(h.foreseen(b.Native.Agent))
	}
}
