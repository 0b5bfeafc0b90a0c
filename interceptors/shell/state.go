package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// shell is the state of one shell process.
type shell struct {
	*analysis

	// source is the text that the running statements were parsed from.
	source string
	via    *Command
	remote bool
	// connection is the ssh or exec that leads to a remote shell whose files outlast it.
	connection *Command
	// zsh is set where words are read as zsh reads them.
	zsh, extendedGlob bool
	// mounts holds what a container shares with this machine.
	mounts []mount

	// dir may hold marks. stranded is where the shell stays if the last cd,
	// to a folder that is not there, fails.
	dir, stranded string
	dirStack      []string

	variables map[string]variable
	functions map[string]*function
	// params holds $0 and the positional parameters.
	params []Word
	// locals holds what the running function's variables were outside it.
	locals *[]saved
	traps  []string
	// unsure is set once unknown text may have set any variable.
	unsure bool

	errExit, noUnset, globStar, dotGlob, nullGlob bool

	// stdin and stdout are nil for the terminal.
	stdin  *input
	stdout *strings.Builder
	// silenced is set where stdout is nil because it goes nowhere.
	silenced bool

	flow flow
}

// flow says whether the statements now being read would be reached. Those that
// would not are still reported, in case guard's view of the world is out of
// date, but nothing is concluded from the variables that are empty in them.
type flow uint8

const (
	reached flow = iota
	leftLoop
	returned
	exited
)

// status is how a command ends. In this order, min is "and" and max is "or".
type status int8

const (
	fails status = iota - 1
	either
	succeeds
)

func statusOf(ok bool) status {
	if ok {
		return succeeds
	}
	return fails
}

func (st status) not() status { return -st }

// input is what is left to read on a descriptor.
type input struct {
	text string
	from []origin
}

type variable struct {
	expand.Variable
	swept bool
}

type saved struct {
	name  string
	value variable
	had   bool
}

type function struct {
	body    *syntax.Stmt
	source  string
	running bool
}

// fork returns a subshell.
func (s *shell) fork() *shell {
	// Copying many variables is work too.
	s.steps += (len(s.variables) + len(s.functions) + len(s.dirStack)) / 8
	sub := *s
	sub.variables, sub.functions = maps.Clone(s.variables), maps.Clone(s.functions)
	sub.dirStack, sub.traps = slices.Clone(s.dirStack), nil
	return &sub
}

// seesExecs reports whether one exec is being read, and whatever it starts will be seen in its turn.
func (s *shell) seesExecs() bool { return s.oneExec && s.connection == nil }

// merge takes on the state after one of several branches.
func (s *shell) merge(branches ...*shell) {
	for _, branch := range branches {
		s.traps = append(s.traps, branch.traps...)
	}
	live := slices.DeleteFunc(slices.Clone(branches), func(b *shell) bool { return b.flow != reached })
	if len(live) == 0 {
		live = branches[:1]
	}
	traps := s.traps
	*s = *live[0]
	s.traps = traps
	for _, other := range live[1:] {
		if other.dir != s.dir {
			s.dir = commonFolder(s.dir, other.dir)
		}
		for name, theirs := range other.variables {
			if ours := s.lookUp(name); ours.String() == "" {
				s.store(name, theirs)
			} else if text := theirs.String(); text != "" && text != ours.String() {
				s.assign(name, commonFolder(ours.String(), text))
			}
		}
		for name, f := range other.functions {
			s.define(name, f)
		}
	}
}

// commonFolder returns a value that stands for either of two.
func commonFolder(a, b string) string {
	end := 0
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			end = i + 1
		}
	}
	return a[:end] + derived(a+b)
}

func (s *shell) define(name string, f *function) {
	if s.functions == nil {
		s.functions = map[string]*function{}
	}
	s.functions[name] = f
}

func (s *shell) print(text string) {
	if s.stdout != nil {
		s.spend(len(text))
		s.stdout.WriteString(text)
	}
}

// capture runs a subshell and returns what it prints.
func (s *shell) capture(statements ...*syntax.Stmt) input {
	sub := s.fork()
	sub.stdout = &strings.Builder{}
	sub.runToEnd(statements...)
	return input{sub.stdout.String(), s.carried[sub.stdout]}
}

// runToEnd runs statements as all that is left for this shell to do.
func (s *shell) runToEnd(statements ...*syntax.Stmt) {
	s.statements(statements)
	s.finish()
}

// runScript is runToEnd for text.
func (s *shell) runScript(text string) {
	s.runText(text)
	s.finish()
}

// finish runs the traps, with the variables as they are at the end.
func (s *shell) finish() {
	if s.traps == nil {
		return
	}
	s.enter()
	defer s.leave()
	traps := s.traps
	s.traps = nil
	for _, text := range traps {
		s.fork().runScript(text)
	}
}
