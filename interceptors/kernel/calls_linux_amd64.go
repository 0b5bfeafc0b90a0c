package kernel

import "golang.org/x/sys/unix"

var abis = [...]abi{
	{arch: unix.AUDIT_ARCH_X86_64, wordSize: 8, numbers: [callCount]uint32{
		callExecve: unix.SYS_EXECVE, callExecveat: unix.SYS_EXECVEAT,
		callOpen: unix.SYS_OPEN, callOpenat: unix.SYS_OPENAT, callOpenat2: unix.SYS_OPENAT2, callCreat: unix.SYS_CREAT,
		callUnlink: unix.SYS_UNLINK, callUnlinkat: unix.SYS_UNLINKAT, callRmdir: unix.SYS_RMDIR,
		callRename: unix.SYS_RENAME, callRenameat: unix.SYS_RENAMEAT, callRenameat2: unix.SYS_RENAMEAT2,
		callLink: unix.SYS_LINK, callLinkat: unix.SYS_LINKAT,
		callSymlink: unix.SYS_SYMLINK, callSymlinkat: unix.SYS_SYMLINKAT, callTruncate: unix.SYS_TRUNCATE,
		callChmod: unix.SYS_CHMOD, callFchmodat: unix.SYS_FCHMODAT, callFchmodat2: unix.SYS_FCHMODAT2,
		callIOUringSetup: unix.SYS_IO_URING_SETUP,
	}},
	{arch: unix.AUDIT_ARCH_I386, wordSize: 4, numbers: [callCount]uint32{
		callExecve: 11, callExecveat: 358, callOpen: 5, callOpenat: 295, callOpenat2: 437, callCreat: 8,
		callUnlink: 10, callUnlinkat: 301, callRmdir: 40, callRename: 38, callRenameat: 302, callRenameat2: 353,
		callLink: 9, callLinkat: 303, callSymlink: 83, callSymlinkat: 304, callTruncate: 92, callTruncate64: 193,
		callChmod: 15, callFchmodat: 306, callFchmodat2: 452, callIOUringSetup: 425,
	}},
}
