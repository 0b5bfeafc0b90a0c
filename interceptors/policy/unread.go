package policy

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
	"guard/interceptors/git"
)

// Each launch looks at the top of the tree, and must not take longer in a large one.
const (
	maxGlimpsed      = 3000
	maxGlimpsedTrees = 200
)

// glimpse returns the paths nearest to a repository's root. Any other folder may be a whole home.
func glimpse(project git.Project) []string {
	if !project.IsRepository() {
		return nil
	}
	return mounts.Around(context.Background(), project.Root, func(_ context.Context, silent mounts.Set) []string {
		return glimpseWithout(project, silent)
	})
}

func glimpseWithout(project git.Project, silent mounts.Set) (names []string) {
	folders := []string{"."}
	for i := 0; i < len(folders) && i < maxGlimpsedTrees && len(names) < maxGlimpsed; i++ {
		// One huge folder must not hide those beside it.
		most := maxGlimpsed / 10
		if i == 0 {
			most = maxGlimpsed
		}
		entries := readSome(filepath.Join(project.Root, folders[i]), most)
		if i > 0 && slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == ".git" }) {
			continue
		}
		for _, entry := range entries {
			name := path.Join(folders[i], entry.Name())
			if len(silent) > 0 && silent.Holds(filepath.Join(project.Root, name)) {
				continue
			}
			names = append(names, name)
			if entry.IsDir() && !files.IsToolFolder(entry.Name()) && !files.IsBuildFolder(entry.Name()) && !files.IsFixture(name+"/x") {
				folders = append(folders, name)
			}
		}
	}
	return names
}

func readSome(dir string, most int) []os.DirEntry {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(most)
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// unreadFiles finds policies under a name or in a place that guard does not read.
func unreadFiles(root string, tree []string) (warnings []string) {
	misnamed := func(name, right string) {
		fix := "move its rules to " + right
		if !strings.Contains(strings.ToLower(path.Base(name)), ".toml") {
			fix = "write its rules as TOML in " + right
		}
		warnings = append(warnings, fmt.Sprintf("%s is not read, since a policy has one name and place: %s", name, fix))
	}
	for _, right := range []string{organisationFile, UserFile(), filepath.Join(root, ProjectFile)} {
		for _, entry := range readSome(filepath.Dir(right), maxGlimpsed) {
			if name := filepath.Join(filepath.Dir(right), entry.Name()); isPolicyLike(name) && !files.Same(name, right) {
				misnamed(strings.TrimPrefix(name, root+"/"), strings.TrimPrefix(right, root+"/"))
			}
		}
	}
	for _, name := range []string{".guard", ".guard.toml", "guard.toml", "policy.toml", "guard/policy.toml", ".Guard/policy.toml"} {
		if at := filepath.Join(root, name); holdsRules(at) && !files.Same(at, filepath.Join(root, ProjectFile)) {
			misnamed(name, ProjectFile)
		}
	}
	for _, name := range tree {
		if dir, nested := strings.CutSuffix(name, "/.guard"); nested && hasFolder(filepath.Join(root, dir)) {
			unread := path.Join(dir, ProjectFile)
			if !namesFile(unread, root) {
				unread = path.Join(dir, HooksDir)
			}
			warnings = append(warnings, fmt.Sprintf("%s is not read, since only the repository's root has a .guard: "+
				"move its rules to %s, with paths from the root, and with in = %q for commands", unread, ProjectFile, dir+"/**"))
		}
	}
	return warnings
}

// isPolicyLike goes by the name or the text. A backup or an example is meant to lie idle.
func isPolicyLike(name string) bool {
	stem, extension, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(filepath.Base(name))), "."), ".")
	if !slices.Contains([]string{"", "toml", "tml", "yaml", "yml", "json", "toml.txt", "toml.toml", "local.toml"}, extension) {
		return false
	}
	info, err := os.Stat(name)
	return err == nil && !info.IsDir() && (slices.Contains([]string{"policy", "policies", "rules"}, stem) || holdsRules(name))
}

func holdsRules(name string) bool {
	text, _ := files.ReadRegular(name, maxFileSize)
	return bytes.Contains(text, []byte("[[rule]]")) || bytes.Contains(text, []byte("[builtin]"))
}
