package cast

import (
	"bytes"

	"github.com/charmbracelet/x/ansi"

	"guard/recorder/redact"
)

// mask returns output with a star for each byte of a secret, so that the screen
// keeps its layout.
func mask(output []byte, secrets redact.Redactor) []byte {
	text, places := visible(output)
	found := secrets.Find(string(text))
	if len(found) == 0 {
		return output
	}
	masked := bytes.Clone(output)
	for _, f := range found {
		for i := f.Start; i < f.End; i++ {
			switch {
			case text[i] <= ' ':
			case places == nil:
				masked[i] = '*'
			default:
				masked[places[i]] = '*'
			}
		}
	}
	return masked
}

// visible returns output without control sequences, and the place in output of
// each byte, or nil where those are the same. A change of colour may stand in the
// middle of a token, as grep puts it; any other sequence parts words.
func visible(output []byte) (text []byte, places []int32) {
	if bytes.IndexByte(output, ansi.ESC) < 0 {
		return output, nil
	}
	text, places = make([]byte, 0, len(output)), make([]int32, 0, len(output))
	for i := 0; i < len(output); {
		c, n := output[i], 1
		// Only CSI is skipped: a title or a link may itself hold a secret.
		if c == ansi.ESC && i+1 < len(output) && (output[i+1] == '[' || output[i+1] == '(') {
			_, _, n, _ = ansi.DecodeSequence(output[i:], ansi.NormalState, nil)
			c = ' '
			if final := output[i+n-1]; final == 'm' || final == 'K' || output[i+1] == '(' {
				i += n
				continue
			}
		}
		text, places = append(text, c), append(places, int32(i))
		i += n
	}
	return text, places
}
