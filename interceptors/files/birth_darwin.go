package files

import (
	"time"

	"golang.org/x/sys/unix"
)

// Birth returns when a file was made, and whether its file system says.
func Birth(path string) (time.Time, bool) {
	var st unix.Stat_t
	err := unix.Lstat(path, &st)
	return time.Unix(st.Btim.Unix()), err == nil && st.Btim.Sec > 0
}
