package recorder

import (
	"io/fs"
	"os"
	"strings"
	"time"

	"guard/interceptors/files/flock"
)

// What is swept from the data folder. The rest either lasts, as trust, answers, shims and
// jobs do, or goes with its rows or its journal, as the kept copies do.
var (
	// ofSessions is named after sessions, which belong to projects.
	ofSessions = []string{"recordings/*", "snapshots/*", "running/*", "unscrubbed/*"}
	// leftBehind serves nobody once it is old. A killed session's folder under run/ stays, empty,
	// since it is what makes its survivors' hooks refuse.
	leftBehind = []string{"run/*/*", "refused/*", "used-up/*", "cache/*", "schedule/jobs/*/log"}
	// indexes may hold the text of files that have been deleted since.
	indexes = []string{"recall/*"}
)

// sweep removes what matches and was last written before a time, unless its session is
// live, and returns its size. What it cannot remove now, the next sweep meets again.
func (d dataDir) sweep(patterns []string, before time.Time, dryRun bool) (bytes int64) {
	if !dryRun {
		defer d.scrubAbandoned()
	}
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(string(d)), pattern)
		for _, name := range names {
			session, _, _ := strings.Cut(strings.Split(name, "/")[1], ".")
			path := d.in(name)
			// A session that could not be recorded holds no lock but this one.
			if info, err := os.Lstat(path); err != nil || !info.ModTime().Before(before) || d.running(session) ||
				flock.Held(d.in("run", session, "session.json")) {
				continue
			}
			if bytes += sizeOf(path); !dryRun {
				_ = os.RemoveAll(path)
			}
		}
	}
	return bytes
}
