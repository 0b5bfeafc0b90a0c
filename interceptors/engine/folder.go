package engine

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/policy"
)

// maxWalked is how many files one action may make guard look at. Dependency
// and build folders count as one.
const maxWalked = 100_000

func (j *judgement) remove(c change) error {
	c.recursive = c.recursive && !j.namesOneFile(&c)
	switch {
	case j.past():
		if to, moved := j.ledger.trace(interceptors.MovedTo, c.path); moved && exists(to) {
			c.to = to
		}
	case !c.recursive:
		// Only an empty folder can go this way. In output it does not matter.
		if c.zone != inTemp && !c.entry.Disposable && isFolder(c.path) {
			return nil
		}
	case !j.grant.Lifted:
		if stopped, err := j.stopsAsAWhole(&c); stopped || err != nil {
			return err
		}
		return j.below(c)
	}
	return j.file(&c)
}

// stopsAsAWhole judges the loss of a folder that is so grave that what else it
// takes with it makes no difference.
func (j *judgement) stopsAsAWhole(c *change) (bool, error) {
	if j.grant.Lifted || !j.isCatastrophic(c) {
		return false, nil
	}
	before := len(j.matches)
	err := j.conditionRules(c)
	return len(j.matches) > before, err
}

// move judges a rename at both ends, for all that lies below it.
func (j *judgement) move(arrival change, from string) error {
	leaving := change{op: interceptors.Delete, cmd: arrival.cmd, top: from, to: arrival.path, recursive: isFolder(from)}
	if err := j.aim(&leaving, from); err != nil {
		return err
	}
	arrival.from, arrival.recursive = from, false
	if !leaving.recursive {
		return j.moveFile(leaving, arrival)
	}
	if stopped, err := j.stopsAsAWhole(&leaving); stopped || err != nil {
		return err
	}
	if j.isIgnoredByRules(&leaving) && j.isIgnoredByRules(&arrival) {
		return cmp.Or(j.file(&leaving), j.file(&arrival))
	}
	return j.walk(leaving, func(file change) error {
		file.to = arrival.path + file.path[len(from):]
		other := j.at(arrival, file.to)
		other.op, other.from = interceptors.Create, file.path
		return j.moveFile(file, other)
	})
}

func (j *judgement) moveFile(leaving, arrival change) error {
	if leaving.entry.Tracked {
		j.leave(interceptors.MovedTo, leaving.path, arrival.path)
	}
	if leaving.entry.Tracked && !arrival.entry.Tracked || j.ledger.has(interceptors.MovedSource, leaving.path) {
		j.leave(interceptors.MovedSource, arrival.path, "")
	}
	return cmp.Or(j.file(&leaving), j.write(arrival))
}

// isIgnoredByRules reports whether no rule cares what is inside a folder.
func (e *Engine) isIgnoredByRules(c *change) bool {
	if c.zone == inProject {
		return c.entry.Disposable && !e.rules.names.Has(c.entry.Ignored) && !c.entry.HoldsTracked
	}
	return c.zone != inGitDir && len(e.protectedBelow(c.path)) == 0
}

// protectedBelow returns the parts of a folder outside the project that rules
// may cover: named files in the home folder, and linked worktrees.
func (e *Engine) protectedBelow(dir string) []string {
	var parts []string
	for _, fixed := range e.rules.fixedOutside {
		if files.Contains(fixed, dir) {
			return []string{dir}
		}
		if files.Contains(dir, fixed) && exists(fixed) {
			parts = append(parts, fixed)
		}
	}
	for _, a := range e.allAreas() {
		if a.zone == inProject && files.Contains(dir, a.root) {
			parts = append(parts, a.root)
		}
	}
	return parts
}

// below judges a change to a folder and all that is in it.
func (j *judgement) below(c change) error {
	switch {
	case j.isIgnoredByRules(&c) || !isFolder(c.path):
		return j.file(&c)
	case j.quick:
		return ErrMustWait
	case c.tree != nil:
		return j.eachFile(c)
	}
	err := j.file(&c)
	for _, part := range j.protectedBelow(c.path) {
		err = cmp.Or(err, j.eachFile(j.at(c, part)))
	}
	return err
}

func (j *judgement) eachFile(c change) error {
	matches, writes := len(j.matches), len(j.writes)
	var worktrees []string
	err := j.walk(c, func(file change) error {
		file.wholeWorktree = c.op == interceptors.Delete && j.inOtherWorktree(file.location) && files.Contains(c.top, file.tree.Root)
		if file.wholeWorktree {
			worktrees = append(worktrees, file.tree.Root)
		}
		return j.file(&file)
	})
	if len(j.matches) == matches {
		// The deletes that follow arrive one at a time.
		for _, root := range slices.Compact(worktrees) {
			j.leave(interceptors.RemovingWorktree, root, "")
		}
	}
	if j.syscall() {
		// Each file will have a system call of its own, if it goes at all.
		j.writes = j.writes[:writes]
	}
	return err
}

// inOtherWorktree reports whether a place is in a linked worktree other than the one
// that the session works in.
func (e *Engine) inOtherWorktree(at location) bool {
	return at.zone == inProject && at.tree.GitDir != at.tree.CommonDir && at.tree.Root != e.config.Project.Root
}

// isWorktreeRemoval reports whether a system call is part of the removal of another
// worktree, which was judged as a whole while git could still speak for it.
func (j *judgement) isWorktreeRemoval(c *change) bool {
	if j.leavesWorktree(c) {
		return true
	}
	if c.op != interceptors.Delete || !j.syscall() || !j.inOtherWorktree(c.location) {
		return false
	}
	return j.ledger.has(interceptors.RemovingWorktree, c.tree.Root)
}

// namesOneFile reports whether a recursive delete is only rm -rf of a file that
// the command spells out, and so no sweep.
func (j *judgement) namesOneFile(c *change) bool {
	if c.cmd == nil || c.cmd.Program == "find" || c.zone != inProject && !exists(c.path) || j.running() && len(c.cmd.Effects) > 1 {
		return false
	}
	named := slices.ContainsFunc(strings.Fields(cmp.Or(j.action.Line, c.cmd.Text)), func(word string) bool {
		return filepath.Base(strings.Trim(word, `'";()`)) == filepath.Base(c.path)
	})
	return named && !isFolder(c.path)
}

// walk visits the same change for each file below a folder. A folder in it that
// no rule looks into is visited in place of its files.
func (j *judgement) walk(c change, visit func(change) error) error {
	if j.quick {
		return ErrMustWait
	}
	return filepath.WalkDir(c.path, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if j.walked++; j.walked > maxWalked {
			j.tooManyFiles(&c)
			return fs.SkipAll
		}
		file := j.at(c, path)
		if !d.IsDir() {
			return visit(file)
		}
		if file.zone == inProject && (d.Name() == ".git" || j.isIgnoredByRules(&file) && path != c.path) {
			return cmp.Or(visit(file), fs.SkipDir)
		}
		return nil
	})
}

func (j *judgement) tooManyFiles(c *change) {
	if j.grant.Lifted {
		return
	}
	j.add(c.cmd, j.about(interceptors.Match{
		Rule: interceptors.RuleTooLarge, Decision: policy.Ask,
		Why:     fmt.Sprintf("it covers more than %d files, which is more than guard looks through", maxWalked),
		Instead: "name smaller folders",
	}, c))
}
