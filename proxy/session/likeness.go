package session

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mattn/go-shellwords"

	"guard/interceptors"
)

// carries reports whether an argv holds a command line, and not merely as the
// middle of a word. Agents wrap the line in quotes of their own, so quoting is
// left out of the comparison.
func carries(argv []string, line string) bool {
	if len(argv) < 2 {
		return false
	}
	text, want := unquoted(strings.Join(argv[1:], " ")), unquoted(line)
	for from := 0; want != ""; from++ {
		i := strings.Index(text[from:], want)
		if i < 0 {
			break
		}
		from += i
		if !inWord(text, from) && !inWord(text, from+len(want)) {
			return true
		}
	}
	return false
}

// unquoted drops quotes and backslashes, and leaves one space for each run of blanks.
func unquoted(text string) string {
	text = strings.Map(func(r rune) rune {
		if r == '\'' || r == '"' || r == '\\' {
			return -1
		}
		return r
	}, text)
	return strings.Join(strings.Fields(text), " ")
}

// inWord reports whether a cut before text[i] would split a name.
func inWord(text string, i int) bool {
	named := func(b byte) bool {
		return b > unicode.MaxASCII || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)) || strings.IndexByte("-_./", b) >= 0
	}
	return i > 0 && i < len(text) && named(text[i-1]) && named(text[i])
}

// strays reports whether an exec is plainly another deed than the command that
// was agreed to: the same program, aimed at something that the question did not
// show. A yes to "git push -f origin topic && ./release" does not reach the
// script's push to main. In doubt it is the same deed, since one yes must do.
func strays(agreed interceptors.Match, action interceptors.Action) bool {
	if len(action.Argv) == 0 || len(agreed.Targets) > 0 || strings.ContainsAny(agreed.Subject, "$`*?[{~<>|…\\\n") {
		return false
	}
	words, err := shellwords.Parse(agreed.Subject)
	at := slices.IndexFunc(words, func(word string) bool { return filepath.Base(word) == programName(action.Argv) })
	if err != nil || at < 0 {
		return false
	}
	shown := operands(words[at+1:])
	if holdsAll(words, operands(action.Argv[1:])) {
		return false
	}
	// What the agreed command starts is its own work, as when a wrapper adds arguments.
	for p := action.Caller; p != nil; p = p.Parent {
		named := slices.ContainsFunc(p.Argv, func(arg string) bool { return filepath.Base(arg) == programName(action.Argv) })
		if named && holdsAll(p.Argv, shown) {
			return false
		}
	}
	return true
}

func operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
}

func holdsAll(words, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(words, word) })
}
