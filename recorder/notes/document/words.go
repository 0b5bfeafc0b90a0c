package document

import (
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"guard/interceptors/wording"
)

// Label splits "**Why:** it is faster" or "原因：更快" at its colon. The label
// comes back as written, less its emphasis.
func Label(text string) (label, value string, ok bool) {
	at := strings.IndexFunc(text, func(r rune) bool { return r == ':' || r == '：' || r == '`' })
	if at < 0 || text[at] == '`' {
		return "", "", false
	}
	_, width := utf8.DecodeRuneInString(text[at:])
	label, value = text[:at], text[at+width:]
	for _, mark := range []string{"**", "__"} {
		if strings.Count(label, mark)%2 == 1 {
			value = strings.TrimPrefix(value, mark)
		}
	}
	return strings.Trim(label, "*_ \t"), strings.TrimSpace(value), true
}

// Key reduces a label or heading to what is compared: lower case, and without
// the numbers, emoji and marks around it.
func Key(text string) string {
	return strings.ToLower(strings.TrimFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }))
}

// OneLine joins a text's words with single spaces.
func OneLine(text string) string {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "  ") && !strings.ContainsFunc(text, func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }) {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}

// Shorten cuts a text to about limit bytes, at the end of a line where it can.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if end := strings.LastIndexByte(text[:limit], '\n'); end > limit/2 {
		return text[:end] + "\n…"
	}
	return wording.Shorten(text, limit)
}

// FindDate returns the first date in a text as YYYY-MM-DD, and the text on each
// side of it. It reads only forms that cannot be mistaken: 2026-01-15,
// 2026/1/15, 2026.1.15, 2026年1月15日, "15 January 2026" and "Jan 15, 2026".
func FindDate(text string) (date, before, after string) {
	for at := 0; at+4 <= len(text); at++ {
		if !isDigit(text[at]) || at > 0 && isDigit(text[at-1]) {
			continue
		}
		year, rest := number(text[at:])
		if year < 1970 || year > 9999 {
			continue
		}
		if date, after := yearFirst(year, rest); date != "" {
			return date, text[:at], after
		}
		if date, before := yearLast(year, text[:at]); date != "" {
			return date, before, rest
		}
	}
	return "", text, ""
}

func startsWithDate(text string) bool {
	date, before, _ := FindDate(text)
	return date != "" && Key(before) == ""
}

func yearFirst(year int, text string) (date, after string) {
	for _, marks := range [][3]string{{"-", "-"}, {"/", "/"}, {".", "."}, {"年", "月", "日"}} {
		rest, first := strings.CutPrefix(strings.TrimLeft(text, " "), marks[0])
		month, rest := number(strings.TrimLeft(rest, " "))
		rest, second := strings.CutPrefix(strings.TrimLeft(rest, " "), marks[1])
		day, rest := number(strings.TrimLeft(rest, " "))
		if first && second {
			return format(year, month, day), strings.TrimPrefix(strings.TrimLeft(rest, " "), marks[2])
		}
	}
	return "", ""
}

func yearLast(year int, text string) (date, before string) {
	var words [2]string
	for i := range words {
		text = strings.TrimRight(text, ", .")
		at := strings.LastIndexAny(text, " ([*") + 1
		text, words[i] = text[:at], text[at:]
	}
	for i, word := range words {
		day, _ := number(words[1-i])
		for month := time.January; month <= time.December; month++ {
			if len(word) >= 3 && len(word) <= len(month.String()) && strings.EqualFold(month.String()[:len(word)], word) {
				return format(year, int(month), day), text
			}
		}
	}
	return "", ""
}

func format(year, month, day int) string {
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(date.Month()) != month || date.Day() != day {
		return ""
	}
	return date.Format(time.DateOnly)
}

func number(text string) (int, string) {
	end := 0
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	if end == 0 {
		return 0, text
	}
	n, _ := strconv.Atoi(text[:end])
	return n, text[end:]
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// Finding is one thing that lint has to say of a document.
type Finding struct {
	Line    int
	Check   string
	Message string
	Fix     string
}

// Gist drops the case, spacing and punctuation in which two copies may differ.
func Gist(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '`' || unicode.IsPunct(r) && r != '#' {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}
