package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/files"
)

// maxPointerSize is the Git LFS specification's limit on a pointer file.
const maxPointerSize = 1024

// DropUnchangedLFS returns modified, which are paths from the root, less the Git
// LFS files whose content is what the index points to. Without its filter, git
// compares such a file with the pointer itself, and so always finds it changed.
func (p Project) DropUnchangedLFS(ctx context.Context, modified []string) []string {
	if len(modified) == 0 {
		return modified
	}
	// After a failure every file still counts as modified, which is the safe side.
	answers, _ := p.Command(ctx, "check-attr", "-z", "--stdin", "filter").Input(strings.Join(modified, "\x00")).List()
	unchanged := map[string]bool{}
	for record := range slices.Chunk(answers, 3) {
		if len(record) == 3 && record[2] == "lfs" {
			unchanged[record[0]] = p.matchesPointer(ctx, record[0])
		}
	}
	return slices.DeleteFunc(slices.Clone(modified), func(path string) bool { return unchanged[path] })
}

func (p Project) matchesPointer(ctx context.Context, path string) bool {
	full := filepath.Join(p.Root, path)
	info, err := os.Lstat(full)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	pointer, err := p.Command(ctx, "cat-file", "blob", ":0:"+path).Text()
	lines := strings.Split(pointer[:min(len(pointer), maxPointerSize)], "\n")
	if err != nil || !slices.Contains(lines, "size "+strconv.FormatInt(info.Size(), 10)) {
		return false
	}
	sum, err := files.SHA256(full)
	return err == nil && slices.Contains(lines, fmt.Sprintf("oid sha256:%x", sum))
}
