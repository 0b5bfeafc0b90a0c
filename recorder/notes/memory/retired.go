package memory

import (
	"fmt"
	"slices"
	"strings"

	"guard/recorder/notes/document"
)

const strike = "~~"

// retired reports whether a status says that a decision no longer holds.
func retired(status string) bool {
	// What is struck out is the status that the entry used to have.
	if parts := strings.Split(status, strike); len(parts) == 3 {
		status = parts[0] + parts[2]
	}
	status = document.Key(status)
	_, byWhom, _ := strings.Cut(status, "被")
	return slices.ContainsFunc([]string{
		"superseded", "replaced", "deprecated", "obsolete", "rejected", "reverted", "expired", "revoked", "withdrawn",
		"已废弃", "废弃", "已弃用", "弃用", "已过期", "已失效", "已撤销", "已作废", "作废", "已取代",
	}, func(word string) bool { return strings.HasPrefix(status, word) }) ||
		strings.Contains(status, "superseded by") || strings.Contains(byWhom, "取代") || strings.Contains(byWhom, "替代")
}

// withdrawn reports whether a title is struck out, or opens with a tag such as
// "[deprecated]". At its end, as in "Avoid moment (deprecated)", the word may
// be about something else.
func withdrawn(title, entry string) bool {
	title = strings.TrimLeft(title, "*_")
	if tagged := strings.TrimLeft(title, "[(【（"); tagged != title {
		if end := strings.IndexAny(tagged, "])】）"); end > 0 && retired(tagged[:end]) {
			return true
		}
	}
	// A stroke that began before the date or the label has only its end here.
	return strings.HasPrefix(title, strike) || strings.Count(title, strike) == 1 && strings.Count(entry, strike) > 1
}

// retire puts a tag before a decision, which works in every form of entry, table rows too.
func retire(text, decision string) (string, error) {
	holds := func(e Entry) bool {
		return !e.Retired && decision != "" && document.Gist(e.Decision) == document.Gist(decision)
	}
	lines := document.Lines(text)
	for _, entry := range slices.Backward(Parse(text)) {
		if !holds(entry) {
			continue
		}
		start, words := lines[entry.Line-1].Offset, entry.Decision
		if !strings.Contains(text[start:], words) {
			// It is wrapped over several lines.
			words = strings.Fields(words)[0]
		}
		text = text[:start] + strings.Replace(text[start:], words, "[superseded] "+words, 1)
	}
	entries := Parse(text)
	if i := slices.IndexFunc(entries, holds); i >= 0 {
		return "", fmt.Errorf("guard cannot tag the entry at %s:%d; mark it as superseded yourself", FileName, entries[i].Line)
	}
	return text, nil
}
