package engine

import (
	"cmp"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/git"
)

// forcesPush lets --force-with-lease pass: it overwrites only what has been seen.
func (g gitCall) forcesPush() bool {
	if g.cmd.Subcommand() != "push" {
		return false
	}
	forced := g.has("--force", "--mirror") || slices.ContainsFunc(g.refspecs(), func(spec string) bool { return strings.HasPrefix(spec, "+") })
	return forced && g.pushConcernsOthers()
}

func (g gitCall) deletesRemoteRef() bool {
	if g.cmd.Subcommand() != "push" {
		return false
	}
	deletes := g.has("--delete", "--prune") || slices.ContainsFunc(g.refspecs(), func(spec string) bool {
		// A colon by itself means the matching branches.
		target, noSource := strings.CutPrefix(strings.TrimPrefix(spec, "+"), ":")
		return noSource && target != ""
	})
	return deletes && g.pushConcernsOthers()
}

// destination returns the remote or URL that is named; "" for the default.
func (g gitCall) destination() string {
	remote, _ := g.cmd.Flag("--repo")
	return cmp.Or(g.verb(), remote)
}

// refspecs returns what would be pushed, which the configuration may say.
func (g gitCall) refspecs() []string {
	if operands := g.cmd.Operands(); len(operands) > 1 {
		return texts(operands[1:])
	}
	config, remote := g.configuration(), cmp.Or(g.destination(), "origin")
	specs := config.Remote(remote, "push")
	if slices.Contains(config.Remote(remote, "mirror"), "true") {
		specs = append(specs, "+refs/*:refs/*")
	}
	return specs
}

// pushConcernsOthers reports whether the push is from a repository that the
// session did not make, or goes to another machine, the project or one of its remotes.
func (g gitCall) pushConcernsOthers() bool {
	if g.repository() != nil {
		return true
	}
	project := g.config.Project
	if g.cmd.Dir == "" {
		return false
	}
	ours := []git.Address{g.address(project.Root, project.Root), g.address(project.Root, project.CommonDir)}
	for _, remote := range g.checked(g.state(project)).Config().URLs("") {
		ours = append(ours, g.address(project.Root, remote))
	}
	root, named := g.projectAt(g.dir()).Root, g.destination()
	var theirs []git.Address
	for _, remote := range append(g.configuration().URLs(named), named) {
		if remote != "" {
			theirs = append(theirs, g.address(root, remote))
		}
	}
	// A repository that this line makes has no configuration yet.
	for _, cmd := range g.earlier {
		if isGit(cmd, "clone", "remote") {
			for _, word := range cmd.Operands() {
				theirs = append(theirs, g.address(cmd.Dir, word.Text))
			}
		}
	}
	return slices.ContainsFunc(theirs, func(address git.Address) bool { return address.Host != "" || slices.Contains(ours, address) })
}

// address returns where a remote is that is named in dir.
func (e *Engine) address(dir, remote string) git.Address {
	return git.ParseAddress(remote, func(path string) string { return e.realPath(files.InDir(files.InDir("/", dir), path), true) })
}
