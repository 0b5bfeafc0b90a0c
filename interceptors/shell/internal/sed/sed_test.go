package sed

import "testing"

func TestTextIsPutIn(t *testing.T) {
	for script, want := range map[string]string{
		"1i // x; y":       "// x; y\na\nb\nc\n",
		"1i\\\n  x\\\ny":   "  x\ny\na\nb\nc\n",
		`/b/a x\ny`:        "a\nb\nx\ny\nc\n",
		"1,2c x\n$s/c/d/":  "x\nd\n",
		"2a x\n2d\n$i\\ y": "a\nx\n y\nc\n",
	} {
		if got, ok := Run(script, false, "a\nb\nc\n"); !ok || got != want {
			t.Errorf("%q gives %q, want %q", script, got, want)
		}
	}
}
