package interceptors

import (
	"time"

	"golang.org/x/sys/unix"
)

// birth returns when a file was created, where its file system knows.
func birth(path string) (time.Time, bool) {
	var st unix.Stat_t
	err := unix.Lstat(path, &st)
	return time.Unix(st.Btim.Unix()), err == nil
}
