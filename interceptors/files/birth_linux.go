package files

import (
	"time"

	"golang.org/x/sys/unix"
)

// Birth returns when a file was made, and whether its file system says.
func Birth(path string) (time.Time, bool) {
	var st unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &st)
	return time.Unix(st.Btime.Sec, int64(st.Btime.Nsec)), err == nil && st.Mask&unix.STATX_BTIME != 0 && st.Btime.Sec > 0
}
