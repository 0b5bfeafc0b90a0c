package engine

import (
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"guard/interceptors"
	"guard/interceptors/engine/authorship"
	"guard/interceptors/files"
	"guard/interceptors/git"
)

// isDraft reports whether this session created the file, and nobody has
// committed it or saved it since.
func (j *judgement) isDraft(at location) bool {
	if at.zone != inProject || !j.created(at) || j.checked(at.tree).Committed(at.rel) {
		return false
	}
	return j.past() || j.ledger.authors.Author(at.path) != authorship.SomeoneElse
}

func (j *judgement) created(at location) bool {
	if j.ledger.Created(at.path) || !j.ledger.hasWritten(at.path) && j.ledger.authors.Author(at.path) == authorship.EarlierTask {
		return true
	}
	if j.config.KernelLive {
		return j.ownCloneAround(at) != ""
	}
	// Without the kernel interceptor, only the folder that a command such as
	// git clone or cp -r makes is known, and not what it puts there.
	for dir := filepath.Dir(at.path); len(dir) > len(at.tree.Root); dir = filepath.Dir(dir) {
		if j.ledger.Created(dir) {
			return j.bornInSession(at.path)
		}
	}
	return false
}

// ownCloneAround returns the root of the repository that git wrote the file into,
// if this session has made it, and otherwise "". What git writes is in no ledger.
func (j *judgement) ownCloneAround(at location) string {
	// A local clone's objects are hard links, as old as their originals.
	if !at.inGitFolder() && !j.bornInSession(at.path) {
		return ""
	}
	for dir := filepath.Dir(at.path); len(dir) > 1 && (at.tree == nil || len(dir) > len(at.tree.Root)); dir = filepath.Dir(dir) {
		if j.ledger.has(interceptors.NestedClone, dir) && j.bornInSession(dir) {
			return dir
		}
		if isFolder(dir + "/.git") {
			if !j.bornInSession(dir) || !j.madeRepository(dir+"/.git") {
				break
			}
			j.leave(interceptors.NestedClone, dir, "")
			return dir
		}
	}
	return ""
}

// noteRepository leaves a trace of a git folder that gets its first HEAD. A person
// may clone during a session too, so a repository's age does not say who made it.
func (j *judgement) noteRepository(c *change) {
	if j.syscall() && c.op == interceptors.Create && strings.HasSuffix(c.path, "/HEAD") {
		j.leave(interceptors.MadeRepository, birthOf(parent(c.path)), "")
	}
}

// madeRepository reports whether the session made this git folder, under whatever name.
func (j *judgement) madeRepository(gitDir string) bool {
	if !j.bornInSession(gitDir) {
		return false
	}
	if j.config.KernelLive {
		return j.ledger.has(interceptors.MadeRepository, birthOf(gitDir))
	}
	return j.ledger.authors.BornDuringCommand(gitDir) != authorship.Unknown
}

// birthOf identifies a folder in a way that a rename leaves alone.
func birthOf(dir string) string {
	var st unix.Stat_t
	_ = unix.Lstat(dir, &st)
	born, _ := files.Birth(dir)
	return fmt.Sprint(st.Ino, born.UnixNano())
}

// bornInSession reports whether a file or folder is younger than the session.
// It stands in for the ledger where that keeps no list.
func (e *Engine) bornInSession(path string) bool {
	if !e.config.InSession {
		return false
	}
	born, ok := files.Birth(path)
	return ok && born.After(e.started)
}

// dirty reports whether the file holds uncommitted work. In a submodule or
// another nested checkout, that is for its own repository to say.
func (j *judgement) dirty(at location) bool {
	if at.zone != inProject {
		return false
	}
	tree, rel := j.checked(at.tree), at.rel
	if entry := tree.Lookup(rel); !entry.Tracked && !entry.Output {
		if inner := git.Find(filepath.Dir(at.path)); inner.IsRepository() && len(inner.Root) > len(tree.Root) {
			tree = j.checked(j.state(inner))
			rel, _ = files.Within(inner.Root, at.path)
		}
	}
	return tree.Dirty(rel)
}

// isDisposable reports whether a file could go without anyone's minding.
func (c *change) isDisposable() bool {
	return !c.held.misplaced && (c.entry.Output || !c.entry.Tracked && files.IsLitter(c.path))
}
