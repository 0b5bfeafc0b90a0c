package recorder

import (
	"bytes"
	"fmt"
	"strings"

	"guard/interceptors/secret"
	"guard/recorder/redact"
)

// spoiler is a line that no file has. A hunk that removes it cannot apply, even with patch's fuzz.
const spoiler = "-[guard masked a secret in this hunk, so that it cannot be applied; guard diff --raw has it]\n"

// secretPlace points at a secret in a kept version. A later reader may have neither the session's environment,
// as in a CI job's next step, nor the .env of that day. The place tells it the value, which no row then holds.
type secretPlace struct {
	After bool `json:"after,omitempty"`
	Start int  `json:"start"`
	End   int  `json:"end"`
}

// placesOf returns one place for each of the values that a version holds.
func placesOf(values []string, before, after []byte) (places []secretPlace) {
	for _, value := range values {
		if at := bytes.Index(after, []byte(value)); at >= 0 {
			places = append(places, secretPlace{true, at, at + len(value)})
		} else if at := bytes.Index(before, []byte(value)); at >= 0 {
			places = append(places, secretPlace{false, at, at + len(value)})
		}
	}
	return places
}

func (p secretPlace) value(before, after []byte) string {
	text := before
	if p.After {
		text = after
	}
	return string(text[min(p.Start, len(text)):min(p.End, len(text))])
}

// MaskedPatch is [Store.Patch] with each secret masked, and reports whether there was one.
// No hunk with a mask applies, since it would write the mask into the file.
func (s *Store) MaskedPatch(f File, secrets redact.Redactor) (patch string, masked bool, err error) {
	if patch, err = s.Patch(f); err != nil {
		return "", false, err
	}
	before, after, err := s.contents(f)
	if err != nil {
		return "", false, err
	}
	for _, place := range f.secrets {
		secrets = secrets.With(place.value(before, after))
	}
	// The whole texts are searched, since a hunk may hold only the middle of a key.
	lines := map[string]string{}
	maskLines(string(before), secrets, lines)
	maskLines(string(after), secrets, lines)
	safe := maskHunks(patch, lines)
	return safe, safe != patch, nil
}

// maskLines adds each line of text that holds a secret, or a part of one, with its masked form.
func maskLines(text string, secrets redact.Redactor, masked map[string]string) {
	var found []redact.Finding
	for _, f := range secrets.Find(text) {
		if !secret.IsExample(text[f.Start:f.End]) || strings.Contains(text[f.Start:f.End], "\n") {
			found = append(found, f)
		}
	}
	start := 0
	for line := range strings.SplitSeq(text, "\n") {
		safe, at, end := "", start, start+len(line)
		for len(found) > 0 && found[0].Start < end {
			safe += text[at:max(at, found[0].Start)] + redact.Mask
			if at = min(end, found[0].End); found[0].End > end {
				break
			}
			found = found[1:]
		}
		if safe != "" {
			masked[line] = safe + text[at:end]
		}
		start = end + 1
	}
}

func maskHunks(patch string, masked map[string]string) string {
	var out []string
	// header is the place of the present hunk's, until that is spoiled.
	header, inHunk := -1, false
	for line := range strings.Lines(patch) {
		switch safe, has := masked[strings.TrimSuffix(line[1:], "\n")]; {
		case line[0] == '@':
			header, inHunk = len(out), true
		case line[0] == 'd':
			inHunk = false
		case has && inHunk:
			line = line[:1] + safe + "\n"
			if header >= 0 {
				out[header], header = spoil(out[header]), -1
			}
		}
		out = append(out, line)
	}
	return strings.Join(out, "")
}

func spoil(header string) string {
	var from, removed, to, added int
	_, _ = fmt.Sscanf(header, "@@ -%d,%d +%d,%d", &from, &removed, &to, &added)
	return fmt.Sprintf("@@ -%d,%d +%d,%d @@\n%s", max(from, 1), removed+1, to, added, spoiler)
}
