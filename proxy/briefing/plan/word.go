package plan

import (
	"slices"
	"strings"

	"guard/proxy/briefing/internal/document"
)

var (
	passWords = []string{"pass", "passed", "passes", "通过", "已通过", "✅"}
	openWords = []string{
		"pending", "fail", "failed", "fails", "failing", "todo", "skipped", "blocked", "tbd", "untested", "not", "except", "but", "partly", "partial",
		"未", "待", "不通过", "失败", "部分", "但", "❌", "?", "？",
	}
)

// passes reports whether a person's word is a plain pass. "pass on iOS,
// pending on Android" is not.
func passes(text string, box document.Box) bool {
	_, value, labelled := document.Label(strings.ReplaceAll(text, "`", ""))
	if strings.HasPrefix(text, "|") {
		row := strings.Trim(text, "| ")
		value, labelled = row[strings.LastIndexByte(row, '|')+1:], true
	}
	if !labelled {
		value = text
	}
	switch {
	case box == document.Unticked:
		return false
	case !labelled:
		return box == document.Ticked
	}
	return startsWith(value, passWords) && !mentions(strings.ReplaceAll(value, " 0 fail", " "), openWords)
}

func isStatus(text string) bool { return startsWith(text, passWords) || startsWith(text, openWords) }

func isBareStatus(code string) bool {
	code = strings.ToLower(code)
	return slices.Contains(passWords, code) || slices.Contains(openWords, code)
}

func startsWith(text string, words []string) bool {
	text = strings.ToLower(strings.TrimLeft(text, " *_:："))
	return slices.ContainsFunc(words, func(word string) bool {
		rest, ok := strings.CutPrefix(text, word)
		return ok && (!isLatin(rune(word[0])) || rest == "" || !isLatin(rune(rest[0])))
	})
}

func mentions(text string, words []string) bool {
	latin := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isLatin(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(latin, word) || !isLatin(rune(word[0])) && strings.Contains(text, word)
	})
}

func isLatin(r rune) bool { return r >= 'a' && r <= 'z' }
