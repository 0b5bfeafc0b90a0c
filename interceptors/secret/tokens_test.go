package secret

import (
	"strings"
	"testing"
)

func TestEveryShapeIsFound(t *testing.T) {
	for _, s := range shapes {
		text := s.prefix + strings.Repeat("aB3", s.least)[:s.least]
		if s.prefix == "eyJ" {
			text += ".a.b"
		}
		if found := Scan("KEY is " + text); len(found) != 1 || found[0].Kind != s.kind || found[0].Guess {
			t.Errorf("%s: %+v", text, found)
		}
	}
}
