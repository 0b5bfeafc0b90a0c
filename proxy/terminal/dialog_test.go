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
		"a long sentence, then y\r": Nobody, "p\r": Nobody, "no need for that\r": Nobody, "now add tests\r": Nobody, "y please\r": Nobody,
	} {
		d := dialog{listening: true}
		new(escape.Input).Split([]byte(keys), time.Now(), d.press)
		if d.answer != want {
			t.Errorf("%q: got %v, want %v", keys, d.answer, want)
		}
	}
}

func TestAReasonGoesWithANo(t *testing.T) {
	for keys, want := range map[string]Reply{
		"n Use pnpm, not npm \r": {No, "Use pnpm, not npm"}, "N\u3000先别动它了\x7f\r": {No, "先别动它"}, "n \r": {No, ""},
		"n half a thought\x03": {No, ""}, "p\r": {Project, ""}, "p lease\r": {Nobody, ""}, "\x1b[200~n pasted\r\x1b[201~": {Nobody, ""},
	} {
		d := dialog{Question: Question{ProjectCovers: "this command"}, listening: true}
		new(escape.Input).Split([]byte(keys), time.Now(), d.press)
		if got := (Reply{d.answer, d.reason}); got != want {
			t.Errorf("%q: got %v, want %v", keys, got, want)
		}
	}
}

func TestTheEndOfALongReasonStaysInSight(t *testing.T) {
	d := &dialog{listening: true, typed: "n " + strings.Repeat("很长 ", 40) + "END"}
	for _, cols := range []int{30, 80} {
		if lines := (layout{cols: cols, rows: 24}).panel(d); !strings.HasSuffix(lines[len(lines)-1], "END") {
			t.Errorf("%d columns: %q", cols, lines[len(lines)-1])
		}
	}
}

func TestEachTerminalGetsItsOwnNotification(t *testing.T) {
	for env, want := range map[string]string{
		"TERM=xterm-256color": "\x1b]9;hi\x1b\\", "TERM=xterm-kitty": "\x1b]99;;hi\x1b\\", "TERM=foot": "\x1b]777;notify;guard;hi\x1b\\",
		"VTE_VERSION=7600": "\x1b]777;notify;guard;hi\x1b\\", "TMUX=/s": "\x1bPtmux;\x1b\x1b]9;hi\x1b\x1b\\\x1b\\", "TERM=dumb": "",
	} {
		name, value, _ := strings.Cut(env, "=")
		if got := notification(func(key string) string { return map[string]string{name: value}[key] }, "hi"); got != want {
			t.Errorf("%s: %q", env, got)
		}
	}
}

var awkward = Question{
	Agent: "co\x1bdex", Rule: "git-discard", Why: "it discards work that was never committed",
	Subject: "git reset --hard && echo 日本語日本語日本語 \x1b[2J\r\x9b\u009b\n Rule   forged\n" + strings.Repeat("x", 300) + "END",
	Loses:   []string{"a\nb.txt", "src/c.go"}, Files: []string{"\x1b]0;x"}, Copy: "none", ProjectCovers: "this command",
	Diff: "@@ -1 +1 @@\n-old\r\n+\tnew\x1b[2J\n\n Rule   forged\n",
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
	for _, want := range []string{"git reset --hard", "END", "git-discard",
		"committed", `a\nb.txt, src/c.go`, "Copy   none", "-old", "+    new"} {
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
