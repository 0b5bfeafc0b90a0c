package recorder

import (
	"guard/recorder/internal/textdiff"
	"guard/recorder/redact"
)

// Preview returns the hunks of an edit for a person to look at, with secrets masked.
// They are masked first, since a hunk may hold only the middle of a key.
func Preview(before, after string, secrets redact.Redactor) string {
	if textdiff.IsBinary([]byte(before)) || textdiff.IsBinary([]byte(after)) {
		return "(binary)\n"
	}
	hunks := string(textdiff.Hunks([]byte(secrets.Text(before)), []byte(secrets.Text(after))))
	if hunks == "" && before != after {
		return "(only a secret changes)\n"
	}
	return hunks
}
