package live

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// ConversationSocket returns where the supervisor listens of a conversation that guard did not launch.
func ConversationSocket(id string) (string, error) {
	sum := sha256.Sum256([]byte(id))
	for _, root := range Roots() {
		if os.MkdirAll(root, 0o700) == nil && private(root) && syscall.Access(root, writable) == nil {
			return filepath.Join(root, hex.EncodeToString(sum[:10])+socketEnding), nil
		}
	}
	return "", errors.New("no folder for its socket can be written")
}

const (
	writable     = 2
	socketEnding = ".socket"
)

// LockSockets keeps others from making or removing the sockets beside this one, until unlock.
func LockSockets(socket string) (unlock func(), err error) {
	folder, err := os.Open(filepath.Dir(socket))
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		folder.Close()
		return nil, err
	}
	return func() { folder.Close() }, nil
}
