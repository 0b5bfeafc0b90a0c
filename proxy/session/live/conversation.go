package live

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"guard/interceptors/files/flock"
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
	return flock.Lock(filepath.Dir(socket), os.O_RDONLY)
}
