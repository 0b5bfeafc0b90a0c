package cast

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

func TestShapesFindsASecretHoweverItIsDrawn(t *testing.T) {
	const (
		key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
		jwt = "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.dBjftJeZ4CVPmB92K27uhbUJU1p1r"
	)
	// A program that draws only what changed moves over a space.
	typed := func(text, format string) (output string) {
		for i, c := range text {
			if c != ' ' {
				output += fmt.Sprintf(format, i+3, c)
			}
		}
		return output
	}
	const placed, withCursor = "\x1b[9;%dH%c\x1b]0;busy\a", "\r\x1b[%dC%c\x1b[7m \x1b[m"
	stars := strings.Repeat("*", 24)
	for name, c := range map[string]struct {
		output, want string
		masked       bool
	}{
		"typed":               {output: typed("use "+key+" for it", placed), want: key},
		"typed with a cursor": {output: typed("use "+key+" for it", withCursor), want: key},
		"typed after Chinese": {output: "\x1b[9;1H用" + key[:1] + typed(" "+key[1:], placed), want: key},
		"typed password":      {output: typed("DB_PASSWORD=k9Xw2Lm7Qp4Zt6Rb ok", placed), want: "k9Xw2Lm7Qp4Zt6Rb"},
		"typed past a status line": {
			output: strings.NewReplacer("\x1b[9;4H", "\x1b[1;4H~ ~\x1b[9;4H", "\x1b[9;30H", "\x1b[1;1H3s up\x1b[9;30H").Replace(typed(key, placed)),
			want:   key,
		},
		"wrapped":              {output: "> use " + key[:9] + "\r\n  " + key[9:30] + "\r\n  " + key[30:] + " now", want: key},
		"in a box":             {output: "│ " + key[:25] + " │\r\n│ " + key[25:] + " │", want: key},
		"web token":            {output: jwt[:22] + "\r\n" + jwt[22:33] + "\r\n" + jwt[33:], want: jwt},
		"before a plain line":  {output: key + "\r\nFinished in 2s", want: key},
		"before a date":        {output: key + "\r\n2026-12-31 done", want: key},
		"after a name":         {output: "dump_" + key[:25] + "\r\n" + key[25:], want: key},
		"a branch":             {output: "On branch sk-1234-fix-login-redirect-on-expired-session"},
		"after its mask":       {output: stars + "\r\n  " + key[24:] + "\r\nFinished", want: key[24:], masked: true},
		"below a rule of star": {output: stars + "\r\n3f4a5b6c7d8e"},
		"prose":                {output: typed("the task-runner and sk-learn for the v2 api need 12 more tests", placed)},
	} {
		shapes := Shapes{Masked: c.masked}
		for i := range len(c.output) {
			shapes.Read([]byte{c.output[i]})
		}
		if got, want := shapes.Runs(nil), NewRuns([]string{c.want}); !maps.Equal(got, want) {
			t.Errorf("%s: got %d runs, want the %d of %q", name, len(got), len(want), c.want)
		}
	}
}
