package gate

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"guard/interceptors/files"
	"guard/interceptors/git"
)

// How much of the untracked files is read. They may be many and large, so the rest
// go by size and time, which only costs one more run once they are committed.
const (
	mostHashedFiles = 1000
	mostHashedBytes = 32 << 20
)

// worktree is what checks would read on the disk.
type worktree struct {
	// id covers the untracked files too, and equals that of a commit of them all.
	id      treeID
	tracked git.Digest
}

// readWorktree takes the listing of the tracked files on disk, and also returns it with the untracked ones.
func readWorktree(l *git.Lister, root string, disk git.Listing) (worktree, git.Listing) {
	all := maps.Clone(disk)
	var small []string
	var size int64
	for _, path := range l.Untracked() {
		info, err := os.Lstat(filepath.Join(root, path))
		switch {
		case err != nil:
		case info.Mode().IsRegular() && len(small) < mostHashedFiles && size+info.Size() <= mostHashedBytes && readable(root, path):
			all[path] = git.File{Mode: git.ModeOf(info.Mode())}
			small, size = append(small, path), size+info.Size()
		default:
			all[path] = git.File{Mode: info.Mode().String(), ID: fmt.Sprint(info.Size(), info.ModTime().UnixNano())}
		}
	}
	l.Hash(all, small)
	w := worktree{id: treeID{root, all.Digest()}, tracked: disk.Digest()}
	// A listing holds only a submodule's commit, and nothing is known of a silent mount.
	if len(l.DirtySubmodules)+len(l.Unseen) > 0 {
		w.id = treeID{}
	}
	return w, all
}

func readable(root, path string) bool {
	file, err := files.Open(filepath.Join(root, path), 0)
	return err == nil && file.Close() == nil
}

// currentWorktree is the zero value where git cannot list the files, so that no pass is remembered.
func currentWorktree(ctx context.Context, project git.Project) worktree {
	if !project.IsRepository() {
		return worktree{}
	}
	l := project.Lister(ctx, "")
	w, _ := readWorktree(l, project.Root, l.Disk(l.Index()))
	if l.Err != nil {
		return worktree{}
	}
	return w
}
