package kernel

import (
	"bytes"
	"encoding/binary"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The kernel refuses an exec past these sizes, so reading further is pointless.
const (
	maxArgument  = 32 * 64 << 10
	maxArguments = 6 << 20
)

// page is the smallest unit in which memory can be missing.
const page = 4096

// memory reads a stopped thread's address space.
type memory struct {
	tid      int
	wordSize int
	// path is the text at pathAddress, if it could be read along with an execID.
	pathAddress uint64
	path        string
}

// read fills as much of buffer as is mapped.
func (m memory) read(address uint64, buffer []byte) (int, error) {
	return m.gather(buffer, unix.RemoteIovec{Base: uintptr(address), Len: len(buffer)})
}

// gather reads several places into one buffer, each after the other.
func (m memory) gather(buffer []byte, remote ...unix.RemoteIovec) (int, error) {
	local := unix.Iovec{Base: &buffer[0], Len: uint64(len(buffer))}
	n, _, errno := unix.Syscall6(unix.SYS_PROCESS_VM_READV, uintptr(m.tid),
		uintptr(unsafe.Pointer(&local)), 1, uintptr(unsafe.Pointer(&remote[0])), uintptr(len(remote)), 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

// text reads a C string of at most limit bytes.
func (m memory) text(address uint64, limit int) (string, error) {
	if address == m.pathAddress && m.path != "" {
		return m.path, nil
	}
	var buffer [page]byte
	var long []byte
	// Most are short.
	for size := 512; len(long) < limit; size = page {
		n, err := m.read(address, buffer[:min(size, int(page-address%page))])
		if err != nil {
			return "", err
		}
		if end := bytes.IndexByte(buffer[:n], 0); end >= 0 {
			return string(long) + string(buffer[:end]), nil
		}
		long = append(long, buffer[:n]...)
		address += uint64(n)
	}
	return "", unix.ENAMETOOLONG
}

func (m memory) word(data []byte) uint64 {
	if m.wordSize == 4 {
		return uint64(binary.NativeEndian.Uint32(data))
	}
	return binary.NativeEndian.Uint64(data)
}

// texts reads an array of C strings, such as argv.
func (m memory) texts(address uint64) ([]string, error) {
	var texts []string
	var pointers [1024]byte
	var near window
	for size := 0; address != 0; {
		n, err := m.read(address, pointers[:])
		if err != nil || n < m.wordSize {
			return nil, unix.EFAULT
		}
		for i := 0; i+m.wordSize <= n; i += m.wordSize {
			pointer := m.word(pointers[i:])
			if pointer == 0 {
				return texts, nil
			}
			text, err := near.text(m, pointer)
			if err != nil {
				return nil, err
			}
			if size += len(text) + 1 + m.wordSize; size > maxArguments {
				return nil, unix.E2BIG
			}
			texts = append(texts, text)
			address += uint64(m.wordSize)
		}
	}
	return nil, nil
}

// window is the page that was last read. A program's arguments mostly lie side by
// side, and a sandbox has hundreds.
type window struct {
	start uint64
	data  []byte
	room  [page]byte
}

func (w *window) text(m memory, address uint64) (string, error) {
	if start := address - address%page; w.data == nil || w.start != start {
		n, err := m.read(start, w.room[:])
		if err != nil {
			return "", err
		}
		w.start, w.data = start, w.room[:n]
	}
	if text, _, whole := bytes.Cut(w.data[min(int(address%page), len(w.data)):], []byte{0}); whole {
		return string(text), nil
	}
	return m.text(address, maxArgument)
}

// execID tells one exec from every other: the random bytes that the kernel puts
// on a new program's stack. A fork inherits them and nothing else does, so they
// hold where pids mislead: for orphans, after a failed exec, after pid reuse.
type execID struct {
	address uint64
	random  [16]byte
}

// runs reports whether the thread runs the program with this execID. Every call
// needs that and its path, so one system call reads both.
func (m *memory) runs(s *execID) bool {
	const size = len(s.random)
	var buffer [size + 256]byte
	n, err := m.gather(buffer[:], unix.RemoteIovec{Base: uintptr(s.address), Len: size},
		unix.RemoteIovec{Base: uintptr(m.pathAddress), Len: min(len(buffer)-size, int(page-m.pathAddress%page))})
	if err != nil || n < size || [size]byte(buffer[:size]) != s.random {
		return false
	}
	if path, _, whole := bytes.Cut(buffer[size:n], []byte{0}); whole {
		m.path = string(path)
	}
	return true
}

// origin returns the thread's execID, and the address of the file name that its
// exec was given.
func (m memory) origin() (s execID, filename uint64, err error) {
	const atRandom, atExecFn = 25, 31
	vector, err := os.ReadFile(procPath(m.tid, "auxv"))
	if err != nil {
		return execID{}, 0, err
	}
	for ; len(vector) >= 2*m.wordSize; vector = vector[2*m.wordSize:] {
		switch value := m.word(vector[m.wordSize:]); m.word(vector) {
		case atRandom:
			s.address = value
		case atExecFn:
			filename = value
		}
	}
	_, err = m.read(s.address, s.random[:])
	return s, filename, err
}
