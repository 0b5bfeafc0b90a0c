package engine

import (
	"net/url"
	"slices"
	"strings"

	"guard/interceptors/shell"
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
	if remote := g.verb(); remote != "" {
		return remote
	}
	remote, _ := g.cmd.Flag("--repo")
	return remote
}

// refspecs returns what would be pushed, which the configuration may say.
func (g gitCall) refspecs() []string {
	if operands := g.cmd.Operands(); len(operands) > 1 {
		return texts(operands[1:])
	}
	config, remote := g.configuration(), g.destination()
	if remote == "" {
		remote = "origin"
	}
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
	ours := []string{g.address(project.Root, project.Root), g.address(project.Root, project.CommonDir)}
	for _, remote := range g.checked(g.state(project)).Config().URLs("") {
		ours = append(ours, g.address(project.Root, remote))
	}
	root, named := g.projectAt(g.dir()).Root, g.destination()
	var theirs []string
	for _, remote := range append(g.configuration().URLs(named), named) {
		if remote != "" {
			theirs = append(theirs, g.address(root, remote))
		}
	}
	// A repository that this line makes has no configuration yet.
	for _, cmd := range g.earlier {
		if sub := cmd.Subcommand(); cmd.Program == "git" && (sub == "clone" || sub == "remote") {
			theirs = append(theirs, g.addresses(cmd)...)
		}
	}
	return slices.ContainsFunc(theirs, func(address string) bool {
		// An address on this machine has no host before its colon.
		return slices.Contains(ours, address) || !strings.HasPrefix(address, ":")
	})
}

func (g gitCall) addresses(cmd *shell.Command) []string {
	var addresses []string
	for _, word := range cmd.Operands() {
		addresses = append(addresses, g.address(cmd.Dir, word.Text))
	}
	return addresses
}

// address gives the spellings of one repository's URL a common form, so that
// git@host:a/b.git is https://host/a/b.
func (e *Engine) address(dir, remote string) string {
	host, path := "", remote
	if parsed, err := url.Parse(remote); err == nil && strings.Contains(remote, "://") {
		host, path = parsed.Hostname(), parsed.Path
	} else if before, after, ok := strings.Cut(remote, ":"); ok && !strings.Contains(before, "/") {
		host, path = before[strings.LastIndex(before, "@")+1:], after
	}
	if host == "" {
		path = e.realPath(absolute(absolute("/", dir), path), true)
	} else {
		path = strings.ToLower(path)
	}
	return strings.ToLower(host) + ":" + strings.Trim(strings.TrimSuffix(strings.TrimRight(path, "/"), ".git"), "/")
}
