package textdiff

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMerge(t *testing.T) {
	const conflict = "conflict"
	for name, c := range map[string]struct{ base, ours, theirs, want string }{
		"far apart":           {"a b c d e f g h i j ", "A b c d e f g h i j ", "a b c d e f g h i J ", "A b c d e f g h i J "},
		"a line added below":  {"new x ", "new mine x ", "old x ", "old mine x "},
		"a line added above":  {"new x ", "mine new x ", "old x ", "mine old x "},
		"the same change":     {"a b c ", "a B c d ", "a B c ", "a B c d "},
		"no last newline":     {"a b ", "a b mine ", "a", "a mine "},
		"CRLF":                {"a\r b\r ", "a\r b\r c\r ", "A\r b\r ", "A\r b\r c\r "},
		"one line":            {"a b c ", "a mine c ", "a old c ", conflict},
		"inside what goes":    {"a b c d ", "a b mine c d ", "a d ", conflict},
		"two at one place":    {"a b ", "a mine b ", "a old b ", conflict},
		"into an empty file":  {"", "mine ", "old ", conflict},
		"binary":              {"a b c \x00", "A b c \x00", "a b C \x00", conflict},
		"removed and changed": {"a b c ", "a c ", "a B c ", conflict},
	} {
		text := func(words string) []byte { return []byte(strings.ReplaceAll(words, " ", "\n")) }
		got, ok := Merge(text(c.base), text(c.ours), text(c.theirs))
		if !ok {
			got = []byte(conflict)
		}
		if string(got) != string(text(c.want)) {
			t.Errorf("%s: got %q, want %q", name, got, text(c.want))
		}
	}
}

func TestMergingOneSideGivesThatSide(t *testing.T) {
	text := rapid.StringMatching(`([a-m]?\n){0,30}z?`)
	rapid.Check(t, func(t *rapid.T) {
		base, changed := []byte(text.Draw(t, "base")), text.Draw(t, "changed")
		if got, ok := Merge(base, base, []byte(changed)); !ok || string(got) != changed {
			t.Fatalf("got %q, %v", got, ok)
		}
	})
}
