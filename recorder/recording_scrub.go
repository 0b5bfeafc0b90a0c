package recorder

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/klauspost/compress/gzip"

	"guard/interceptors/files"
	"guard/interceptors/files/flock"
	"guard/recorder/cast"
	"guard/recorder/redact"
)

// unscrubbed names the file that stands for a recording until it has been scrubbed. It holds the
// project's root, and whoever writes the recording has its lock.
func (d dataDir) unscrubbed(session string) string { return d.in("unscrubbed", session) }

// markUnscrubbed writes and locks that file, if it can. release removes it.
func markUnscrubbed(path, root string) (release func()) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	file, err := flock.Open(path, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return func() {}
	}
	_, _ = file.WriteString(root)
	return func() {
		os.Remove(path)
		file.Close()
	}
}

// ScrubRecording masks secrets in the recording, if there is one, of a session whose [Recording] died with its process.
func ScrubRecording(session string, secrets []string) error {
	d := dataDir(files.Data())
	path := d.recording(session)
	if !files.Exists(path) {
		return nil
	}
	defer markUnscrubbed(d.unscrubbed(session), "")()
	return scrubOrRemove(path, runsIn(path, secrets))
}

// scrubAbandoned scrubs the recordings that no process lived to scrub. What fails now is tried again.
func (d dataDir) scrubAbandoned() {
	// An agent's processes may not write guard's data.
	if os.Getenv("GUARD_SESSION") != "" {
		return
	}
	marks, _ := os.ReadDir(d.unscrubbed(""))
	for _, entry := range marks {
		path := d.recording(entry.Name())
		mark, _ := flock.Try(d.unscrubbed(entry.Name()), os.O_RDWR)
		if mark == nil {
			continue
		}
		// An empty mark with no recording may be one that its writer is about to lock.
		root, _ := io.ReadAll(mark)
		if there := files.Exists(path); !there && len(root) > 0 || there && scrub(path, runsIn(path, knownNow(string(root)))) == nil {
			os.Remove(mark.Name())
		}
		mark.Close()
	}
}

func knownNow(root string) []string { return redact.ForProject(root, os.Environ()).Known() }

// runsIn returns the runs of the known secrets, and of those that have a shape in a stored recording.
func runsIn(path string, known []string) cast.Runs {
	shapes := cast.Shapes{Masked: true}
	if stored, err := openRecording(path); err == nil {
		defer stored.Close()
		for f := range stored.frames {
			if f.Code == cast.Output {
				shapes.Read([]byte(f.Data))
			}
		}
	}
	return shapes.Runs(known)
}

func scrubOrRemove(path string, runs cast.Runs) error {
	if err := scrub(path, runs); err != nil {
		_ = os.Remove(path)
		return fmt.Errorf("the terminal's recording was removed, since its secrets could not be masked: %w", err)
	}
	return nil
}

// scrub writes a finished recording again without these runs. While it was made, a secret
// that was typed or wrapped could not be known for one.
func scrub(path string, runs cast.Runs) error {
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
	if masked, err := old.writeScrubbed(next, runs); err != nil || !masked {
		return err
	}
	// It expires by its age.
	if info, err := old.file.Stat(); err == nil {
		_ = os.Chtimes(next.Name(), info.ModTime(), info.ModTime())
	}
	return next.CloseAtomicallyReplace()
}

func (r *Replay) writeScrubbed(to io.Writer, runs cast.Runs) (masked bool, err error) {
	zipped, _ := gzip.NewWriterLevel(to, gzip.BestSpeed)
	if err := cast.WriteHeader(zipped, r.header); err != nil {
		return false, err
	}
	masked, err = runs.Scrub(zipped, r.frames)
	return masked, cmp.Or(err, zipped.Close())
}

// scrubInMemory is scrub for a reader, who may not write the file, or may know what its writer did not.
func (r *Replay) scrubInMemory(runs cast.Runs) error {
	if len(runs) == 0 {
		return nil
	}
	var scrubbed bytes.Buffer
	if _, err := r.writeScrubbed(&scrubbed, runs); err != nil {
		return err
	}
	return r.read(&scrubbed)
}
