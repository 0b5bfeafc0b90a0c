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
	file  document.File
	globs []string
	body  string
	own   bool
}

func (s scoped) applies(name string) bool {
	return slices.ContainsFunc(s.globs, func(pattern string) bool { return glob.Covers([]string{fromRoot(pattern)}, name) })
}

func (s scoped) when() string { return "for " + strings.Join(s.globs, ", ") }

func (s scoped) handout() handout {
	return handout{Item: itemFor(s.file, KindInstructions, OnDemand, s.when()),
		title: "Instructions from " + s.file.Name + ", " + s.when(), body: s.body, own: s.own}
}

// fromRoot takes a glob with no slash to mean a name in any folder, which is what people intend.
func fromRoot(pattern string) string {
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	return strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
}

func (b *builder) projectInstructions() {
	if file, ok := b.read(filepath.Join(b.Project.Root, b.Native.Conventions.Instructions), KindInstructions, document.MaxInstructions); ok {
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
	dir := filepath.Join(b.Project.Root, b.Native.Conventions.ScopedDir)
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
	s := scoped{file: file, globs: front.List("applyTo"), body: document.Clean(body)}
	bad := slices.IndexFunc(s.globs, func(pattern string) bool { return !glob.Valid(pattern) })
	switch {
	case s.body == "":
		b.note(itemFor(file, KindInstructions, Skipped, "blank"))
	case len(s.globs) == 0:
		b.note(itemFor(file, KindInstructions, Skipped, "no applyTo in its front matter"))
	case b.Native.LoadsInstructions && slices.ContainsFunc(s.globs, b.isUniversal):
		b.note(itemFor(file, KindInstructions, Loaded, s.when()))
	case bad >= 0:
		b.skip(file, KindInstructions, &document.Fault{Name: file.Name, Cause: "has a broken glob in applyTo: " + s.globs[bad]})
	default:
		s.own = b.Native.LoadsInstructions
		b.scoped = append(b.scoped, s)
		b.note(s.handout().foreseen(b.Native.Agent))
	}
}

func (b *builder) isUniversal(glob string) bool {
	return slices.Contains(b.Native.UniversalGlobs, glob)
}
