// Package content compares a file's text before and after a change.
package content

import (
	"os"
	"regexp"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/lazy"
	"guard/interceptors/shell"
)

// maxRead is the largest file whose text is judged.
const maxRead = 8 << 20

// Read returns "" for a file that is absent, and false for one that is not
// to be read: a pipe would hang, and a huge file is not source.
func Read(path string) (string, bool) {
	info, err := os.Stat(path)
	if err != nil {
		return "", true
	}
	if !info.Mode().IsRegular() || info.Size() > maxRead {
		return "", false
	}
	text, err := files.Read(path)
	return string(text), err == nil
}

var substitution = lazy.Regexp(`\bs/((?:[^/\\]|\\.)*)/((?:[^/\\]|\\.)*)/|\bs\|([^|]*)\|([^|]*)\|`)

// Substitutions returns what a sed or perl command looks for and what it puts
// there, a line each. That shows what it is for where its result cannot be
// worked out.
func Substitutions(cmd *shell.Command) (sought, put string) {
	if cmd == nil || cmd.Program != "sed" && cmd.Program != "perl" {
		return "", ""
	}
	plain := strings.NewReplacer(`\1`, "it", `$1`, "it", `&`, "it", `\b`, "", `\`, "")
	for _, arg := range cmd.Args {
		for _, parts := range substitution().FindAllStringSubmatch(arg.Text, -1) {
			sought += plain.Replace(parts[1]+parts[3]) + "\n"
			put += plain.Replace(parts[2]+parts[4]) + "\n"
		}
	}
	return sought, put
}

// OnlyIn returns the matching lines that text has and other lacks. A line that
// was only moved or formatted is in both.
func OnlyIn(text, other string, pattern *regexp.Regexp, label string) []string {
	if pattern == nil {
		return nil
	}
	matches := func(line string) bool { return pattern.MatchString(strings.TrimRight(line, "\r\n")) }
	spare := map[string]int{}
	for line := range strings.Lines(other) {
		if matches(line) {
			spare[unformatted(line)]++
		}
	}
	var found []string
	for line := range strings.Lines(text) {
		if !matches(line) {
			continue
		}
		bare := unformatted(line)
		if spare[bare]--; spare[bare] < 0 {
			found = append(found, label+interceptors.Shorten(strings.TrimSpace(line)))
		}
	}
	return found
}

// unformatted drops the characters that formatters add, remove and swap.
func unformatted(line string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\r\n'\";,", r) {
			return -1
		}
		return r
	}, line)
}
