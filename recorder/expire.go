package recorder

import (
	"os"
	"slices"
	"time"
)

// expireDaily removes the recordings, snapshots and the like that were last written
// more than days ago. It looks at most once a day, so a long history costs a session
// nothing. What it cannot remove now, it meets again tomorrow.
func (d dataDir) expireDaily(days int) {
	const day = 24 * time.Hour
	marker := d.in("expired")
	if info, err := os.Stat(marker); days <= 0 || err == nil && time.Since(info.ModTime()).Abs() < day {
		return
	}
	if os.WriteFile(marker, []byte("guard last looked for old recordings and snapshots when this file was written.\n"), 0o600) != nil {
		return
	}
	oldest := time.Now().AddDate(0, 0, -days)
	_ = d.kept().Expire(oldest)
	d.sweep(slices.Concat(ofSessions, leftBehind, indexes), oldest, false)
}
