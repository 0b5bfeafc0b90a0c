package terminal

import "golang.org/x/sys/unix"

// sleeper is where a relay waits for its next bytes. The runtime's poller uses
// kqueue, which does not work on /dev/tty.
type sleeper struct{ fd, wake int }

func newSleeper(fd, wake int) (*sleeper, error) { return &sleeper{fd, wake}, nil }

// sleep returns when either descriptor can be read.
func (s *sleeper) sleep() { await(s.fd, noFD, s.wake, forever) }

func (s *sleeper) close() {}

func quickRead(fd int, buffer []byte) (int, error) { return unix.Read(fd, buffer) }
func quickWrite(fd int, data []byte) (int, error)  { return unix.Write(fd, data) }
