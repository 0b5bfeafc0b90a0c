package git

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"slices"
)

// Git's modes for what is not a plain file.
const (
	ModeAbsent    = "000000"
	modeLink      = "120000"
	ModeSubmodule = "160000"
)

// ModeOf returns git's mode for a plain file.
func ModeOf(mode fs.FileMode) string {
	if mode&0o100 != 0 {
		return "100755"
	}
	return "100644"
}

// File is a file as git sees it. The zero File is an absent one.
type File struct{ Mode, ID string }

// Listing holds files by their path from the root.
type Listing map[string]File

// Digest identifies a listing.
type Digest [sha256.Size]byte

// Short is the form that plan files hold.
func (d Digest) Short() string { return hex.EncodeToString(d[:6]) }

// Digest is stored in plan files, so the same listing must give the same one in every release.
func (l Listing) Digest() Digest {
	sum := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(l)) {
		fmt.Fprintf(sum, "%s\x00%s%s\x00", path, l[path].Mode, l[path].ID)
	}
	return Digest(sum.Sum(nil))
}

// Differences returns, in order, the paths at which two listings differ.
func (l Listing) Differences(other Listing) []string {
	var paths []string
	for path, file := range l {
		if other[path] != file {
			paths = append(paths, path)
		}
	}
	for path := range other {
		if _, ok := l[path]; !ok {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}
