package recorder

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/klauspost/compress/gzip"

	"guard/interceptors/files"
	"guard/recorder/cast"
)

// ScrubRecording masks secrets in the recording, if there is one, of a session whose [Recording] died with its process.
func ScrubRecording(session string, secrets []string) error {
	path := dataDir(files.Data()).recording(session)
	if !files.Exists(path) {
		return nil
	}
	return scrubOrRemove(path, secrets)
}

func scrubOrRemove(path string, secrets []string) error {
	if err := scrub(path, secrets); err != nil {
		_ = os.Remove(path)
		return fmt.Errorf("the terminal's recording was removed, since its secrets could not be masked: %w", err)
	}
	return nil
}

// scrub writes a finished recording again without these secrets. While it was made, a secret
// that was typed or wrapped could not be known for one.
func scrub(path string, secrets []string) error {
	runs := cast.NewRuns(secrets)
	if len(runs) == 0 {
		return nil
	}
	old, err := openRecording(path)
	if err != nil {
		return err
	}
	defer old.Close()
	next, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = next.Cleanup() }()
	zipped, _ := gzip.NewWriterLevel(next, gzip.BestSpeed)
	if err := cast.WriteHeader(zipped, old.header); err != nil {
		return err
	}
	masked, err := runs.Scrub(zipped, old.frames)
	if err = cmp.Or(err, zipped.Close()); err != nil || !masked {
		return err
	}
	return next.CloseAtomicallyReplace()
}
