package files

import "golang.org/x/sys/unix"

// isShared reports whether other machines may reach a folder too. FUSE does not say what it serves, and sshfs is one.
func isShared(dir string) bool {
	const lustre, gpfs, gfs2, beegfs, virtualBox = 0x0bd00bd0, 0x47504653, 0x01161970, 0x19830326, 0x786f4256
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil {
		return false
	}
	switch uint32(fs.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC,
		unix.CEPH_SUPER_MAGIC, unix.CODA_SUPER_MAGIC, unix.OCFS2_SUPER_MAGIC, unix.V9FS_MAGIC, unix.FUSE_SUPER_MAGIC,
		lustre, gpfs, gfs2, beegfs, virtualBox:
		return true
	}
	return false
}
