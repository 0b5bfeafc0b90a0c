package live

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"guard/proxy/hookclient/early"
)

// ConversationSocket returns where the supervisor listens of a hook's conversation, which guard did not launch.
func ConversationSocket(payload []byte) (string, error) {
	for _, root := range Roots() {
		if os.MkdirAll(root, 0o700) == nil && early.Private(root) && syscall.Access(root, writable) == nil {
			return filepath.Join(root, early.SocketName(payload)), nil
		}
	}
	return "", errors.New("no folder for its socket can be written")
}

const writable = 2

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
