// Package launcher is the process that filters itself and then becomes the agent.
//
// It does all its work in init, ahead of the libraries that guard links, which take longer to initialise than that
// work takes. So it may import nothing that needs os, time, strings or bytes; proxy/hookclient/early says why.
package launcher

import (
	"cmp"
	"errors"
	"runtime"
	"strconv"
	"syscall"
	"unsafe"

	"guard/interceptors/execute"
)

// Name is the launcher's argv[0]. Its arguments are its channel, and the size of the BPF program that waits there.
const Name = "guard-launcher"

// OwnBinary stays this very program after its file is upgraded or removed.
const OwnBinary = "/proc/self/exe"

// The launcher's first byte comes with the listener and is one of these. Without
// a listener it is an errno.
const (
	KeptPrivileges byte = iota
	GaveUpPrivileges
)

// The trial call opens a path that can never exist.
const (
	probePath   = OwnBinary + "/probe"
	ProbeResult = syscall.ENOTDIR
)

// What package syscall lacks of linux/seccomp.h and linux/prctl.h.
const (
	setModeFilter       = 1
	newListener         = 1 << 3
	waitKillableReceive = 1 << 5
	returnAllow         = 0x7fff0000
	setNoNewPrivileges  = 38
)

// arguments is os.Args, before package os has set that.
//
//go:linkname arguments os.runtime_args
func arguments() []string

func init() {
	args := arguments()
	if len(args) != 3 || args[0] != Name {
		return
	}
	// A filter belongs to one thread, and the main one has the parent-death signal.
	// The lock also keeps the runtime from making new threads out of this one.
	runtime.LockOSThread()
	channel, _ := strconv.Atoi(args[1])
	size, _ := strconv.Atoi(args[2])
	syscall.CloseOnExec(channel)
	program := read(channel, size)
	filtered := make(chan Order)
	go func() {
		// Every other thread is free of the filter and of no_new_privs, so an
		// exec from here leaves no trace of a trial that failed.
		switch o, ok := decodeOrder(read(channel, -1)); {
		case !ok:
			syscall.Exit(125)
		case o.Filtered:
			filtered <- o
		default:
			become(o)
		}
	}()
	offerFilter(channel, unsafe.Slice((*syscall.SockFilter)(unsafe.Pointer(unsafe.SliceData(program))), len(program)/syscall.SizeofSockFilter))
	become(<-filtered)
}

// read returns the next limit bytes, or fewer at the end. A negative limit is none.
func read(fd, limit int) (data []byte) {
	for buffer := make([]byte, 16<<10); len(data) != limit; {
		if limit >= 0 {
			buffer = buffer[:min(len(buffer), limit-len(data))]
		}
		n, err := syscall.Read(fd, buffer)
		if n <= 0 && !errors.Is(err, syscall.EINTR) {
			break
		}
		data = append(data, buffer[:max(n, 0)]...)
	}
	return data
}

// offerFilter filters this thread, hands the listener over and makes the trial
// call. The supervisor notices whatever fails to arrive.
func offerFilter(channel int, program []syscall.SockFilter) {
	// Without waitKillableReceive a signal restarts the call, so it is judged
	// twice, and under a timer a slow verdict never arrives.
	const flags = newListener | waitKillableReceive
	send := func(value byte, control []byte) {
		_ = syscall.Sendmsg(channel, []byte{value}, control, nil, syscall.MSG_NOSIGNAL)
	}
	hello := KeptPrivileges
	listener, errno := install(program, flags)
	if errno == syscall.EACCES {
		// Only CAP_SYS_ADMIN may filter a process that can still gain privileges.
		hello = GaveUpPrivileges
		_, _, _ = syscall.RawSyscall6(syscall.SYS_PRCTL, setNoNewPrivileges, 1, 0, 0, 0, 0)
		listener, errno = install(program, flags)
	}
	if errno == syscall.EBUSY {
		// A tenant's tree is marked by one more filter, which allows everything.
		_, fault := install([]syscall.SockFilter{{Code: syscall.BPF_RET | syscall.BPF_K, K: returnAllow}}, 0)
		errno = cmp.Or(fault, errno)
	}
	if errno != 0 {
		send(byte(errno), nil)
		return
	}
	send(hello, syscall.UnixRights(listener))
	_ = syscall.Close(listener)
	_, err := syscall.Open(probePath, syscall.O_WRONLY|syscall.O_CLOEXEC, 0)
	errno, _ = errors.AsType[syscall.Errno](err)
	send(byte(errno), nil)
}

// install filters the calling thread.
func install(code []syscall.SockFilter, flags uintptr) (listener int, errno syscall.Errno) {
	seccomp := map[string]uintptr{"amd64": 317, "arm64": 277}[runtime.GOARCH]
	program := syscall.SockFprog{Len: uint16(len(code)), Filter: unsafe.SliceData(code)}
	fd, _, errno := syscall.Syscall(seccomp, setModeFilter, flags, uintptr(unsafe.Pointer(&program)))
	return int(fd), errno
}

// become replaces this process, or ends it as a shell would. Exec puts back the
// limit on open files that package syscall raised.
func become(o Order) {
	err := execute.File(o.Path, o.Argv, o.Env, syscall.Exec)
	status := 126
	if errors.Is(err, syscall.ENOENT) {
		status = 127
	}
	_, _ = syscall.Write(syscall.Stderr, []byte("guard: error: cannot run "+o.Shown+": "+err.Error()+"\n"))
	syscall.Exit(status)
}
