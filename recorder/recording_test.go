package recorder

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"guard/interceptors/policy"
)

func (f *fixture) replay(session string) *Replay {
	f.t.Helper()
	r, err := f.store().Replay(Session{ID: session})
	check(f.t, err)
	f.t.Cleanup(func() { r.Close() })
	return r
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var text strings.Builder
	check(t, write(&text))
	return text.String()
}

func (f *fixture) plain(session string) string {
	var text strings.Builder
	check(f.t, f.replay(session).WriteText(&text, 0))
	return text.String()
}

func TestSecretsAndCharactersMayStraddleReads(t *testing.T) {
	f := newFolder(t)
	token := "ghp_" + strings.Repeat("a1B2", 9)
	output := "中文 \x1b[31m" + token[:9] + "\x1b[m\x1b[K" + token[9:] + "\r\nPASSWORD='two words' \xff完"
	for size := 1; size < 8; size++ {
		id := NewID()
		r := NewRecording(id, "", settings)
		for rest := output; rest != ""; rest = rest[min(size, len(rest)):] {
			r.Output([]byte(rest[:min(size, len(rest))]))
			check(t, r.save(false))
		}
		check(t, r.Close())
		equal(t, "text", f.plain(id), "中文 "+strings.Repeat("*", len(token))+"\nPASSWORD='*** *****' \uFFFD完\n")
	}
}

func TestRecordingSurvivesACrash(t *testing.T) {
	f := newFolder(t)
	r := NewRecording("s", "", settings)
	defer r.Close()
	var sizes []int64
	for _, line := range []string{"first\r\n", "second line of output\r\n"} {
		r.Output([]byte(line))
		check(t, r.save(false))
		info, err := os.Stat(r.file.path)
		check(t, err)
		equal(t, "mode", info.Mode(), 0o600)
		sizes = append(sizes, info.Size())
	}
	const first, both = "first\n", "first\nsecond line of output\n"
	equal(t, "never closed", f.plain("s"), both)
	// Wherever the second write is torn, its frame is there whole or not at all.
	for size := sizes[1] - 1; size >= sizes[0]; size-- {
		check(t, os.Truncate(r.file.path, size))
		if text := f.plain("s"); text != both || size < (sizes[0]+sizes[1])/2 {
			equal(t, fmt.Sprint("torn at ", size), text, first)
		}
	}
}

func TestFloodKeepsItsStartAndItsEnd(t *testing.T) {
	f := newFolder(t)
	r := NewRecording("s", "", settings)
	r.Output([]byte("the start\r\n"))
	lines := bytes.Repeat([]byte(strings.Repeat("x", 62)+"\r\n"), 512)
	for range 100 << 20 / len(lines) {
		r.Output(lines)
	}
	r.Output([]byte("the end\r\n"))
	check(t, r.Close())
	cast := written(t, f.replay("s").WriteCast)
	for _, want := range []string{"the start", "were not recorded", "the end"} {
		equal(t, want, strings.Contains(cast, want), true)
	}
	equal(t, "most is left out", len(cast) < 50<<20, true)
}

func TestPlainTextIsWhatTheScreenShowed(t *testing.T) {
	f := newFolder(t)
	r := NewRecording("s", "", settings)
	r.Resize(20, 3)
	want := ""
	for i := range 3000 {
		r.Output(fmt.Appendf(nil, "working…\r\x1b[Kline %d\r\n", i))
		want += fmt.Sprintf("line %d\n", i)
	}
	r.Output([]byte("\x1b[6n\x1b[c\x1b]11;?\x1b\\\x1b[?1049hold\x1b[H\x1b[2Jfull screen\x1b[?1049lbye"))
	check(t, r.Close())
	equal(t, "text", f.plain("s"), strings.Replace(want, "line 2998", "full screen\nline 2998", 1)+"bye\n")
}

func TestPlayingDrawsAndNothingElse(t *testing.T) {
	f := newRepository(t)
	a := f.start()
	r := NewRecording(a.id, "", settings)
	r.start = r.start.Add(-time.Hour)
	r.pieces[0] = clockPiece(0, r.start)
	r.Output([]byte("a\x1b]52;c;aGk=\a\x1b[6n\x1b[>1u\x1b[?1000;25h\x1bP+q\x1b\\\x1b[1mb\x1b[?1049h"))
	a.Event(refusal("no-npm", "npm ci"))
	check(t, r.Close())
	// Without the jump or the idle limit, each would take an hour.
	for _, how := range []Playing{{Speed: 1, Refusal: 1}, {Speed: 1, IdleLimit: time.Millisecond}, {Speed: 1e7}} {
		played := written(t, func(w io.Writer) error { return f.replay(a.id).Play(context.Background(), w, how) })
		equal(t, played, strings.HasPrefix(played, "a\x1b[?25h\x1b[1mb\x1b[?1049h\x1b[?1049l"), true)
	}
	equal(t, "marker", strings.Contains(written(t, f.replay(a.id).WriteCast), `"m", "no-npm: npm ci"]`), true)
}

func TestRecordingCanBeTurnedOff(t *testing.T) {
	f := newFolder(t)
	r := NewRecording("s", "", policy.Settings{})
	r.Output([]byte("text"))
	check(t, r.Close())
	_, err := os.Stat(f.data)
	equal(t, "nothing is written", os.IsNotExist(err), true)
}

func BenchmarkRecord100MB(b *testing.B) {
	newFolder(b)
	lines := bytes.Repeat([]byte("\x1b[32mok\x1b[m  example.com/app/server: compiled 14 packages in 0.41s\r\n"), 64)
	b.SetBytes(100 << 20)
	for b.Loop() {
		r := NewRecording(NewID(), "", settings)
		for range 100 << 20 / len(lines) {
			r.Output(lines)
		}
		check(b, r.Close())
	}
}
