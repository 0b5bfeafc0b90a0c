package recorder

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/klauspost/compress/gzip"

	"guard/recorder/cast"
)

// scrub writes a finished recording again without these secrets. While it was made, a secret
// that was typed or wrapped could not be known for one.
func scrub(path string, secrets []string) error {
	runs := cast.NewRuns(secrets)
	if len(runs) == 0 {
		return nil
	}
	old, err := os.Open(path)
	if err != nil {
		return err
	}
	defer old.Close()
	unzipped, err := gzip.NewReader(old)
	if err != nil {
		return err
	}
	header, frames, err := cast.Read(unzipped)
	if err != nil {
		return err
	}
	next, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = next.Cleanup() }()
	zipped, _ := gzip.NewWriterLevel(next, gzip.BestSpeed)
	if err := cast.WriteHeader(zipped, header); err != nil {
		return err
	}
	masked, err := runs.Scrub(zipped, frames)
	if err = cmp.Or(err, zipped.Close()); err != nil || !masked {
		return err
	}
	return next.CloseAtomicallyReplace()
}
