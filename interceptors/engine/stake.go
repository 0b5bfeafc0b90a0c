package engine

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/checksum"
	"guard/interceptors/engine/ancestry"
	"guard/interceptors/files"
	"guard/interceptors/git"
)

// weigh finds whose bytes a change meets, lists those that it would destroy,
// and leaves a trace of whose they will be afterwards.
func (j *judgement) weigh(c *change) (err error) {
	if j.past() || c.unknown || j.changesOnlyMode(c) {
		return nil
	}
	j.noteRepository(c)
	if c.op == interceptors.Delete && c.recursive && c.to == "" && !c.inGitFolder() && j.mayHoldWork(c) && isFolder(c.path) {
		return j.weighFolder(c)
	}
	if c.held, err = j.holdingOf(c); err != nil {
		return err
	}
	if c.to == "" {
		j.stake(c)
	}
	if gitDir := j.historyLost(c); gitDir != "" && (c.recursive || !j.syscall()) {
		j.stakeRepository(gitDir)
	}
	return j.noteAuthor(c)
}

func (j *judgement) changesOnlyMode(c *change) bool {
	return j.action.ModeOnly || c.cmd != nil && (c.cmd.Program == "chmod" || c.cmd.Program == "chown" || c.cmd.Program == "chgrp")
}

func (j *judgement) stake(c *change) {
	if !c.held.atStake() || j.staked[c.path] {
		return
	}
	if j.staked == nil {
		j.staked = map[string]bool{}
	}
	op := interceptors.Modify
	if c.op == interceptors.Delete {
		op = interceptors.Delete
	}
	j.staked[c.path] = true
	byGit := op == interceptors.Modify && c.cmd != nil && c.cmd.Program == "git"
	j.stakes = append(j.stakes, interceptors.Stake{Path: c.path, Owner: c.held.owner, Op: op, ByGit: byGit})
}

// stakeLink takes the link that an edit names. A tool that writes by a rename replaces it, and not what it points to.
func (j *judgement) stakeLink(c change, path string) {
	if j.quick || j.syscall() || !j.seesWrite() {
		return
	}
	if link := j.at(c, j.realPath(path, false)); link.path != c.path {
		j.hold(&link)
		j.stake(&link)
	}
}

// historyLost returns the git folder, other than the project's, that a delete takes commits from; otherwise "".
func (j *judgement) historyLost(c *change) string {
	if c.op != interceptors.Delete || c.to != "" || c.zone == inGitDir || c.entry.Disposable || j.grant.Lifted || !c.inGitFolder() {
		return ""
	}
	at := strings.LastIndex(c.path+"/", "/.git/")
	if !isHistory(c.path[at+1:]) || j.isOutputFolder(c) && !j.ledger.isMisplaced(c.path) || !exists(c.path) {
		return ""
	}
	return c.path[:at] + "/.git"
}

// stakeRepository takes a .git that goes. That of a submodule or a linked worktree is only a pointer.
func (j *judgement) stakeRepository(gitDir string) {
	if isFolder(gitDir + "/objects") {
		j.stakeInGit(interceptors.GitStake{Dir: filepath.Dir(gitDir), Whole: true})
	}
}

func (j *judgement) stakeInGit(stake interceptors.GitStake) {
	i := slices.IndexFunc(j.gitStakes, func(old interceptors.GitStake) bool { return old.Dir == stake.Dir })
	if i < 0 {
		j.gitStakes = append(j.gitStakes, stake)
		return
	}
	old := &j.gitStakes[i]
	old.Staged, old.Whole = old.Staged || stake.Staged, old.Whole || stake.Whole
	old.VacantSubmodules = old.VacantSubmodules || stake.VacantSubmodules
	old.Refs = slices.Compact(slices.Sorted(slices.Values(append(old.Refs, stake.Refs...))))
}

func (j *judgement) mayHoldWork(c *change) bool {
	return c.zone != inGuardFiles && c.zone != inGitDir &&
		(!j.isOutputFolder(c) || j.ledger.isMisplaced(c.path) || len(j.ledger.misplacedBelow(c.path)) > 0)
}

func (j *judgement) isOutputFolder(c *change) bool {
	if c.zone == inProject {
		return c.entry.Disposable
	}
	return j.isScratchPlace(c.location) || j.isProgramsOwn(c.path)
}

// weighFolder is for a folder whose files no rule looks at one by one: one
// outside the project, or output that a person's work was moved into.
func (j *judgement) weighFolder(c *change) error {
	if j.quick {
		return ErrMustWait
	}
	roots := []string{c.path}
	if j.isOutputFolder(c) && !j.ledger.isMisplaced(c.path) {
		roots = j.ledger.misplacedBelow(c.path)
	}
	c.inside = &contents{}
	for _, root := range roots {
		_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
			if err != nil {
				return nil
			}
			if j.walked++; j.walked > maxWalked {
				j.tooManyFiles(c)
				return fs.SkipAll
			}
			return j.weighPart(j.at(*c, path), d, c.inside)
		})
	}
	return nil
}

// contents is what a folder that goes as a whole holds.
type contents struct {
	// work has what is a person's or an earlier task's, and secrets the secrets among that.
	work, secrets finding
	// committed is set where it holds files that a commit has.
	committed bool
}

func (j *judgement) weighPart(c change, d fs.DirEntry, inside *contents) error {
	switch {
	case d.Name() == ".git" && d.IsDir():
		j.stakeRepository(c.path)
		if !j.madeRepository(c.path) {
			inside.work.add(c.path, "the repository in "+j.display(j.locate(filepath.Dir(c.path))))
		} else {
			j.leave(interceptors.NestedClone, filepath.Dir(c.path), "")
		}
		return fs.SkipDir
	case d.IsDir() && (files.IsDependencyFolder(d.Name()) || files.HasCacheTag(c.path) || j.isOthersOutput(&c)):
		return fs.SkipDir
	case d.IsDir():
		return nil
	}
	j.hold(&c)
	j.stake(&c)
	if c.held.isPersons() && !c.isDisposable() || c.held.earlier && !j.byBuild() {
		inside.work.add(c.path, j.display(c.location))
	}
	if c.held.present && c.held.owner == interceptors.Secret {
		inside.secrets.add(c.path, j.display(c.location))
	}
	inside.committed = inside.committed || c.held.present && c.held.owner == interceptors.InGit
	return nil
}

// isOthersOutput reports whether a folder outside the project is a build folder of the repository that it lies in.
func (j *judgement) isOthersOutput(c *change) bool {
	if c.tree != nil || !files.IsBuildFolder(filepath.Base(c.path)) {
		return false
	}
	around := git.Find(filepath.Dir(c.path))
	rel, _ := files.Within(around.Root, c.path)
	if !around.IsRepository() {
		return false
	}
	entry := j.checked(j.state(around)).Lookup(rel)
	return entry.Disposable && !entry.HoldsTracked
}

// hold is holdingOf for conditions and walks, which a quick judgement never reaches.
func (j *judgement) hold(c *change) { c.held, _ = j.holdingOf(c) }

// seesWrite reports whether this is the last that guard sees of a write before it happens.
func (j *judgement) seesWrite() bool {
	return j.syscall() || j.action.Stage == interceptors.Proposal && !j.config.KernelLive
}

// noteAuthor leaves the trace that says whose the file is once it has changed.
func (j *judgement) noteAuthor(c *change) error {
	if c.from != "" {
		return j.noteArrival(c)
	}
	// At the system call, the agent's edit tool looks like its housekeeping.
	lastSight := j.action.Stage == interceptors.Proposal && j.action.Op != interceptors.Run && j.inProgramFolder(c.path) && c.tree == nil
	if lastSight && c.held.isPersons() {
		j.leave(interceptors.Misplaced, c.path, "")
	}
	switch {
	case !j.seesWrite() && !lastSight || !c.held.present && !c.built && (c.op == interceptors.Delete || !j.isPlaceForWork(c)):
	case j.grant.By != "":
		// What git takes away it may bring back, and the bytes then say whose they are.
		j.leave(interceptors.LeftByGit, c.path, "")
	case c.op != interceptors.Delete && j.isBuildsProduct(c):
		j.leave(interceptors.LeftByBuild, c.path, "")
	case c.held.isPersons():
		j.leave(interceptors.HoldsPersonsWork, c.path, "")
	case c.op == interceptors.Delete:
		j.leave(interceptors.Removed, c.path, "")
	case c.held.present && c.held.owner == interceptors.Output:
	default:
		j.noteOwn(c, c.held.earlier)
	}
	return nil
}

func (j *judgement) isPlaceForWork(c *change) bool {
	return c.zone != inGitDir && c.zone != inGuardFiles && !c.inGitFolder() && !j.isOutput(c) &&
		!c.recursive && (c.cmd == nil || c.cmd.Program != "mkdir")
}

func (j *judgement) isBuildsProduct(c *change) bool {
	return j.syscall() && c.entry.Incidental && (c.built || !c.entry.Output) && j.byBuild()
}

func (j *judgement) noteOwn(c *change, earlier bool) {
	kind, sum := interceptors.LeftByTask, ""
	if earlier {
		kind = interceptors.LeftByEarlierTask
	}
	if c.content != nil && !j.syscall() {
		sum = checksum.Of(*c.content)
	}
	j.leave(kind, c.path, sum)
}

// noteArrival has a moved file keep its owner. Between file systems a move is a
// copy and a delete, so a person's work is marked at every stage that shows the move.
func (j *judgement) noteArrival(c *change) error {
	source := change{op: interceptors.Modify}
	if err := j.aim(&source, c.from); err != nil {
		return err
	}
	if j.isOutput(&source) && j.isOutput(c) && !c.built && !j.ledger.isMisplaced(c.from) && len(j.ledger.misplacedBelow(c.from)) == 0 {
		return nil
	}
	if c.inGitFolder() {
		return nil
	}
	if isFolder(c.from) {
		j.noteMovedFolder(&source, c)
		return nil
	}
	held, err := j.holdingOf(&source)
	if err != nil {
		return err
	}
	// What lay in temp space before the session is not the agent's either.
	foreign := !held.present && !source.built && exists(c.from) && !j.bornInSession(c.from)
	switch {
	case held.isPersons() && (j.isOutput(c) || files.IsLitter(c.path) && j.isAskedMove(c)):
		j.leave(interceptors.Misplaced, c.path, "")
		j.leave(interceptors.HoldsPersonsWork, c.path, c.from)
	case !held.isPersons() && j.isBuildsProduct(c):
		j.leave(interceptors.LeftByBuild, c.path, "")
	case held.isPersons() || j.seesWrite() && foreign:
		j.leave(interceptors.HoldsPersonsWork, c.path, c.from)
	case j.seesWrite() && c.held.isPersons():
		j.leave(interceptors.HoldsPersonsWork, c.path, "")
	case j.seesWrite() && j.isPlaceForWork(c):
		j.noteOwn(c, held.earlier || c.held.earlier)
	}
	return nil
}

// isAskedMove tells mv from a program that sets a backup aside while it rewrites a file.
func (j *judgement) isAskedMove(c *change) bool {
	return c.cmd != nil || j.action.Caller != nil && ancestry.ToolOf(j.action.Caller).Name == "mv"
}

func (j *judgement) noteMovedFolder(source, arrival *change) {
	if j.seesWrite() {
		j.leave(interceptors.MovedFolder, source.path, arrival.path)
	}
	if !j.isOutputFolder(arrival) {
		return
	}
	if !j.isOutputFolder(source) || j.ledger.isMisplaced(source.path) {
		j.leave(interceptors.Misplaced, arrival.path, "")
	}
	for _, path := range j.ledger.misplacedBelow(source.path) {
		j.leave(interceptors.Misplaced, arrival.path+path[len(source.path):], "")
	}
}

// destroysSecret holds where a person's secret would be deleted or overwritten by anything but its own tool.
func (j *judgement) destroysSecret(c *change) finding {
	if c.inside != nil {
		return c.inside.secrets
	}
	if !c.held.present || c.held.owner != interceptors.Secret || c.to != "" || c.op == interceptors.Modify && j.changesNothing(c) {
		return finding{}
	}
	tools := files.ToolsOfSecret(cmp.Or(c.rel, c.path))
	// A redirection is the shell's write, whichever program's output it takes.
	proposed := c.cmd != nil && slices.Contains(tools, c.cmd.Program) && !strings.Contains(c.cmd.Text, ">")
	if proposed || j.underTool(tools...) && !j.byBuildScript() {
		return finding{}
	}
	return finding{holds: true, loses: []string{j.display(c.location)}}
}

// byBuildScript tells what a package script does to .npmrc from what npm itself does.
func (j *judgement) byBuildScript() bool {
	return j.byBuild() && (j.deletesOnRequest(j.action.Caller) || ancestry.IsShell(ancestry.ToolOf(j.action.Caller).Name))
}
