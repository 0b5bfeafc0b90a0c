package shell

import (
	"strings"
	"sync"
)

// program is one row of the tables: what a program's or a subcommand's
// arguments mean.
type program struct {
	// names lists the programs that the row describes. For a subcommand it
	// lists spellings, the canonical one first.
	names string
	// flags lists the flags that have several spellings or take a value, as in
	// "-f|--force -m|--message= -u|--untracked-files?". A flag with "=" takes a
	// value, one with "==" two, and one with "?" only a value that is attached.
	flags string
	// dry lists the flags, besides --dry-run and --help, that make it do nothing.
	dry   string
	style style
	// skip is how many operands stand before the command that a launcher starts.
	skip int
	subs []program
	// chdir is the flag that sets the directory it works in.
	chdir string
	// writes lists the flags whose value is a file that it writes.
	writes string
	// shows is set on a program that prints the files that it is given.
	shows *shows
	// does works out what it starts, changes and prints. A subcommand's is
	// called after its program's.
	does func(*call)

	compile  sync.Once
	flagRows map[string]flagRow
}

// style is a set of traits of a program's command line.
type style uint16

const (
	// ordered: flags end at the first operand, after those that skip counts.
	ordered style = 1 << iota
	// oneDash: -name is a long flag, and there are no clusters.
	oneDash
	// abbreviates: a long flag may be cut short.
	abbreviates
	// ownGlobals: flags before the subcommand mean nothing after it.
	ownGlobals
	// anyOrder: operands are tasks, each of which is run.
	anyOrder
	// runsScripts: "run NAME" and "NAME" are the same thing.
	runsScripts
	// remote: what it starts runs in a container or on another machine.
	remote
	// connects: and that machine or container was there before, with data of its own.
	connects
	// atExec: does also applies to a single exec, as no further exec will show it.
	atExec
	// quiet: it prints nothing.
	quiet
)

// arity is how a flag takes values.
type arity uint8

const (
	noValue arity = iota
	attachedValue
	oneValue
	twoValues
)

type flagRow struct {
	name  string
	arity arity
}

// The tables refer to code that refers to them, which sync.OnceValue would
// make an initialisation cycle.
var (
	indexPrograms  sync.Once
	programsByName map[string]*program
)

func tables() [][]program {
	return [][]program{
		builtinTable(), textTable(), fileTable(), launcherTable(), interpreterTable(),
		gitTable(), packageTable(), databaseTable(), cloudTable(), readerTable(), machineTable(),
	}
}

func findProgram(name string) *program {
	indexPrograms.Do(func() {
		programsByName = make(map[string]*program, 512)
		for _, table := range tables() {
			for i := range table {
				for name := range strings.FieldsSeq(table[i].names) {
					programsByName[name] = &table[i]
				}
			}
		}
	})
	return programsByName[name]
}

func (p *program) is(trait style) bool { return p != nil && p.style&trait != 0 }

func (p *program) sub(name string) *program {
	for i := range p.subs {
		if listed(p.subs[i].names, name) {
			return &p.subs[i]
		}
	}
	return nil
}

func (p *program) flag(spelling string) (flagRow, bool) {
	p.compile.Do(p.compileFlags)
	row, ok := p.flagRows[spelling]
	if ok || !p.is(abbreviates) || len(spelling) < len("--ab") {
		return row, ok
	}
	for full, candidate := range p.flagRows {
		if strings.HasPrefix(full, spelling) {
			if ok && candidate != row {
				return flagRow{}, false
			}
			row, ok = candidate, true
		}
	}
	return row, ok
}

func (p *program) compileFlags() {
	p.flagRows = map[string]flagRow{}
	for entry := range strings.FieldsSeq(p.flags) {
		spellings := strings.TrimRight(entry, "=?")
		row := flagRow{name: spellings[strings.LastIndexByte(spellings, '|')+1:]}
		switch entry[len(spellings):] {
		case "?":
			row.arity = attachedValue
		case "=":
			row.arity = oneValue
		case "==":
			row.arity = twoValues
		}
		for spelling := range strings.SplitSeq(spellings, "|") {
			p.flagRows[spelling] = row
		}
	}
}

// bareName returns the name that rules know a program by.
func bareName(path string) string {
	name := path[strings.LastIndexByte(path, '/')+1:]
	if !known(name) {
		return ""
	}
	if at := strings.IndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	name = strings.TrimSuffix(name, ".exe")
	if stem := strings.TrimRight(name, "0123456789."); stem != name && listed("python pypy pip perl ruby php", stem) {
		return stem
	}
	switch {
	case strings.HasPrefix(name, "mkfs."):
		return "mkfs"
	case strings.HasPrefix(name, "newfs_"):
		return "newfs"
	case name == "nodejs":
		return "node"
	case name == "sequelize-cli":
		return "sequelize"
	case strings.HasPrefix(name, "typeorm-ts-node-"):
		return "typeorm"
	}
	return name
}
