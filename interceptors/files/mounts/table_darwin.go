package mounts

import (
	"fmt"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// table returns the mounts that could go silent. With MNT_NOWAIT, none of them is asked.
func table() (found []mount) {
	count, _ := unix.Getfsstat(nil, unix.MNT_NOWAIT)
	all := make([]unix.Statfs_t, max(count, 0))
	count, _ = unix.Getfsstat(all, unix.MNT_NOWAIT)
	for i := range min(count, len(all)) {
		if fs := &all[i]; fs.Flags&unix.MNT_LOCAL == 0 || strings.Contains(unix.ByteSliceToString(fs.Fstypename[:]), "fuse") {
			found = append(found, mount{fmt.Sprint(fs.Fsid.Val), unix.ByteSliceToString(fs.Mntonname[:])})
		}
	}
	return found
}

func probeAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
