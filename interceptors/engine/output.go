package engine

import (
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/engine/ancestry"
	"guard/interceptors/engine/authorship"
	"guard/interceptors/files"
)

// recogniseOutput adds to what git and the usual names say of a path in the
// project: what the policy declares, and what a build wrote or is about to.
func (j *judgement) recogniseOutput(c *change) {
	if c.entry.Output || c.entry.Tracked || c.entry.Ignored == "" && len(j.rules.output) == 0 || files.IsSecret(c.rel) {
		return
	}
	if c.entry.Output = j.rules.output.Match(c.globPath()); c.entry.Output || !c.entry.Incidental {
		return
	}
	j.ledger.authors.RecallBuilds()
	c.built = j.ledger.authors.Author(c.path) == authorship.Build || j.syscall() && j.byBuild() && !exists(c.path)
	c.entry.Output = c.built
}

// isOutput reports whether a path is one for what can be made again. It reads no file.
func (j *judgement) isOutput(c *change) bool {
	switch {
	case c.zone == inProject && (c.entry.Output || c.entry.Tracked):
		return c.entry.Output
	case j.isScratchPlace(c.location):
		return true
	}
	// A project may lie in an agent's folder, as its worktrees do, and is none of its housekeeping.
	return files.IsByProduct(c.path) || (c.tree == nil || files.Contains(c.tree.Root, j.home)) && j.isProgramsOwn(c.path)
}

// isScratchPlace reports whether a place outside the project is temp space or a cache.
func (e *Engine) isScratchPlace(at location) bool {
	switch at.zone {
	case inTemp:
		return true
	case inHome:
		return files.IsCache(at.rel) || files.Contains(e.cacheHome, at.path)
	case elsewhere:
		return files.IsCache(systemPath(at.path)) || files.Contains(e.cacheHome, at.path)
	}
	return false
}

// inTaggedCache reports whether a folder above the file has a CACHEDIR.TAG.
// One that covers a whole project or home is there to keep backups away.
func (j *judgement) inTaggedCache(c *change) bool {
	for dir := parent(c.path); len(dir) > 1 && dir != j.home && (c.tree == nil || len(dir) > len(c.tree.Root)); dir = parent(dir) {
		if files.HasCacheTag(dir) {
			return true
		}
	}
	return false
}

// isProgramsOwn reports whether a running program is at work in its own hidden
// folder of the home, or a package manager among what it installs.
func (j *judgement) isProgramsOwn(path string) bool {
	caller := j.action.Caller
	if caller == nil {
		return false
	}
	rel, inHome := files.Within(j.home, path)
	if !inHome {
		return isInstallation(systemPath(path)) && !files.Contains(j.config.Project.Root, path) && j.underPackageManager()
	}
	if !strings.HasPrefix(rel, ".") && !strings.HasPrefix(rel, "Library/") {
		return false
	}
	folder := files.ProgramFolder(rel)
	for _, agent := range j.config.Agents {
		// An agent also keeps files beside its folder, such as .claude.json.
		its := folder == agent.Name || agent.Home != "" && (strings.HasPrefix(rel, agent.Home+"/") || strings.HasPrefix(rel, agent.Home+"."))
		if its {
			inShellFolder := func(name string) bool { return strings.HasPrefix(rel, agent.Home+"/"+name+"/") }
			return isHousekeeping(agent, caller) || slices.ContainsFunc(agent.ShellFolders, inShellFolder)
		}
	}
	return folder != "" && !ancestry.IsShell(folder) && (j.underTool(strings.ToLower(folder)) || j.underPackageManager())
}

// isHousekeeping reports whether a program is the agent, or was started by it
// with no shell between them. The model's commands all go through a shell.
func isHousekeeping(agent interceptors.AgentFacts, p *interceptors.Process) bool {
	for ; p != nil && !ancestry.IsShell(ancestry.ToolOf(p).Name); p = p.Parent {
		if isAgent(agent, p) {
			return true
		}
	}
	return false
}

func isInstallation(path string) bool {
	prefixes := []string{"/usr", "/opt", "/var", "/nix", "/home/linuxbrew"}
	return slices.ContainsFunc(prefixes, func(dir string) bool { return files.Contains(dir, path) })
}

// inProgramFolder reports whether a path lies inside a hidden folder that some program keeps in the home.
func (e *Engine) inProgramFolder(path string) bool {
	rel, inHome := files.Within(e.home, path)
	return inHome && files.ProgramFolder(rel) != ""
}

func (j *judgement) underPackageManager() bool {
	return j.underTool("apk", "apt", "apt-get", "brew", "conda", "dnf", "dpkg", "gem", "mamba", "micromamba",
		"pacman", "pip", "pip3", "rpm", "rustup", "uv", "yum")
}

func (j *judgement) underTool(names ...string) bool {
	return j.belowAgent(func(t ancestry.Tool) bool { return slices.Contains(names, t.Name) })
}

// byBuild reports whether a compiler, a Makefile or a package script led to the action.
func (j *judgement) byBuild() bool {
	if !j.buildKnown {
		j.buildKnown, j.build = true, j.belowAgent(ancestry.Tool.Builds)
	}
	return j.build
}

// belowAgent reports whether one of the programs between the agent and the
// action passes the test. What started the agent, npx for one, says nothing.
func (j *judgement) belowAgent(test func(ancestry.Tool) bool) bool {
	for p := j.action.Caller; p != nil; p = p.Parent {
		if slices.ContainsFunc(j.config.Agents, func(agent interceptors.AgentFacts) bool { return isAgent(agent, p) }) {
			break
		}
		if test(ancestry.ToolOf(p)) {
			return true
		}
	}
	return false
}
