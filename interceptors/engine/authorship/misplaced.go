package authorship

import (
	"time"

	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
)

// arrivesWithin is how long after its announcement a move may make its file: it may wait for
// the rest of its command line, and between file systems it is a copy.
const arrivesWithin = time.Minute

// NoteMisplaced notes, for later sessions, that a person's work is being moved to where only output is expected.
func (b *Book) NoteMisplaced(path string) {
	b.misplaced.add([]line{{Path: path, version: version{stamp: stamp{Modified: time.Now().UnixNano()}}}})
}

// MisplacedWork returns the paths at which earlier sessions left such work, unless something newer has taken its place.
func (b *Book) MisplacedWork() map[string]bool {
	paths := map[string]bool{}
	lines, _ := b.misplaced.read()
	for _, l := range lines {
		stays, reached := mounts.Reach("", l.Path, func() bool {
			born, known := files.Birth(l.Path)
			return known && born.Before(time.Unix(0, l.Modified).Add(arrivesWithin)) || !known && stampOf(l.Path) != (stamp{})
		})
		if stays || !reached {
			paths[l.Path] = true
		}
	}
	return paths
}
