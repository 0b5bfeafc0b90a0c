package shell

import (
	"strings"

	"guard/interceptors/lists"
)

// A value that is only partly known is a plain string with a mark, from
// Unicode's private use area, in place of each unknown part. It can so flow
// through variables, pipes, files and nested shells like any other text.
const (
	// unknown stands for text that only running something would tell.
	unknown = "\uf8f0"
	// downloaded stands for unknown text that came from the network.
	downloaded = "\uf8f1"
	// deferred stands for text that could be worked out, at a cost that is
	// paid only if a verdict turns out to depend on it.
	deferred = "\uf8f2"

	// markPrefix is the bytes that all marks start with.
	markPrefix = "\xef\xa3"
)

// firstMark returns the index of the first mark in value, or -1.
func firstMark(value string) int {
	if !strings.Contains(value, markPrefix) {
		return -1
	}
	return strings.IndexAny(value, unknown+downloaded+deferred)
}

func known(value string) bool { return firstMark(value) < 0 }

// readable replaces the marks in value for people.
func readable(value string) string {
	if known(value) {
		return value
	}
	for _, mark := range [...]string{unknown, downloaded, deferred} {
		value = strings.ReplaceAll(value, mark, "…")
	}
	return value
}

// derived returns the mark for text that is computed from value in some
// unknown way.
func derived(value string) string {
	if strings.Contains(value, downloaded) {
		return downloaded
	}
	return unknown
}

func newWord(value string) Word {
	if known(value) {
		return Word{Text: value}
	}
	return Word{Text: readable(value), Unknown: true, partial: value}
}

func newWords(values []string) []Word { return lists.Map(values, newWord) }

// wordsOr returns words or, where there are none, the one that a program takes instead.
func wordsOr(words []Word, fallback string) []Word {
	if len(words) == 0 {
		return []Word{{Text: fallback}}
	}
	return words
}

// value returns the word's text, with marks.
func (w Word) value() string {
	switch {
	case !w.Unknown:
		return w.Text
	case w.partial == "":
		return unknown
	}
	return w.partial
}

func values(words []Word) []string { return lists.Map(words, Word.value) }

func joinValues(words []Word) string { return strings.Join(values(words), " ") }

// listed reports whether word is among the space-separated words of list.
func listed(list, word string) bool {
	for from := 0; word != ""; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
		from = end
	}
	return false
}
