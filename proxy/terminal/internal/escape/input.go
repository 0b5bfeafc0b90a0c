package escape

import (
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
)

// Kind says what a piece of input is.
type Kind uint8

// The kinds up to OtherKey are keys that a person pressed.
const (
	Text Kind = iota
	Enter
	Erase
	Interrupt
	Up
	Down
	OtherKey
	Paste
	// Motion is a mouse report or the release of a key.
	Motion
	// Focus is the window gaining or losing the focus.
	Focus
	// Reply is the terminal's answer to a query, or the rest of something whose
	// start the program has already had.
	Reply
)

// Pressed reports whether a person at the keyboard caused this.
func (k Kind) Pressed() bool { return k <= Paste }

// Token is one key or report.
type Token struct {
	Kind Kind
	// Char is the character, for Text; "?" stands for any outside ASCII.
	Char byte
	// Raw is valid until the next token.
	Raw []byte
}

// Typed returns what a Text token adds to a line. A character outside ASCII
// arrives a byte at a time.
func (t Token) Typed() string {
	if len(t.Raw) == 1 {
		return string(t.Raw)
	}
	return string(t.Char)
}

const (
	pasteEnd = "\x1b[201~"
	// A terminal sends a sequence in one piece. After a gap, what looked like its
	// start was a key, such as Esc or Alt-].
	escapeGap   = 200 * time.Millisecond
	sequenceGap = 2 * time.Second
	pasteGap    = 10 * time.Second
	maxToken    = 4096
)

// state is where input stands. Only control sequences follow the grammar of output,
// which the parser knows. It would take Alt-Enter for half a sequence, and the rest of
// a paste, a mouse report or a reply with an ESC in it for keys, which answer questions.
type state uint8

const (
	ground state = iota
	escaped
	control
	inString
	stringEnding
	shifted
	mouseBytes
	pasting
)

// Input splits what a terminal sends into tokens. The zero value is ready for use.
type Input struct {
	state  state
	raw    []byte
	parser *ansi.Parser
	// count is the bytes seen of a mouse report or of the end of a paste.
	count   int
	last    time.Time
	started bool
}

// Divert says that the program has had all input so far, and will now get only
// replies. It must also get the rest of any sequence or paste under way.
func (in *Input) Divert() {
	in.raw, in.started = in.raw[:0], in.state != ground
}

// Split takes in the next piece of input, and calls emit for each token.
func (in *Input) Split(data []byte, now time.Time, emit func(Token)) {
	if now.Sub(in.last) > in.patience() {
		in.state, in.raw, in.started = ground, in.raw[:0], false
	}
	in.last = now
	for i, b := range data {
		in.raw = append(in.raw, b)
		token, done := in.step(b)
		switch {
		case done:
			in.state = ground
		case in.state == pasting && (i == len(data)-1 || len(in.raw) >= maxToken):
			token.Kind = Paste
		case len(in.raw) >= maxToken:
			token.Kind = Reply
		default:
			continue
		}
		if in.started {
			token, in.started = Token{Kind: Reply}, !done
		}
		token.Raw, in.raw = in.raw, in.raw[:0]
		emit(token)
	}
}

func (in *Input) patience() time.Duration {
	switch in.state {
	case escaped:
		return escapeGap
	case pasting:
		return pasteGap
	}
	return sequenceGap
}

func (in *Input) step(b byte) (token Token, done bool) {
	switch {
	case in.state == pasting:
		return Token{Kind: Paste}, in.endsPaste(b)
	case b == 0x03:
		return Token{Kind: Interrupt}, true
	case in.state == mouseBytes:
		in.count++
		return Token{Kind: Motion}, in.count == 3
	case in.state == inString || in.state == stringEnding:
		done = b == ansi.BEL || in.state == stringEnding && b == '\\'
		if in.state = inString; b == ansi.ESC {
			in.state = stringEnding
		}
		return Token{Kind: Reply}, done
	case b == ansi.ESC:
		in.state = escaped
	case in.state == ground:
		return key(int(b), 0), true
	case in.state == escaped:
		return in.afterEscape(b)
	case in.state == shifted:
		return arrow(b), true
	case in.parser.Advance(b) == parser.DispatchAction:
		return in.dispatch(ansi.Cmd(in.parser.Command()), in.parser.Params())
	case b >= '@':
		return Token{Kind: OtherKey}, true
	}
	return Token{}, false
}

func (in *Input) endsPaste(b byte) bool {
	switch b {
	case pasteEnd[in.count]:
		in.count++
	case ansi.ESC:
		in.count = 1
	default:
		in.count = 0
	}
	return in.count == len(pasteEnd)
}

func (in *Input) afterEscape(b byte) (token Token, done bool) {
	switch {
	case b == '[':
		if in.state = control; in.parser == nil {
			in.parser = newParser()
		}
		in.parser.Reset()
		in.parser.Advance(ansi.CSI)
	case b == 'O':
		in.state = shifted
	case strings.IndexByte("]P_^X", b) >= 0:
		in.state = inString
	default:
		return Token{Kind: OtherKey}, true
	}
	return Token{}, false
}

func (in *Input) dispatch(cmd ansi.Cmd, params ansi.Params) (token Token, done bool) {
	prefix, final, first := cmd.Prefix(), cmd.Final(), param(params, 0, 0)
	switch {
	case cmd == 'M' && len(params) == 0:
		in.state, in.count = mouseBytes, 0
		return Token{}, false
	case final == '~' && first == 200:
		in.state, in.count = pasting, 0
		return Token{}, false
	case final == 'M', final == 'm' && prefix == '<':
		return Token{Kind: Motion}, true
	case final == 'I' || final == 'O':
		return Token{Kind: Focus}, true
	case prefix != 0 || strings.IndexByte("cRntxy", final) >= 0:
		return Token{Kind: Reply}, true
	case param(params, 1, 1) == 3:
		return Token{Kind: Motion}, true
	case final == 'u':
		return key(first, param(params, 1, 0)), true
	case final == '~' && first == 27:
		return key(param(params, 2, 0), param(params, 1, 0)), true
	}
	return arrow(final), true
}

func arrow(final byte) Token {
	switch final {
	case 'A':
		return Token{Kind: Up}
	case 'B':
		return Token{Kind: Down}
	case 'M':
		// The keypad's Enter, in application mode.
		return Token{Kind: Enter}
	}
	return Token{Kind: OtherKey}
}

// key names a key from its code and modifiers, as kitty's and xterm's protocols
// give them.
func key(code, modifiers int) Token {
	const shift, ctrl, locks, keypadEnter, firstFunctionKey = 1, 4, 64 | 128, 57414, 57344
	held := max(0, modifiers-1) &^ (shift | locks)
	switch {
	case held == ctrl && code == 'c':
		return Token{Kind: Interrupt}
	case held != 0:
		return Token{Kind: OtherKey}
	case code == '\r' || code == '\n' || code == keypadEnter:
		return Token{Kind: Enter}
	case code == 0x7f || code == '\b':
		return Token{Kind: Erase}
	case code < ' ' || code >= firstFunctionKey:
		return Token{Kind: OtherKey}
	case code > 0x7f:
		return Token{Kind: Text, Char: '?'}
	}
	return Token{Kind: Text, Char: byte(code)}
}
