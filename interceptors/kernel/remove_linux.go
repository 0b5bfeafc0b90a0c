package kernel

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"guard/interceptors"
	"guard/interceptors/files"
)

// deletion is what a program's removals so far say about its next.
type deletion struct {
	styled      sync.Once
	deleteStyle deleteStyle

	// mu guards the rest, and the sweeps' own fields.
	mu sync.Mutex
	// sweeps are the recursive deletes that it is in the middle of.
	sweeps []*sweep
	trials []trial
	// last is what it last removed outside a sweep.
	last string
}

// maxAtOnce bounds the sweeps and the trials that are followed in one program.
const maxAtOnce = 64

// deleteStyle is how a program goes about deleting a tree.
type deleteStyle uint8

const (
	// byDescriptor lists a folder and unlinks through its descriptor: Go, Rust, C++.
	byDescriptor deleteStyle = iota + 1
	// likePython does too, but rewinds the descriptor after listing.
	likePython
	// likeNode tries rmdir first, and then goes by whole paths.
	likeNode
	// likeFind deletes what it picks, and not a whole tree.
	likeFind
	// likeRm has all its targets on its command line, which was judged.
	likeRm
)

func deleteStyleOf(tid int) deleteStyle {
	exe, _ := os.Readlink(procPath(tid, "exe"))
	name := filepath.Base(exe)
	switch {
	case name == "rm":
		return likeRm
	case name == "find" || name == "bfs":
		return likeFind
	case name == "node" || name == "nodejs":
		return likeNode
	case strings.HasPrefix(name, "python"):
		return likePython
	}
	return byDescriptor
}

// sweep is one recursive delete. Once it is refused, so is all that its program
// removes below root, because such programs carry on after an error and would
// take all but the protected files.
type sweep struct {
	root string
	// active is when it last removed something, or tried to.
	active time.Time
	// decided is closed once refused is final.
	decided chan struct{}
	refused bool
}

// sweepPause ends a sweep, so that a long-lived program is not refused for ever.
const sweepPause = 10 * time.Second

func (w *sweep) pending() bool {
	select {
	case <-w.decided:
		return false
	default:
		return true
	}
}

func (w *sweep) over() bool { return !w.pending() && time.Since(w.active) > sweepPause }

func (w *sweep) wait(context.Context) Answer {
	<-w.decided
	return Answer{Refuse: w.refused}
}

func (w *sweep) decide(refused bool) {
	w.refused, w.active = refused, time.Now()
	close(w.decided)
}

func (d *deletion) begin(root string) *sweep {
	if len(d.sweeps) >= maxAtOnce {
		// Forgetting one that was allowed costs only a second verdict.
		d.sweeps = slices.DeleteFunc(d.sweeps, func(w *sweep) bool { return w.over() || !w.pending() && !w.refused })
	}
	w := &sweep{root: root, decided: make(chan struct{})}
	d.sweeps = append(d.sweeps, w)
	return w
}

// sweepOver returns the sweep that the removal of path is part of, if any.
func (d *deletion) sweepOver(path string) *sweep {
	// Removing the root is a sweep's last step, or the first of another try.
	d.sweeps = slices.DeleteFunc(d.sweeps, func(w *sweep) bool { return w.over() || w.root == path && !w.pending() })
	for _, w := range d.sweeps {
		if files.Contains(w.root, path) {
			return w
		}
	}
	return nil
}

func (s *server) remove(c caller, r request) (translation, error) {
	state := &c.image.deletion
	state.styled.Do(func() { state.deleteStyle = deleteStyleOf(c.tid) })
	text, err := c.text(r.target.address, unix.PathMax)
	if err != nil || text == "" {
		return translation{}, err
	}
	from, folder := lookup{tid: c.tid, dirfd: r.target.dirfd}, r.flags&unix.AT_REMOVEDIR != 0
	if folder {
		defer s.folder.forget()
	} else if n, path, ok := s.folder.find(c, from, text); ok && n.exists() {
		if d, ok := state.continues(c.removal(path), path); ok {
			return d, nil
		}
	}
	e, err := from.find(text, false)
	if err != nil {
		return translation{}, err
	}
	defer e.close()
	if !e.exists() || e.isDirectory() != folder {
		return translation{}, nil
	}
	path, ok := s.names.pathToChange(c.tid, e)
	if !ok {
		return translation{}, nil
	}
	// Like mkdir, the removal of an empty folder is not an action: nothing is lost.
	var d translation
	if !e.isDirectory() {
		d = c.removal(path)
	}
	if d, ok := state.continues(d, path); ok {
		s.folder.remember(c, from, text, e, path)
		return d, nil
	}
	if e.isDirectory() && firstName(e.fd, e.name) != "" {
		state.triedFull(path)
		return translation{}, nil
	}
	return state.mayBegin(c, d, path, s.listedRoot(c, r.target.dirfd, e, path)), nil
}

// mayBegin completes a removal that may be the first of a sweep. listed is what listedRoot found.
func (d *deletion) mayBegin(c caller, removal translation, path, listed string) translation {
	d.mu.Lock()
	defer d.mu.Unlock()
	// Another of the program's threads may have begun one meanwhile.
	if w := d.sweepOver(path); w != nil {
		return w.include(removal)
	}
	root := cmp.Or(d.afterTrying(path), listed)
	if root == "" {
		d.last = path
		return removal
	}
	whole := c.action(interceptors.Delete, root)
	whole.Recursive = true
	removal.actions = append([]interceptors.Action{whole}, removal.actions...)
	w := d.begin(root)
	removal.settle = func(refused bool) {
		d.mu.Lock()
		defer d.mu.Unlock()
		w.decide(refused)
	}
	d.last = ""
	return removal
}

func (c caller) removal(path string) translation {
	action := c.action(interceptors.Delete, path)
	action.Recursive = c.image.deletion.deleteStyle == likeFind
	return translation{actions: []interceptors.Action{action}}
}

// continues completes a removal that cannot be the start of a new sweep.
func (d *deletion) continues(removal translation, path string) (translation, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if w := d.sweepOver(path); w != nil {
		return w.include(removal), true
	}
	if d.deleteStyle == likeRm || d.deleteStyle == likeFind {
		removal.settle = d.stopAfterRefusal
		return removal, true
	}
	return translation{}, false
}

// include gives a removal the verdict of its sweep. Where that was allowed,
// each file is still an action, for the record.
func (w *sweep) include(removal translation) translation {
	if w.pending() {
		removal.after = w
		return removal
	}
	w.active = time.Now()
	if w.refused {
		return translation{refused: true}
	}
	return removal
}

// stopAfterRefusal serves the programs whose whole run is one sweep.
func (d *deletion) stopAfterRefusal(refused bool) {
	if refused {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.begin("/").decide(true)
	}
}
