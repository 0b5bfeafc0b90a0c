package files

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// Open opens somebody else's file for reading, with any further flags, and does not wait for a named pipe's writer.
//
// os.Open would offer the file to Go's poller. On FUSE that is a request to the daemon, made where the runtime
// cannot interrupt it, so one silent mount would stop every goroutine at the next garbage collection.
func Open(path string, flags int) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK|flags, 0)
		if err == syscall.EINTR {
			continue
		} else if err != nil {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
		// os.NewFile polls only a descriptor that does not block. Were this to fail, it would do as os.Open does.
		_ = syscall.SetNonblock(fd, false)
		return os.NewFile(uintptr(fd), path), nil
	}
}

// Read is os.ReadFile by way of [Open].
func Read(path string) ([]byte, error) {
	file, err := Open(path, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// ReadRegular is [Read] for a regular file of at most limit bytes. So it does not hang on a link to a device or a pipe.
func ReadRegular(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > limit:
		return nil, fmt.Errorf("larger than %d MiB", limit>>20)
	}
	return Read(path)
}

// Head returns up to size bytes from the start of a file. Of a named pipe it takes none.
func Head(path string, size int) (_ []byte, opened bool) {
	file, err := Open(path, 0)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	head := make([]byte, size)
	n, _ := file.ReadAt(head, 0)
	return head[:n], true
}

// SHA256 hashes a file without holding it in memory.
func SHA256(path string) ([]byte, error) {
	file, err := Open(path, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return sum.Sum(nil), err
}
