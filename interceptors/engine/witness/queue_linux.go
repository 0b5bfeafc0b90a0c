package witness

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
)

// queue is inotify's. It is opened when first needed, because closing it takes the kernel many milliseconds.
type queue struct {
	once   sync.Once
	fd     int
	buffer []byte
}

func (q *queue) open() int {
	q.once.Do(func() {
		var err error
		if q.fd, err = unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC); err == nil {
			q.buffer = make([]byte, 16<<10)
			runtime.AddCleanup(q, func(fd int) { unix.Close(fd) }, q.fd)
		}
	})
	return q.fd
}

func (q *queue) watch(path string) (int32, error) {
	const kinds = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_MOVED_TO | unix.IN_DELETE | unix.IN_DELETE_SELF
	watch, err := unix.InotifyAddWatch(q.open(), path, kinds|unix.IN_DONT_FOLLOW|unix.IN_EXCL_UNLINK)
	return int32(watch), err
}

// unwatch fails only for a watch that has gone with its file.
func (q *queue) unwatch(watch int32) { _, _ = unix.InotifyRmWatch(q.open(), uint32(watch)) }

func (q *queue) read() (events []event) {
	for {
		n, _ := unix.Read(q.open(), q.buffer)
		for rest := q.buffer[:max(n, 0)]; len(rest) > 0; {
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(rest[12:])
			from := source{int32(binary.NativeEndian.Uint32(rest)), string(bytes.TrimRight(rest[unix.SizeofInotifyEvent:end], "\x00"))}
			events, rest = append(events, event{from, kindOf(binary.NativeEndian.Uint32(rest[4:]))}), rest[end:]
		}
		// A read with room to spare has emptied the queue, and a busy writer must not keep this going.
		if n < len(q.buffer)-unix.SizeofInotifyEvent-unix.NAME_MAX-1 {
			return events
		}
	}
}

func kindOf(mask uint32) eventKind {
	switch {
	case mask&unix.IN_MODIFY != 0:
		return modified
	case mask&unix.IN_CLOSE_WRITE != 0:
		return closed
	case mask&unix.IN_CREATE != 0:
		return created
	case mask&unix.IN_Q_OVERFLOW != 0:
		return overflowed
	}
	return replaced
}
