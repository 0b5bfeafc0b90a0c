package shell

import (
	"slices"
	"strings"
)

// readers change no file, but for the effects that the analysis finds and the exceptions in onlyReads.
const readers = "cd pwd true false : test [ echo printf cat tac head tail nl wc sort tr cut column grep egrep fgrep rg jq diff cmp " +
	"ls find stat du df basename dirname realpath readlink which date uname whoami id printenv"

// OnlyReads reports whether a line is sure to change no file. What it cannot tell, it takes for a change.
func OnlyReads(line string, in Context) bool {
	commands, err := Analyze(line, in)
	return err == nil && len(commands) > 0 && !slices.ContainsFunc(commands, func(c *Command) bool { return !c.onlyReads() })
}

func (c *Command) onlyReads() bool {
	// A program that is named by a path, or after a variable, may be any.
	if len(c.Effects)+len(c.Env) > 0 || !strings.HasPrefix(c.Text+" ", c.Program+" ") || slices.ContainsFunc(c.Args, c.mayWrite) {
		return false
	}
	switch c.Program {
	case "git":
		return len(c.Args) > 0 && listed("status log diff show blame grep ls-files ls-tree rev-parse", c.Args[0].Text)
	case "sed":
		return len(c.Args) > 1 && c.Args[0].Text == "-n" && strings.Trim(c.Args[1].Text, "0123456789,$p;") == "" &&
			!slices.ContainsFunc(c.Args[2:], func(w Word) bool { return strings.HasPrefix(w.Text, "-") })
	}
	return c.Program != "" && listed(readers, c.Program)
}

// writingFlags holds the starts of the flags with which a reader writes a file or runs a program.
var writingFlags = map[string][]string{
	"find": {"-delete", "-exec", "-ok", "-fp", "-fls"},
	"git":  {"--out", "--ext-diff", "--open", "-O"},
	"rg":   {"--pre", "--hostname-bin"},
	"sort": {"--compress"},
	"sed":  nil,
}

func (c *Command) mayWrite(arg Word) bool {
	flags, hasAny := writingFlags[c.Program]
	return hasAny && (arg.Unknown || slices.ContainsFunc(flags, func(start string) bool { return strings.HasPrefix(arg.Text, start) }))
}
