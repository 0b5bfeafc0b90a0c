package request

import (
	"iter"
	"path/filepath"
	"strings"
	"unicode"

	"guard/recorder/notes/prose"
)

// kinds are the words that make a name of a common word: "the legacy folder".
const kinds prose.Words = "folder|folders|directory|directories|dir|file|files|hook|hooks|script|目录|文件夹|文件|钩子|脚本"

func inName(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= '0' && b <= '9' || strings.IndexByte("./-~", b) >= 0
}

// standsAlone reports whether text[start:end] is no part of a longer word or name.
func standsAlone(text string, start, end int) bool {
	return (start == 0 || !inName(text[start-1]) || !inName(text[start])) && (endsName(text[end:]) || !inName(text[end-1]))
}

func endsName(rest string) bool {
	rest = strings.TrimLeft(rest, "./")
	return rest == "" || !inName(rest[0])
}

// occurrences yields where word starts and ends in text.
func occurrences(text, word string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for from := 0; word != ""; from++ {
			at := strings.Index(text[from:], word)
			if from += at; at < 0 || !yield(from, from+len(word)) {
				return
			}
		}
	}
}

func isQuoted(text string, at int) bool { return strings.Count(text[:at], "`")%2 == 1 }

// ofPath returns what the phrases say of a file or folder, by its name or the end of its path.
func ofPath(phrases []phrase, path string) stance {
	name := filepath.Base(path)
	common := !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) || unicode.IsUpper(r) })
	path, name = fold(path), fold(name)
	said := unsaid
	for _, p := range phrases {
		for start, end := range occurrences(p.text, name) {
			if p.names(path, start, end, common) {
				said = max(said, p.stanceBefore(end))
			}
		}
	}
	return said
}

// names reports whether the last part of path, found in the phrase, stands for that path.
func (p phrase) names(path string, start, end int, common bool) bool {
	length := end - start
	// Take in as much of the path as was written.
	for end-start < len(path) && start > 0 && p.text[start-1] == path[len(path)-1-(end-start)] {
		start--
	}
	for end-start > length && end-start < len(path) && path[len(path)-1-(end-start)] != '/' {
		start++
	}
	before := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(p.text[:start], "./"), "~/"), "@")
	after := p.text[end:]
	switch {
	case before != "" && inName(before[len(before)-1]), !endsName(after):
		return false
	case isQuoted(p.text, start):
		return strings.HasSuffix(before, "`") && strings.HasPrefix(strings.TrimPrefix(after, "/"), "`")
	case !common, end-start > length, len(before) < start, strings.HasPrefix(after, "/"):
		return true
	}
	return kinds.Starts(after) || p.stance == forbidden || kinds.Has(lastWord(before)) ||
		p.stance == removed && strings.TrimSpace(p.text) == p.text[start:end]
}

func lastWord(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, ' ')+1:]
}

// rest returns what follows a name, past any word for its kind.
func (p phrase) rest(end int) string {
	rest := strings.TrimLeft(p.text[end:], "/` ")
	if start, end := kinds.Find(rest); start == 0 {
		rest = strings.TrimSpace(rest[end:])
	}
	return rest
}

// stanceBefore returns the stance on a name that ends here. Chinese marks a place after it.
func (p phrase) stanceBefore(end int) stance {
	if prose.Words("里|中|内|下|的|'s").Starts(p.rest(end)) {
		return p.stance.asPlace()
	}
	return p.stance
}

// ofTopic returns what the phrases say of one of a rule's topics.
func ofTopic(phrases []phrase, topic string) stance {
	said := unsaid
	for _, p := range phrases {
		for start, end := range occurrences(p.text, topic) {
			if !standsAlone(p.text, start, end) || isQuoted(p.text, start) {
				continue
			}
			// "Remove the CI cache" removes no workflow.
			if rest, _, _ := strings.Cut(p.rest(end), ","); filler.Strip(rest) != "" {
				said = max(said, p.stance.asPlace())
			} else {
				said = max(said, p.stance)
			}
		}
	}
	return said
}
