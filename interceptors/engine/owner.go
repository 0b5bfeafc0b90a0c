package engine

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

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
func (j *judgement) holdingOf(c *change) (holding, error) {
	if c.zone == inGitDir || c.zone == inGuardFiles || c.inGitFolder() {
		return holding{}, nil
	}
	misplaced := j.ledger.isMisplaced(c.path)
	if !misplaced && j.isOutput(c) {
		return holding{}, nil
	}
	info, err := os.Lstat(c.path)
	if err != nil || !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0 {
		return holding{}, nil
	}
	h := holding{present: true, misplaced: misplaced}
	author := j.ledger.authors.Author(c.path)
	// A commit may have the task's work by now, which is worth asking git only when it goes.
	if author == authorship.ThisTask && (c.op != interceptors.Delete || !c.entry.Tracked) {
		h.owner = interceptors.AgentsOwn
		return h, nil
	}
	if !misplaced {
		if h.owner, err = j.ownerByGit(c); err != nil || h.owner != interceptors.Person {
			return h, err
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
	return h, nil
}

// ownerByGit returns InGit or Output where the file's own repository says so,
// and Person otherwise. That may be a submodule, or one outside the project.
func (j *judgement) ownerByGit(c *change) (interceptors.Owner, error) {
	tree, rel, entry := c.tree, c.rel, c.entry
	if !entry.Tracked {
		if j.inTaggedCache(c) {
			return interceptors.Output, nil
		}
		inner := j.repositoryAround(filepath.Dir(c.path))
		if !inner.IsRepository() || tree != nil && len(inner.Root) <= len(tree.Root) {
			return interceptors.Person, nil
		}
		if j.quick {
			return 0, ErrMustWait
		}
		tree = j.checked(j.state(inner))
		rel, _ = files.Within(inner.Root, c.path)
		if entry = tree.Lookup(rel); entry.Output {
			return interceptors.Output, nil
		}
	}
	// To take an edit that has since been undone for work costs a write only a copy.
	dirty, known := tree.CachedDirty(rel)
	if !known || dirty && c.op == interceptors.Delete {
		if j.quick {
			return 0, ErrMustWait
		}
		dirty = tree.Dirty(rel)
	}
	if dirty {
		return interceptors.Person, nil
	}
	return interceptors.InGit, nil
}

// repositoryAround is git.Find, asked once for the files of one folder.
func (j *judgement) repositoryAround(dir string) git.Project {
	if j.lastFolder != dir {
		if j.lastFolder, j.lastRepository = dir, git.Find(dir); worksElsewhere(j.lastRepository) {
			j.lastRepository = git.Project{Root: dir}
		}
	}
	return j.lastRepository
}

// worksElsewhere reports whether a repository's git looks at other files than those beside
// its .git, as that of a submodule does which was moved or copied without git.
func worksElsewhere(repo git.Project) bool {
	if !repo.IsRepository() || repo.GitDir == repo.Root+"/.git" {
		return false
	}
	config, _ := files.Read(repo.GitDir + "/config")
	for line := range strings.Lines(string(config)) {
		if worktree, ok := strings.CutPrefix(strings.TrimSpace(line), "worktree = "); ok {
			return files.Resolve(files.Absolute(repo.GitDir, strings.Trim(worktree, `"`))) != repo.Root
		}
	}
	return false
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
