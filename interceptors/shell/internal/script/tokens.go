package script

import "strings"

type tokenKind uint8

const (
	end tokenKind = iota
	name
	text
	// command is a string in backticks that a shell runs.
	command
	symbol
)

type token struct {
	kind tokenKind
	text string
	// opener starts an interpolation in a string that has them: "{", "${", "#{" or "$".
	opener string
}

func tokenize(language Language, code string) []token {
	var tokens []token
	comment := "#"
	if language == JavaScript || language == PHP {
		comment = "//"
	}
	for code != "" {
		n, c := 1, code[0]
		switch {
		case c == ' ', c == '\t', c == '\r':
		case strings.HasPrefix(code, "\\\n"):
			n = 2
		case strings.HasPrefix(code, comment):
			n = upTo(code, "\n")
		case comment == "//" && strings.HasPrefix(code, "/*"):
			n = min(upTo(code, "*/")+2, len(code))
		case c == '/' && language != Python && startsValue(tokens):
			// A regular expression is read as a string, and then not used as one.
			_, n = readString(Python, "r", code)
			tokens = append(tokens, token{kind: name, text: "regexp"})
		case c == '\'', c == '"', c == '`':
			var t token
			t, n = readString(language, "", code)
			tokens = append(tokens, t)
		case isNameByte(c):
			var t token
			t, n = readName(language, code)
			tokens = append(tokens, t)
		case strings.HasPrefix(code, "::"), strings.HasPrefix(code, "->"), strings.HasPrefix(code, "?."):
			tokens, n = append(tokens, token{kind: symbol, text: "."}), 2
		case len(code) > 1 && (code[1] == '=' && strings.IndexByte("=!<>+-", c) >= 0 || code[:2] == "=>"):
			tokens, n = append(tokens, token{kind: symbol, text: code[:2]}), 2
		default:
			tokens = append(tokens, token{kind: symbol, text: code[:1]})
		}
		code = code[n:]
	}
	return tokens
}

// startsValue reports whether an operand, not an operator, comes next.
func startsValue(tokens []token) bool {
	last := len(tokens) - 1
	return last < 0 || tokens[last].kind == symbol && !among(tokens[last].text, ")", "]", "}")
}

func isNameByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func nameLength(code string) int {
	n := 0
	for n < len(code) && isNameByte(code[n]) {
		n++
	}
	return n
}

func readName(language Language, code string) (token, int) {
	n := nameLength(code)
	prefix := strings.ToLower(code[:n])
	if language == Python && n <= 2 && strings.Trim(prefix, "rbfu") == "" && n < len(code) && (code[n] == '"' || code[n] == '\'') {
		t, length := readString(language, prefix, code[n:])
		return t, n + length
	}
	return token{kind: name, text: code[:n]}, n
}

func readString(language Language, prefix, code string) (token, int) {
	quote := code[:1]
	if triple := strings.Repeat(quote, 3); language == Python && strings.HasPrefix(code, triple) {
		quote = triple
	}
	t := token{kind: text, opener: opener(language, prefix, quote)}
	if quote == "`" && language != JavaScript {
		t.kind = command
	}
	// A quote in a regular expression must not swallow the lines after it.
	oneLine := len(quote) == 1 && quote != "`" && (language == Python || language == JavaScript)
	var out strings.Builder
	i := len(quote)
	for ; i < len(code) && !strings.HasPrefix(code[i:], quote) && (code[i] != '\n' || !oneLine); i++ {
		c := code[i]
		if c == '\\' && i+1 < len(code) {
			i++
			if c = code[i]; strings.Contains(prefix, "r") {
				out.WriteByte('\\')
			} else if at := strings.IndexByte("ntr", c); at >= 0 {
				c = "\n\t\r"[at]
			}
		}
		out.WriteByte(c)
	}
	t.text = out.String()
	return t, min(i+len(quote), len(code))
}

func opener(language Language, prefix, quote string) string {
	switch {
	case strings.Contains(prefix, "f"):
		return "{"
	case language == JavaScript && quote == "`":
		return "${"
	case language == Ruby && quote != "'":
		return "#{"
	case (language == Perl || language == PHP) && quote != "'":
		return "$"
	}
	return ""
}

func upTo(code, end string) int {
	before, _, _ := strings.Cut(code, end)
	return len(before)
}
