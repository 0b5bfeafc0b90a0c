package kernel

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"

	"guard/interceptors/wording"

	"golang.org/x/sys/unix"
)

// launcherName is the launcher's argv[0]. Its one argument is its channel.
const launcherName = "guard-launcher"

// The launcher's first byte comes with the listener and is one of these. Without
// a listener it is an errno.
const (
	keptPrivileges byte = iota
	gaveUpPrivileges
)

// The trial call opens a path that can never exist.
const (
	probePath   = ownBinary + "/probe"
	probeResult = unix.ENOTDIR
)

func isLauncher() bool { return len(os.Args) == 2 && os.Args[0] == launcherName }

func init() {
	// A filter belongs to one thread. Only a lock taken in init is sure to hold
	// the main one, which has the parent-death signal.
	if isLauncher() {
		runtime.LockOSThread()
	}
}

// Main must be the first call in main. It does not return when this process is
// the launcher.
func Main() {
	if !isLauncher() {
		return
	}
	channel, _ := strconv.Atoi(os.Args[1])
	unix.CloseOnExec(channel)
	filtered := make(chan order)
	go func() {
		// Every other thread is free of the filter and of no_new_privs, so an
		// exec from here leaves no trace of a trial that failed.
		data, _ := io.ReadAll(os.NewFile(uintptr(channel), "supervisor"))
		switch o, ok := decodeOrder(data); {
		case !ok:
			os.Exit(125)
		case o.filtered:
			filtered <- o
		default:
			become(o)
		}
	}()
	offerFilter(channel)
	become(<-filtered)
}

// offerFilter filters this thread, hands the listener over and makes the trial
// call. The supervisor notices whatever fails to arrive.
func offerFilter(channel int) {
	hello := keptPrivileges
	listener, errno := installFilter()
	if errno == unix.EACCES {
		// Only CAP_SYS_ADMIN may filter a process that can still gain privileges.
		hello = gaveUpPrivileges
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		listener, errno = installFilter()
	}
	if errno == unix.EBUSY {
		errno = cmp.Or(installMark(), errno)
	}
	if errno != 0 {
		_ = unix.Sendmsg(channel, []byte{byte(errno)}, nil, nil, unix.MSG_NOSIGNAL)
		return
	}
	_ = unix.Sendmsg(channel, []byte{hello}, unix.UnixRights(listener), nil, unix.MSG_NOSIGNAL)
	unix.Close(listener)
	_, err := unix.Open(probePath, unix.O_WRONLY|unix.O_CLOEXEC, 0)
	errors.As(err, &errno)
	_ = unix.Sendmsg(channel, []byte{byte(errno)}, nil, nil, unix.MSG_NOSIGNAL)
}

// become replaces this process, or ends it as a shell would. Exec puts back the
// limit on open files that the Go runtime raised.
func become(o order) {
	err := unix.Exec(o.path, o.argv, o.env)
	if errors.Is(err, unix.ENOEXEC) && isText(o.path) {
		err = unix.Exec("/bin/sh", slices.Concat([]string{"sh", o.path}, o.argv[min(1, len(o.argv)):]), o.env)
	}
	status, reason := 126, err.Error()
	if errors.Is(err, unix.ENOENT) {
		status = 127
		if unix.Access(o.path, unix.F_OK) == nil {
			reason = "its interpreter does not exist"
		}
	}
	fmt.Fprintf(os.Stderr, "guard: error: cannot run %s: %s\n", wording.Printable(o.path), reason)
	os.Exit(status)
}

// isText is a shell's test for a script without #!: no NUL on the first line.
func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 128))
	line, _, _ := bytes.Cut(start, []byte("\n"))
	return bytes.IndexByte(line, 0) < 0
}
