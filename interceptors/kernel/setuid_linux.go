package kernel

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"guard/interceptors/wording"

	"golang.org/x/sys/unix"
)

// lostPrivileges explains, for a program that would gain privileges, why it
// will not. It is still run, since some manage without.
func lostPrivileges(program entry, path string) string {
	kind := privilegeOf(program)
	// ssh-agent is setgid only to be unreadable, which it sees to itself.
	if kind == "" || filepath.Base(path) == "ssh-agent" {
		return ""
	}
	return fmt.Sprintf("guard: %s %s, and runs without its privileges under guard's kernel interceptor, so it may fail.\n"+
		"guard: ask the user to run it, or to start the agent with `guard --no-kernel`, "+
		"or to set `kernel = false` under [settings] in their own policy.toml.",
		wording.Printable(path), kind)
}

func privilegeOf(program entry) string {
	file := filepath.Join("/proc/self/fd", strconv.Itoa(program.fd), program.name)
	var stat unix.Stat_t
	if program.mode&(unix.S_ISUID|unix.S_ISGID) != 0 && unix.Stat(file, &stat) == nil {
		switch {
		case stat.Mode&unix.S_ISUID != 0 && int(stat.Uid) != os.Geteuid():
			return "is a setuid program"
		case stat.Mode&unix.S_ISGID != 0 && int(stat.Gid) != os.Getegid():
			return "is a setgid program"
		}
	}
	if size, err := unix.Getxattr(file, "security.capability", nil); err == nil && size > 0 {
		return "has file capabilities"
	}
	return ""
}
