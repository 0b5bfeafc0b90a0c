package shell

import (
	"slices"
	"strings"

	"guard/interceptors/lists"
)

// arguments is a command's arguments as its program would read them.
type arguments struct {
	// top is the program's row and row the innermost subcommand's; both are nil
	// for a program that the tables lack.
	top, row *program
	// path holds the rows of the subcommands, outermost first.
	path  []*program
	flags []flag
	// words holds the subcommands, in their canonical spelling, then the operands.
	// It is nil until the arguments are parsed.
	words []operand
	// dashes is how many words stand before "--", or -1.
	dashes int
}

type flag struct {
	// name is the canonical spelling.
	name     string
	value    Word
	hasValue bool
	// global is set on a flag that stands before any subcommand.
	global bool
}

type operand struct {
	Word
	// index is its place in Args.
	index int
	// doubtful is set after a flag that the tables lack, whose value it may be.
	doubtful bool
}

func (c *Command) parsed() *arguments {
	if c.arguments.words == nil {
		c.arguments = parseArguments(c.Program, c.Args)
	}
	return &c.arguments
}

func parseArguments(name string, args []Word) arguments {
	top := findProgram(name)
	p := arguments{top: top, row: top, dashes: -1, words: make([]operand, 0, len(args))}
	flagsEnded, doubtful := false, false
	for i := 0; i < len(args); i++ {
		text := args[i].value()
		switch {
		case args[i].vanished && (p.row == nil || len(p.words) >= len(p.path)+p.row.skip):
			doubtful = false
		case !flagsEnded && text == "--":
			flagsEnded, doubtful, p.dashes = true, false, len(p.words)
		case !flagsEnded && len(text) > 1 && text[0] == '-':
			var taken int
			taken, doubtful = p.addFlags(text, args[i+1:])
			i += taken
		default:
			p.addWord(operand{args[i], i, doubtful})
			doubtful = false
			flagsEnded = flagsEnded || p.row.is(ordered) && len(p.words) > len(p.path)+p.row.skip
		}
	}
	return p
}

func (p *arguments) addWord(word operand) {
	sure := func(o operand) bool { return !o.doubtful }
	if p.row != nil && p.dashes < 0 && !slices.ContainsFunc(p.words[len(p.path):], sure) {
		if sub := p.row.sub(word.Text); sub != nil {
			word.Text, _, _ = strings.Cut(sub.names, " ")
			word.doubtful = false
			p.words = p.words[:len(p.path)]
			p.row, p.path = sub, append(p.path, sub)
		}
	}
	p.words = append(p.words, word)
}

// lookUp finds a flag in the innermost row that has it.
func (p *arguments) lookUp(spelling string) (flagRow, bool) {
	if p.top == nil {
		return flagRow{name: spelling}, false
	}
	if p.top.is(oneDash) && strings.HasPrefix(spelling, "--") {
		spelling = spelling[1:]
	}
	for _, row := range slices.Backward(p.path) {
		if found, ok := row.flag(spelling); ok {
			return found, true
		}
	}
	if !p.top.is(ownGlobals) || len(p.words) == 0 {
		if found, ok := p.top.flag(spelling); ok {
			return found, true
		}
	}
	return flagRow{name: spelling}, false
}

// addFlags reads one argument that starts with a dash. It returns how many of
// the following arguments it took, and whether it might have taken one.
func (p *arguments) addFlags(text string, rest []Word) (taken int, doubtful bool) {
	spelling, value, attached := strings.Cut(text, "=")
	row, found := p.lookUp(spelling)
	if text[1] == '-' || p.top.is(oneDash) || found && len(spelling) > 2 {
		return p.addFlag(row, value, attached, rest), !found && !attached
	}
	if p.top == nil && len(spelling) > 2 {
		// It may be a long flag as well as a cluster.
		p.addFlag(row, value, attached, nil)
	}
	for i := 1; i < len(text); i++ {
		row, found = p.lookUp(shortFlag(text, i))
		if tail := text[i+1:]; row.arity != noValue || strings.HasPrefix(tail, "=") {
			return p.addFlag(row, strings.TrimPrefix(tail, "="), tail != "", rest), false
		}
		p.addFlag(row, "", false, nil)
	}
	return 0, !found
}

func shortFlag(cluster string, i int) string {
	if i == 1 {
		return cluster[:2]
	}
	return "-" + cluster[i:i+1]
}

func (p *arguments) addFlag(row flagRow, value string, attached bool, rest []Word) (taken int) {
	f := flag{name: row.name, value: newWord(value), hasValue: attached, global: len(p.words) == 0}
	if !attached && row.arity >= oneValue && len(rest) > 0 {
		f.value, f.hasValue, taken = rest[0], true, 1
		if row.arity == twoValues && len(rest) > 1 {
			taken = 2
		}
	}
	p.flags = append(p.flags, f)
	return taken
}

// counts reports whether f is the flag with this canonical name.
func (p *arguments) counts(f flag, name string) bool {
	return f.name == name && (!f.global || !p.top.is(ownGlobals) || len(p.words) == 0)
}

// find returns the last use of a flag, unless it is switched off.
func (p *arguments) find(spelling string) (flag, bool) {
	if len(p.flags) == 0 {
		return flag{}, false
	}
	row, _ := p.lookUp(spelling)
	for _, f := range slices.Backward(p.flags) {
		if p.counts(f, row.name) {
			return f, row.arity >= oneValue || f.value.Text != "false"
		}
		if rest, ok := strings.CutPrefix(f.name, "--no-"); ok && rest == strings.TrimPrefix(row.name, "--") {
			break
		}
	}
	return flag{}, false
}

// all returns the value of each use of the space-separated flags.
func (p *arguments) all(spellings string) []Word {
	var list []Word
	for spelling := range strings.FieldsSeq(spellings) {
		row, _ := p.lookUp(spelling)
		for _, f := range p.flags {
			if p.counts(f, row.name) {
				list = append(list, f.value)
			}
		}
	}
	return list
}

// value returns the value of the first of the space-separated flags that is given.
func (p *arguments) value(spellings string) (Word, bool) {
	for spelling := range strings.FieldsSeq(spellings) {
		if f, ok := p.find(spelling); ok {
			return f.value, true
		}
	}
	return Word{}, false
}

// hasAny reports whether one of the space-separated flags is given.
func (p *arguments) hasAny(spellings string) bool {
	_, ok := p.value(spellings)
	return ok
}

// hasOnly reports whether each flag that counts is among these canonical names.
func (p *arguments) hasOnly(names string) bool {
	return !slices.ContainsFunc(p.flags, func(f flag) bool { return p.counts(f, f.name) && !listed(names, f.name) })
}

// dryRun reports whether the arguments ask only for a rehearsal, or for help.
func (p *arguments) dryRun(args []Word) bool {
	for _, f := range p.flags {
		switch strings.TrimLeft(f.name, "-") {
		case "help":
			return true
		case "version":
			if len(args) == 1 {
				return true
			}
		case "dry-run", "dryrun", "dryRun":
			if _, on := p.find(f.name); on && !listed("none 0 no", f.value.Text) {
				return true
			}
		case "h":
			// With more after it, -h is as likely to name a host.
			if _, defined := p.lookUp("-h"); !defined && args[len(args)-1].Text == "-h" {
				return true
			}
		}
	}
	return p.top != nil && (p.hasAny(p.top.dry) || p.row != p.top && p.hasAny(p.row.dry))
}

func plain(operands []operand) []Word {
	return lists.Map(operands, func(o operand) Word { return o.Word })
}

// Subcommand returns the first word that is not a flag or a flag's value, in
// its canonical spelling: "push" for git -C web push. It is "" where there is
// none, and for a program that is not known to have subcommands.
func (c *Command) Subcommand() string {
	p := c.parsed()
	if p.top == nil || p.top.subs == nil || len(p.words) == 0 {
		return ""
	}
	return p.words[0].Text
}

// Operands returns the words after the subcommand that are not flags or their
// values, those after "--" included: drop and stash@{1} for git stash drop -q
// stash@{1}.
func (c *Command) Operands() []Word {
	words := c.parsed().words
	if c.Subcommand() != "" {
		words = words[1:]
	}
	return plain(words)
}

// SplitOperands returns the Operands before and after "--", and whether there
// is one.
func (c *Command) SplitOperands() (before, after []Word, found bool) {
	p, operands := c.parsed(), c.Operands()
	if p.dashes < 0 {
		return operands, nil, false
	}
	at := max(0, p.dashes-(len(p.words)-len(operands)))
	return operands[:at], operands[at:], true
}

// Flag reports whether a flag is given in any of its spellings, alone or in a
// cluster, and returns its last value. The name has its dashes: "--force" or "-f".
// A later --no-force, or --force=false, takes it back. For git it sees only the
// flags after the subcommand.
func (c *Command) Flag(name string) (value string, ok bool) {
	f, ok := c.parsed().find(name)
	return f.value.Text, ok
}

// HasFlag reports whether [Command.Flag] finds one of these.
func (c *Command) HasFlag(names ...string) bool { return slices.ContainsFunc(names, c.parsed().hasAny) }

// FlagValues returns the value of each use of a flag, as for git commit -m.
func (c *Command) FlagValues(name string) []Word { return c.parsed().all(name) }

// GlobalValues returns the value of each use of a flag before the subcommand,
// as for git -c and git --git-dir.
func (c *Command) GlobalValues(name string) []Word {
	p := c.parsed()
	if p.top != nil {
		if row, ok := p.top.flag(name); ok {
			name = row.name
		}
	}
	var list []Word
	for _, f := range p.flags {
		if f.global && f.name == name {
			list = append(list, f.value)
		}
	}
	return list
}

// Inputs returns the texts that a rule's input expression is matched against,
// one at a time. For a database client they are the statements that it would
// run, each on one line, without comments and with strings emptied. For any
// other program they are its arguments, joined by spaces, and its standard input.
func (c *Command) Inputs() []string {
	if c.statements != nil {
		return c.statements
	}
	inputs := []string{readable(joinValues(c.Args))}
	if c.Stdin != "" {
		inputs = append(inputs, c.Stdin)
	}
	return inputs
}
