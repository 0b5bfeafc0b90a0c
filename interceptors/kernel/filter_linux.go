package kernel

import "golang.org/x/sys/unix"

// Offsets in struct seccomp_data. The low half of an argument comes first on
// every machine that guard is built for.
const (
	offsetNumber = 0
	offsetArch   = 4
	offsetArgs   = 16
)

// writeFlags are the flags of an open that can change a file.
const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// filter returns the BPF program. The kernel remembers which calls it always
// allows, so those never run it.
func filter() []unix.SockFilter {
	code := []unix.SockFilter{load(offsetArch)}
	for i := range abis {
		section := []unix.SockFilter{load(offsetNumber)}
		for c, number := range abis[i].numbers {
			if number != 0 {
				section = append(section, when(unix.BPF_JEQ, number, call(c).treatment()...)...)
			}
		}
		section = append(section, give(unix.SECCOMP_RET_ALLOW))
		code = append(code, when(unix.BPF_JEQ, abis[i].arch, section...)...)
	}
	return append(code, give(unix.SECCOMP_RET_ALLOW))
}

func (c call) treatment() []unix.SockFilter {
	switch c {
	case callOpen:
		return notifyOfWrites(1)
	case callOpenat:
		return notifyOfWrites(2)
	case callIOUringSetup:
		// A ring opens files without a system call. Programs fall back on ENOSYS.
		return []unix.SockFilter{give(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS))}
	}
	return []unix.SockFilter{give(unix.SECCOMP_RET_USER_NOTIF)}
}

func notifyOfWrites(flagsArgument uint32) []unix.SockFilter {
	code := []unix.SockFilter{load(offsetArgs + 8*flagsArgument)}
	code = append(code, when(unix.BPF_JSET, writeFlags, give(unix.SECCOMP_RET_USER_NOTIF))...)
	return append(code, give(unix.SECCOMP_RET_ALLOW))
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func give(result uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: result}
}

// when runs body, which must return, if the loaded word passes the test.
func when(test uint16, value uint32, body ...unix.SockFilter) []unix.SockFilter {
	jump := unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(body))}
	return append([]unix.SockFilter{jump}, body...)
}
