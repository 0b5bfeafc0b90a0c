package cast

import (
	"maps"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"

	"guard/interceptors/lazy"
	"guard/interceptors/secret"
)

const (
	// These bound the time and the memory that any output can cost.
	longestWord = 2048
	mostRuns    = 1 << 18
	mostPaused  = 1 << 10
	// shortestSecret spares most words a search.
	shortestSecret = 12
	// maskedStart is how a token's first line ends once [Writer] has masked it.
	maskedStart = "********************"
)

// keyLike tells the rest of a key from the first word of another line.
var keyLike = lazy.Regexp(`^([\w-]*(\d|[a-z][A-Z])|[\w-]{1,2}$)`)

// Shapes finds secrets by their shape, where a program drew them key by key or wrapped them. It follows
// the cursor, since escapes alone do not tell the next key of a word from the next word.
type Shapes struct {
	// Masked is set for output that has been through a [Writer].
	Masked bool

	runs    Runs
	escapes *ansi.Parser
	// start is where word begins, and next where it would go on.
	cursor, saved, start, next cell
	word                       []byte
	// moved is set where the cursor was placed since the last letter, and typed where that was within word.
	moved, typed bool
	// above is what ended the line before word.
	above string
	// paused holds typed words by the cell at which they would go on, since a status line may be drawn between two keys.
	paused map[cell]string
}

type cell struct{ row, column int }

// Read takes the next output.
func (s *Shapes) Read(output []byte) {
	if s.escapes == nil {
		s.escapes, s.runs, s.paused = ansi.NewParser(), Runs{}, map[cell]string{}
	}
	for _, b := range output {
		switch s.escapes.Advance(b) {
		case parser.PrintAction:
			s.print(b)
		case parser.ExecuteAction, parser.DispatchAction:
			s.move(ansi.Cmd(s.escapes.Command()))
		}
	}
}

// Runs ends the output, and returns the runs of what was found in it and of the known secrets.
func (s *Shapes) Runs(known []string) Runs {
	s.endWord()
	runs := NewRuns(known)
	maps.Copy(runs, s.runs)
	return runs
}

func (s *Shapes) move(command ansi.Cmd) {
	param := func(i int) int {
		n, _ := s.escapes.Param(i, 1)
		return max(n, 1)
	}
	switch command {
	case '\r':
		s.cursor.column = 0
	case 'A':
		s.cursor.row -= param(0)
	case '\n', 'B':
		s.cursor.row += param(0)
	case 'd':
		s.cursor.row = param(0) - 1
	case '\b', 'D':
		s.cursor.column -= param(0)
	case '\t', 'C':
		s.cursor.column += param(0)
	case 'G', '`':
		s.cursor.column = param(0) - 1
	case 'H', 'f':
		s.cursor = cell{param(0) - 1, param(1) - 1}
	case '7', 's':
		s.saved = s.cursor
	case '8', 'u':
		s.cursor = s.saved
	case 'm':
		return
	}
	s.moved = true
}

// print takes a character's last byte. All but ASCII's, such as the side of a box, count as blank.
func (s *Shapes) print(b byte) {
	if b > unicode.MaxASCII {
		s.cursor.column += ansi.StringWidth(string(s.escapes.Rune()))
		return
	}
	at := s.cursor
	if s.cursor.column++; b == ' ' {
		return
	}
	if at != s.next || len(s.word) >= longestWord {
		if s.endWord(); at.column > s.next.column {
			s.above = ""
		}
		s.start = at
	}
	s.typed = s.typed || s.moved && len(s.word) > 0
	s.word, s.next, s.moved = append(s.word, b), s.cursor, false
}

func (s *Shapes) endWord() {
	word, above := string(s.word), s.above
	isToken := s.find(word, s.typed)
	if word != "" && (s.typed || len(word) <= 2) {
		resumed := s.paused[s.start] + word
		s.find(resumed, s.typed)
		if delete(s.paused, s.start); len(s.paused) >= mostPaused {
			clear(s.paused)
		}
		s.paused[s.next] = resumed[:min(len(resumed), longestWord)]
	}
	s.word, s.typed, s.above = s.word[:0], false, word
	switch {
	case above == "" || isToken || len(above) >= longestWord || !keyLike().MatchString(word) || secret.IsPhrase(word):
	case s.Masked && strings.HasSuffix(above, maskedStart):
		s.runs.add(word)
		s.above = above
	// A JSON web token has no shape until its last part.
	case s.find(above+word, false) || strings.Contains(above, "eyJ"):
		s.above = above + word
	}
}

// find takes the tokens in a word and, with named, the values that it gives to names such as PASSWORD. It reports whether there was one.
func (s *Shapes) find(word string, named bool) (found bool) {
	if len(word) < shortestSecret {
		return false
	}
	for _, f := range secret.Scan(word) {
		if !f.Guess && (f.Shaped || named) && len(s.runs) < mostRuns {
			s.runs.add(word[f.Start:f.End])
			found = true
		}
	}
	return found
}
