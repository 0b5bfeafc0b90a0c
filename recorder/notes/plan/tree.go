package plan

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/git"
	"guard/recorder/notes/memory"
)

// tree maps each file that git does not ignore to a digest of its content.
// Staging and committing leave it the same, and so does any edit to a plan or to
// MEMORY.md, which an agent is told to make as it finishes.
type tree map[string]string

// treeID returns a short digest of the project's files as they are now, committed
// or not. It writes nothing, so it works where .git is read-only.
func treeID(ctx context.Context, project git.Project) (string, error) {
	files, err := readTree(ctx, project)
	return files.id(), err
}

func (t tree) id() string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(t)) {
		fmt.Fprintf(sum, "%s\x00%s\x00", name, t[name])
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
}

// altered returns the files that later has changed or lost; new ones are not among them.
func (t tree) altered(later tree) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(name string) bool { return t[name] == later[name] })
}

func readTree(ctx context.Context, project git.Project) (files tree, err error) {
	if project.IsRepository() {
		files, err = gitTree(ctx, project)
	} else {
		files, err = plainTree(project.Root)
	}
	if err != nil {
		return nil, fmt.Errorf("read the project's files: %w", err)
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return IsPlan(name) || name == memory.FileName })
	return files, nil
}

// gitTree takes the index's word for unchanged files, and has git hash the rest
// as it would on adding them.
func gitTree(ctx context.Context, project git.Project) (tree, error) {
	staged, err := runGit(ctx, project, "", "ls-files", "-z", "--stage")
	if err != nil {
		return nil, err
	}
	unstaged, err := runGit(ctx, project, "", "ls-files", "-z", "--modified", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	files := tree{}
	names := records(unstaged)
	for _, record := range records(staged) {
		about, name, _ := strings.Cut(record, "\t")
		mode, about, _ := strings.Cut(about, " ")
		files[name], _, _ = strings.Cut(about, " ")
		if mode == "160000" {
			names = append(names, name)
		}
	}
	var regular []string
	for _, name := range names {
		name = strings.TrimSuffix(name, "/")
		if info, err := os.Lstat(filepath.Join(project.Root, name)); err == nil && info.Mode().IsRegular() {
			regular = append(regular, name)
		} else if err := files.readOther(ctx, project, name, info); err != nil {
			return nil, err
		}
	}
	for batch := range slices.Chunk(regular, 200) {
		ids, err := runGit(ctx, project, "", append([]string{"hash-object", "--"}, batch...)...)
		if err != nil {
			return nil, err
		}
		for i, id := range strings.Fields(ids) {
			files[batch[i]] = id
		}
	}
	return files, nil
}

// readOther notes a link, a nested repository or, with no info, a file that is gone.
func (t tree) readOther(ctx context.Context, project git.Project, name string, info fs.FileInfo) error {
	path := filepath.Join(project.Root, name)
	if info != nil && info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		if err != nil {
			return err
		}
		id, err := runGit(ctx, project, target, "hash-object", "--stdin")
		t[name] = strings.TrimSpace(id)
		return err
	}
	delete(t, name)
	if nested := git.Find(path); nested.Root == path {
		files, err := gitTree(ctx, nested)
		t[name] = files.id()
		return err
	}
	return nil
}

func runGit(ctx context.Context, project git.Project, input string, args ...string) (string, error) {
	cmd := project.Git(ctx, args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(string(failed.Stderr)))
	}
	return string(out), err
}

func records(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// plainTree reads every file of a project that git knows nothing of.
func plainTree(root string) (tree, error) {
	files, folder := tree{}, os.DirFS(root)
	return files, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := folder.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		sum := sha256.New()
		_, err = io.Copy(sum, file)
		files[name] = string(sum.Sum(nil))
		return err
	})
}
