package shell

import (
	"cmp"
	"maps"
	"strings"
)

// call is one command as it is being worked out.
type call struct {
	*Command
	shell *shell
	args  *arguments
	// path is the program as it was named.
	path Word
	// dir and stdin are Dir and Stdin with their marks.
	dir, stdin string
	status     status
	// printed is set once its output is accounted for.
	printed bool
}

func (s *shell) newCommand(text string) *Command {
	command := &Command{Text: text, Dir: ifKnown(s.dir), Via: s.via, Remote: s.remote}
	s.commands = append(s.commands, command)
	return command
}

// execute runs a program or a builtin. Without text, its words stand for it.
func (s *shell) execute(words []Word, text string) (*Command, status) {
	if len(words) == 0 {
		return nil, either
	}
	s.enter()
	defer s.leave()
	if text == "" {
		text = readable(joinValues(words))
		s.spend(len(text))
	}
	c := &call{Command: s.newCommand(text), shell: s, path: words[0], dir: s.dir}
	c.Program, c.Args, c.Env = bareName(c.path.value()), words[1:], s.exported()
	if s.stdin != nil {
		s.spend(len(s.stdin.text) / 64)
		if c.stdin = s.stdin.text; firstMark(c.stdin) != 0 {
			c.Stdin = readable(c.stdin)
		}
	}
	c.taken, c.Shown = s.stdout != nil, s.stdout == nil && !s.silenced && !s.oneExec
	c.args = c.parsed()
	c.DryRun = c.args.dryRun(c.Args)
	c.interpret()
	if !c.printed && s.stdout != nil {
		s.print(derived(derived(c.stdin)+joinValues(c.Args)) + "\n")
		c.passOn([]origin{{command: c.Command}})
	}
	return c.Command, c.status
}

func (c *call) interpret() {
	if c.path.Unknown {
		c.shell.need(c.path.value())
		c.shell.unsure = c.shell.unsure || c.Program == "" && c.Via != nil && listed("eval source .", c.Via.Program)
		if c.Program == "" && strings.Contains(c.path.value(), downloaded) {
			cmp.Or(c.Via, c.Command).RunsDownload = true
		}
	}
	if strings.Contains(c.path.value(), "/") && c.runWritten() {
		return
	}
	if c.args.top == nil {
		c.shell.opaque = true
		c.launchByConvention()
		return
	}
	c.applyRow(c.args.top)
	for _, row := range c.args.path {
		c.applyRow(row)
	}
	c.shell.opaque = c.shell.opaque || c.args.row.does == nil || c.args.top.subs != nil
}

func (c *call) applyRow(row *program) {
	if row.chdir != "" {
		dirs := c.args.all(row.chdir)
		if row.is(ownGlobals) {
			dirs = c.GlobalValues(row.chdir)
		}
		for _, dir := range dirs {
			c.dir = c.resolve(dir)
			c.Dir = ifKnown(c.dir)
		}
	}
	if c.DryRun || c.shell.seesExecs() && !row.is(atExec) {
		return
	}
	if row.shows != nil && !c.shell.oneExec {
		c.showFiles(row.shows)
	}
	for _, file := range c.args.all(row.writes) {
		if file.Text != "-" && !c.shell.oneExec {
			c.write(file, unknown)
		}
	}
	c.printed = c.printed || row.is(quiet)
	if row.does != nil {
		row.does(c)
	}
}

func ifKnown(dir string) string {
	if known(dir) {
		return dir
	}
	return ""
}

func (c *call) print(text string) {
	c.printed = true
	c.shell.print(text)
}

// heard reports whether anything reads the command's output.
func (c *call) heard() bool { return c.shell.stdout != nil }

// defers prints a deferred mark, unless listings are being worked out.
func (c *call) defers() bool {
	if !c.shell.eager {
		c.print(deferred + "\n")
	}
	return !c.shell.eager
}

// has reports whether one of the space-separated flags is given.
func (c *call) has(flags string) bool { return c.args.hasAny(flags) }

// value returns the value of the first of the space-separated flags that is given.
func (c *call) value(flags string) (Word, bool) { return c.args.value(flags) }

// operands returns the words after all subcommands.
func (c *call) operands() []Word { return plain(c.args.words[len(c.args.path):]) }

// rest returns the arguments from the nth operand on, flags included.
func (c *call) rest(n int) []Word {
	if n += len(c.args.path); n < len(c.args.words) {
		return c.Args[c.args.words[n].index:]
	}
	return nil
}

// child returns the state in which the command starts another.
func (c *call) child() *shell {
	c.printed = true
	sub := c.shell.fork()
	sub.via, sub.dir, sub.stranded, sub.locals = c.Command, c.dir, "", nil
	sub.errExit, sub.noUnset, sub.zsh, sub.extendedGlob = false, false, false, false
	maps.DeleteFunc(sub.variables, func(_ string, v variable) bool { return !v.Exported && v.Set })
	if c.args.row.is(remote) {
		sub.remote, sub.dir, sub.mounts = true, unknown, nil
	}
	if c.args.row.is(connects) {
		c.connect(sub)
	}
	return sub
}

func (c *call) start(words []Word) {
	if len(words) > 0 {
		c.child().execute(words, "")
	}
}

// startShell runs text in a new shell. params starts with $0.
func (c *call) startShell(text string, params ...Word) {
	sub := c.child()
	sub.params = params
	sub.runScript(text)
}
