package shell

import (
	"fmt"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"guard/interceptors/environ"
	"guard/interceptors/lists"
)

// analysis is what all the shells of one line share.
type analysis struct {
	in       Context
	commands []*Command
	files    overlay

	// eager is set where listings are worked out rather than deferred, and
	// needsEager once something has depended on a deferred one.
	eager, needsEager bool
	// oneExec is set for AnalyzeExec.
	oneExec bool
	// opaque is set once a program has run that may have made any file.
	opaque bool
	// found holds the files that a test such as [ -f .env ] has found on disk.
	found []string

	steps, walked, depth, bytes int
	// sweeps counts globs and listings, and empties the empty variables read.
	// Their growth tells what an expansion drew on.
	sweeps, empties int
	// temporaries counts the names made up for mktemp and <(…).
	temporaries int
	// carried holds the files whose text has gone into each pipe or substitution,
	// and lastSubstituted the one in the word that is being expanded.
	carried         map[*strings.Builder][]origin
	lastSubstituted *origin
}

// Analyze returns the commands that line would run, in order. Every branch
// counts as taken. The error is a [*SyntaxError] or a [*LimitError].
func Analyze(line string, in Context) (commands []*Command, err error) {
	defer func() {
		// A fault here must stop one line, not the session.
		if fault := recover(); fault != nil {
			commands, err = nil, &SyntaxError{fmt.Errorf("the analysis failed: %v", fault)}
		}
	}()
	return analyze(line, in)
}

// abort carries an error up through the interpreter and the expander.
type abort struct{ err error }

// recoverAbort, deferred, turns an abort back into its error.
func recoverAbort(err *error) {
	switch fault := recover().(type) {
	case nil:
	case abort:
		*err = fault.err
	default:
		panic(fault)
	}
}

func analyze(line string, in Context) (commands []*Command, err error) {
	defer recoverAbort(&err)
	a := &analysis{in: in}
	a.run(line)
	if a.needsEager {
		a = &analysis{in: in, eager: true}
		a.run(line)
	}
	return a.commands, nil
}

func (a *analysis) run(line string) {
	login, _ := a.getenv("SHELL")
	s := &shell{analysis: a, dir: a.in.Dir, zsh: bareName(login) == "zsh"}
	s.runScript(line)
}

func limit(count, most int, what string) {
	if count > most {
		panic(abort{&LimitError{What: what, Limit: most}})
	}
}

func (a *analysis) step() {
	a.steps++
	limit(a.steps, maxSteps, "steps")
}

func (a *analysis) walk(files int) {
	a.walked += files
	limit(a.walked, maxWalked, "files walked")
}

// spend accounts for text that the analysis builds.
func (a *analysis) spend(bytes int) {
	a.bytes += bytes
	limit(a.bytes, maxValueBytes, "bytes of expanded text")
}

// enter goes one level deeper; the caller defers leave.
func (a *analysis) enter() {
	a.step()
	a.depth++
	limit(a.depth, maxNesting, "levels of nesting")
}

func (a *analysis) leave() { a.depth-- }

// need notes that the result depends on value.
func (a *analysis) need(value string) {
	a.needsEager = a.needsEager || strings.Contains(value, deferred)
}

// parsers holds those for bash, and those for zsh.
var parsers = [...]sync.Pool{
	{New: func() any { return syntax.NewParser() }},
	{New: func() any { return syntax.NewParser(syntax.Variant(syntax.LangZsh)) }},
}

func parseAs(text string, zsh bool) (*syntax.File, error) {
	pool := &parsers[0]
	if zsh {
		pool = &parsers[1]
	}
	parser := pool.Get().(*syntax.Parser)
	defer pool.Put(parser)
	return parser.Parse(strings.NewReader(text), "")
}

// parse reads text as bash or zsh or, failing that, as the other. It reports whether it took it for zsh.
func parse(text string, zsh bool) (*syntax.File, bool, error) {
	limit(len(text), maxLineBytes, "bytes")
	file, err := parseAs(text, zsh)
	if err == nil {
		return file, zsh, nil
	}
	if file, otherErr := parseAs(text, !zsh); otherErr == nil {
		return file, true, nil
	}
	return nil, zsh, err
}

// AnalyzeExec returns the one command that an exec of argv is. It sees through
// an interpreter that only starts a tool, as in node …/npm-cli.js and python -m;
// Via is then the interpreter. It reads no -c text and no script, and follows no
// launcher whose own exec will be seen: only one into a container or over ssh. It never returns nil.
func AnalyzeExec(argv []string, in Context) (command *Command) {
	a := &analysis{in: in, eager: true, oneExec: true}
	defer func() {
		// Past a limit the command stands with the effects found so far: the
		// rest will be seen as they happen.
		_ = recover()
		command = &Command{Dir: in.Dir}
		if len(a.commands) > 0 {
			command = a.commands[len(a.commands)-1]
		}
	}()
	s := &shell{analysis: a, dir: in.Dir}
	s.execute(lists.Map(argv, func(arg string) Word { return Word{Text: arg} }), Join(argv))
	return nil
}

// getenv looks a variable up in the environment that the line starts with.
func (a *analysis) getenv(name string) (string, bool) { return environ.Lookup(a.in.Env, name) }
