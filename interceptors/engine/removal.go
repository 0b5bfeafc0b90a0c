package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/engine/ancestry"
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
		return finding{holds: j.removesOutside(c)}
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
	return c.recursive && (contains(c.path, project.Root) || project.IsRepository() && contains(c.path, project.CommonDir))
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
	return contains(c.path, e.home)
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

func (j *judgement) removesOutside(c *change) bool {
	if c.zone != elsewhere && c.zone != inHome || c.to != "" {
		return false
	}
	// Programs tidy up after themselves everywhere, one file at a time.
	if !c.recursive && (j.running() || c.zone == inHome || !isSystem(systemPath(c.path)) || strings.HasSuffix(c.path, ".pid")) {
		return false
	}
	if j.isScratch(c) || j.isCatastrophic(c) || j.running() && (isToolState(c.location) || j.underPackageManager()) {
		return false
	}
	// A running program that deletes what is not there does no harm. A proposal
	// may be meant for a folder that an earlier step makes or mounts.
	return !j.bornInSession(c.path) && (!j.running() || exists(c.path))
}

// isScratch reports whether the place is temp space, output or a cache.
func (j *judgement) isScratch(c *change) bool {
	switch c.zone {
	case inTemp:
		return true
	case inProject:
		return c.entry.Disposable || j.isDraft(c.location)
	case inHome:
		return files.IsCache(c.rel)
	}
	return c.zone == elsewhere && files.IsCache(systemPath(c.path))
}

// isToolState reports whether a place lies inside the hidden folder that some
// program keeps for itself in the home folder.
func isToolState(at location) bool {
	if at.zone != inHome || at.rel[0] != '.' {
		return false
	}
	top, rest, nested := strings.Cut(at.rel, "/")
	switch top {
	case ".ssh", ".gnupg", ".password-store":
		return false
	case ".config":
		return strings.Contains(rest, "/")
	case ".local":
		return strings.Count(rest, "/") > 1
	}
	return nested
}

func (j *judgement) underPackageManager() bool {
	return ancestry.Under(j.action.Caller, "apk", "apt", "apt-get", "brew", "conda", "dnf", "dpkg", "gem", "mamba", "micromamba",
		"pacman", "pip", "pip3", "rpm", "rustup", "uv", "yum")
}

// removesSource is asked of each file that a recursive delete takes.
func (j *judgement) removesSource(c *change) finding {
	if !c.recursive || c.zone != inProject || c.isDisposable() {
		return finding{}
	}
	if c.to != "" {
		// Moving source out of the project, or into output, is deleting it later.
		if arrival := j.at(*c, c.to); arrival.zone == inProject && !arrival.entry.Disposable {
			return finding{}
		}
	}
	// A session may be started in the home folder itself.
	if rest, ok := files.Within(j.home, c.path); ok && j.running() && !c.entry.Tracked &&
		contains(c.tree.Root, j.home) && isToolState(location{zone: inHome, rel: rest}) {
		return finding{}
	}
	info, err := os.Lstat(c.path)
	if err != nil {
		return finding{}
	}
	if filepath.Base(c.rel) == ".git" {
		return j.removesCheckout(c)
	}
	if filepath.Base(c.rel) == ".gitkeep" || info.IsDir() || j.isDraft(c.location) || j.isGenerated(c) {
		return finding{}
	}
	if j.dirty(c.location) && !j.ledger.MadeByTask(c.path) {
		return finding{holds: true, loses: []string{c.rel}}
	}
	return finding{holds: !c.wholeWorktree}
}

// removesCheckout judges the .git of a repository that lies inside the project.
func (j *judgement) removesCheckout(c *change) finding {
	if c.rel == ".git" || j.bornInSession(c.path) || j.isDraft(c.location) {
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
	// Compilers, linkers and archivers unlink a file in order to replace it.
	if deleted && j.syscall() && !j.deletesOnRequest(j.action.Caller) {
		return finding{}
	}
	if j.ledger.MadeByTask(c.path) || j.isDraft(c.location) || j.isGenerated(c) || !j.dirty(c.location) {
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
		return t.Path != "" && j.isOwnScript(absolute(p.Dir, t.Path))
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
			return j.isOwnScript(absolute(p.Dir, arg))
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
	return at.zone == inProject && j.isDraft(at) || at.zone == inTemp && j.bornInSession(at.path)
}
