package terminal_test

import "golang.org/x/sys/unix"

const getModes = unix.TIOCGETA
