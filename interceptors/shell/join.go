package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Join returns the line that bash would split into argv, quoting only the
// words that need it.
func Join(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		// Quote would also wrap --flag=value and keywords, which only matter first.
		if i > 0 && word != "" && strings.Trim(word, plainCharacters) == "" {
			words[i] = word
			continue
		}
		// It fails only on a NUL, which no argv can hold.
		words[i], _ = syntax.Quote(word, syntax.LangBash)
	}
	return strings.Join(words, " ")
}

const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=+./:,@%"

// Quote makes one word of text for any POSIX shell. [Join] reads better, but may
// use quoting that only bash knows.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
