package kernel

import "golang.org/x/sys/unix"

var abis = [...]abi{
	{arch: unix.AUDIT_ARCH_AARCH64, wordSize: 8, numbers: [callCount]uint32{
		callExecve: unix.SYS_EXECVE, callExecveat: unix.SYS_EXECVEAT,
		callOpenat: unix.SYS_OPENAT, callOpenat2: unix.SYS_OPENAT2, callUnlinkat: unix.SYS_UNLINKAT,
		callRenameat: unix.SYS_RENAMEAT, callRenameat2: unix.SYS_RENAMEAT2,
		callLinkat: unix.SYS_LINKAT, callSymlinkat: unix.SYS_SYMLINKAT, callTruncate: unix.SYS_TRUNCATE,
		callFchmodat: unix.SYS_FCHMODAT, callFchmodat2: unix.SYS_FCHMODAT2,
		callIOUringSetup: unix.SYS_IO_URING_SETUP,
	}},
	{arch: unix.AUDIT_ARCH_ARM, wordSize: 4, numbers: [callCount]uint32{
		callExecve: 11, callExecveat: 387, callOpen: 5, callOpenat: 322, callOpenat2: 437, callCreat: 8,
		callUnlink: 10, callUnlinkat: 328, callRmdir: 40, callRename: 38, callRenameat: 329, callRenameat2: 382,
		callLink: 9, callLinkat: 330, callSymlink: 83, callSymlinkat: 331, callTruncate: 92, callTruncate64: 193,
		callChmod: 15, callFchmodat: 333, callFchmodat2: 452, callIOUringSetup: 425,
	}},
}
