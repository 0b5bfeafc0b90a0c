package engine

import (
	"path/filepath"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files/glob"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

// anyName stands for a file name that cannot be known.
const anyName = "…"

// change is what happens to one file, or to a folder as a whole.
type change struct {
	place
	op    interceptors.Op
	entry git.Entry
	cmd   *shell.Command
	// top is the path that the action names: this one, or a folder above it.
	top string

	// named is set where a glob that starts at ~/ or / may match the path.
	named     bool
	recursive bool
	// unknown is set where only the folder that the target lies in is known.
	unknown bool
	// spare is set in a linked worktree that is being removed whole, where only
	// uncommitted work is at stake.
	spare bool
	// from is set on the arriving end of a move, and to on the leaving end.
	from, to string
	content  *string
}

func (j *judgement) effect(effect shell.Effect, cmd *shell.Command) {
	c := change{op: interceptors.Op(effect.Op), cmd: cmd, recursive: effect.Recursive, content: effect.Content}
	if effect.Unknown {
		j.unknownTarget(c, effect)
		return
	}
	path, from := effect.Path, effect.From
	if !j.syscall() {
		path = j.real(path, c.op != interceptors.Delete && from == "" && !j.past() && (cmd == nil || cmd.Program != "ln"))
		if from != "" {
			from = j.real(from, false)
		}
	}
	c.top = path
	c = j.at(c, path)
	switch {
	case from != "":
		j.move(c, from)
	case c.op == interceptors.Delete:
		j.remove(c)
	default:
		j.write(c)
	}
	if path != effect.Path {
		// A protected name protects what it links to.
		j.otherName(c, effect.Path)
	}
}

// at returns the same change at another path.
func (j *judgement) at(c change, path string) change {
	c.place, c.entry, c.named = j.locate(path), git.Entry{}, j.rules.starts.Admit(path)
	switch {
	case c.zone != inProject:
	case j.quick:
		var known bool
		c.entry, known = c.tree.Cached(c.rel)
		j.cold = j.cold || !known
	default:
		c.entry = j.checked(c.tree).Lookup(c.rel)
	}
	return c
}

func (j *judgement) otherName(c change, path string) {
	if !j.cover.lifted {
		c = j.at(c, path)
		j.pathRules(&c)
	}
}

func (j *judgement) unknownTarget(c change, effect shell.Effect) {
	c.unknown = true
	if effect.Path != "" {
		c.top = j.real(effect.Path, true)
		c = j.at(c, filepath.Join(c.top, anyName))
	}
	if !j.kernelWillJudge() || c.cmd != nil && c.cmd.Remote {
		j.conditionRules(&c)
		j.pathRules(&c)
	}
}

func (j *judgement) write(c change) {
	if c.op == interceptors.Create && !j.syscall() && !j.past() && exists(c.path) {
		if isFolder(c.path) && !c.recursive {
			return
		}
		c.op = interceptors.Modify
	}
	switch {
	case !c.recursive:
		j.file(&c)
	case c.op == interceptors.Modify && isFolder(c.path):
		j.below(c)
	default:
		j.file(&c)
		c.unknown = true
		j.otherName(c, filepath.Join(c.path, anyName))
	}
}

// file judges a change to one file, and lists it among the writes.
func (j *judgement) file(c *change) {
	if j.cold || j.isMountPoint(c) {
		return
	}
	generated := false
	if !j.cover.lifted && !j.isLeaving(c) {
		j.conditionRules(c)
		if target, temporary := j.tempSibling(c); !temporary {
			generated = j.pathRules(c)
			j.confine(c)
			j.otherNames(c)
		} else if target != nil {
			generated = j.pathRules(target)
			j.confine(target)
		}
	}
	if c.zone != inProject || isInGitFolder(c.rel) {
		return
	}
	j.writes = append(j.writes, interceptors.Write{Op: c.op, Path: c.path, Output: c.entry.Output, Ignored: c.entry.Ignored != ""})
	if generated {
		j.generated++
	}
}

func isInGitFolder(rel string) bool {
	return rel == ".git" || strings.HasPrefix(rel, ".git/") || strings.Contains(rel, "/.git/") || strings.HasSuffix(rel, "/.git")
}

// conditionRules applies the rules that have a condition and no path.
func (j *judgement) conditionRules(c *change) {
	for _, r := range j.rules.anyPath {
		if !r.covers(c.op) {
			continue
		}
		if found := j.fileCondition(r, c); found.holds && !r.except.Match(c.globPath()) && !j.under(r.UnlessUnder, c.cmd) {
			j.fileMatch(r, c, found)
		}
	}
}

// pathRules applies the rules with globs. It reports whether one of them makes
// the change a generator's own output.
func (j *judgement) pathRules(c *change) (generated bool) {
	if c.spare || c.tree == nil && !c.named || c.entry.Disposable && !j.rules.names.Has(c.entry.Ignored) {
		return false
	}
	for _, r := range j.rules.byPath {
		if !r.reaches(c) {
			continue
		}
		if j.under(r.UnlessUnder, c.cmd) {
			generated = true
		} else if j.mayWait() {
			j.pathRule(r, c)
		}
	}
	return generated
}

// reaches reports whether the rule's globs cover the change. Dependencies and
// build folders are full of names such as .env and tests/, so there, as in
// .git, only a glob that names the folder itself counts.
func (r *rule) reaches(c *change) bool {
	path := c.globPath()
	if !c.named {
		path.Abs = ""
	}
	switch {
	case c.zone == inGitDir:
		path.Naming = ".git"
	case c.entry.Disposable:
		path.Naming = c.entry.Ignored
	case c.entry.Output && r.builtin():
		path.Naming, path.OrAnchored = c.entry.Ignored, true
	}
	return r.paths.Match(path) && !r.except.Match(c.globPath())
}

func (j *judgement) pathRule(r *rule, c *change) {
	op := c.op
	if op != interceptors.Create && j.isDraft(c.place) {
		if op == interceptors.Delete {
			return
		}
		// A rule on what text may be added holds for drafts too, but the
		// built-in ones only guard tests that were there before.
		if !r.onContent() || r.builtin() || !r.covers(op) {
			op = interceptors.Create
		}
	}
	if !r.covers(op) || j.changesNothing(c) {
		return
	}
	found := j.fileCondition(r, c)
	if found.holds && r.onContent() {
		found = j.contentFinding(r, c)
	}
	if found.holds {
		j.fileMatch(r, c, found)
	}
}

func (j *judgement) fileMatch(r *rule, c *change, found finding) {
	if j.excused(r, c.cmd, &c.place) {
		return
	}
	m := j.about(r.match(), c)
	m.Loses, m.Detail = found.loses, found.detail
	// A rule with no path is about the deed as a whole.
	if len(r.Path) == 0 && c.cmd != nil {
		m.Op, m.Subject, m.Command = "", c.cmd.Text, ""
	} else if len(r.Path) == 0 {
		m.Subject = j.display(j.locate(c.top))
	}
	j.add(c.cmd, m)
}

// about fills in which change a match is about.
func (j *judgement) about(m interceptors.Match, c *change) interceptors.Match {
	m.Op, m.Subject = c.op, j.display(c.place)
	if c.top != "" {
		m.Targets = []string{c.top}
	}
	if c.cmd != nil {
		m.Command = c.cmd.Text
	}
	return m
}

func (j *judgement) fileCondition(r *rule, c *change) finding {
	switch r.When {
	case "":
		return finding{holds: true}
	case policy.GuardFiles:
		return finding{holds: j.changesGuardFiles(c)}
	case policy.ChangesAgentHooks:
		return finding{holds: !j.isBookkeeping(c)}
	case policy.LeavesPaths:
		leaves := c.to == "" || !r.keeps(c.globPath(), j.locate(c.to).globPath())
		return finding{holds: leaves && !j.isTestHelper(r, c)}
	case policy.EmptiesTests:
		return finding{holds: j.emptiesTests(c)}
	case policy.RemovesWork:
		return j.removesWork(c)
	}
	if c.op != interceptors.Delete || j.past() {
		return finding{}
	}
	return j.removalCondition(r.When, c)
}

// keeps reports whether a moved file is as well covered as it was. One that was
// known by its name, as a test is to its runner, must keep such a name.
func (r *rule) keeps(from, to glob.Path) bool {
	if byName := r.paths.ByName(); byName.Match(from) && !byName.Match(to) {
		return false
	}
	return r.paths.Match(to) && !r.except.Match(to)
}
