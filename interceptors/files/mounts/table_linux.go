package mounts

import (
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"guard/interceptors/files"
)

const mountinfo = "/proc/self/mountinfo"

var known struct {
	sync.Mutex
	// watch is open on mountinfo, and polls as urgent once after each change.
	watch  []unix.PollFd
	mounts []mount
}

// table returns the mounts that could go silent. Unless one has come or gone, it costs one system call.
func table() []mount {
	known.Lock()
	defer known.Unlock()
	if known.watch == nil {
		// With no /proc this gives -1, which poll passes over.
		fd, _ := unix.Open(mountinfo, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		known.watch = []unix.PollFd{{Fd: int32(fd), Events: unix.POLLPRI}}
	} else if changed, err := unix.Poll(known.watch, 0); changed == 0 && err == nil {
		return known.mounts
	}
	text, _ := files.Read(mountinfo)
	known.mounts = parse(string(text))
	return known.mounts
}

// parse reads lines of the form "ID PARENT DEVICE ROOT POINT OPTIONS… - TYPE SOURCE OPTIONS".
func parse(text string) (found []mount) {
	for line := range strings.Lines(text) {
		place, rest, _ := strings.Cut(line, " - ")
		if kind, _, _ := strings.Cut(rest, " "); !isServed(kind) {
			continue
		}
		if fields := strings.Split(place, " "); len(fields) > 4 {
			unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
			found = append(found, mount{fields[0], unescape.Replace(fields[4])})
		}
	}
	return found
}

func isServed(kind string) bool {
	kind, _, _ = strings.Cut(kind, ".")
	return slices.Contains([]string{
		"fuse", "fuseblk", "virtiofs", "autofs", "nfs", "nfs4", "cifs", "smb3", "9p", "afs", "ceph", "coda", "ocfs2", "gfs2",
		"lustre", "gpfs", "beegfs", "pvfs2", "vboxsf", "prl_fs",
	}, kind)
}

func probeAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
