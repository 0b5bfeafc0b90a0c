// Package argv reads another program's arguments far enough to find its
// subcommand and a few flags, without knowing all of them.
package argv

import (
	"slices"
	"strings"
)

// Grammar names the flags that take values, each list separated by spaces. Any
// other flag is taken to stand alone.
type Grammar struct {
	Valued string
	// Optional flags take the next word unless it is a flag, and Variadic ones
	// take all the words up to the next flag.
	Optional string
	Variadic string
}

// Arg is a flag with its value, or an operand, whose Flag is "".
type Arg struct {
	Flag  string
	Value string
	// Start and End bound its words in the arguments.
	Start, End int
	// Literal is set on the operands that follow "--".
	Literal bool
}

// Args is a parsed argument list.
type Args []Arg

// Listed reports whether word is in a list separated by spaces.
func Listed(list, word string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

// Parse splits words into flags and operands.
func (g Grammar) Parse(words []string) Args {
	var args Args
	literal := false
	for at := 0; at < len(words); {
		arg := Arg{Value: words[at], Start: at, End: at + 1, Literal: literal}
		switch {
		case literal || !isFlag(words[at]):
		case words[at] == "--":
			arg.Flag, arg.Value, literal = "--", "", true
		default:
			arg = g.flag(words, at)
		}
		args, at = append(args, arg), arg.End
	}
	return args
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

func (g Grammar) flag(words []string, at int) Arg {
	word := words[at]
	arg := Arg{Flag: word, Start: at, End: at + 1}
	if short := word[:2]; len(word) > 2 && (Listed(g.Valued, short) || Listed(g.Variadic, short)) {
		arg.Flag, arg.Value = short, strings.TrimPrefix(word[2:], "=")
		return arg
	}
	if name, value, ok := strings.Cut(word, "="); ok {
		arg.Flag, arg.Value = name, value
		return arg
	}
	variadic := Listed(g.Variadic, word)
	if arg.End < len(words) && (Listed(g.Valued, word) || (variadic || Listed(g.Optional, word)) && !isFlag(words[arg.End])) {
		arg.Value = words[arg.End]
		arg.End++
	}
	for variadic && arg.End < len(words) && !isFlag(words[arg.End]) {
		arg.End++
	}
	return arg
}

// All returns each use of the listed flags.
func (args Args) All(flags string) Args {
	return slices.DeleteFunc(slices.Clone(args), func(a Arg) bool { return !Listed(flags, a.Flag) })
}

// Last returns the last use of any of the listed flags, or the zero Arg.
func (args Args) Last(flags string) Arg {
	for _, arg := range slices.Backward(args) {
		if Listed(flags, arg.Flag) {
			return arg
		}
	}
	return Arg{}
}

// Has reports whether any of the listed flags is given.
func (args Args) Has(flags string) bool { return args.Last(flags).Flag != "" }

// Operand returns the operand with this index, before any "--", or the zero Arg.
func (args Args) Operand(index int) Arg {
	for _, arg := range args {
		if arg.Flag == "" && !arg.Literal {
			if index == 0 {
				return arg
			}
			index--
		}
	}
	return Arg{}
}

// Runs reports whether the subcommand is surely one of those listed. A word
// that follows a flag with no value may be the value of one that the grammar
// lacks, and to take it for a subcommand could leave an agent unguarded.
func (args Args) Runs(commands string) bool {
	command := args.Operand(0)
	for _, arg := range args {
		if arg.End == command.Start && arg.Value == "" {
			return false
		}
	}
	return Listed(commands, command.Value)
}

// Without returns the words of all but the listed flags.
func (args Args) Without(words []string, flags string) []string {
	var kept []string
	for _, arg := range args {
		if !Listed(flags, arg.Flag) {
			kept = append(kept, words[arg.Start:arg.End]...)
		}
	}
	return kept
}
