package request

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// openings is how a correction begins. One that ends in a comma must stand alone, before any mark
// or at the end: "no, revert that" corrects, and "no need to push" does not.
var openings = [...]struct {
	sort  opening
	words string
}{
	{preface, "no,|nope|no no|wait,|stop,|wrong,|again,|that's wrong|that's not right|this is wrong|not like that|" +
		"i told you already|i told you to|i told you|i already told you|i already said|i said|as i said|i meant|" +
		"不,|不对|不是,|不是这样|错了|停,|等等,|我说过了|我说过|我都说了|我说的是|说了多少次|跟你说过"},
	{demand, "don't|do not|never|stop|you should have|you shouldn't|不要|别再|别用|不许"},
	{complaint, "revert|undo|roll back|you forgot|you missed|you didn't|you broke|you still|why did you|why are you|i didn't|" +
		"that's not|this is not|not what|that didn't|that doesn't|it didn't|it doesn't|didn't work|doesn't work|" +
		"still|it still|it's still|same error|same issue|撤销|回滚|改回|你忘了|你漏了|你没|你怎么|你为什么|不是让你|还是不|还是报错|还是有|不行,"},
}

// opening says what the words at the start of a correction are.
type opening int

const (
	// preface comes before the point.
	preface opening = iota + 1
	// demand is part of the point.
	demand
	// complaint is about this piece of work, and teaches nothing for the next.
	complaint
)

// Correction reports whether a prompt opens by correcting the agent. lesson is what the
// person wants done from now on, in their words, and "" where they only complain.
func Correction(prompt string) (lesson string, corrects bool) {
	text, _, _ := strings.Cut(OwnWords(prompt), "\n")
	text = strings.NewReplacer("’", "'", "\u00a0", " ").Replace(text)
	for {
		text = strings.TrimLeftFunc(text, isPause)
		text = strings.TrimSpace(text[prefixLength(text, "please"):])
		sort, length := opensWith(text)
		switch {
		case sort == preface:
			text, corrects = text[length:], true
		case sort == complaint, sort == 0 && !corrects:
			return "", sort != 0
		default:
			return text, true
		}
	}
}

// opensWith returns the longest opening that text has.
func opensWith(text string) (sort opening, length int) {
	// These two start a request as often as a correction.
	if prefixLength(text, "don't forget")+prefixLength(text, "never mind")+prefixLength(text, "不要忘") > 0 {
		return 0, 0
	}
	for _, row := range openings {
		for words := range strings.SplitSeq(row.words, "|") {
			if n := prefixLength(text, words); n > length {
				sort, length = row.sort, n
			}
		}
	}
	return sort, length
}

// prefixLength returns how many bytes of text are these whole words, or 0. An apostrophe may be left out.
func prefixLength(text, words string) int {
	bare, alone := strings.CutSuffix(words, ",")
	for _, spelling := range []string{bare, strings.ReplaceAll(bare, "'", "")} {
		if len(text) < len(spelling) || !strings.EqualFold(text[:len(spelling)], spelling) {
			continue
		}
		rest := text[len(spelling):]
		next, _ := utf8.DecodeRuneInString(rest)
		mark, _ := utf8.DecodeRuneInString(strings.TrimLeft(rest, " "))
		whole := rest == "" || bare[0] > unicode.MaxASCII || next != '-' && isPause(next)
		if whole && (!alone || strings.TrimSpace(rest) == "" || isPause(mark)) {
			return len(spelling)
		}
	}
	return 0
}

func isPause(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune(",.!:;-–—…，。！：；、", r)
}
