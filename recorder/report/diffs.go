package report

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/redact"
	"guard/recorder/report/internal/page"
)

// These bound the diffs in a page, in bytes. The latest tasks are served first.
const (
	maxFileDiff = 16 << 10
	maxTaskDiff = 64 << 10
	maxPageDiff = 4 << 20
	// maxDiffFiles bounds the files that are named for one task, and maxDiffLines those that are worth comparing.
	maxDiffFiles = 40
	maxDiffLines = 5000
)

func (b *builder) addDiffs() error {
	room, secrets := maxPageDiff, map[string]redact.Redactor{}
	for _, t := range slices.Backward(b.report.timelines) {
		files, err := b.store.Files(t.ID)
		if err != nil {
			return err
		}
		files = slices.DeleteFunc(files, func(f recorder.File) bool { return !f.Attributed })
		own := min(room, maxTaskDiff)
		for _, f := range first(files, maxDiffFiles) {
			diff := page.Diff{Path: f.Path}
			if f.Added+f.Removed > 0 {
				diff.Counts = fmt.Sprintf("+%d −%d", f.Added, f.Removed)
			}
			// An imported task has no copies.
			if _, known := secrets[t.Root]; !known && f.Op != "" {
				secrets[t.Root] = redact.ForProject(t.Root, os.Environ())
			}
			if f.Op != "" {
				diff.Hunks, diff.Note = b.hunks(f, secrets[t.Root], min(own, maxFileDiff))
			}
			own, room = own-len(diff.Hunks), room-len(diff.Hunks)
			t.diffs = append(t.diffs, diff)
		}
		if len(files) > maxDiffFiles {
			t.diffs = append(t.diffs, page.Diff{Note: wording.More(len(files) - maxDiffFiles)})
		}
	}
	return nil
}

// hunks returns as many whole lines of a file's diff as fit, and says what is missing.
func (b *builder) hunks(f recorder.File, secrets redact.Redactor, room int) (hunks, note string) {
	rest := "guard diff " + recorder.ShortID(f.Task)
	if room < 200 || f.Added+f.Removed > maxDiffLines {
		return "", "left out for its size: " + rest
	}
	patch, masked, err := b.store.MaskedPatch(f, secrets)
	if err != nil {
		return "", "no diff: " + err.Error()
	}
	if masked {
		note = "secrets are masked"
	}
	if start := strings.Index(patch, "\n@@"); start >= 0 {
		hunks = patch[start+1:]
	}
	if len(hunks) > room {
		return hunks[:strings.LastIndexByte(hunks[:room], '\n')+1], dotted(note, "cut short: "+rest)
	}
	return hunks, note
}
