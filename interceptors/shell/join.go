package shell

import (
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// Join returns the line that bash would split into argv, quoting only the
// words that need it.
func Join(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		// Quote would also wrap --flag=value and keywords, which only matter first.
		switch kinds := kindsOf(word); {
		case i > 0 && kinds == plainByte:
			words[i] = word
		case kinds&quotedByte != 0 && kinds&otherByte == 0:
			// What Quote would return. A sandbox's arguments hold many kilobytes of this, and are joined at every exec.
			words[i] = "'" + word + "'"
		default:
			// It fails only on a NUL, which no argv can hold.
			words[i], _ = syntax.Quote(word, syntax.LangBash)
		}
	}
	return strings.Join(words, " ")
}

// The kinds of byte. Single quotes are needed and enough for a quotedByte, and do no harm to a neutralByte.
const (
	plainByte = 1 << iota
	quotedByte
	neutralByte
	otherByte
)

const (
	plainCharacters   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=+./:,@%"
	quotedCharacters  = " \"$&()*;<>?[\\`{|~#"
	neutralCharacters = "]}!^"
)

var byteKinds = sync.OnceValue(func() *[256]uint8 {
	var kinds [256]uint8
	for i := range kinds {
		kinds[i] = otherByte
	}
	for kind, characters := range map[uint8]string{plainByte: plainCharacters, quotedByte: quotedCharacters, neutralByte: neutralCharacters} {
		for _, c := range []byte(characters) {
			kinds[c] = kind
		}
	}
	return &kinds
})

func kindsOf(word string) (kinds uint8) {
	table := byteKinds()
	for i := range len(word) {
		kinds |= table[word[i]]
	}
	return kinds
}

// Quote makes one word of text for any POSIX shell. [Join] reads better, but may
// use quoting that only bash knows.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
