package wording

import (
	"strings"
	"testing"
)

func TestWording(t *testing.T) {
	items := []string{"a", "b", "c"}
	for _, c := range []struct{ got, want string }{
		{Count(1, "file"), "1 file"},
		{Count(2, "entry"), "2 entries"},
		{Few(items, 3), "a, b, c"},
		{Few(items, 1), "a and 2 more"},
		{strings.Join(First(items, 2), "|"), "a|b|and 1 more"},
		{List(items, "or"), "a, b or c"},
		{Clip("one\n two three", 8), "one two…"},
		{Shorten("密码密码", 7), "密码…"},
		{PrintableLines("a\x1b[2J\nb"), `a\x1b[2J` + "\nb"},
		{Code("a`b"), "`` a`b ``"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
