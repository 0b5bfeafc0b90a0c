package git

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
)

// Lister reads listings of a project. It writes nothing, so it works where .git
// is read-only. It keeps the first failure, and gives empty answers after it.
type Lister struct {
	// Err is the first failure.
	Err error
	// DirtySubmodules holds those in which [Lister.Disk] met uncommitted work. It lists only their commits.
	DirtySubmodules []string
	// Unseen holds the silent mounts that were left out. [Lister.Disk] lists their files as they are staged.
	Unseen []string

	ctx     context.Context
	project Project
	env     []string
}

// Lister returns a lister that goes by an index file; "" is the worktree's own.
func (p Project) Lister(ctx context.Context, indexFile string) *Lister {
	l := &Lister{ctx: ctx, project: p}
	if indexFile != "" {
		l.env = []string{"GIT_INDEX_FILE=" + indexFile}
	}
	return l
}

func (l *Lister) git(input string, args ...string) (out string) {
	if l.Err == nil {
		out, l.Err = l.project.Command(l.ctx, args...).NoTimeout().Input(input).Env(l.env...).Text()
	}
	return out
}

func (l *Lister) records(args ...string) []string { return split(l.git("", args...), "\x00") }

// around is records for a command that looks at the disk, and leaves out silent mounts.
func (l *Lister) around(args ...string) (records []string) {
	if l.Err != nil {
		return nil
	}
	var silent mounts.Set
	records, silent, l.Err = l.project.Command(l.ctx, args...).NoTimeout().Env(l.env...).ListAround()
	for _, point := range silent {
		if name, _ := files.Within(l.project.Root, point); !slices.Contains(l.Unseen, name) {
			l.Unseen = append(l.Unseen, name)
		}
	}
	return records
}

// list reads records that have the mode first, the id in the given column, and
// the path after a tab.
func (l *Lister) list(column int, args ...string) Listing {
	listing := Listing{}
	for _, record := range l.records(args...) {
		about, path, _ := strings.Cut(record, "\t")
		if columns := strings.Fields(about); len(columns) > column {
			listing[path] = File{columns[0], columns[column]}
		}
	}
	return listing
}

// Revision is empty for a commit that does not exist, as on a new branch.
func (l *Lister) Revision(name string) Listing {
	if l.project.Command(l.ctx, "rev-parse", "--verify", "--quiet", name).Run() != nil {
		return Listing{}
	}
	return l.list(2, "ls-tree", "-r", "-z", name)
}

// Index returns the staged files.
func (l *Lister) Index() Listing { return l.list(1, "ls-files", "--stage", "-z") }

// Untracked returns the paths that are neither tracked nor ignored. That of a
// nested repository ends in a slash.
func (l *Lister) Untracked() []string {
	return l.around("ls-files", "-z", "--others", "--exclude-standard")
}

// Matching returns the paths that pathspecs, given in dir, select.
func (l *Lister) Matching(dir string, specs []string, hasHead bool) []string {
	args := []string{"-C", dir, "ls-files", "-z", "--full-name"}
	if hasHead {
		args = append(args, "--with-tree=HEAD")
	}
	return l.records(slices.Concat(args, []string{"--"}, specs)...)
}

// Disk returns the tracked files as they are now. It also drops from index what
// git add -N put there, which a commit leaves out.
func (l *Lister) Disk(index Listing) Listing { return l.disk(index, l.around) }

// WholeDisk is [Lister.Disk] that waits for a silent mount with tracked files, as git commit does.
func (l *Lister) WholeDisk(index Listing) Listing { return l.disk(index, l.records) }

func (l *Lister) disk(index Listing, run func(args ...string) []string) Listing {
	disk := maps.Clone(index)
	var plain []string
	// Each record is ":OLDMODE NEWMODE OLDID NEWID STATUS", then the path.
	for record := range slices.Chunk(run("diff-files", "--raw", "-z", "--no-renames"), 2) {
		columns := strings.Fields(record[0])
		if len(record) < 2 || len(columns) < 5 {
			continue
		}
		mode, path := columns[1], record[1]
		if columns[4] == "A" {
			delete(index, path)
		}
		switch mode {
		case ModeAbsent:
			delete(disk, path)
		case modeLink:
			disk[path] = l.link(path)
		case ModeSubmodule:
			if l.git("", "-C", path, "status", "--porcelain") != "" {
				l.DirtySubmodules = append(l.DirtySubmodules, path)
			}
			disk[path] = File{mode, strings.TrimSpace(l.git("", "-C", path, "rev-parse", "HEAD"))}
		default:
			disk[path] = File{mode, index[path].ID}
			plain = append(plain, path)
		}
	}
	l.Hash(disk, l.project.DropUnchangedLFS(l.ctx, plain))
	return disk
}

func (l *Lister) link(path string) File {
	target, _ := os.Readlink(filepath.Join(l.project.Root, path))
	return File{modeLink, strings.TrimSpace(l.git(target, "hash-object", "--stdin"))}
}

// Hash gives plain files the ids that git would on adding them.
func (l *Lister) Hash(listing Listing, paths []string) {
	// The paths go in batches, to stay below the system's limit on arguments.
	for batch := range slices.Chunk(paths, 200) {
		for i, id := range strings.Fields(l.git("", append([]string{"hash-object", "--"}, batch...)...)) {
			listing[batch[i]] = File{listing[batch[i]].Mode, id}
		}
	}
}

// Content lists every file that git does not ignore, as it is now, with no modes.
// Staging and committing leave it the same. A nested repository is one file.
func (p Project) Content(ctx context.Context) (Listing, error) {
	if !p.IsRepository() {
		return plainContent(p.Root)
	}
	l := p.Lister(ctx, "")
	listing := l.Disk(l.Index())
	var plain []string
	for _, path := range l.Untracked() {
		switch info, err := os.Lstat(filepath.Join(p.Root, path)); {
		case err != nil:
		case info.IsDir():
			listing[strings.TrimSuffix(path, "/")] = File{Mode: ModeSubmodule}
		case info.Mode().IsRegular():
			plain = append(plain, path)
		default:
			listing[path] = l.link(path)
		}
	}
	if l.Hash(listing, plain); len(l.Unseen) > 0 {
		return nil, fmt.Errorf("the mount at %s does not answer", l.Unseen[0])
	}
	for path, file := range listing {
		if file.Mode != ModeSubmodule {
			listing[path] = File{ID: file.ID}
		} else if root := filepath.Join(p.Root, path); Find(root).Root == root {
			nested, err := Find(root).Content(ctx)
			listing[path], l.Err = File{ID: nested.Digest().Short()}, cmp.Or(l.Err, err)
		} else {
			delete(listing, path)
		}
	}
	return listing, l.Err
}

// plainContent reads every file of a project that git knows nothing of.
func plainContent(root string) (Listing, error) {
	listing := Listing{}
	return listing, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		sum, err := files.SHA256(filepath.Join(root, path))
		listing[path] = File{ID: string(sum)}
		return err
	})
}
