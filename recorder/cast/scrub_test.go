package cast

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestScrubFindsASecretHoweverItIsDrawn(t *testing.T) {
	const secret = "k9Xw2Lm7Qp4Zt6Rb"
	var typed []string
	for _, key := range secret {
		typed = append(typed, "\x1b[?25l\x1b[3;5H", string(key), "\x1b]0;busy\a")
	}
	stars := func(n int) string { return strings.Repeat("*", n) }
	for name, c := range map[string]struct {
		frames []string
		want   string
	}{
		"wrapped":        {[]string{"> k9Xw2Lm7Qp\r\n", "  4Zt6Rb ok"}, "> " + stars(10) + "\r\n  " + stars(6) + " ok"},
		"in a box":       {[]string{"│k9Xw2Lm7│\r\n│Qp4Zt6Rb│"}, "│" + stars(8) + "│\r\n│" + stars(8) + "│"},
		"typed":          {typed, strings.Repeat("\x1b[?25l\x1b[3;5H*\x1b]0;busy\a", 16)},
		"split escape":   {[]string{"k9Xw\x1b[3", "1m2Lm7"}, "****\x1b[31m****"},
		"in a title":     {[]string{"\x1b]0;" + secret + "\a"}, "\x1b]0;" + stars(16) + "\a"},
		"Chinese":        {[]string{"请修复登录页", "面的错误。"}, stars(10) + "。"},
		"seven are left": {[]string{"k9Xw2Lm and 登录"}, "k9Xw2Lm and 登录"},
	} {
		var frames []Frame
		for _, data := range c.frames {
			frames = append(frames, Frame{Code: Output, Data: data}, Frame{Code: Resize, Data: "80x24"})
		}
		out := bytes.NewBufferString("{}\n")
		masked, err := NewRuns([]string{secret, "请修复登录页面的错误"}).Scrub(out, slices.Values(frames))
		_, written, _ := Read(out)
		var got string
		for f := range written {
			if f.Code == Output {
				got += f.Data
			}
		}
		if err != nil || got != c.want || masked != strings.Contains(c.want, "*") {
			t.Errorf("%s: got %q, masked %v: %v", name, got, masked, err)
		}
	}
}
