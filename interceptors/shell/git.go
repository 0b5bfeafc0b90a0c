package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guard/interceptors/lazy"
	"guard/interceptors/lists"
)

// git asks the Tree.
func (c *call) git(args ...string) (string, bool) {
	if c.shell.in.Tree == nil || c.Dir == "" || c.Remote || !known(strings.Join(args, "")) {
		return "", false
	}
	return c.shell.in.Tree.Git(c.Dir, args...)
}

func (c *call) topLevel() string {
	if c.shell.in.Tree == nil || c.Dir == "" || c.Remote {
		return ""
	}
	return c.shell.in.Tree.TopLevel(c.Dir)
}

// gitNeedsArguments has listings worked out for the subcommands that can lose
// what their arguments name.
func gitNeedsArguments(c *call) {
	if c.shell.connection != nil {
		c.discardElsewhere()
	}
	if listed("checkout restore clean branch", c.Subcommand()) {
		c.shell.need(joinValues(c.Args))
	}
}

func gitRevParse(c *call) {
	if !c.heard() || !c.has("--show-toplevel") || len(c.operands()) > 0 {
		return
	}
	if top := c.topLevel(); top != "" {
		c.print(top + "\n")
	}
}

// gitListing asks git for a list of files or branches, if it is asked for with
// flags that are known only to read.
func gitListing(c *call) {
	const harmless = "--cached --modified --others --ignored --deleted --exclude-standard --directory -z " +
		"--name-only --diff-filter --relative --merged --no-merged --list --format"
	sub := c.Subcommand()
	if !c.heard() || sub == "diff" && !c.has("--name-only") || !c.args.hasOnly(harmless) || c.defers() {
		return
	}
	args := []string{sub}
	if sub == "branch" {
		args = append(args, "--list")
	}
	if out, ok := c.git(append(args, values(c.Args[c.args.words[0].index+1:])...)...); ok {
		c.shell.sweeps++
		c.print(out)
	}
}

// inRevision splits REV:PATH, :PATH and :STAGE:PATH. A colon in braces, as in main@{12:30}, is the revision's.
var inRevision = lazy.Regexp(`^(?::[0-3]|(?:[^:{]|\{[^}]*\})*):([^/!^(].*)$`)

// showObjects passes on the files that some of git's objects are versions of. Of a folder, git prints only names.
func (c *call) showObjects(objects []Word, partial bool) {
	var origins []origin
	for _, object := range objects {
		parts := inRevision().FindStringSubmatch(object.value())
		if parts == nil || strings.HasSuffix(parts[1], "/") {
			continue
		}
		name := parts[1]
		if !strings.HasPrefix(name, "./") && !strings.HasPrefix(name, "../") {
			name = cmp.Or(c.topLevel(), unknown) + "/" + name
		}
		if file := c.resolve(newWord(name)); known(file) && c.shell.isHere(file) && !c.shell.isDir(file) {
			origins = append(origins, origin{path: file, partial: partial})
		}
	}
	c.passOn(origins)
}

func gitShow(c *call) {
	objects, _, _ := c.SplitOperands()
	c.showObjects(objects, false)
}

func gitCatFile(c *call) {
	if c.has("--batch") {
		c.showObjects(newWords(records(c.stdin, "\n")), false)
	} else if !c.has("-e -t -s") {
		c.showObjects(c.operands(), false)
	}
}

func gitDiff(c *call) {
	if objects, _, _ := c.SplitOperands(); !c.has("--quiet --stat --numstat --shortstat --name-only --name-status") {
		c.showObjects(objects, true)
	}
	gitListing(c)
}

func gitClone(c *call) {
	switch operands := c.operands(); len(operands) {
	case 0:
	case 1:
		c.makeDir(newWord(strings.TrimSuffix(path.Base(operands[0].value()), ".git")))
	default:
		c.makeDir(operands[1])
	}
}

func gitRemove(c *call, spec Word) {
	if c.has("--cached") {
		return
	}
	if spec.Unknown || !strings.ContainsAny(spec.Text, "*?[:") {
		c.remove(spec, c.has("-r") && (spec.Unknown || c.shell.isDir(c.resolve(spec))))
		return
	}
	files := c.shell.glob(spec)
	if out, ok := c.git("ls-files", "-z", "--", spec.Text); ok {
		files = lists.Map(records(out, "\x00"), sweptWord)
	}
	for _, file := range files {
		c.remove(file, false)
	}
}

func gitCheckout(c *call) {
	before, after, dashes := c.SplitOperands()
	if !dashes && len(before) > 1 && !c.has("-b -B --orphan") && c.shell.stat(c.resolve(before[0])).absent {
		before, after = before[:1], before[1:]
	}
	if len(before) == 1 && len(after) > 0 {
		c.restoreFrom(before[0], after, false)
	}
}

func gitRestore(c *call) {
	if revision, ok := c.value("--source"); ok && (c.has("--worktree") || !c.has("--staged")) {
		c.restoreFrom(revision, c.operands(), true)
	}
}

// restoreFrom writes the files that differ in a revision.
func (c *call) restoreFrom(revision Word, specs []Word, deletes bool) {
	out, ok := "", false
	top := c.topLevel()
	if top != "" && !strings.HasPrefix(revision.Text, "-") {
		out, ok = c.git(slices.Concat([]string{"diff", "--name-status", "--no-renames", "--no-relative", "-z", revision.value(), "--"},
			values(specs))...)
	}
	if !ok {
		for _, spec := range specs {
			if c.shell.isDir(c.resolve(spec)) {
				c.alter(spec, true)
			} else {
				c.write(spec, unknown)
			}
		}
		return
	}
	for fields := records(out, "\x00"); len(fields) > 1; fields = fields[2:] {
		file := Word{Text: path.Join(top, fields[1])}
		if fields[0] != "A" {
			c.write(file, unknown)
		} else if deletes {
			c.remove(file, false)
		}
	}
}

func gitRebase(c *call) {
	for _, text := range c.args.all("--exec") {
		c.startShell(text.value())
	}
}

// gitForEach runs a command in each submodule: somewhere below here.
func gitForEach(c *call) {
	c.dir += "/" + unknown
	c.startShell(joinValues(c.rest(0)))
}

// IsCurrentBranch reports whether one of the command's words is just $(git branch --show-current), or the like.
func (c *Command) IsCurrentBranch(word Word) bool {
	if word.from == nil || word.from.command == nil || strings.TrimSpace(word.partial) != unknown {
		return false
	}
	asker := word.from.command
	return asker.Program == "git" && asker.Dir == c.Dir &&
		slices.Contains([]string{"branch --show-current", "rev-parse --abbrev-ref HEAD", "symbolic-ref --short HEAD"}, joinValues(asker.Args))
}
