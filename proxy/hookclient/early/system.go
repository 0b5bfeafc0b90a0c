package early

import (
	"errors"
	"io"
	"slices"
	"syscall"
)

func getenv(name string) string {
	value, _ := syscall.Getenv(name)
	return value
}

func exists(path string) bool {
	var st syscall.Stat_t
	return syscall.Stat(path, &st) == nil
}

func folderOf(path string) string {
	for path != "" && path[len(path)-1] != '/' {
		path = path[:len(path)-1]
	}
	return path
}

// Private reports whether a folder is the user's alone, and not one that someone else made for us in /tmp.
func Private(dir string) bool {
	var st syscall.Stat_t
	return syscall.Lstat(dir, &st) == nil && int(st.Uid) == syscall.Geteuid() && st.Mode&0o077 == 0
}

// MaxAddress is what a socket's address can hold on macOS; Linux has 4 more.
const MaxAddress = 103

// connect reaches a socket, from inside its folder if the path is too long for an address.
func connect(fd int, socket string) error {
	if len(socket) > MaxAddress {
		back, err := syscall.Open(".", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		defer func() { _, _ = syscall.Fchdir(back), syscall.Close(back) }()
		folder := folderOf(socket)
		if err := syscall.Chdir(folder); err != nil {
			return err
		}
		socket = socket[len(folder):]
	}
	return syscall.Connect(fd, &syscall.SockaddrUnix{Name: socket})
}

// readMore appends what one read gives.
func readMore(fd int, data []byte) ([]byte, error) {
	data = slices.Grow(data, 2048)
	n, err := syscall.Read(fd, data[len(data):cap(data)])
	switch {
	case interrupted(err):
		return data, nil
	case err != nil:
		return data, err
	case n == 0:
		return data, io.EOF
	}
	return data[:len(data)+n], nil
}

func writeAll(fd int, data []byte) error {
	for len(data) > 0 {
		n, err := syscall.Write(fd, data)
		if err != nil && !interrupted(err) {
			return err
		}
		data = data[max(n, 0):]
	}
	return nil
}

func interrupted(err error) bool { return errors.Is(err, syscall.EINTR) }
