package engine

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/policy"
)

// maxWalked is how many files one action may make guard look at. Dependency
// and build folders count as one.
const maxWalked = 100_000

func (j *judgement) remove(c change) {
	c.recursive = c.recursive && !j.namesOneFile(&c)
	switch {
	case j.past():
		if to, moved := j.ledger.trace(interceptors.MovedTo, c.path); moved && exists(to) {
			c.to = to
		}
		j.file(&c)
	case c.zone == inTemp && !c.recursive:
		j.file(&c)
	case !c.recursive:
		// Only an empty folder can go this way. In output it does not matter.
		if c.entry.Disposable || !isFolder(c.path) {
			j.file(&c)
		}
	case j.cover.lifted:
		j.file(&c)
	case j.isVital(&c):
		before := len(j.matches)
		if j.conditionRules(&c); len(j.matches) == before {
			j.below(c)
		}
	default:
		j.below(c)
	}
}

// move judges a rename at both ends, for all that lies below it.
func (j *judgement) move(arrival change, from string) {
	leaving := j.at(change{op: interceptors.Delete, cmd: arrival.cmd, top: from, to: arrival.path}, from)
	leaving.recursive = isFolder(from)
	arrival.from, arrival.recursive = from, false
	if !leaving.recursive {
		j.moveFile(leaving, arrival)
		return
	}
	if j.isVital(&leaving) && !j.cover.lifted {
		before := len(j.matches)
		if j.conditionRules(&leaving); len(j.matches) > before {
			return
		}
	}
	if j.isOpaque(&leaving) && j.isOpaque(&arrival) {
		j.file(&leaving)
		j.file(&arrival)
		return
	}
	j.walk(leaving, func(file change) {
		file.to = arrival.path + file.path[len(from):]
		other := j.at(arrival, file.to)
		other.op, other.from = interceptors.Create, file.path
		j.moveFile(file, other)
	})
}

func (j *judgement) moveFile(leaving, arrival change) {
	if leaving.entry.Tracked {
		j.leave(interceptors.MovedTo, leaving.path, arrival.path)
	}
	j.file(&leaving)
	j.write(arrival)
}

// isOpaque reports whether no rule cares what is inside a folder.
func (j *judgement) isOpaque(c *change) bool {
	if c.zone == inProject {
		return c.entry.Disposable && !j.rules.names.Has(c.entry.Ignored) && !c.entry.HoldsTracked
	}
	return c.zone != inGitDir && len(j.protectedBelow(c.path)) == 0
}

// protectedBelow returns the parts of a folder outside the project that rules
// may cover: named files in the home folder, and linked worktrees.
func (j *judgement) protectedBelow(dir string) []string {
	var parts []string
	for _, fixed := range j.rules.fixedOutside {
		if contains(fixed, dir) {
			return []string{dir}
		}
		if contains(dir, fixed) && exists(fixed) {
			parts = append(parts, fixed)
		}
	}
	for _, a := range j.allAreas() {
		if a.zone == inProject && contains(dir, a.root) {
			parts = append(parts, a.root)
		}
	}
	return parts
}

// below judges a change to a folder and all that is in it.
func (j *judgement) below(c change) {
	switch {
	case j.cold:
	case j.isOpaque(&c) || !isFolder(c.path):
		j.file(&c)
	case c.tree != nil:
		j.eachFile(c)
	default:
		j.file(&c)
		for _, part := range j.protectedBelow(c.path) {
			j.eachFile(j.at(c, part))
		}
	}
}

func (j *judgement) eachFile(c change) {
	matches, writes := len(j.matches), len(j.writes)
	var spares []string
	j.walk(c, func(file change) {
		if file.spare = c.op == interceptors.Delete && j.isSpare(file.place) && contains(c.top, file.tree.Root); file.spare {
			spares = append(spares, file.tree.Root)
		}
		j.file(&file)
	})
	if len(j.matches) == matches {
		// The deletes that follow arrive one at a time.
		for _, root := range slices.Compact(spares) {
			j.leave(interceptors.RemovingWorktree, root, "")
		}
	}
	if j.syscall() {
		// Each file will have a system call of its own, if it goes at all.
		j.writes = j.writes[:writes]
	}
}

// isSpare reports whether a place is in a linked worktree other than the one
// that the session works in.
func (j *judgement) isSpare(at place) bool {
	return at.zone == inProject && at.tree.GitDir != at.tree.CommonDir && at.tree.Root != j.config.Project.Root
}

// isLeaving reports whether a system call is part of the removal of a spare
// worktree, which was judged as a whole while git could still speak for it.
func (j *judgement) isLeaving(c *change) bool {
	if c.op != interceptors.Delete || !j.syscall() || !j.isSpare(c.place) {
		return false
	}
	return j.ledger.has(interceptors.RemovingWorktree, c.tree.Root)
}

// namesOneFile reports whether a recursive delete is only rm -rf of a file that
// the command spells out, and so no sweep.
func (j *judgement) namesOneFile(c *change) bool {
	if c.cmd == nil || c.cmd.Program == "find" || c.zone != inProject || j.observed() && len(c.cmd.Effects) > 1 {
		return false
	}
	named := slices.ContainsFunc(strings.Fields(cmp.Or(j.action.Line, c.cmd.Text)), func(word string) bool {
		return filepath.Base(strings.Trim(word, `'";()`)) == filepath.Base(c.path)
	})
	return named && !isFolder(c.path)
}

// walk visits the same change for each file below a folder. A folder in it that
// no rule looks into is visited in place of its files.
func (j *judgement) walk(c change, visit func(change)) {
	if !j.mayWait() {
		return
	}
	_ = filepath.WalkDir(c.path, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if j.walked++; j.walked > maxWalked {
			j.tooManyFiles(&c)
			return fs.SkipAll
		}
		file := j.at(c, path)
		if !d.IsDir() {
			visit(file)
		} else if file.zone == inProject && (d.Name() == ".git" || j.isOpaque(&file) && path != c.path) {
			visit(file)
			return fs.SkipDir
		}
		return nil
	})
}

func (j *judgement) tooManyFiles(c *change) {
	if j.cover.lifted {
		return
	}
	j.add(c.cmd, j.about(interceptors.Match{
		Rule: interceptors.RuleTooLarge, Decision: policy.Ask,
		Why:     fmt.Sprintf("it covers more than %d files, which is more than guard looks through", maxWalked),
		Instead: "name smaller folders",
	}, c))
}
