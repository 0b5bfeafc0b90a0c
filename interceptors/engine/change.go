package engine

import (
	"cmp"
	"path/filepath"
	"strings"

	"guard/interceptors"
	"guard/interceptors/engine/content"
	"guard/interceptors/files/glob"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

// anyName stands for a file name that cannot be known.
const anyName = "…"

// change is what happens to one file, or to a folder as a whole.
type change struct {
	location
	op    interceptors.Op
	entry git.Entry
	cmd   *shell.Command
	// top is the path that the action names: this one, or a folder above it.
	top string

	// matchesAbsolute is set where a glob that starts at ~/ or / may match the path.
	matchesAbsolute bool
	recursive       bool
	// unknown is set where only the folder that the target lies in is known.
	unknown bool
	// wholeWorktree is set in a linked worktree that is being removed whole, where only
	// uncommitted work is at stake.
	wholeWorktree bool
	// from is set on the arriving end of a move, and to on the leaving end.
	from, to string
	content  *string

	// built is set where the file is output because a build wrote it, or is about to.
	built bool
	// held is what a file holds, and inside what a folder does, once the change has been weighed.
	held   holding
	inside *contents
}

func (j *judgement) effect(effect shell.Effect, cmd *shell.Command) error {
	c := change{op: interceptors.Op(effect.Op), cmd: cmd, recursive: effect.Recursive, content: effect.Content}
	if effect.Unknown {
		return j.unknownTarget(c, effect)
	}
	path, from := effect.Path, effect.From
	if !j.syscall() {
		path = j.realPath(path, c.op != interceptors.Delete && from == "" && !j.past() && (cmd == nil || cmd.Program != "ln"))
		if from != "" {
			from = j.realPath(from, false)
		}
	}
	c.top = path
	err := j.aim(&c, path)
	switch {
	case err != nil, j.foreignChange(path, from, cmd):
	case from != "":
		err = j.move(c, from)
	case c.op == interceptors.Delete:
		err = j.remove(c)
	default:
		err = j.write(c)
	}
	if err != nil || path == effect.Path {
		return err
	}
	if cmd == nil {
		j.stakeLink(c, effect.Path)
	}
	// A protected name protects what it links to.
	return j.otherName(c, effect.Path)
}

// aim points a change at a path.
func (j *judgement) aim(c *change, path string) error {
	c.location, c.entry, c.matchesAbsolute = j.locate(path), git.Entry{}, j.rules.starts.Admit(path)
	c.built, c.held, c.inside = false, holding{}, nil
	known := true
	switch {
	case c.zone != inProject:
	case j.quick:
		c.entry, known = c.tree.Cached(c.rel)
	default:
		c.entry = j.checked(c.tree).Lookup(c.rel)
	}
	if !known {
		return ErrMustWait
	}
	if c.zone == inProject {
		j.recogniseOutput(c)
	}
	return nil
}

// at returns the same change at another path. It is for conditions and walks,
// which a quick judgement never reaches.
func (j *judgement) at(c change, path string) change {
	_ = j.aim(&c, path)
	return c
}

func (j *judgement) otherName(c change, path string) error {
	if j.grant.Lifted || j.foreignChange(j.realPath(path, false), "", c.cmd) {
		return nil
	}
	if err := j.aim(&c, path); err != nil {
		return err
	}
	_, err := j.pathRules(&c)
	return err
}

func (j *judgement) unknownTarget(c change, effect shell.Effect) error {
	if j.quick {
		return ErrMustWait
	}
	if j.kernelWillJudge() && (c.cmd == nil || !c.cmd.Remote) {
		return nil
	}
	c.unknown = true
	if effect.Path != "" {
		c.top = j.realPath(effect.Path, true)
		c = j.at(c, filepath.Join(c.top, anyName))
	}
	if j.foreignChange(c.top, "", c.cmd) {
		return nil
	}
	if err := j.conditionRules(&c); err != nil {
		return err
	}
	_, err := j.pathRules(&c)
	return err
}

func (j *judgement) write(c change) error {
	if c.op == interceptors.Create && !j.syscall() && !j.past() && exists(c.path) {
		if isFolder(c.path) && !c.recursive {
			return nil
		}
		c.op = interceptors.Modify
	}
	if c.recursive && c.op == interceptors.Modify && isFolder(c.path) {
		return j.below(c)
	}
	if err := j.file(&c); err != nil || !c.recursive {
		return err
	}
	c.unknown = true
	return j.otherName(c, filepath.Join(c.path, anyName))
}

// file judges a change to one file, and lists it among the writes.
func (j *judgement) file(c *change) error {
	if j.isPlaceholder(c) {
		return nil
	}
	if err := j.weigh(c); err != nil {
		return err
	}
	generated, err := j.fileRules(c)
	if err != nil {
		return err
	}
	if c.zone != inProject || isInGitFolder(c.rel) {
		return nil
	}
	j.writes = append(j.writes, interceptors.Write{Op: c.op, Path: c.path, Output: c.entry.Output, Ignored: c.entry.Ignored != ""})
	if generated {
		j.generated++
	}
	return nil
}

// fileRules applies every rule on files, and reports what pathRules does.
func (j *judgement) fileRules(c *change) (generated bool, err error) {
	if j.grant.Lifted || j.isWorktreeRemoval(c) {
		return false, nil
	}
	if err := j.conditionRules(c); err != nil {
		return false, err
	}
	target, temporary := j.tempSibling(c)
	switch {
	case temporary && target == "":
		return false, nil
	case temporary:
		edit := change{op: interceptors.Create, top: target}
		if exists(target) {
			edit.op = interceptors.Modify
		}
		if err := j.aim(&edit, target); err != nil {
			return false, err
		}
		generated, err = j.pathRules(&edit)
		return generated, cmp.Or(err, j.confine(&edit))
	}
	generated, err = j.pathRules(c)
	return generated, cmp.Or(err, j.confine(c), j.otherNames(c))
}

func isInGitFolder(rel string) bool {
	return rel == ".git" || strings.HasPrefix(rel, ".git/") || strings.Contains(rel, "/.git/") || strings.HasSuffix(rel, "/.git")
}

// conditionRules applies the rules that have a condition and no path.
func (j *judgement) conditionRules(c *change) error {
	if j.quick && c.mayLoseWork() {
		return ErrMustWait
	}
	for _, r := range j.rules.anyPath {
		if !r.covers(c.op) {
			continue
		}
		if found := j.fileCondition(r, c); found.holds && !r.except.Match(c.globPath()) && !j.under(r.UnlessUnder, c.cmd) {
			j.fileMatch(r, c, found)
		}
	}
	return nil
}

// pathRules applies the rules with globs. It reports whether one of them makes
// the change a generator's own output.
func (j *judgement) pathRules(c *change) (generated bool, err error) {
	if c.wholeWorktree || c.tree == nil && !c.matchesAbsolute || c.entry.Disposable && !j.rules.names.Has(c.entry.Ignored) {
		return false, nil
	}
	for _, r := range j.rules.byPath {
		switch {
		case !r.reaches(c):
		case j.under(r.UnlessUnder, c.cmd):
			generated = true
		case j.quick && r.OnContent() && r.Keys == nil && c.showsNoText():
			// Such rules cover every source file, and would take each open off the quick path.
		case j.quick:
			return false, ErrMustWait
		default:
			j.pathRule(r, c)
		}
	}
	return generated, nil
}

// showsNoText reports whether nothing tells what the file will hold, as when a program opens it.
func (c *change) showsNoText() bool {
	return c.op != interceptors.Delete && c.content == nil && c.from == "" && c.cmd == nil
}

// reaches reports whether the rule's globs cover the change. Dependencies and
// build folders are full of names such as .env and tests/, so there, as in
// .git, only a glob that names the folder itself counts.
func (r *rule) reaches(c *change) bool {
	path := c.globPath()
	if !c.matchesAbsolute {
		path.Abs = ""
	}
	switch {
	case c.zone == inGitDir:
		path.Naming = ".git"
	case c.entry.Disposable:
		path.Naming = c.entry.Ignored
	case c.entry.Incidental && r.builtin():
		path.Naming, path.OrAnchored = c.entry.Ignored, true
	}
	return r.paths.Match(path) && !r.except.Match(c.globPath())
}

func (j *judgement) pathRule(r *rule, c *change) {
	op := c.op
	if op != interceptors.Create && j.isDraft(c.location) {
		if op == interceptors.Delete {
			return
		}
		// A rule on what text may be added holds for drafts too, but the
		// built-in ones only guard tests that were there before.
		if !r.OnContent() || r.builtin() || !r.covers(op) {
			op = interceptors.Create
		}
	}
	if r.Keys != nil {
		if found := j.keysFinding(r, c, op); found.holds {
			j.fileMatch(r, c, found)
		}
		return
	}
	if !r.covers(op) || j.changesNothing(c) {
		return
	}
	found := j.fileCondition(r, c)
	if found.holds && r.OnContent() {
		found = j.contentFinding(r, c)
	}
	if found.holds && !j.harmless(r, c) {
		j.fileMatch(r, c, found)
	}
}

func (j *judgement) fileMatch(r *rule, c *change, found finding) {
	if j.excused(r, c.cmd, &c.location) {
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
func (e *Engine) about(m interceptors.Match, c *change) interceptors.Match {
	m.Op, m.Subject = c.op, e.display(c.location)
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
	case "", policy.FewerMatches, policy.LowersNumber:
		return finding{holds: true}
	case policy.GuardFiles:
		return finding{holds: j.changesGuardFiles(c)}
	case policy.ChangesAgentHooks:
		return finding{holds: !j.isBookkeeping(c)}
	case policy.LeavesPaths:
		leaves := c.to == "" || !r.keeps(c.globPath(), j.locate(c.to).globPath())
		return finding{holds: leaves && !j.isTestHelper(r, c)}
	case policy.EmptiesTests:
		before, after, known := j.texts(c)
		return finding{holds: known && c.op == interceptors.Modify && content.EmptiesTests(before, after)}
	case policy.RemovesWork:
		return j.removesWork(c)
	case policy.DestroysSecret:
		return j.destroysSecret(c)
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
