package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/engine/ancestry"
	"guard/interceptors/engine/authorship"
	"guard/interceptors/files"
	"guard/interceptors/policy"
)

func (j *judgement) removalCondition(when policy.Condition, c *change) finding {
	if c.unknown {
		return finding{holds: when == policy.RemovesUnknown && !j.isScratch(c)}
	}
	switch when {
	case policy.RemovesSystem:
		return finding{holds: j.removesSystem(c)}
	case policy.RemovesHome:
		return finding{holds: j.removesHome(c)}
	case policy.RemovesProject:
		return finding{holds: j.removesProject(c)}
	case policy.RemovesOutside:
		return j.removesOutside(c)
	case policy.RemovesSource:
		return j.removesSource(c)
	}
	return finding{}
}

// isCatastrophic reports whether a delete takes the project, the home or the system.
func (e *Engine) isCatastrophic(c *change) bool {
	return e.removesProject(c) || e.removesHome(c) || e.removesSystem(c)
}

func (e *Engine) removesProject(c *change) bool {
	if c.zone == inGitDir {
		return isHistory(c.rel) && (!c.recursive || !isEmptyFolder(c.path))
	}
	if c.zone == inProject && c.rel == ".git" {
		return !e.inOtherWorktree(c.location) && c.tree.IsRepository()
	}
	project := e.config.Project
	return c.recursive && (files.Contains(c.path, project.Root) || project.IsRepository() && files.Contains(c.path, project.CommonDir))
}

// isHistory tells the parts of .git that hold commits from locks and leftovers.
func isHistory(rel string) bool {
	part, _, _ := strings.Cut(strings.TrimPrefix(rel, ".git/"), "/")
	switch part {
	case ".git", "objects", "refs", "reftable", "packed-refs", "logs", "HEAD", "index", "config", "modules", "lfs":
		name := filepath.Base(rel)
		return !strings.HasSuffix(name, ".lock") && !strings.HasPrefix(name, "tmp") && !strings.Contains(rel, "/lfs/tmp/") &&
			!strings.Contains(rel, "/lfs/incomplete/") && !strings.Contains(rel, "/refs/original")
	}
	return false
}

func (e *Engine) removesHome(c *change) bool {
	if !c.recursive || e.home == "" {
		return false
	}
	rest, _ := files.Within(e.home, c.path)
	switch rest {
	case "Desktop", "Documents", "Downloads", "Library", "Movies", "Music", "Pictures", "Videos",
		".config", ".gnupg", ".local", ".local/share", ".ssh":
		return true
	}
	return files.Contains(c.path, e.home)
}

func (e *Engine) removesSystem(c *change) bool {
	if !c.recursive || c.zone != elsewhere && (c.zone != inTemp || c.rel != ".") {
		return false
	}
	path := systemPath(c.path)
	depth := strings.Count(path, "/")
	main := depth == 1 || depth == 2 && isSystem(path) || depth == 3 && strings.HasPrefix(path, "/var/lib/")
	return main && !e.bornInSession(c.path)
}

// systemPath undoes the links that macOS has for /etc, /tmp and /var.
func systemPath(path string) string {
	if strings.HasPrefix(path, "/private/") {
		return path[len("/private"):]
	}
	return path
}

func isSystem(path string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	switch top {
	case "bin", "boot", "dev", "etc", "home", "lib", "lib32", "lib64", "media", "mnt", "nix", "opt", "root", "sbin",
		"srv", "usr", "var", "Applications", "Library", "System", "Users", "Volumes":
		return true
	}
	return false
}

func (j *judgement) removesOutside(c *change) finding {
	if c.zone != elsewhere && c.zone != inHome && c.zone != inTemp || c.to != "" || j.isCatastrophic(c) {
		return finding{}
	}
	if j.running() && j.tidiesUp(c) {
		return finding{}
	}
	if gitDir := j.historyLost(c); gitDir != "" {
		return finding{holds: !j.madeRepository(gitDir), loses: []string{"the repository in " + j.display(j.locate(parent(gitDir)))}}
	}
	switch {
	case c.inside != nil:
		// What another repository has committed is still source, deleted in bulk.
		return finding{holds: c.inside.work.holds || c.inside.committed && !j.bornInSession(c.path), loses: c.inside.work.loses}
	case c.isDisposable():
		return finding{}
	case c.held.isPersons() || j.sweepsEarlierWork(c):
		return finding{holds: true, loses: []string{j.display(c.location)}}
	case c.held.present:
		return finding{holds: c.held.owner == interceptors.InGit && !j.isNamed(c) && !j.bornInSession(c.path)}
	case j.running() || j.isOutput(c) || exists(c.path):
		return finding{}
	}
	// A proposal may be meant for what an earlier step makes or mounts.
	if c.recursive {
		return finding{holds: !files.IsBuildFolder(filepath.Base(c.path))}
	}
	return finding{holds: c.zone == elsewhere && isSystem(systemPath(c.path))}
}

// tidiesUp reports whether a running program deletes for its own ends. What it takes is kept, and asks nothing.
func (j *judgement) tidiesUp(c *change) bool {
	if c.cmd == nil && !j.deletesOnRequest(j.action.Caller) {
		return !c.recursive || j.inProgramFolder(c.path) || j.underPackageManager()
	}
	return j.underPackageManager() || j.byBuild() && (!c.recursive || j.inProgramFolder(c.path))
}

// sweepsEarlierWork reports whether an earlier task's work goes unnamed. A build's clean-up knows what it made.
func (j *judgement) sweepsEarlierWork(c *change) bool {
	return c.held.earlier && !j.isNamed(c) && !j.byBuild()
}

// isNamed reports whether a delete picks this very file. A running program's
// globs are expanded already, and were judged in the line that had them.
func (j *judgement) isNamed(c *change) bool {
	return !c.recursive || j.running() && c.top == c.path && c.cmd != nil && c.cmd.Program != "find"
}

// isBuildsToRemove reports whether a compiler, a Makefile or a package script is removing an ignored file that is no secret.
func (j *judgement) isBuildsToRemove(c *change) bool {
	return c.entry.Ignored != "" && c.held.owner != interceptors.Secret && j.byBuild()
}

// isScratch reports whether the place is temp space, output or a cache.
func (j *judgement) isScratch(c *change) bool {
	if c.zone == inProject {
		return c.entry.Disposable || c.entry.Output || j.isDraft(c.location)
	}
	return j.isScratchPlace(c.location)
}

// removesSource is asked of each file that a recursive delete takes.
func (j *judgement) removesSource(c *change) finding {
	if c.zone == inProject && c.inside != nil {
		return finding{holds: c.inside.work.holds && !j.byBuild(), loses: c.inside.work.loses}
	}
	if !c.recursive || c.zone != inProject || c.isDisposable() || j.isBuildsToRemove(c) {
		return finding{}
	}
	if c.to != "" {
		// Moving source out of the project, or into output, is deleting it later.
		if arrival := j.at(*c, c.to); arrival.zone == inProject && !arrival.entry.Disposable {
			return finding{}
		}
	}
	// A session may be started in the home folder itself.
	if j.running() && !c.entry.Tracked && files.Contains(c.tree.Root, j.home) && j.inProgramFolder(c.path) {
		return finding{}
	}
	info, err := os.Lstat(c.path)
	if err != nil {
		return finding{}
	}
	if filepath.Base(c.rel) == ".git" {
		return j.removesCheckout(c)
	}
	if filepath.Base(c.rel) == ".gitkeep" || info.IsDir() || j.isGenerated(c) {
		return finding{}
	}
	switch {
	case c.held.isPersons() || j.sweepsEarlierWork(c):
		return finding{holds: true, loses: []string{c.rel}}
	case !c.held.present || c.held.owner == interceptors.Output:
		return finding{}
	case c.held.isAgents() && !c.entry.Tracked && !j.ledger.has(interceptors.MovedSource, c.path):
		return finding{}
	}
	return finding{holds: !c.wholeWorktree && !j.isDraft(c.location)}
}

// removesCheckout judges the .git of a repository that lies inside the project.
func (j *judgement) removesCheckout(c *change) finding {
	// The .git of a submodule or a linked worktree is a file, and holds no commits.
	made := j.madeRepository(c.path) || !isFolder(c.path) && j.bornInSession(c.path)
	if c.rel == ".git" || made || j.isDraft(c.location) {
		return finding{}
	}
	return finding{holds: true, loses: []string{"the repository in " + filepath.Dir(c.rel)}}
}

// isGenerated reports whether a rule leaves the file to a command that is running.
func (j *judgement) isGenerated(c *change) bool {
	return slices.ContainsFunc(j.rules.byPath, func(r *rule) bool {
		return len(r.UnlessUnder) > 0 && r.reaches(c) && j.under(r.UnlessUnder, c.cmd)
	})
}

func (j *judgement) removesWork(c *change) finding {
	deleted := c.op == interceptors.Delete && !c.recursive && c.to == ""
	emptied := c.op == interceptors.Modify && c.content != nil && strings.TrimSpace(*c.content) == ""
	replaced := c.op == interceptors.Modify && c.from != ""
	if !deleted && !emptied && !replaced || c.zone != inProject || c.unknown || c.isDisposable() || j.past() {
		return finding{}
	}
	// An edit arrives by way of a new file, never as one that git tracks.
	if replaced && !emptied && !j.at(*c, c.from).entry.Tracked {
		return finding{}
	}
	// What is written to an ignored file may well be nothing, and the old text is kept.
	if emptied && c.entry.Incidental {
		return finding{}
	}
	// Compilers, linkers and archivers unlink a file in order to replace it.
	if deleted && j.syscall() && !j.deletesOnRequest(j.action.Caller) {
		return finding{}
	}
	if !c.held.isPersons() || j.isGenerated(c) || j.isBuildsToRemove(c) {
		return finding{}
	}
	return finding{holds: true, loses: []string{c.rel}}
}

// deletesOnRequest reports whether a program deletes only what the agent tells
// it to: on its command line, or in a script that this session wrote.
func (j *judgement) deletesOnRequest(p *interceptors.Process) bool {
	if p == nil {
		return false
	}
	t := ancestry.ToolOf(p)
	switch {
	case t.Interpreted:
		return t.Path != "" && j.isOwnScript(files.InDir(p.Dir, t.Path))
	case t.Name == "rm" || t.Name == "unlink" || t.Name == "find" || t.IsInterpreter():
		return true
	case t.Name != "perl" && t.Name != "ruby":
		return false
	}
	for _, arg := range t.Args {
		if arg == "-" || arg == "-e" || arg == "-E" {
			return true
		}
		if !strings.HasPrefix(arg, "-") {
			return j.isOwnScript(files.InDir(p.Dir, arg))
		}
	}
	return true
}

// isOwnScript tells a script that the agent wrote from a tool that it installed.
func (j *judgement) isOwnScript(path string) bool {
	if slices.ContainsFunc(strings.Split(path, "/"), files.IsDependencyFolder) {
		return false
	}
	at := j.locate(j.realPath(path, true))
	return j.ledger.authors.Author(at.path) >= authorship.EarlierTask || at.zone == inProject && j.isDraft(at) ||
		at.zone == inTemp && j.bornInSession(at.path)
}
