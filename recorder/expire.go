package recorder

import (
	"os"
	"strings"
	"time"
)

// expireDaily removes the recordings and snapshots that were last written more
// than days ago. It looks at most once a day, so a long history costs a session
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
	for _, folder := range []string{"recordings", "snapshots", "running"} {
		entries, _ := os.ReadDir(d.in(folder))
		for _, entry := range entries {
			session, _, _ := strings.Cut(entry.Name(), ".")
			if info, err := entry.Info(); err == nil && info.ModTime().Before(oldest) && !d.running(session) {
				_ = os.RemoveAll(d.in(folder, entry.Name()))
			}
		}
	}
}
