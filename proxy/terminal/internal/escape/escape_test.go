package escape

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// kinds splits input in pieces of the given size, and merges the parts of a paste.
func kinds(input string, size int) (found []Kind, raw string) {
	var in Input
	for piece := range slices.Chunk([]byte(input), size) {
		in.Split(piece, time.Unix(1, 0), func(token Token) {
			if raw += string(token.Raw); token.Kind != Paste || !slices.Contains(found, Paste) {
				found = append(found, token.Kind)
			}
		})
	}
	return found, raw
}

func TestInputIsTheSameHoweverItIsCut(t *testing.T) {
	for input, want := range map[string][]Kind{
		"y\r\x7f\x03\t":                        {Text, Enter, Erase, Interrupt, OtherKey},
		"\x1by":                                {OtherKey},
		"\x1b[A\x1bOB\x1b[1;5C\x1bOM":          {Up, Down, OtherKey, Enter},
		"\x1b[121u\x1b[121;1:3u\x1b[13;129u":   {Text, Motion, Enter},
		"\x1b[121;3u\x1b[57441;2u":             {OtherKey, OtherKey},
		"\x1b[99;5u\x1b[99;5:3u\x1b[27;5;99~":  {Interrupt, Motion, Interrupt},
		"\x1b[M y\r\x1b[<0;1;1m\x1b[32;5;5M":   {Motion, Motion, Motion},
		"\x1b[I\x1b[O":                         {Focus, Focus},
		"\x1b[200~y\r\x03\x1b\x1b[201~n":       {Paste, Text},
		"\x1b[?1u\x1b[?1;2$y\x1b[4;2$y\x1b[0n": {Reply, Reply, Reply, Reply},
		"\x1b]ly\r\x1b\\\x1b]11;a\ay":          {Reply, Reply, Text},
		"\x1bP1$r\x1by\r\x1b\\\x1b_Ga\x1b\\":   {Reply, Reply},
	} {
		for size := 1; size <= len(input); size++ {
			if got, raw := kinds(input, size); !slices.Equal(got, want) || raw != input {
				t.Errorf("%q in pieces of %d: got %v from %q, want %v", input, size, got, raw, want)
			}
		}
	}
}

func TestAKeyThatLooksLikeASequenceIsForgotten(t *testing.T) {
	for _, key := range []string{"\x1b", "\x1b]", "\x1b["} {
		var in Input
		var last Token
		in.Split([]byte(key), time.Unix(1, 0), func(Token) {})
		in.Split([]byte("y"), time.Unix(5, 0), func(token Token) { last = token })
		if last.Char != 'y' {
			t.Errorf("after %q and a pause, y came as %+v", key, last)
		}
	}
}

func TestTheRestOfAPasteIsOwedToTheProgram(t *testing.T) {
	var in Input
	in.Split([]byte("\x1b[200~start"), time.Unix(1, 0), func(Token) {})
	in.Divert()
	var owed string
	for _, piece := range []string{" y\r", "\x1b[201~n\x1b[200~more\x1b[201~"} {
		in.Split([]byte(piece), time.Unix(1, 0), func(token Token) {
			if token.Kind == Reply {
				owed += string(token.Raw)
			}
		})
	}
	if owed != " y\r\x1b[201~" {
		t.Errorf("owed %q", owed)
	}
}

func follow(output string, size int) *Screen {
	var s Screen
	for piece := range slices.Chunk([]byte(output), size) {
		s.Follow(piece)
	}
	return &s
}

func TestUndo(t *testing.T) {
	for output, want := range map[string]string{
		"plain \x1b[1mtext\x1b[?1049h\x1b[?25l\x1b[?25h\x1b[?1049l": "",
		"\x1b]0;[?1049h\a\x1b[?1049$p":                              "",
		"\x1b[?1049h\x1bc":                                          "",
		"\x1b[>1u\x1b[<u\x1b[2;9r\x1b[r\x1b[>4;2m\x1b[>4m":          "",
		"\x1b[?1000;1006h\x1b[?25l":                                 "\x1b[?1000l\x1b[?1006l\x1b[?25h\x1b[0m",
		"\x1b[>1u\x1b[?1047h\x1b[>1u\x1b[>3u":                       "\x1b[<2u\x1b[?1047l\x1b[<1u\x1b[0m",
		"\x1b[2;9r\x1b=":                                            "\x1b7\x1b[r\x1b8\x1b>\x1b[0m",
	} {
		for size := 1; size <= len(output); size++ {
			if got := follow(output, size).Undo(); got != want {
				t.Errorf("%q in pieces of %d: got %q, want %q", output, size, got, want)
			}
		}
	}
}

func TestAtRest(t *testing.T) {
	for output, want := range map[string]bool{
		"text": true, "é": true, "\x1b(B": true, "\x1b]0;t\x1b\\": true, "\x1b[?2026hx\x1b[?2026l": true, "\xff": true,
		"\x1b": false, "\x1b[3": false, "\x1b(": false, "\x1b]0;t": false, "ab\xf0\x9f\x98": false, "\x1b[?2026hx": false,
	} {
		for size := 1; size <= len(output); size++ {
			if got := follow(output, size).AtRest(); got != want {
				t.Errorf("%q in pieces of %d: got %v", output, size, got)
			}
		}
	}
}

func BenchmarkFollow(b *testing.B) {
	data := []byte(strings.Repeat("\x1b[32mok\x1b[0m a line of a test run's output, of the usual length\r\n", 64))
	var s Screen
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		s.Follow(data)
	}
}
