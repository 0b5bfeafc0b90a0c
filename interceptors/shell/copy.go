package shell

import (
	"path"
	"slices"
	"strings"

	"guard/interceptors/files"
)

// placements calls place with each source of cp, mv or ln and where it arrives.
func (c *call) placements(place func(from, to Word)) {
	c.printed = true
	sources := c.operands()
	into, intoFolder := c.value("--target-directory")
	if !intoFolder {
		if len(sources) < 2 {
			return
		}
		sources, into = sources[:len(sources)-1], sources[len(sources)-1]
		intoFolder = !c.has("--no-target-directory") && (len(sources) > 1 || c.shell.isDir(c.resolve(into)) ||
			strings.HasSuffix(into.value(), "/") && !c.shell.isDir(c.resolve(sources[0])))
	}
	for _, from := range sources {
		to := into
		if intoFolder {
			to = below(into, path.Base(from.value()))
		}
		if from.value() != "" && (!c.has("--no-clobber") || c.shell.stat(c.resolve(to)).absent) {
			place(from, to)
		}
	}
}

func moveFiles(c *call) { c.placements(c.move) }

func copyFiles(c *call) {
	if c.has("--directory") {
		each((*call).makeDir)(c)
		return
	}
	c.placements(c.copy)
}

func link(c *call) {
	makeLink := func(from, to Word) {
		at, ok := c.target(to, Modify, false)
		if !ok {
			return
		}
		dir := c.dir
		if c.has("-s") && !c.has("-r") {
			dir = path.Dir(at)
		}
		c.arrive(at, entry{link: resolve(dir, from.value())}, Effect{})
	}
	switch operands := c.operands(); {
	case len(operands) == 1 && !c.has("-t"):
		makeLink(operands[0], newWord(path.Base(operands[0].value())))
	case len(operands) == 2 && c.has("-n") && !c.shell.stat(c.resolve(operands[1])).isDir:
		// For ln, -n means that a link to a folder is itself replaced.
		makeLink(operands[0], operands[1])
	default:
		c.placements(makeLink)
	}
}

// isElsewhere reports whether a word has the form host:path.
func isElsewhere(word Word) bool {
	host, _, found := strings.Cut(word.value(), ":")
	return found && !strings.Contains(host, "/")
}

func copyFromElsewhere(c *call) {
	c.placements(func(_, to Word) {
		if !isElsewhere(to) && to.Text != "-" {
			c.write(to, unknown)
		}
	})
}

func rsync(c *call) {
	operands := c.operands()
	if len(operands) < 2 {
		return
	}
	sendCopies(c)
	into := operands[len(operands)-1]
	deletes := slices.ContainsFunc(c.args.flags, func(f flag) bool { return strings.HasPrefix(f.name, "--del") })
	for _, from := range operands[:len(operands)-1] {
		to := into
		wholeFolder := c.shell.isDir(c.resolve(from)) || c.shell.isDir(c.resolve(into)) || strings.HasSuffix(into.value(), "/")
		if wholeFolder && !strings.HasSuffix(from.value(), "/") {
			to = below(into, path.Base(from.value()))
		}
		if !isElsewhere(into) && c.shell.connection == nil {
			c.synchronise(from, to, deletes)
		} else if deletes {
			c.mirrorElsewhere(to)
		}
		if c.has("--remove-source-files") && (!c.shell.oneExec || c.shell.in.Tree != nil) && !isElsewhere(from) {
			c.remove(from, true)
		}
	}
}

func (c *call) synchronise(from, to Word, deletes bool) {
	source, target := c.resolve(from), c.resolve(to)
	switch {
	case c.shell.oneExec:
		// Its writes will be seen as they happen, but its deletes would look like
		// single files. A caller without a Tree only wants to know the program.
		if deletes && c.shell.in.Tree != nil && c.shell.isDir(target) {
			c.deleteExtras(source, target)
		}
	case deletes && to.Unknown:
		c.remove(to, true)
	case !c.shell.isDir(target):
		c.copy(from, to)
	default:
		if deletes {
			c.deleteExtras(source, target)
		}
		// Filters and unchanged files make the list of writes anyone's guess.
		c.target(below(to, unknown), Modify, true)
	}
}

// deleteExtras removes from target what source lacks.
func (c *call) deleteExtras(source, target string) {
	c.shell.enter()
	defer c.shell.leave()
	entries, _ := c.shell.readDir(target)
	if len(entries) == 0 && !c.shell.isDir(source) {
		c.remove(Word{Text: target}, true)
	}
	excludes := c.args.all("--exclude")
	for _, d := range entries {
		from, to := source+"/"+d.Name(), path.Join(target, d.Name())
		switch {
		case slices.ContainsFunc(excludes, func(w Word) bool { return MatchName(strings.Trim(w.Text, "/"), d.Name()) }):
		case c.shell.stat(from).absent:
			c.remove(Word{Text: to, swept: true}, true)
		case d.IsDir() && !files.IsInstalledFolder(d.Name()):
			c.deleteExtras(from, to)
		}
	}
}
