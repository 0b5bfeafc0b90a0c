package process

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// Look returns a process, unless it has ended.
func Look(pid int) (Running, bool) {
	const zombie = 5
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || int(info.Proc.P_pid) != pid || info.Proc.P_stat == zombie {
		return Running{}, false
	}
	p := Running{PID: pid, Parent: int(info.Eproc.Ppid), Name: unix.ByteSliceToString(info.Proc.P_comm[:])}
	// This holds the number of arguments, the program's path, padding, and then the arguments.
	if raw, err := unix.SysctlRaw("kern.procargs2", pid); err == nil && len(raw) > 4 {
		_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
		words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
		p.Argv = words[:min(len(words), int(binary.NativeEndian.Uint32(raw)))]
	}
	return p, true
}
