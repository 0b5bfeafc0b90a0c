package recorder

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// clip cuts text to about limit bytes, between characters.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// clipArgs cuts argv to about limit bytes in all.
func clipArgs(argv []string, limit int) []string {
	var kept []string
	for _, arg := range argv {
		if limit <= 0 {
			return append(kept, "…")
		}
		kept = append(kept, clip(arg, limit))
		limit -= len(arg) + 1
	}
	return kept
}

// CommandLine writes argv as it would be typed.
func CommandLine(argv []string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=@%+,", r)
	}
	quoted := make([]string, len(argv))
	for i, arg := range argv {
		if quoted[i] = arg; arg == "" || strings.ContainsFunc(arg, special) {
			quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
