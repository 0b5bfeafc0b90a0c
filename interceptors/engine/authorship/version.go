package authorship

import (
	"encoding/hex"
	"io/fs"
	"os"
	"syscall"
	"time"

	"guard/interceptors/checksum"
	"guard/interceptors/files"
)

const (
	// maxHashed is the size above which a file is known by its stamp alone.
	maxHashed = 64 << 20
	// clockTick is how far behind the clock of file times may be.
	clockTick = 10 * time.Millisecond
)

// stamp changes when a file is written, and not when it is renamed. An absent file has the zero stamp.
type stamp struct {
	Inode    uint64 `json:"inode,omitempty"`
	Size     int64  `json:"size,omitempty"`
	Modified int64  `json:"modified,omitempty"`
}

func stampOf(path string) stamp {
	info, err := os.Lstat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime().UnixNano()}
}

// sumOf is "" for what cannot be read, or is too large.
func sumOf(path string) string {
	info, err := os.Lstat(path)
	switch {
	case err != nil || info.Size() > maxHashed:
		return ""
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(path)
		return checksum.Of("link to " + target)
	case !info.Mode().IsRegular():
		return ""
	}
	sum, err := files.SHA256(path)
	if err != nil {
		return ""
	}
	return hex.EncodeToString(sum)
}

// version is what a file held when its writer had finished.
type version struct {
	stamp
	Sum string `json:"sum,omitempty"`
}

func (v version) isAt(path string, now stamp) bool {
	// A text that was only announced has no stamp, and so no size.
	return v.stamp == now || v.Sum != "" && (v.Inode == 0 || v.Size == now.Size) && v.Sum == sumOf(path)
}

// hashed returns the version that has this stamp.
func hashed(path string, now stamp) version {
	v := version{now, sumOf(path)}
	if v.Sum != "" && time.Since(time.Unix(0, now.Modified)) < clockTick {
		// Another save within the same tick would leave the stamp as it is.
		v.Modified = 0
	}
	return v
}
