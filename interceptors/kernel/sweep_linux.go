package kernel

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"guard/interceptors/files"
)

// listedRoot returns the listed folder whose recursive delete begins with the
// removal of e, or "" if this looks like a removal on its own.
func (s *server) listedRoot(c caller, dirfd int, e entry, path string) string {
	state := &c.image.deletion
	// A program that empties a folder has listed it, and starts at the top of the list.
	if dirfd == unix.AT_FDCWD || !hasListed(c.tid, dirfd, state.deleteStyle) || firstName(e.fd, ".") != e.name {
		return ""
	}
	listed := s.listedFolders(c.tid, state.deleteStyle)
	root := ""
	// It works depth first, and holds each folder open from the root down.
	for dir := filepath.Dir(path); slices.Contains(listed, dir) && dir != path; path, dir = dir, filepath.Dir(dir) {
		if firstName(unix.AT_FDCWD, dir) != filepath.Base(path) {
			break
		}
		root = dir
	}
	return root
}

// trial is an rmdir of a full folder. That is how Node begins a recursive
// delete, but also how anyone asks whether a folder is empty, so only the next
// removal in the folder can tell.
type trial struct {
	folder string
	at     time.Time
	// pruning is set where it followed a removal from the same folder, as it
	// does in a program that only tidies empty folders away.
	pruning bool
}

func (t trial) holds(path string) bool {
	rest, below := files.Within(t.folder, path)
	return below && rest != "." && time.Since(t.at) < sweepPause
}

func (d *deletion) triedFull(path string) {
	if d.deleteStyle != likeNode {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.trials = slices.DeleteFunc(d.trials, func(t trial) bool { return t.folder == path })
	_, pruning := files.Within(path, d.last)
	d.trials = append(d.trials[max(0, len(d.trials)+1-maxAtOnce):], trial{path, time.Now(), pruning})
}

// afterTrying returns the outermost full folder that the program has now begun to empty.
func (d *deletion) afterTrying(path string) string {
	root := ""
	d.trials = slices.DeleteFunc(d.trials, func(t trial) bool {
		if !t.holds(path) {
			return false
		}
		if (root == "" || len(t.folder) < len(root)) && (!t.pruning || sortsFirst(t.folder, path)) {
			root = t.folder
		}
		return true
	})
	return root
}

// sortsFirst reports whether path is where a walk of root in sorted order starts.
func sortsFirst(root, path string) bool {
	for ; path != root; path = filepath.Dir(path) {
		if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) == 0 || entries[0].Name() != filepath.Base(path) {
			return false
		}
	}
	return true
}

// hasListed reports whether a process has read the folder behind its descriptor.
func hasListed(tid, fd int, m deleteStyle) bool {
	info := "fdinfo/" + strconv.Itoa(fd)
	if m == likePython {
		// shutil.rmtree opens folders as plain files. People say O_DIRECTORY.
		flags, err := strconv.ParseUint(procField(tid, info, "flags"), 8, 64)
		return err == nil && flags&(unix.O_DIRECTORY|unix.O_PATH) == 0
	}
	position := procField(tid, info, "pos")
	return position != "" && position != "0"
}

// listedFolders returns the folders that a process has listed and holds open.
func (s *server) listedFolders(tid int, m deleteStyle) []string {
	descriptors, _ := os.ReadDir(procPath(tid, "fd"))
	var folders []string
	for _, descriptor := range descriptors {
		fd, _ := strconv.Atoi(descriptor.Name())
		e, err := lookup{tid: tid, dirfd: fd}.find("", false)
		if err != nil {
			continue
		}
		if e.isDirectory() && hasListed(tid, fd, m) {
			if path, ok := s.names.pathOf(tid, e); ok {
				folders = append(folders, path)
			}
		}
		e.close()
	}
	return folders
}

// firstName returns the name that a listing of a folder begins with, or "".
func firstName(dir int, name string) string {
	fd, err := unix.Openat(dir, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	// There is room for the two dots and the longest name.
	var buffer [512]byte
	n, _ := unix.ReadDirent(fd, buffer[:])
	_, _, names := unix.ParseDirent(buffer[:max(n, 0)], 1, nil)
	return strings.Join(names, "")
}
