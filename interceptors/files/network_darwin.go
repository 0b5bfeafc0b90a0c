package files

import "golang.org/x/sys/unix"

// isShared reports whether other machines may reach a folder too.
func isShared(dir string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(dir, &fs) == nil && fs.Flags&unix.MNT_LOCAL == 0
}
