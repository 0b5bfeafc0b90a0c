package terminal

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"guard/proxy/terminal/internal/escape"
)

func TestOnlyAWholeLineAnswers(t *testing.T) {
	for keys, want := range map[string]Answer{
		"y\r": Yes, "YES\r": Yes, "a\r": Always, "n\r": No, "\x03": No, "x\x7fy\r": Yes, "n\ry\r": No,
		"y": Nobody, "\r": Nobody, "\ry\r": Nobody, "okay\r": Nobody, "add a\r": Nobody, "a test\r": Nobody,
		"a long sentence, then y\r": Nobody,
	} {
		d := dialog{listening: true}
		new(escape.Input).Split([]byte(keys), time.Now(), d.press)
		if d.answer != want {
			t.Errorf("%q: got %v, want %v", keys, d.answer, want)
		}
	}
}

var awkward = Question{
	Agent: "co\x1bdex", Rule: "git-discard", Why: "it discards work that was never committed",
	Subject: "git reset --hard && echo 日本語日本語日本語 \x1b[2J\r\x9b\u009b\n Rule   forged\n" + strings.Repeat("x", 300) + "END",
	Loses:   []string{"a\nb.txt", "src/c.go"},
}

func TestPanelFitsAnyWindow(t *testing.T) {
	for _, cols := range []int{1, 5, 20, 40, 59, 60, 80, 200} {
		for _, rows := range []int{1, 2, 3, 5, 6, 13, 14, 24} {
			lines := layout{cols: cols, rows: rows}.panel(&dialog{Question: awkward, listening: true})
			if len(lines) > rows {
				t.Errorf("%dx%d: %d lines", cols, rows, len(lines))
			}
			for _, line := range lines {
				if ansi.StringWidth(line) > cols || strings.ContainsAny(line, "\x1b\r\n\u009b") || strings.HasPrefix(line, " Rule   forged") {
					t.Errorf("%dx%d: line %q", cols, rows, line)
				}
			}
		}
	}
}

func TestScrollingReachesAllOfAQuestion(t *testing.T) {
	d := &dialog{Question: awkward}
	var seen strings.Builder
	for range 60 {
		seen.WriteString(strings.Join(layout{cols: 40, rows: 8}.panel(d), "\n"))
		d.press(escape.Token{Kind: escape.Down})
	}
	for _, want := range []string{"git reset --hard", "END", "git-discard", "committed", `a\nb.txt, src/c.go`} {
		if !strings.Contains(seen.String(), want) {
			t.Errorf("%q was never shown", want)
		}
	}
}

func TestAHugeQuestionSaysWhatItLeavesOut(t *testing.T) {
	q := Question{Subject: "start" + strings.Repeat(" ", 1<<20) + "end", Loses: make([]string, maxLosses+7)}.clipped()
	if len(q.Subject) > 2*maxText || !strings.Contains(q.Subject, "bytes not shown") || !strings.HasSuffix(q.Subject, "end") {
		t.Errorf("subject of %d bytes", len(q.Subject))
	}
	if last := q.Loses[len(q.Loses)-1]; last != "and 7 more" {
		t.Errorf("losses end in %q", last)
	}
}
