package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guard/interceptors/files"
)

// connect makes sub a shell on another machine, or in a cluster's pod.
func (c *call) connect(sub *shell) {
	if sub.connection == nil {
		sub.connection = c.Command
	}
	// This machine's values would make a folder there look like one of ours.
	sub.export("HOME", "~")
	sub.store("TMPDIR", variable{})
	// What is unset here may well be set there.
	sub.unsure = true
}

// loseElsewhere notes a loss on the command that made the connection, whose text names the host.
func (c *call) loseElsewhere(on *Command, what string) {
	if what = readable(what); c.shell.flow == reached && !slices.Contains(on.Reach.RemoteLosses, what) {
		c.shell.spend(len(on.Reach.RemoteLosses))
		on.Reach.RemoteLosses = append(on.Reach.RemoteLosses, what)
	}
}

// removeElsewhere notes a recursive delete or a sweep at the far end of a connection.
func (c *call) removeElsewhere(file Word, recursive bool) {
	target := resolve(c.dir, file.value())
	c.shell.need(target)
	if file.value() != "" && (recursive || file.swept || strings.Contains(path.Base(file.Text), "*")) && !c.isRemoteScratch(target) {
		c.loseElsewhere(c.shell.connection, strings.TrimPrefix(target, unknown+"/"))
	}
}

// isRemoteScratch goes by the name alone, which is all that can be known from here.
func (c *call) isRemoteScratch(target string) bool {
	// An unquoted ~ was expanded on this side, and this home may lie in temp space.
	home, _ := c.shell.getenv("HOME")
	if rest, ok := files.Within(home, target); ok {
		target = rest
	}
	target = strings.TrimPrefix(strings.TrimPrefix(target, unknown+"/"), "~/")
	folder := strings.TrimSuffix(strings.TrimSuffix(target, "/*"), "/"+unknown)
	if listed("/tmp /var/tmp", folder) {
		return false
	}
	return strings.HasPrefix(folder, "/tmp/") || files.IsCache(folder) || files.IsBuildFolder(path.Base(folder))
}

// mirrorElsewhere notes what rsync --delete may remove from host:path.
func (c *call) mirrorElsewhere(to Word) {
	target := resolve(c.dir, to.value())
	if isElsewhere(to) {
		_, target, _ = strings.Cut(to.value(), ":")
	}
	if !c.isRemoteScratch(path.Clean(target)) {
		c.loseElsewhere(cmp.Or(c.shell.connection, c.Command), "what only "+to.value()+" has")
	}
}

// discardElsewhere notes a git command that throws work away where guard cannot ask git what would go.
func (c *call) discardElsewhere() {
	before, after, _ := c.SplitOperands()
	first := append(values(before), "")[0]
	var discards bool
	switch c.Subcommand() {
	case "reset":
		discards = c.has("--hard")
	case "clean":
		discards = c.has("--force")
	case "checkout", "switch":
		discards = c.has("--force --discard-changes") || len(after) > 0 || first == "."
	case "restore":
		discards = c.has("--worktree") || !c.has("--staged")
	case "stash":
		discards = first == "drop" || first == "clear"
	}
	if discards && !c.isRemoteScratch(c.dir) {
		c.loseElsewhere(c.shell.connection, "the uncommitted work that git "+c.Subcommand()+" finds there")
	}
}
