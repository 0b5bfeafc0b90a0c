// Package prose reads an instruction file as sentences, in English and Chinese,
// and says what each one forbids or asks for.
package prose

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Words is a list of lower-case phrases with | between them. An English phrase
// matches whole words, unless it ends in *. Being constants, such lists cost a
// hook call nothing.
type Words string

// Find returns where the earliest phrase stands in text, or -1, -1. Of two that
// start together, the longer wins.
func (w Words) Find(text string) (start, end int) {
	start, end = -1, -1
	for phrase := range strings.SplitSeq(string(w), "|") {
		phrase, open := strings.CutSuffix(phrase, "*")
		if at := findPhrase(text, phrase, open); at >= 0 && (start < 0 || at < start || at == start && at+len(phrase) > end) {
			start, end = at, at+len(phrase)
		}
	}
	return start, end
}

func findPhrase(text, phrase string, open bool) int {
	for from := 0; ; from++ {
		at := strings.Index(text[from:], phrase)
		if at < 0 {
			return -1
		}
		from += at
		if !joined(text, from) && (open || !joined(text, from+len(phrase))) {
			return from
		}
	}
}

// joined reports whether an offset lies within a word.
func joined(text string, at int) bool {
	return at > 0 && at < len(text) && isAlnum(text[at-1]) && isAlnum(text[at])
}

func isAlnum(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9'
}

// In reports whether text holds one of the phrases.
func (w Words) In(text string) bool {
	start, _ := w.Find(text)
	return start >= 0
}

// Starts reports whether text begins with one of the phrases.
func (w Words) Starts(text string) bool {
	const longestPhrase = 40
	text = strings.TrimSpace(text)
	start, _ := w.Find(text[:min(len(text), longestPhrase)])
	return start == 0
}

// Has reports whether word is one of the phrases.
func (w Words) Has(word string) bool {
	for phrase := range strings.SplitSeq(string(w), "|") {
		if phrase == word {
			return true
		}
	}
	return false
}

// Strip returns the letters and digits that are left once the phrases are gone.
func (w Words) Strip(text string) string {
	for start, end := w.Find(text); start >= 0; start, end = w.Find(text) {
		text = text[:start] + " " + text[end:]
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != markRune
	}), " ")
}

// Pattern is a regular expression that is compiled when it is first used.
type Pattern string

var compiled sync.Map

// Regexp returns the compiled form.
func (p Pattern) Regexp() *regexp.Regexp {
	re, ok := compiled.Load(p)
	if !ok {
		// A pattern may quote a file's name, which need not be UTF-8. Matching reads each bad byte as U+FFFD too.
		re, _ = compiled.LoadOrStore(p, regexp.MustCompile(string([]rune(p))))
	}
	return re.(*regexp.Regexp)
}

// In reports whether the expression matches in text.
func (p Pattern) In(text string) bool { return p.Regexp().MatchString(text) }

// Groups returns the first match and its groups, or nil.
func (p Pattern) Groups(text string) []string { return p.Regexp().FindStringSubmatch(text) }

func isHan(r rune) bool { return r >= 0x2E80 && unicode.Is(unicode.Han, r) }

// Fold turns CJK and typographic punctuation into ASCII.
func Fold(text string) string { return strings.Map(foldRune, text) }

func foldRune(r rune) rune {
	switch r {
	case '。':
		return '.'
	case '、':
		return ','
	case '“', '”', '「', '」':
		return '"'
	case '‘', '’':
		return '\''
	case '【':
		return '['
	case '】':
		return ']'
	case '\u3000', '\u00a0', '\t':
		return ' '
	}
	if r >= '！' && r <= '～' {
		return r - '！' + '!'
	}
	return r
}

// Keywords returns the words that tell one text's subject from another's. For
// Chinese, which has no spaces, they are the pairs of neighbouring characters.
func Keywords(text string) map[string]bool {
	const common Words = "the|and|for|not|use|uses|run|never|don|always|must|this|that|with|are|from|only|you|any|all|its|instead|" +
		"file|files|src|should|here|them|不要|禁止|使用|必须|文件|运行"
	found := map[string]bool{}
	var previous rune
	for _, r := range text {
		if pair := string([]rune{previous, r}); isHan(previous) && isHan(r) && !common.Has(pair) {
			found[pair] = true
		}
		previous = r
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r > unicode.MaxASCII || !isAlnum(byte(r)) }) {
		if (len(word) > 2 || word == "uv" || word == "rm") && !common.Has(word) {
			found[strings.TrimSuffix(word, "s")] = true
		}
	}
	return found
}

// Overlap counts the keywords of a text that are among those of a subject.
func Overlap(subject map[string]bool, text string) int {
	n := 0
	for word := range Keywords(text) {
		if subject[word] {
			n++
		}
	}
	return n
}
