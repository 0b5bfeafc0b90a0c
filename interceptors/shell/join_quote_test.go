package shell

import (
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

func TestJoinsShortCutQuotesAsTheLibraryDoes(t *testing.T) {
	for first := byte(1); first != 0; first++ {
		for second := byte(1); second != 0; second++ {
			word := string([]byte{first, 'a', second})
			if want, _ := syntax.Quote(word, syntax.LangBash); Join([]string{word}) != want {
				t.Fatalf("%q: %s, want %s", word, Join([]string{word}), want)
			}
		}
	}
}
