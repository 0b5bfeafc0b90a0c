package kernel

import (
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// maxInput is the most that an unprivileged process may make a pipe hold.
	maxInput = 1 << 20
	// inputPatience is how long the writer of a pipe gets to finish.
	inputPatience = 3 * time.Second
)

// peekInput returns the start of what a waiting process will read from its
// stdin, and takes none of it away. A terminal or a socket gives "".
func peekInput(tid int) string {
	fd, err := borrow(processOf(tid), unix.Stdin, unix.O_RDONLY)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	switch input, _ := examine(fd, ""); {
	case input.is(unix.S_IFREG):
		offset, _ := unix.Seek(fd, 0, io.SeekCurrent)
		buffer := make([]byte, maxInput)
		n, _ := unix.Pread(fd, buffer, offset)
		return string(buffer[:max(n, 0)])
	case input.is(unix.S_IFIFO):
		return peekPipe(fd)
	}
	return ""
}

func peekPipe(pipe int) string {
	// Nobody reads yet, so the writer can finish only if all of it fits.
	_, _ = unix.FcntlInt(uintptr(pipe), unix.F_SETPIPE_SZ, maxInput)
	await(pipe, unix.POLLHUP, inputPatience)

	var duplicate [2]int
	if unix.Pipe2(duplicate[:], unix.O_CLOEXEC) != nil {
		return ""
	}
	_, _ = unix.FcntlInt(uintptr(duplicate[1]), unix.F_SETPIPE_SZ, maxInput)
	_, _ = unix.Tee(pipe, duplicate[1], maxInput, unix.SPLICE_F_NONBLOCK)
	unix.Close(duplicate[1])
	reader := os.NewFile(uintptr(duplicate[0]), "stdin")
	defer reader.Close()
	text, _ := io.ReadAll(reader)
	return string(text)
}
