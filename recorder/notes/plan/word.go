package plan

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"guard/recorder/notes/document"
)

var (
	passWords = []string{"pass", "passed", "passes", "通过", "已通过", "✅"}
	openWords = []string{
		"pending", "fail", "failed", "fails", "failing", "todo", "skipped", "blocked", "tbd", "untested", "not",
		"except", "but", "partly", "partial",
		"未", "待", "不通过", "失败", "部分", "但", "❌", "?", "？",
	}
	// hedges take back a pass that they follow.
	hedges = []string{"if", "once", "unless", "until", "only", "waiting", "没", "仅", "除"}
	// harmless phrases hold an open word or a hedge, and deny it.
	harmless = []string{" 0 fail", "not a problem", "无失败", "没有失败", "没问题", "没有问题", "未发现", "删除"}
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
	for _, phrase := range harmless {
		value = strings.ReplaceAll(value, phrase, " ")
	}
	return startsWith(value, passWords) && !mentions(value, openWords) && !mentions(value, hedges) && !fallsShort(value)
}

// fallsShort is true of "passed 3/5".
func fallsShort(word string) bool {
	var passed, all int
	count := strings.TrimLeftFunc(strings.Replace(word, " of ", "/", 1), func(r rune) bool { return !unicode.IsDigit(r) })
	_, err := fmt.Sscanf(count, "%d/%d", &passed, &all)
	return err == nil && passed < all && strings.Count(word, "/") <= 1 && !strings.Contains(word, " on ")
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
