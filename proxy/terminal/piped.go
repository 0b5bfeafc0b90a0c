package terminal

import "golang.org/x/sys/unix"

// InputWasPiped reports whether the standard input that the agent shares with this
// process is a file, or a pipe whose writer is done. An agent reads such input to its
// end and puts it in the prompt. An editor that speaks to it over a pipe keeps that open.
func InputWasPiped() bool {
	var st unix.Stat_t
	if unix.Fstat(0, &st) != nil {
		return false
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return st.Size > 0
	case unix.S_IFSOCK:
		n, _, err := unix.Recvfrom(0, make([]byte, 1), unix.MSG_PEEK|unix.MSG_DONTWAIT)
		return err == nil && n == 0
	case unix.S_IFIFO:
		fds := []unix.PollFd{{Fd: 0, Events: unix.POLLIN}}
		_, err := unix.Poll(fds, 0)
		return err != nil || fds[0].Revents&unix.POLLHUP != 0
	}
	return false
}
