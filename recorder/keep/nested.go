package keep

import (
	"archive/tar"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
	"guard/interceptors/git"
)

// nested holds the git folders of the repositories inside the project, as of the latest snapshot. Their
// files are held one by one, so that a commit costs only what it adds. They become an archive once they are lost.
type nested struct {
	mu     sync.Mutex
	byRoot map[string]gitFolder
}

// gitFolder is a repository's .git, which for a submodule is a file.
type gitFolder struct {
	parts []gitPart
	taken time.Time
}

type gitPart struct {
	header  *tar.Header
	version Version
}

// meet notes the repository, where a walk has come to the .git of one inside the project.
func (s *snapshot) meet(name string) {
	if root, ok := strings.CutSuffix(name, "/.git"); ok && !slices.Contains(s.repositories, root) {
		s.repositories = append(s.repositories, root)
	}
}

// repositoriesAt returns those of the folders that are the top of a repository.
func (t *Tree) repositoriesAt(names []string) (found []git.Project) {
	for _, name := range names {
		// Each command would wait for one on a mount that may go silent.
		if mounts.Of(t.Project.Root, t.path(name+"/.git")) != "" {
			continue
		}
		// A linked worktree's refs are those of another.
		if repo := git.Find(t.path(name)); repo.Root == t.path(name) && repo.IsRepository() && repo.GitDir == repo.CommonDir {
			found = append(found, repo)
		}
	}
	return found
}

// tellOfListed is for a snapshot that walks no folder: it knows only the repositories that git lists.
func (t *Tree) tellOfListed(ctx context.Context, s *snapshot) {
	if found := t.repositoriesAt(slices.DeleteFunc(slices.Clone(s.folders), s.ignores)); ctx.Err() == nil && t.Found != nil {
		t.Found(found)
	}
}

// coverRepositories holds each git folder that fits whole in what is left.
func (t *Tree) coverRepositories(ctx context.Context, s *snapshot, left *allowance) {
	found, byRoot := t.repositoriesAt(s.repositories), map[string]gitFolder{}
	for _, repo := range found {
		name := files.NameFrom(t.Project.Root, filepath.Join(repo.Root, ".git"))
		if folder, ok := t.holdGitFolder(name, left); ok {
			byRoot[repo.Root] = folder
		} else {
			s.uncovered = append(s.uncovered, name+"/")
		}
	}
	if ctx.Err() != nil {
		return
	}
	if t.Found != nil {
		t.Found(found)
	}
	t.nested.mu.Lock()
	defer t.nested.mu.Unlock()
	t.nested.byRoot = byRoot
}

func (t *Tree) holdGitFolder(name string, left *allowance) (folder gitFolder, ok bool) {
	after := *left
	folder.taken = time.Now()
	err := eachArchived(t.path(name), func(header *tar.Header, _ string) error {
		if header.Typeflag == tar.TypeReg && !after.take(header.Size) {
			return ErrFull
		}
		folder.parts = append(folder.parts, gitPart{header: header})
		return nil
	})
	if err != nil {
		return folder, false
	}
	*left = after
	for i, part := range folder.parts {
		if part.header.Typeflag != tar.TypeReg {
			continue
		}
		v := t.copy(filepath.Join(name, part.header.Name))
		if v.Skipped != "" && v.Skipped != secret {
			return folder, false
		}
		folder.parts[i].version, part.header.Size = v, v.Size()
	}
	return folder, true
}

// needs adds the hashes of the content that the git folders are made of.
func (n *nested) needs(hashes map[string]bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, folder := range n.byRoot {
		for _, part := range folder.parts {
			hashes[part.version.Hash] = true
		}
	}
}

// KeepRepository keeps the git folder that the latest snapshot found at root, if any. e says who keeps it.
func (t *Tree) KeepRepository(e Entry, root string) error {
	t.nested.mu.Lock()
	folder, held := t.nested.byRoot[root]
	t.nested.mu.Unlock()
	e.Kind, e.Path, e.Version = Repository, filepath.Join(root, ".git"), Version{Type: File, Perm: 0o600}
	// A command line that names it has had it kept already.
	kept, _ := t.Store.Entries(e.Task)
	if !held || slices.ContainsFunc(kept, func(k Entry) bool { return k.Kind == e.Kind && k.Path == e.Path && k.Time.After(folder.taken) }) {
		return nil
	}
	// By this time undo knows a repository that has taken its place.
	e.Time = folder.taken
	_, err := t.Store.keepWritten(e, func(to io.Writer) error {
		w := tar.NewWriter(to)
		for _, part := range folder.parts {
			if part.header.Typeflag == tar.TypeReg && part.version.Hash == "" {
				continue
			}
			if err := archiveOne(w, part.header, func() (io.ReadCloser, error) { return t.held.open(part.version) }); err != nil {
				return err
			}
		}
		return w.Close()
	})
	return err
}
