// Package process reads what a session needs from a process: its name, the
// command line that it runs, and whose descendant it is.
package process

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"guard/interceptors/files"
)

var shells = []string{"sh", "bash", "zsh", "dash", "ksh", "fish"}

// IsGuard reports whether path leads to guard's own executable. A name proves
// nothing: Ruby's file watcher is called guard too.
func IsGuard(path string) bool {
	self, _ := os.Executable()
	return files.Same(self, path)
}

// Name returns the program's name, without its folder or a login shell's dash.
func Name(argv []string) string {
	if len(argv) == 0 {
		return ""
	}
	return strings.TrimPrefix(filepath.Base(argv[0]), "-")
}

// IsShell reports whether argv starts a shell.
func IsShell(argv []string) bool { return slices.Contains(shells, Name(argv)) }

// ShellText returns the text of sh -c TEXT.
func ShellText(argv []string) (string, bool) {
	if !IsShell(argv) {
		return "", false
	}
	command := false
	for i := 1; i < len(argv); i++ {
		switch arg := argv[i]; {
		case arg == "-o" || arg == "+o" || arg == "-O" || arg == "+O" || arg == "--rcfile" || arg == "--init-file":
			i++
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+"):
			command = command || strings.Contains(arg, "c")
			if strings.HasSuffix(arg, "o") {
				i++
			}
		default:
			return arg, command
		}
	}
	return "", false
}

// ReadsCommands reports whether argv is a shell that takes its commands from
// standard input, so that each of its children is a command of the agent's.
func ReadsCommands(argv []string) bool {
	return IsShell(argv) && !slices.ContainsFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
}

// Operands returns the arguments that are not options.
func Operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
}

// RunsLine reports whether an argv holds a command line, and not merely as the
// middle of a word. Agents wrap the line in quotes of their own, so quoting is
// left out of the comparison.
func RunsLine(argv []string, line string) bool {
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
