package memory

import (
	"path"
	"slices"
	"strings"

	"guard/recorder/notes/document"
)

// field is a labelled part of an entry.
type field int

const (
	noField field = iota
	decisionField
	whyField
	affectsField
	filesField
	dateField
	untilField
	statusField
	// contextField stands for the reason where an entry gives no other.
	contextField
	fieldCount
)

func fieldNamed(label string) field {
	switch document.Key(label) {
	case "decision", "decided", "决策", "决定", "决策内容", "决议", "決策", "決定":
		return decisionField
	case "why", "reason", "reasons", "rationale", "reasoning", "because", "motivation", "原因", "理由", "为什么", "决策原因", "决策理由":
		return whyField
	case "affects", "affected", "impact", "impacts", "scope", "applies to", "how to apply", "consequences", "implications",
		"影响", "影响范围", "范围", "适用范围", "影響":
		return affectsField
	case "files", "file", "related files", "affected files", "files affected", "paths", "相关文件", "涉及文件", "文件", "相關文件":
		return filesField
	case "date", "日期", "时间":
		return dateField
	case "until", "expires", "expiry", "valid until", "有效期", "有效期至", "过期时间", "失效日期":
		return untilField
	case "status", "状态":
		return statusField
	case "context", "background", "背景":
		return contextField
	}
	return noField
}

// unbracket rewrites "【决策】用 pnpm【原因】更快" as other fields are written:
// with colons, and a line each.
func unbracket(text string) string {
	if !strings.HasPrefix(text, "【") {
		return text
	}
	var out strings.Builder
	for i, part := range strings.Split(text, "【")[1:] {
		label, value, closed := strings.Cut(part, "】")
		switch {
		case !closed || fieldNamed(label) == noField:
			out.WriteString("【" + part)
			continue
		case i > 0:
			out.WriteString("\n")
		}
		out.WriteString(label + "：" + strings.TrimLeft(value, " :："))
	}
	return out.String()
}

func splitFiles(text string) []string {
	files := []string{}
	for _, name := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",;，、；\n", r) }) {
		for i, part := range strings.Split(name, "`") {
			if quoted := i%2 == 1; quoted && part != "" {
				files = append(files, part)
			} else {
				files = append(files, bareFiles(part)...)
			}
		}
	}
	// A link's text often repeats its target.
	return slices.Compact(files)
}

// bareFiles reads a link, a name, or several names with only spaces between them.
func bareFiles(text string) []string {
	if _, target, isLink := strings.Cut(text, "]("); isLink {
		target, rest, _ := strings.Cut(target, ")")
		return append([]string{target}, bareFiles(rest)...)
	}
	text = strings.Trim(text, " 。")
	words := slices.DeleteFunc(strings.Fields(text), func(word string) bool { return slices.Contains([]string{"and", "和", ".", "["}, word) })
	if slices.ContainsFunc(words, func(word string) bool { return path.Ext(word) == "" && !strings.HasSuffix(word, "/") }) {
		return []string{text}
	}
	return words
}

// cutDate takes the date off a heading or a list item, and says whether the
// text began with it. A date in mid-sentence is part of the sentence.
func cutDate(text string) (date, rest string, leads bool) {
	date, before, after := document.FindDate(text)
	switch {
	case date == "":
		return "", text, false
	case document.Key(before) == "":
		if clock, rest, _ := strings.Cut(strings.TrimLeft(after, " T"), " "); isClock(strings.TrimRight(clock, "*]):")) {
			after = rest
		}
		if strings.Contains(before, "**") {
			after = strings.Replace(after, "**", "", 1)
		}
		// Closing marks only: the decision itself may open with a bracket or a star.
		after = strings.TrimLeft(strings.TrimLeft(after, "*_])）】"), " :：—–|·,，")
		return date, strings.TrimSpace(strings.TrimPrefix(after, "- ")), true
	case document.Key(after) == "" && strings.TrimRight(before, " ") != strings.TrimRight(before, " ([（【:：—–|·-"):
		return date, strings.TrimRight(before, " ([（【:：—–|·-"), false
	}
	return "", text, false
}

func isClock(word string) bool {
	return len(word) >= 4 && strings.Contains(word, ":") && strings.Trim(word, "0123456789:Z") == ""
}

// sentence parts an entry that is written on one line, such as
// "决策：用 pnpm；原因：更快", before each label that guard knows. A line
// that starts with any other field is all that field's.
func sentence(text string) []string {
	if fields := unbracket(text); fields != text {
		return strings.Split(fields, "\n")
	}
	if label, _, ok := document.Label(text); !ok || !slices.Contains([]field{noField, decisionField, dateField}, fieldNamed(label)) {
		return []string{text}
	}
	var parts []string
	start, clause := 0, 0
	for at, r := range text {
		switch r {
		case ';', '；', '。', '.', '|', '—', '，', ',', '(', '（':
			clause = at + len(string(r))
		case ':', '：':
			if clause > start && fieldNamed(text[clause:at]) != noField {
				parts, start = append(parts, strings.TrimRight(text[start:clause], " ;；|—，,(（")), clause
			}
		}
	}
	last := strings.TrimSpace(text[start:])
	if opened := strings.TrimRight(last, ")）.。"); len(parts) > 0 && strings.ContainsAny(last[len(opened):], ")）") &&
		!strings.ContainsAny(last, "(（") {
		last = opened
	}
	return append(parts, last)
}
