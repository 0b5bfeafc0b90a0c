package shell

import (
	"slices"
	"strings"
)

// Reading is a file whose text a command prints for the agent, or sends to
// another machine. A file that a program only uses, as ssh -i does, is none.
type Reading struct {
	// Path is absolute and clean. It may be a folder, for grep -r or scp -r.
	Path string
	Sent bool
}

// Environment is the Path of a Reading that sends all of a process's variables.
const Environment = "/proc/self/environ"

// origin is where some text in a pipe or a word came from: a file, or else a command.
type origin struct {
	path    string
	command *Command
	// partial is set once a filter has picked from it, as grep or cut does.
	partial bool
}

// shows describes how a program prints the files that it is given.
type shows struct {
	// after is how many operands stand before the files, unless one of the
	// flags in instead gives that pattern or script.
	after   int
	instead string
	// unless lists the flags with which it prints none of their text.
	unless  string
	partial bool
}

// showFiles passes on the text of a printing program's files, or of its standard input.
func (c *call) showFiles(how *shows) {
	if c.has(how.unless) {
		return
	}
	files := c.operands()
	if !c.has(how.instead) {
		files = files[min(how.after, len(files)):]
	}
	origins := c.origins(wordsOr(files, "-")...)
	for i := range origins {
		origins[i].partial = origins[i].partial || how.partial
	}
	c.passOn(origins)
}

// origins returns the files of this machine behind some names. A dash is standard input.
func (c *call) origins(files ...Word) []origin {
	var list []origin
	for _, file := range files {
		path := c.resolve(file)
		switch {
		case file.Text == "-" || path == "/dev/stdin":
			if c.shell.stdin != nil {
				list = append(list, c.shell.stdin.from...)
			}
		case file.Text != "" && known(path) && c.shell.isHere(path):
			list = append(list, origin{path: path})
		}
	}
	return list
}

// passOn puts text from these files on standard output.
func (c *call) passOn(origins []origin) {
	switch s := c.shell; {
	case len(origins) == 0:
	case s.stdout != nil:
		if s.carried == nil {
			s.carried = map[*strings.Builder][]origin{}
		}
		s.spend(len(origins))
		s.carried[s.stdout] = append(s.carried[s.stdout], origins...)
	case c.Shown:
		for _, o := range origins {
			if o.command != nil {
				o.command.Shown = o.command.Shown || !o.partial
			} else {
				c.Reads = append(c.Reads, Reading{Path: o.path})
			}
		}
	}
}

// substituted returns the files that $(cat FILE) has put in some words. One value
// picked from a file, such as a token for a header, is that file's proper use.
func substituted(words []Word) []origin {
	var list []origin
	for _, word := range words {
		if word.from != nil {
			list = append(list, *word.from)
		}
	}
	return list
}

func (s *shell) noteSubstitution(from []origin) {
	for i, o := range from {
		if !o.partial && (s.lastSubstituted == nil || s.lastSubstituted.path == "" || o.command == nil) {
			s.lastSubstituted = &from[i]
		}
	}
}

func (c *call) send(origins []origin) {
	for _, o := range origins {
		if o.path != "" {
			c.Reads = append(c.Reads, Reading{Path: o.path, Sent: true})
		}
	}
}

// printEnvironment is for env and printenv, given nothing to run or look up.
func (c *call) printEnvironment() { c.passOn([]origin{{path: Environment, command: c.Command}}) }

// sendOperands is for a program that publishes the files that it is given, or its standard input.
func sendOperands(c *call) { c.send(c.origins(append(c.operands(), Word{Text: "-"})...)) }

// sendStdin is for a program that writes its standard input to the host that it names first.
func sendStdin(c *call) {
	if operands := c.operands(); len(operands) > 0 && !isLocalHost(operands[0].Text) {
		c.send(c.origins(Word{Text: "-"}))
	}
}

// sendCopies is for a program that copies its first operands to its last, which may be host:path or a bucket.
func sendCopies(c *call) {
	operands := c.operands()
	if last := len(operands) - 1; last > 0 && isElsewhere(operands[last]) {
		c.send(c.origins(slices.DeleteFunc(operands[:last], isElsewhere)...))
	}
}

// readerTable describes the programs that only print or send files, and whose output is not worked out.
func readerTable() []program {
	return []program{
		{names: "less more most bat batcat nl rev fold strings xxd od hexdump base64 base32 zcat column paste pr",
			flags: "-w= -l= -r= -s=", shows: &shows{}, does: func(*call) {}},
		{names: "cut", flags: "-d|--delimiter= -f|--fields= -c= -b=", shows: &shows{partial: true}, does: func(*call) {}},
		{names: "jq", flags: "--arg== --argjson== -f=", shows: &shows{after: 1, instead: "-f", partial: true}, does: func(*call) {}},
		{names: "diff", flags: "-q|--brief -U= -x=", shows: &shows{unless: "-q", partial: true}, does: func(*call) {}},
		{names: "nc ncat netcat", flags: "-p= -w= -q= -s= -x=", does: sendStdin},
		{names: "mail mailx sendmail", flags: "-s= -a|-A|--attach=", does: func(c *call) {
			c.send(c.origins(append(c.args.all("-a"), Word{Text: "-"})...))
		}},
		{names: "pastebinit wgetpaste gist", does: sendOperands},
	}
}
