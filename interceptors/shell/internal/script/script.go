// Package script finds the calls in a short Python, JavaScript, Ruby, Perl or
// PHP program that change files or start commands. It is no parser of those
// languages: it follows strings, lists and paths through assignments, and all
// else is unknown. Text in strings and comments is never taken for a call.
package script

import "strings"

// Language is the language of a program.
type Language uint8

// The languages.
const (
	Python Language = iota
	JavaScript
	Ruby
	Perl
	PHP
)

// Kind is what a call does.
type Kind uint8

// The kinds of call, with their Args.
const (
	Remove     Kind = iota // path
	RemoveTree             // path
	Write                  // path, text
	Append                 // path, text
	MakeDir                // path
	Move                   // from, to
	Copy                   // from, to
	Chdir                  // path
	Shell                  // command line
	Exec                   // argv
	SQL                    // statements
	Eval                   // code
)

// Call is one call. Args is never empty.
type Call struct {
	Kind Kind
	Args []string
	// Dir is where a command is started, if the call says.
	Dir string

	// written is set once a method of the opened file has been called.
	written bool
}

// World is what a program can ask about its surroundings.
type World struct {
	// Unknown and Downloaded are put in place of text that is not known.
	Unknown, Downloaded string
	Dir, TempDir        string
	Getenv              func(name string) string
	Glob                func(pattern string) []string
}

const (
	maxDepth   = 64
	maxChoices = 256
	maxText    = 64 << 10
	// maxBuilt bounds all the text that one program's expressions build.
	maxBuilt = 8 << 20
)

// value is what an expression gives.
type value struct {
	// choices holds the strings that it may be: several for a loop's variable.
	choices []string
	// items is set for a list, and keywords for an object.
	items    []value
	keywords map[string]value
	// name is the dotted name of what is not a string, such as "os.path".
	name string
	// opened holds the indexes of the Write calls that a file object stands for.
	opened []int
}

type evaluator struct {
	World
	language     Language
	tokens       []token
	variables    map[string]value
	calls        []Call
	depth, built int
	inMemory     bool
}

// Calls returns the calls in code, in the order that they are written.
func Calls(language Language, code string, world World) []Call {
	r := &evaluator{World: world, language: language, tokens: tokenize(language, code), variables: map[string]value{}}
	r.inMemory = strings.Contains(code, ":memory:")
	r.sequence("")
	return r.calls
}
