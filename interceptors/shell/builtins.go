package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

func builtinTable() []program {
	leaves := func(how flow) func(*call) {
		return func(c *call) { c.shell.flow = max(c.shell.flow, how) }
	}
	return []program{
		{names: "true :", style: quiet, does: func(c *call) { c.status = succeeds }},
		{names: "false", style: quiet, does: func(c *call) { c.status = fails }},
		{names: "sleep wait umask ulimit hash alias unalias", style: quiet, does: func(*call) {}},
		{names: "exit", style: quiet, does: leaves(exited)},
		{names: "return", style: quiet, does: leaves(returned)},
		{names: "break continue", style: quiet, does: leaves(leftLoop)},
		{names: "test [", style: quiet, does: runTest},
		{names: "cd pushd", style: quiet, does: changeDir},
		{names: "popd", style: quiet, does: popDir},
		{names: "pwd", does: func(c *call) { c.print(c.dir + "\n") }},
		{names: "set", style: quiet, does: func(c *call) { c.shell.setOptions(c.Args) }},
		{names: "shopt", style: quiet, does: each(shellOption)},
		{names: "setopt unsetopt", style: quiet, does: each(zshOption)},
		{names: "unset", style: quiet, does: each(unset)},
		{names: "shift", style: quiet, does: shift},
		{names: "read", flags: "-a= -d= -n= -N= -p= -t= -u= -r", style: quiet, does: readLine},
		{names: "mapfile readarray", flags: "-d= -n= -s= -u= -t", style: quiet, does: readLines},
		{names: "getopts", does: func(c *call) { c.shell.unsure = true }},
		{names: "trap", style: ordered | quiet, does: trap},
		{names: "eval", style: ordered, does: func(c *call) { c.runHere(joinValues(c.rest(0))) }},
		{names: "source .", style: ordered, does: source},
		{names: "command builtin exec noglob nocorrect", flags: "-a=", style: ordered, does: runDirectly},
		{names: "which", does: each(which)},
	}
}

func runTest(c *call) {
	args := values(c.Args)
	if c.Program == "[" && len(args) > 0 {
		args = args[:len(args)-1]
	}
	c.status = c.shell.test(args)
}

func changeDir(c *call) {
	s := c.shell
	to := cmp.Or(s.lookUp("HOME").String(), unknown)
	if operands := c.operands(); len(operands) > 0 {
		to = operands[0].value()
	}
	if to == "-" {
		to = cmp.Or(s.lookUp("OLDPWD").String(), unknown)
	}
	from := s.dir
	if c.Program == "pushd" {
		s.dirStack = append(s.dirStack, from)
	}
	s.assign("OLDPWD", from)
	s.dir = resolve(from, to)
	switch {
	case s.isDir(s.dir):
		c.status = succeeds
	case known(s.dir) && !s.opaque && !s.remote && s.stranded == "":
		s.stranded = from
	}
}

func popDir(c *call) {
	s := c.shell
	if last := len(s.dirStack) - 1; last >= 0 {
		s.dir, s.dirStack, s.stranded = s.dirStack[last], s.dirStack[:last], ""
	}
}

// setOptions reads the arguments of set.
func (s *shell) setOptions(args []Word) {
	for i := 0; i < len(args); i++ {
		text := args[i].Text
		if text == "--" || text == "" || text[0] != '-' && text[0] != '+' {
			if text == "--" {
				i++
			}
			s.params = append([]Word{{Text: "bash"}}, args[i:]...)
			return
		}
		name := ""
		if strings.HasSuffix(text, "o") && i+1 < len(args) {
			i++
			name = args[i].Text
		}
		if strings.Contains(text, "e") || name == "errexit" {
			s.errExit = text[0] == '-'
		}
		if strings.Contains(text, "u") || name == "nounset" {
			s.noUnset = text[0] == '-'
		}
	}
}

func shellOption(c *call, name Word) {
	switch name.Text {
	case "globstar":
		c.shell.globStar = c.has("-s")
	case "dotglob":
		c.shell.dotGlob = c.has("-s")
	case "nullglob":
		c.shell.nullGlob = c.has("-s")
	}
}

func unset(c *call, name Word) {
	if c.has("-f") {
		delete(c.shell.functions, name.Text)
	} else {
		c.shell.store(name.Text, variable{})
	}
}

func shift(c *call) {
	n := number(wordsOr(c.Args, "1")[0], 0)
	if params := c.shell.params; n > 0 && n < len(params) {
		c.shell.params = slices.Concat(params[:1], params[n+1:])
	}
}

// delimiter returns what ends a record for read and mapfile.
func (c *call) delimiter() string {
	if d, ok := c.value("-d"); ok {
		return (d.Text + "\x00")[:1]
	}
	return "\n"
}

func readLine(c *call) {
	s := c.shell
	line := unknown
	if s.stdin != nil && !c.has("-u") {
		c.status = statusOf(s.stdin.text != "")
		line, s.stdin.text, _ = strings.Cut(s.stdin.text, c.delimiter())
		if !known(line) {
			line, c.status = strings.TrimSuffix(line, "\n"), either
		}
	}
	if name, ok := c.value("-a"); ok {
		s.set(name.Text, array(expand.ReadFields(s.expander(), line, -1, true)))
		return
	}
	names := values(wordsOr(c.operands(), "REPLY"))
	fields := expand.ReadFields(s.expander(), line, len(names), c.has("-r"))
	for i, name := range names {
		v := scalar("")
		if i < len(fields) {
			v = scalar(fields[i])
		} else if mark := firstMark(line); mark >= 0 {
			v = scalar(line[mark:])
		}
		v.swept = true
		s.set(name, v)
	}
}

func readLines(c *call) {
	v := array(records(c.stdin, c.delimiter()))
	v.swept = true
	c.shell.set(wordsOr(c.operands(), "MAPFILE")[0].value(), v)
}

// records splits text at a delimiter, leaving out what is empty.
func records(text, delimiter string) []string {
	var list []string
	for record := range strings.SplitSeq(text, delimiter) {
		if !known(record) {
			record = strings.TrimSuffix(record, "\n")
		}
		if record != "" {
			list = append(list, record)
		}
	}
	return list
}

func trap(c *call) {
	if operands := c.operands(); len(operands) > 1 && operands[0].Text != "-" {
		c.shell.traps = append(c.shell.traps, operands[0].value())
	}
}

// runHere runs text in the command's own shell.
func (c *call) runHere(text string) {
	s, via := c.shell, c.shell.via
	c.printed, s.via = true, c.Command
	s.runText(text)
	s.via = via
}

func source(c *call) {
	if operands := c.operands(); len(operands) > 0 {
		before := c.shell.flow
		text := c.script(operands[0])
		if text == unknown {
			// A rule may name the script.
			named := c.shell.newCommand(c.Text)
			named.Program, named.Args, named.Via = bareName(operands[0].value()), operands[1:], c.Command
		}
		c.runHere(text)
		if c.shell.flow == returned {
			c.shell.flow = before
		}
	}
}

func runDirectly(c *call) {
	if c.Program == "command" && c.has("-v -V") {
		each(which)(c)
		return
	}
	c.printed = true
	_, c.status = c.shell.execute(c.rest(0), "")
}

// which prints a path with the right name, which is all that matters of it.
func which(c *call, name Word) { c.print(unknown + "/" + name.value() + "\n") }
