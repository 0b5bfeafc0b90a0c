package kernel

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"guard/interceptors"
	"guard/interceptors/files"
)

// image is one running program: an exec that succeeded, and all its forks.
type image struct {
	execID execID
	// process is nil for the launcher.
	process *interceptors.Process
	// used is the family's clock when it last made a call.
	used     int
	deletion deletion
}

// attempt is an exec that was let through. Nothing tells whether it succeeded,
// until a program that nobody knows makes a call.
type attempt struct {
	process  *interceptors.Process
	filename string
	made     int
}

// family knows which program each thread runs, and which program started that.
// Forks are not trapped, since that would be slow, so it goes by execIDs.
type family struct {
	mu       sync.Mutex
	threads  map[int]*image
	images   map[execID]*image
	attempts map[int]attempt
	// starter last made an exec, and is the likeliest source of a new thread.
	starter *image
	// launched is the command's first Process.
	launched *interceptors.Process

	// clock counts new threads and attempts; addedBytes is their rough size in bytes
	// since the last tidying.
	clock, addedBytes int
}

const (
	// entryBytes and tidyAfterBytes make for a tidying about every 1,000 processes,
	// and sooner where command lines are long.
	entryBytes     = 1 << 10
	tidyAfterBytes = 2 << 20
	// attemptGrace and imageGrace are how long, by the clock, the dead are
	// remembered for the sake of forks that have not yet shown themselves.
	attemptGrace = 256
	imageGrace   = 4096
	// maxDepth bounds a chain, which a script that execs itself would not.
	maxDepth = 128
)

func newFamily() *family {
	return &family{threads: map[int]*image{}, images: map[execID]*image{}, attempts: map[int]attempt{}}
}

// imageOf returns the program that a stopped thread runs.
func (f *family) imageOf(m *memory) (*image, error) {
	f.mu.Lock()
	known, found := f.threads[m.tid], f.starter
	if known != nil {
		known.used = f.clock
	}
	f.mu.Unlock()
	if known != nil && m.runs(&known.execID) {
		return known, nil
	}
	if found == nil || !m.runs(&found.execID) {
		s, filename, err := m.origin()
		if err != nil {
			return nil, err
		}
		name, _ := m.text(filename, unix.PathMax)
		found = f.imageWith(s, m.tid, name)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	found.used = f.clock
	f.threads[m.tid] = found
	f.grow(0)
	return found, nil
}

// imageWith returns the program of an execID, which may be new.
func (f *family) imageWith(s execID, tid int, filename string) *image {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.images[s] == nil {
		f.images[s] = &image{execID: s, used: f.clock}
		// The first program of all is the launcher.
		if f.clock > 0 {
			f.images[s].process = f.identify(tid, filename)
		}
	}
	return f.images[s]
}

// identify finds the exec that made a new program. It was made by this process,
// or by one that has forked since.
func (f *family) identify(tid int, filename string) *interceptors.Process {
	var nearest *interceptors.Process
	self := os.Getpid()
	for pid := processOf(tid); pid > 1 && pid != self; pid = parentOf(pid) {
		made, attempted := f.attempts[pid]
		if attempted && made.filename == filename {
			delete(f.attempts, pid)
			return made.process
		}
		if known := f.threads[pid]; known != nil && nearest == nil {
			nearest = known.process
		}
	}
	argv := commandLine(tid)
	if pid, ok := f.orphanedBy(filename, argv); ok {
		defer delete(f.attempts, pid)
		return f.attempts[pid].process
	}
	// Its exec went unseen, or is forgotten.
	dir, _ := os.Readlink(procPath(tid, "cwd"))
	return &interceptors.Process{Path: files.InDir(dir, filename), Argv: argv, Dir: dir, Parent: shortened(cmp.Or(nearest, f.launched))}
}

// orphanedBy returns the pid of the latest exec of this command line.
func (f *family) orphanedBy(filename string, argv []string) (pid int, ok bool) {
	for candidate, made := range f.attempts {
		// A script's interpreter stands in front of its arguments.
		args := made.process.Argv[1:]
		same := made.filename == filename && len(args) < len(argv) && slices.Equal(args, argv[len(argv)-len(args):])
		if same && (!ok || made.made > f.attempts[pid].made) {
			pid, ok = candidate, true
		}
	}
	return pid, ok
}

// attempted notes an exec that is about to go ahead. filename is what the new
// program will find on its stack.
func (f *family) attempted(tid int, from *image, filename string, a *interceptors.Action) {
	process := &interceptors.Process{Path: a.Path, Argv: a.Argv, Dir: a.Dir, Parent: shortened(from.process)}
	f.mu.Lock()
	defer f.mu.Unlock()
	if from.process == nil {
		f.launched = process
	}
	f.starter = from
	f.attempts[processOf(tid)] = attempt{process, filename, f.clock}
	size := 0
	for _, arg := range a.Argv {
		size += len(arg)
	}
	f.grow(size)
}

// shortened returns p, or a copy that skips the middle of an overlong chain.
func shortened(p *interceptors.Process) *interceptors.Process {
	depth := 0
	for at := p; at != nil; at = at.Parent {
		depth++
	}
	if depth < maxDepth {
		return p
	}
	cut := *p
	for ; depth > maxDepth/2; depth-- {
		cut.Parent = cut.Parent.Parent
	}
	return &cut
}

func (f *family) grow(size int) {
	f.clock++
	if f.addedBytes += entryBytes + size; f.addedBytes >= tidyAfterBytes {
		f.addedBytes = 0
		f.tidy()
	}
}

// tidy forgets processes that have ended.
func (f *family) tidy() {
	maps.DeleteFunc(f.threads, func(tid int, _ *image) bool { return !isAlive(tid) })
	for _, running := range f.threads {
		running.used = f.clock
	}
	maps.DeleteFunc(f.images, func(_ execID, i *image) bool { return f.clock-i.used > imageGrace })
	maps.DeleteFunc(f.attempts, func(pid int, a attempt) bool { return f.clock-a.made > attemptGrace && !isAlive(pid) })
}
