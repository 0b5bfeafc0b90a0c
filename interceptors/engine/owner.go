package engine

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"

	"guard/interceptors"
	"guard/interceptors/engine/authorship"
	"guard/interceptors/files"
	"guard/interceptors/git"
)

// holding is what a file holds, and whose that is.
type holding struct {
	// present is set for a file or link that is there, and is not in a place for output.
	present bool
	owner   interceptors.Owner
	// earlier is set where the agent's own work is not all this task's.
	earlier bool
	// misplaced is set where a person's work was moved to a place for output.
	misplaced bool
}

func (h holding) isPersons() bool { return h.present && h.owner >= interceptors.Person }

func (h holding) isAgents() bool { return h.present && h.owner == interceptors.AgentsOwn }

// atStake reports whether only a copy could bring the bytes back.
func (h holding) atStake() bool { return h.present && h.owner >= interceptors.AgentsOwn }

// holdingOf works out whose bytes are at the path of a change.
func (j *judgement) holdingOf(c *change) holding {
	if c.zone == inGitDir || c.zone == inGuardFiles || c.inGitFolder() {
		return holding{}
	}
	misplaced := j.ledger.isMisplaced(c.path)
	if !misplaced && j.isOutput(c) {
		return holding{}
	}
	info, err := os.Lstat(c.path)
	if err != nil || !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0 {
		return holding{}
	}
	h := holding{present: true, misplaced: misplaced}
	author := j.ledger.authors.Author(c.path)
	// A commit may have the task's work by now, which is worth asking git only when it goes.
	if author == authorship.ThisTask && (c.op != interceptors.Delete || !c.entry.Tracked) {
		h.owner = interceptors.AgentsOwn
		return h
	}
	if !misplaced {
		if h.owner = j.ownerByGit(c); h.owner != interceptors.Person {
			return h
		}
	}
	if author == authorship.Unknown && !misplaced {
		author = j.inferredAuthor(c)
	}
	switch {
	case author >= authorship.EarlierTask:
		h.owner, h.earlier = interceptors.AgentsOwn, author == authorship.EarlierTask
	case files.IsSecret(cmp.Or(c.rel, c.path)):
		h.owner = interceptors.Secret
	default:
		h.owner = interceptors.Person
	}
	return h
}

// ownerByGit returns InGit or Output where the file's own repository says so,
// and Person otherwise. That may be a submodule, or one outside the project.
func (j *judgement) ownerByGit(c *change) interceptors.Owner {
	tree, rel := c.tree, c.rel
	if !c.entry.Tracked {
		if j.inTaggedCache(c) {
			return interceptors.Output
		}
		if tree, rel = j.innerRepository(c.location); tree == nil {
			return interceptors.Person
		}
		if tree.Lookup(rel).Output {
			return interceptors.Output
		}
	}
	// To take an edit that has since been undone for work costs a write only a copy.
	dirty, known := tree.CachedDirty(rel)
	if !known || dirty && c.op == interceptors.Delete {
		j.mustWait()
		dirty = tree.Dirty(rel)
	}
	if dirty {
		return interceptors.Person
	}
	return interceptors.InGit
}

// innerRepository returns the repository around a place, and the path from its root, unless
// that is the project's own or there is none. It is looked for once for the files of one folder.
func (j *judgement) innerRepository(at location) (_ *git.State, rel string) {
	if dir := filepath.Dir(at.path); j.lastFolder != dir {
		j.lastFolder, j.lastRepository = dir, git.Find(dir)
	}
	inner := j.lastRepository
	if !inner.IsRepository() || at.tree != nil && len(inner.Root) <= len(at.tree.Root) {
		return nil, ""
	}
	j.mustWait()
	rel, _ = files.Within(inner.Root, at.path)
	return j.checked(j.state(inner)), rel
}

// inferredAuthor is for a file that guard did not see written.
func (j *judgement) inferredAuthor(c *change) authorship.Author {
	book := j.ledger.authors
	if j.config.KernelLive {
		// While the session's own clone is being removed, git can no longer speak for it.
		if root := j.ownCloneAround(c.location); root != "" && !isFolder(root+"/.git/objects") {
			return authorship.ThisTask
		}
		return authorship.Unknown
	}
	if c.entry.Ignored != "" && !files.IsPrecious(c.rel) && book.WrittenDuringBuild(c.path) {
		return authorship.ThisTask
	}
	// An editor's save gives a file a new birth too, so it must have been absent, or its folder must be as new.
	wasAbsent := j.ledger.has(interceptors.Appeared, c.path) && !files.IsPrecious(c.rel)
	if !wasAbsent && book.BornDuringCommand(filepath.Dir(c.path)) == authorship.Unknown || !book.ChangedDuringCommand(c.path) {
		return authorship.Unknown
	}
	return book.BornDuringCommand(c.path)
}

// parent is filepath.Dir for a path that is clean already.
func parent(path string) string {
	dir, _ := filepath.Split(path)
	if len(dir) > 1 {
		return dir[:len(dir)-1]
	}
	return dir
}
