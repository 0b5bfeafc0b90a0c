package memory

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"guard/recorder/notes/document"
)

// maxLines is the length past which nobody reads the file.
const maxLines = 500

// Lint returns what is wrong with the text of a MEMORY.md. Notes and retired
// entries are left alone.
func Lint(text string, now time.Time) []document.Finding {
	var findings []document.Finding
	add := func(line int, check, message, fix string) {
		findings = append(findings, document.Finding{Line: line, Check: check, Message: message, Fix: fix})
	}
	seen := map[string]int{}
	for _, entry := range Parse(text) {
		if entry.Note || entry.Retired {
			continue
		}
		if entry.Expired(now) {
			add(entry.Line, "memory-expired", "this entry expired on "+entry.Until, "remove it, or give it a later date")
			continue
		}
		if entry.Until == "" && meantAsDate(entry.rawUntil) {
			add(entry.Line, "memory-date", fmt.Sprintf("%q is not a date that guard can read, so this entry never expires", entry.rawUntil),
				"write it as YYYY-MM-DD")
		}
		if entry.Why == "" && !givesReason(entry.Text) {
			add(entry.Line, "memory-no-reason", "this entry gives no reason", `add a "Why:" or "原因：" line`)
		}
		if entry.Affects == "" && len(entry.Files) == 0 {
			add(entry.Line, "memory-no-scope", "this entry does not say what it affects", `add an "Affects:" or "影响：" line`)
		}
		if key := document.Gist(entry.Decision); seen[key] > 0 {
			add(entry.Line, "memory-duplicate", fmt.Sprintf("this entry repeats the one on line %d", seen[key]), "keep one of them")
		} else {
			seen[key] = entry.Line
		}
	}
	if lines := document.CountLines(text); lines > maxLines {
		add(maxLines+1, "memory-size", fmt.Sprintf("the file has %d lines, more than %d", lines, maxLines),
			"remove what no longer holds, and move lasting rules to AGENTS.md")
	}
	return findings
}

// meantAsDate is true of "01/02/27" and "March 2027", but not of a condition
// such as "React 19 is out".
func meantAsDate(until string) bool {
	numbers := strings.FieldsFunc(until, func(r rune) bool { return !unicode.IsDigit(r) })
	return len(numbers) > 0 && (document.Key(until) == "" || strings.Contains(until, "月")) ||
		slices.ContainsFunc(numbers, func(n string) bool { return len(n) == 4 && strings.HasPrefix(n, "20") })
}

func givesReason(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "because ") || strings.Contains(text, "因为") || strings.Contains(text, "由于")
}
