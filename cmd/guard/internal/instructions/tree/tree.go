// Package tree answers what a project holds: its files, its instruction files,
// and the commands that its manifests define. Paths are from the project's root,
// which is itself ".".
package tree

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
	"guard/interceptors/git"
	"guard/proxy/agents"
	"guard/proxy/briefing"
	"guard/recorder/notes/prose"
)

// Tree is a project's files, less the ignored ones. It is for one goroutine.
type Tree struct {
	Project git.Project
	// Conventions holds only what the project's own files set.
	Conventions briefing.Conventions
	// Files is sorted. It may name a file that was deleted and is still tracked.
	Files []string

	// named holds the files and folders with each base name.
	named    map[string][]string
	packages map[string]*Package
	// texts holds files by name, and past holds them by revision and name.
	texts, past map[string]string
	// matches holds what LastMatch has found.
	matches map[string]string
	// instructed names the instruction files, once they have been read.
	instructed []string
}

// Load lists a project.
func Load(ctx context.Context, project git.Project) (*Tree, error) {
	t := &Tree{
		Project: project, packages: map[string]*Package{}, texts: map[string]string{}, past: map[string]string{}, matches: map[string]string{},
	}
	t.Conventions = agents.CommittedConventions(project.Root)
	var err error
	if project.IsRepository() {
		var silent mounts.Set
		t.Files, silent, err = project.Command(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard").NoTimeout().ListAround()
		for _, point := range silent {
			if name, below := files.Within(project.Root, point); below {
				t.Files = append(t.Files, name)
			}
		}
	} else {
		t.Files, err = walk(project.Root)
	}
	slices.Sort(t.Files)
	t.Files = slices.Compact(t.Files)
	t.index()
	return t, err
}

func walk(root string) ([]string, error) {
	const most = 200_000
	var found []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			// A folder that cannot be read holds no instructions for anyone.
		case entry.IsDir() && (files.IsToolFolder(entry.Name()) || files.IsBuildFolder(entry.Name())):
			return fs.SkipDir
		case len(found) == most:
			return fmt.Errorf("%s is not a git repository, and has more than %d files", root, most)
		case !entry.IsDir():
			found = append(found, name)
		}
		return nil
	})
	return found, err
}

func (t *Tree) index() {
	t.named = make(map[string][]string, len(t.Files)/2)
	previous := ""
	for _, file := range t.Files {
		for name := strings.TrimSuffix(file, "/"); ; {
			slash := strings.LastIndexByte(name, '/')
			t.named[name[slash+1:]] = append(t.named[name[slash+1:]], name)
			// The list is sorted, so a folder is new unless the last file was in it.
			if slash < 0 || strings.HasPrefix(previous, name[:slash+1]) {
				break
			}
			name = name[:slash]
		}
		previous = file
	}
}

// Path returns a name's absolute path.
func (t *Tree) Path(name string) string { return filepath.Join(t.Project.Root, name) }

// Exists reports whether anything is on disk at name, even if it is ignored.
func (t *Tree) Exists(name string) bool {
	_, err := os.Lstat(t.Path(name))
	return err == nil
}

// IsDir reports whether name is a folder.
func (t *Tree) IsDir(name string) bool { return files.IsFolder(t.Path(name)) }

// Named returns the files and folders that have one of these base names.
func (t *Tree) Named(bases ...string) []string {
	var found []string
	for _, base := range bases {
		found = append(found, t.named[base]...)
	}
	return found
}

// Ending returns the files and folders whose path ends in these whole names.
func (t *Tree) Ending(suffix string) []string {
	return slices.DeleteFunc(t.Named(path.Base(suffix)), func(name string) bool {
		return name != suffix && !strings.HasSuffix(name, "/"+suffix) || !t.Exists(name)
	})
}

// Under returns the files in a folder, at any depth.
func (t *Tree) Under(dir string) []string {
	if dir == "." {
		return t.Files
	}
	start, _ := slices.BinarySearch(t.Files, dir+"/")
	end, _ := slices.BinarySearch(t.Files, dir+"0")
	return t.Files[start:end]
}

// Within reports whether name is dir or lies in it.
func Within(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir) && name[len(dir)] == '/'
}

// Places returns where in the project a name could be: in dir, or in any folder above, the nearest first.
func Places(dir, name string) (places []string) {
	for ; filepath.IsLocal(path.Join(dir, name)); dir = path.Dir(dir) {
		if places = append(places, path.Join(dir, name)); dir == "." {
			break
		}
	}
	return places
}

// Near returns the files with these names that someone who works in dir could
// mean: those above it, in it and below it.
func (t *Tree) Near(dir string, bases ...string) []string {
	return slices.DeleteFunc(t.Named(bases...), func(name string) bool {
		return !Within(path.Dir(name), dir) && !Within(dir, name)
	})
}

// Text returns a small file's text, or "" if it cannot be had.
func (t *Tree) Text(name string) string {
	text, known := t.texts[name]
	if known {
		return text
	}
	if data, err := files.ReadRegular(t.Path(name), 4<<20); err == nil {
		text = strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n")
	}
	t.texts[name] = text
	return text
}

// Ignored returns those of the names that git would ignore, as a file or as a folder.
func (t *Tree) Ignored(ctx context.Context, candidates []string) map[string]bool {
	ignored := map[string]bool{}
	var input strings.Builder
	for _, name := range candidates {
		// One name beyond a link would end git's whole answer.
		if t.Opaque(name) {
			ignored[name] = true
		} else {
			input.WriteString("./" + name + "\x00./" + name + "/\x00")
		}
	}
	if input.Len() == 0 || !t.Project.IsRepository() {
		return ignored
	}
	// The status is 1 where none is ignored.
	names, _ := t.Project.Command(ctx, "check-ignore", "--no-index", "-z", "--stdin").Input(input.String()).List()
	for _, name := range names {
		ignored[path.Clean(name)] = true
	}
	return ignored
}

// Opaque reports whether name lies beyond a link, in a submodule or in a silent mount.
// Each is listed as one entry, and what is in it is not known.
func (t *Tree) Opaque(name string) bool {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if _, listed := slices.BinarySearch(t.Files, dir); listed {
			return true
		}
	}
	return false
}

// Borrowed reports whether a file lies among test data, templates, archives or
// other people's code, and so says nothing of this project as it is.
func Borrowed(name string) bool {
	const folders prose.Words = "upstream|third_party|third-party|testdata|fixtures|__fixtures__|" +
		"test-fixtures|templates|template|archive|_archive|.archive|archived|retired|deprecated|_deprecated"
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool {
		// Project generators keep each of theirs as template-NAME.
		return files.IsForeignFolder(folder) || folders.Has(folder) || strings.HasPrefix(folder, "template-")
	})
}
