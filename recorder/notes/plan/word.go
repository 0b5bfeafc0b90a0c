package plan

import (
	"fmt"
	"strings"
	"unicode"

	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
)

const (
	passWords prose.Words = "pass|passed|passes|通过|已通过|✅"
	openWords prose.Words = "pending|fail|failed|fails|failing|todo|skipped|blocked|tbd|untested|not|except|but|partly|partial|" +
		"未|待|不通过|失败|部分|但|❌|?|？"
	statusWords = passWords + "|" + openWords
	// hedges take back a pass that they follow.
	hedges prose.Words = "if|once|unless|until|only|waiting|没|仅|除"
)

// harmless phrases hold an open word or a hedge, and deny it.
var harmless = []string{" 0 fail", "not a problem", "无失败", "没有失败", "没问题", "没有问题", "未发现", "删除"}

// passes reports whether a person's word is a plain pass. "pass on iOS,
// pending on Android" is not.
func passes(text string, box document.Box) bool {
	_, value, labelled := document.Label(strings.ReplaceAll(text, "`", ""))
	if strings.HasPrefix(text, "|") {
		row := strings.Trim(text, "| ")
		value, labelled = row[strings.LastIndexByte(row, '|')+1:], true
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
	return passWords.Starts(opening(value)) && !(openWords + "|" + hedges).In(strings.ToLower(value)) && !fallsShort(value)
}

// fallsShort is true of "passed 3/5".
func fallsShort(word string) bool {
	var passed, all int
	count := strings.TrimLeftFunc(strings.Replace(word, " of ", "/", 1), func(r rune) bool { return !unicode.IsDigit(r) })
	_, err := fmt.Sscanf(count, "%d/%d", &passed, &all)
	return err == nil && passed < all && strings.Count(word, "/") <= 1 && !strings.Contains(word, " on ")
}

func isStatus(text string) bool { return statusWords.Starts(opening(text)) }

func isBareStatus(code string) bool { return statusWords.Has(strings.ToLower(code)) }

func opening(text string) string { return strings.ToLower(strings.TrimLeft(text, " *_:：")) }
