package kernel

import "golang.org/x/sys/unix"

// call is a system call that the filter acts on, whatever its number.
type call uint8

const (
	callExecve call = iota + 1
	callExecveat
	callOpen
	callOpenat
	callOpenat2
	callCreat
	callUnlink
	callUnlinkat
	callRmdir
	callRename
	callRenameat
	callRenameat2
	callLink
	callLinkat
	callSymlink
	callSymlinkat
	callTruncate
	callTruncate64
	callChmod
	callFchmodat
	callFchmodat2
	callIOUringSetup
	callCount
)

// abi is one of the ways that a program can call this machine's kernel.
type abi struct {
	arch     uint32
	wordSize int
	// numbers is indexed by call, and holds 0 for one that this ABI lacks.
	numbers [callCount]uint32
}

// request is a system call in the form of its most general relative.
type request struct {
	kind requestKind
	// target is what is run, opened, removed or made; source is where a rename
	// or a link comes from.
	target, source pathArgument
	flags          uint64
	// value is a mode, a length, or the address of argv or of open_how.
	value uint64
	envp  uint64
}

type requestKind uint8

const (
	kindExec requestKind = iota + 1
	kindOpen
	kindOpenHow
	kindRemove
	kindRename
	kindLink
	kindSymlink
	kindTruncate
	kindChmod
)

// pathArgument is a path in the caller's memory, and the folder that it starts from.
type pathArgument struct {
	dirfd   int
	address uint64
}

// decode returns the ABI of a notification, and what it asks for.
func decode(n *notification) (*abi, request) {
	for i := range abis {
		if abis[i].arch != n.arch {
			continue
		}
		args := n.args
		if abis[i].wordSize == 4 {
			for j := range args {
				args[j] = uint64(uint32(args[j]))
			}
		}
		for c, number := range &abis[i].numbers {
			if number == n.number {
				return &abis[i], call(c).request(&args)
			}
		}
	}
	return &abis[0], request{}
}

func (c call) request(a *[6]uint64) request {
	cwd := func(i int) pathArgument { return pathArgument{unix.AT_FDCWD, a[i]} }
	at := func(i int) pathArgument { return pathArgument{int(int32(a[i])), a[i+1]} }
	switch c {
	case callExecve:
		return request{kind: kindExec, target: cwd(0), value: a[1], envp: a[2]}
	case callExecveat:
		return request{kind: kindExec, target: at(0), value: a[2], envp: a[3], flags: a[4]}
	case callOpen:
		return request{kind: kindOpen, target: cwd(0), flags: a[1]}
	case callOpenat:
		return request{kind: kindOpen, target: at(0), flags: a[2]}
	case callOpenat2:
		return request{kind: kindOpenHow, target: at(0), value: a[2]}
	case callCreat:
		return request{kind: kindOpen, target: cwd(0), flags: unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC}
	case callUnlink:
		return request{kind: kindRemove, target: cwd(0)}
	case callUnlinkat:
		return request{kind: kindRemove, target: at(0), flags: a[2]}
	case callRmdir:
		return request{kind: kindRemove, target: cwd(0), flags: unix.AT_REMOVEDIR}
	case callRename:
		return request{kind: kindRename, source: cwd(0), target: cwd(1)}
	case callRenameat:
		return request{kind: kindRename, source: at(0), target: at(2)}
	case callRenameat2:
		return request{kind: kindRename, source: at(0), target: at(2), flags: a[4]}
	case callLink:
		return request{kind: kindLink, source: cwd(0), target: cwd(1)}
	case callLinkat:
		return request{kind: kindLink, source: at(0), target: at(2), flags: a[4]}
	case callSymlink:
		return request{kind: kindSymlink, target: cwd(1)}
	case callSymlinkat:
		return request{kind: kindSymlink, target: at(1)}
	case callTruncate:
		return request{kind: kindTruncate, target: cwd(0), value: a[1]}
	case callTruncate64:
		// The length's halves lie in other registers on each ABI, so it is
		// taken as unknown: anything but zero.
		return request{kind: kindTruncate, target: cwd(0), value: 1}
	case callChmod:
		return request{kind: kindChmod, target: cwd(0), value: a[1]}
	case callFchmodat:
		return request{kind: kindChmod, target: at(0), value: a[2]}
	case callFchmodat2:
		return request{kind: kindChmod, target: at(0), value: a[2], flags: a[3]}
	}
	return request{}
}
