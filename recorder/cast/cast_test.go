package cast

import (
	"bytes"
	"io"
	"slices"
	"testing"
	"unicode/utf8"
)

var outputs = []string{
	"plain 中文\r\n", "\x1b[31mred\x1b[m \x1b]0;title\a\x1b[6n", "\x1b[?1049h\x1b[2;9r\x1b[9;1H\n\n\x1bM\x1b[3L\x1b[3M\x1b[2S\x1b[2T",
	"\x1b[5;30H\x1b[9@\x1b[9P\x1b[9X", "x\x1b[999999999b\x1b[999999999I\x1b[999999999Z",
}

func FuzzOutputComesBackWhole(f *testing.F) {
	for _, output := range outputs {
		f.Add([]byte(output), uint8(2))
	}
	f.Fuzz(func(t *testing.T, output []byte, size uint8) {
		var file bytes.Buffer
		w := Writer{To: &file}
		errs := []error{WriteHeader(&file, Header{Version: 2})}
		for piece := range slices.Chunk(output, int(size)+1) {
			errs = append(errs, w.Write([]Piece{{Code: Output, Data: piece}}))
		}
		errs = append(errs, w.Flush())
		_, frames, err := Read(&file)
		if slices.ContainsFunc(append(errs, err), func(err error) bool { return err != nil }) {
			t.Fatal(errs, err)
		}
		got := ""
		for frame := range frames {
			got += frame.Data
		}
		for i := 0; utf8.Valid(output) && i < len(output); i++ {
			if len(got) != len(output) || got[i] != output[i] && got[i] != '*' {
				t.Fatalf("%q came back as %q", output, got)
			}
		}
	})
}

func TestTextWrapsWideCharacters(t *testing.T) {
	for output, want := range map[string]string{
		"一二三四五":           "一二三\n四五\n",
		"a一二三四":           "a一二\n三四\n",
		"一二三\x1b[1mab":    "一二三\nab\n",
		"一二三\r\nab":       "一二三\nab\n",
		"abcdef一":         "abcdef\n一\n",
		"一二三\x1b[1;1Hab🙂": "ab🙂三\n",
	} {
		var got bytes.Buffer
		err := Text(&got, Header{Width: 6, Height: 4}, slices.Values([]Frame{{Code: Output, Data: output}}))
		if err != nil || got.String() != want {
			t.Errorf("%q gave %q, %v; want %q", output, &got, err, want)
		}
	}
}

// Output that was drawn for one size often arrives after the change to another.
func FuzzTextNeitherHangsNorPanics(f *testing.F) {
	for _, output := range outputs {
		f.Add(output)
	}
	f.Fuzz(func(t *testing.T, output string) {
		frames := []Frame{{Code: Output, Data: output}, {Code: Resize, Data: "8x3"}, {Code: Output, Data: output}}
		if err := Text(io.Discard, Header{Width: 40, Height: 10}, slices.Values(frames)); err != nil {
			t.Fatal(err)
		}
	})
}

func TestOnlyDrawingIsKeptHoweverOutputIsCut(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b[;5H\x1b[38:2::1:2:3;4m\x1b[m\x1b(B\x1b7é\r\n": "\x1b[;5H\x1b[38:2::1:2:3;4m\x1b[m\x1b(B\x1b7é\r\n",
		"a\x1b]0;✳ 中文\ab\x1b]52;c;aGk=\x1b\\c\x1bP+q\x1b\\": "abc",
		"\x1b\x1b\x1b[6n[6n\x05\u009b6n\x1b[2 q\x1b#8":      "[6n6n",
		"\x1b[?1000;25l\x1b[123456b":                        "\x1b[?25l\x1b[999b",
	} {
		for size := 1; size <= len(output); size++ {
			var drawing Drawing
			var got []byte
			for piece := range slices.Chunk([]byte(output), size) {
				got = append(got, drawing.Filter(string(piece))...)
			}
			if string(got) != want {
				t.Errorf("%q in pieces of %d: got %q, want %q", output, size, got, want)
			}
		}
	}
}
