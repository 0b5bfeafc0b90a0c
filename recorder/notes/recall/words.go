package recall

import (
	"strings"
	"unicode"
)

// Chinese and Japanese have no spaces, and SQLite's tokeniser would take a whole
// clause for one word. So a run of such characters is indexed as each character
// and each pair, and looked for by its pairs.

func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// runs splits text into words, and runs of unspaced characters.
func runs(text string) [][]rune {
	var all [][]rune
	inRun := false
	for _, r := range strings.ToLower(text) {
		switch last := len(all) - 1; {
		case !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
			inRun = false
		case inRun && unspaced(r) == unspaced(all[last][0]):
			all[last] = append(all[last], r)
		default:
			all, inRun = append(all, []rune{r}), true
		}
	}
	return all
}

func pairs(run []rune) []string {
	var all []string
	for i := 1; i < len(run); i++ {
		all = append(all, string(run[i-1:i+1]))
	}
	return all
}

// indexText returns text as SQLite should tokenise it.
func indexText(text string) string {
	var words []string
	for _, run := range runs(text) {
		if unspaced(run[0]) {
			words = append(append(words, strings.Split(string(run), "")...), pairs(run)...)
		} else {
			words = append(words, string(run))
		}
	}
	return strings.Join(words, " ")
}

// filler is what a question has around its subject.
const filler = " a an and are as at be by did do does for from how i in is it of on or that the this to was we were " +
	"what when where which why with "

func queryTerms(query string) []string {
	var terms, fillers []string
	for _, run := range runs(query) {
		switch word := string(run); {
		case unspaced(run[0]) && len(run) > 1:
			terms = append(terms, pairs(run)...)
		case strings.Contains(filler, " "+word+" "):
			fillers = append(fillers, word)
		default:
			terms = append(terms, word)
		}
	}
	if len(terms) == 0 {
		return fillers
	}
	return terms
}

// anyOf returns the FTS5 query. Terms hold only letters and digits, and quotes
// keep a word such as NOT from being an operator.
func anyOf(terms []string) string { return `"` + strings.Join(terms, `" OR "`) + `"` }

// termsFound counts the terms that text holds, in any of the forms that SQLite's
// stemmer might take for them.
func termsFound(text string, terms []string) int {
	const longestEnding, shortestStem = 5, 3
	text = strings.ToLower(text)
	n := 0
	for _, term := range terms {
		stem := []rune(term)
		stem = stem[:min(len(stem), max(shortestStem, len(stem)-longestEnding))]
		if strings.Contains(text, term) {
			n += 2
		} else if strings.Contains(text, string(stem)) {
			n++
		}
	}
	return n
}
