package briefing

import (
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/recorder/notes/document"
)

// Imports says how an agent follows @PATH in the files that it loads. The zero value follows none.
type Imports struct {
	// Hops is how many imports deep it goes.
	Hops int
	// InProse is set where it reads them as Markdown text: in bold, before a
	// full stop or a #, or with "\ " for a space.
	InProse bool
	// Admits says whether it follows an import that began in the file top. Nil admits all.
	Admits func(top, path string) bool
}

// guardImports is how guard follows them for an agent that does not.
var guardImports = Imports{Hops: 5, InProse: true}

// named returns the paths that a file names as @PATH, outside code.
func (im Imports) named(file document.File) []string {
	var paths []string
	// An indented line is code after a blank one, except in a list.
	afterBlank, inList := true, false
	for _, line := range document.Lines(file.Text) {
		indented := im.InProse && afterBlank && !inList && line.Indent >= 4
		if line.Indent == 0 && line.Raw != "" {
			inList = line.Kind == document.Item
		}
		if afterBlank = indented || line.Text == ""; indented || line.Kind == document.Code || line.Kind == document.Unseen {
			continue
		}
		for i, stretch := range strings.Split(line.Text, "`") {
			if i%2 == 0 && strings.Contains(stretch, "@") {
				paths = append(paths, im.inText(filepath.Dir(file.Path), stretch)...)
			}
		}
	}
	return paths
}

func (im Imports) inText(dir, text string) (paths []string) {
	if im.InProse {
		text = strings.NewReplacer(`\ `, "\x00", "*", " ").Replace(text)
	}
	for word := range strings.FieldsSeq(text) {
		name, ok := strings.CutPrefix(word, "@")
		if im.InProse {
			name, _, _ = strings.Cut(strings.ReplaceAll(name, "\x00", " "), "#")
			name = strings.TrimRight(name, ".,;:!?)")
		}
		if ok && name != "" {
			paths = append(paths, files.Absolute(dir, name))
		}
	}
	return paths
}

// follow returns the files that top imports, at any depth. read reports whether a file can be used.
func (im Imports) follow(top document.File, read func(path string) (document.File, bool)) loads {
	found := loads{top}
	for hop, from := 0, 0; hop < im.Hops; hop++ {
		level := found[from:]
		from = len(found)
		for _, importer := range level {
			for _, path := range im.named(importer) {
				if im.Admits != nil && !im.Admits(top.Path, path) {
					continue
				}
				if file, ok := read(path); ok && !found.has(file) {
					found = append(found, file)
				}
			}
		}
	}
	return found[1:]
}

// imported returns what a file of the chain imports, and accounts for what guard will not pass
// on: a cloned repository must not have the user's own files sent to a model.
func (s *sources) imported(top document.File, global bool) (found loads, refused []Item) {
	found = guardImports.follow(top, func(path string) (document.File, bool) {
		file, err := s.reader.Read(path, document.MaxInstructions)
		_, inside := files.Within(s.Project.Root, path)
		var why string
		switch _, loaded := s.own.holder(file); {
		case file.Real == "" || loaded:
		case !inside && !global:
			why = "it lies outside the project"
		case !isProse(file.Real):
			why = "it is not a Markdown or text file"
		case err != nil:
			why = err.Error()
		}
		if item := itemFor(file, KindImport, Skipped, "imported by "+top.Name+", but "+why); why != "" && !slices.Contains(refused, item) {
			refused = append(refused, item)
		}
		return file, err == nil && why == ""
	})
	return found, refused
}

func isProse(path string) bool {
	return slices.Contains([]string{".md", ".mdx", ".mdc", ".markdown", ".txt", ".rst"}, strings.ToLower(filepath.Ext(path))) &&
		!files.IsSecret(filepath.Base(path))
}

// imports gives what the chain's files import.
func (b *builder) imports(importers loads) {
	for _, top := range importers {
		_, global := files.Within(b.Chain.Home, top.Path)
		found, refused := b.imported(top, global && b.Chain.Home != "")
		b.note(refused...)
		for _, file := range found {
			if !b.told.has(file) {
				b.giveOnce(file, KindImport, "Instructions from "+file.Name+", which "+top.Name+" imports", false)
			}
		}
	}
}
