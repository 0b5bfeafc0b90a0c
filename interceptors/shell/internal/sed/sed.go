// Package sed works out what the commonest sed scripts do to a text: s, d, i, a and c,
// with line numbers or expressions as addresses.
package sed

import (
	"regexp"
	"strconv"
	"strings"
)

const (
	maxCommands = 32
	maxOutput   = 4 << 20
)

type command struct {
	from, to *address
	inRange  bool
	// verb is the command's letter, and text the lines that i, a or c puts in.
	verb        byte
	text        string
	pattern     *regexp.Regexp
	replacement string
	global      bool
}

type address struct {
	// line is -1 for the last.
	line    int
	pattern *regexp.Regexp
}

// Run returns the edited text, or false for a script that it does not understand.
func Run(script string, extended bool, text string) (string, bool) {
	p := parser{rest: script, extended: extended}
	commands := p.commands()
	if p.failed {
		return "", false
	}
	var out strings.Builder
	n, read := 0, 0
lines:
	for whole := range strings.Lines(text) {
		n, read = n+1, read+len(whole)
		line := strings.TrimSuffix(whole, "\n")
		end := whole[len(line):]
		var appended string
		for _, c := range commands {
			switch {
			case !c.selects(line, n, read == len(text)):
			case out.Len()+len(c.text)+(len(line)+1)*(len(c.replacement)+1) > maxOutput:
				return "", false
			case c.verb == 'i':
				out.WriteString(c.text)
			case c.verb == 'a':
				appended, end = appended+c.text, "\n"
			case c.verb != 's':
				// For a range, c gives its text once, at the end.
				if !c.inRange {
					out.WriteString(c.text)
				}
				out.WriteString(appended)
				continue lines
			default:
				line = c.substitute(line)
			}
		}
		out.WriteString(line + end + appended)
	}
	return out.String(), true
}

func (a *address) matches(line string, n int, last bool) bool {
	if a.pattern != nil {
		return a.pattern.MatchString(line)
	}
	return a.line == n || a.line < 0 && last
}

func (c *command) selects(line string, n int, last bool) bool {
	switch {
	case c.from == nil:
	case c.inRange:
		c.inRange = !c.to.matches(line, n, last)
	case c.from.matches(line, n, last):
		c.inRange = c.to != nil && (c.to.line <= 0 || c.to.line > n)
	default:
		return false
	}
	return true
}

func (c *command) substitute(line string) string {
	if c.global {
		return c.pattern.ReplaceAllString(line, c.replacement)
	}
	at := c.pattern.FindStringSubmatchIndex(line)
	if at == nil {
		return line
	}
	return line[:at[0]] + string(c.pattern.ExpandString(nil, c.replacement, line, at)) + line[at[1]:]
}

type parser struct {
	rest             string
	extended, failed bool
}

func (p *parser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *parser) commands() []*command {
	var commands []*command
	for !p.failed {
		if p.rest = strings.TrimLeft(p.rest, "; \t\n"); p.rest == "" {
			break
		}
		c := &command{from: p.address()}
		if c.from != nil && p.take(",") {
			c.to = p.address()
		}
		p.rest = strings.TrimLeft(p.rest, " ")
		p.action(c)
		commands = append(commands, c)
		p.failed = p.failed || len(commands) > maxCommands || p.rest != "" && strings.IndexByte("; \n", p.rest[0]) < 0
	}
	return commands
}

func (p *parser) action(c *command) {
	if p.rest == "" {
		p.failed = true
		return
	}
	switch c.verb, p.rest = p.rest[0], p.rest[1:]; {
	case c.verb == 's' && p.rest != "":
		p.substitution(c)
	case c.verb == 'i', c.verb == 'a', c.verb == 'c':
		c.text = p.text()
	case c.verb != 'd':
		p.failed = true
	}
}

// text reads up to a line end that has no backslash. It may follow the letter as GNU allows, or on a line of its own.
func (p *parser) text() string {
	if p.rest = strings.TrimLeft(p.rest, " \t"); p.take(`\`) {
		p.take("\n")
	}
	end := 0
	for ; end < len(p.rest) && p.rest[end] != '\n'; end++ {
		if p.rest[end] == '\\' && end+1 < len(p.rest) {
			end++
		}
	}
	text := strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\\`, `\`, `\`, "").Replace(p.rest[:end])
	p.rest, p.failed = p.rest[end:], p.failed || text == ""
	return text + "\n"
}

func (p *parser) address() *address {
	if p.take("$") {
		return &address{line: -1}
	}
	if p.take("/") {
		return &address{pattern: p.compile(p.upTo('/'))}
	}
	rest := strings.TrimLeft(p.rest, "0123456789")
	line, err := strconv.Atoi(p.rest[:len(p.rest)-len(rest)])
	if err != nil {
		return nil
	}
	p.rest, p.failed = rest, p.failed || line == 0
	return &address{line: line}
}

func (p *parser) substitution(c *command) {
	delimiter := p.rest[0]
	p.rest = p.rest[1:]
	c.pattern = p.compile(p.upTo(delimiter))
	c.replacement = template(p.upTo(delimiter))
	c.global = p.take("g")
}

func (p *parser) upTo(delimiter byte) string {
	for i := 0; i < len(p.rest); i++ {
		switch p.rest[i] {
		case delimiter:
			text := p.rest[:i]
			p.rest = p.rest[i+1:]
			return text
		case '\\':
			i++
		}
	}
	p.failed = true
	return ""
}

func (p *parser) compile(expression string) *regexp.Regexp {
	compiled, err := regexp.Compile(Translate(expression, p.extended))
	if err == nil {
		compiled.Longest()
	}
	p.failed = p.failed || err != nil || expression == ""
	return compiled
}

// Translate turns a basic or extended regular expression into one of Go's.
func Translate(expression string, extended bool) string {
	const swapped = "(){}+?|"
	var out strings.Builder
	for i := 0; i < len(expression); i++ {
		c := expression[i]
		escaped := c == '\\' && i+1 < len(expression)
		if escaped {
			i++
			c = expression[i]
		}
		switch {
		case escaped && (c == '<' || c == '>'):
			c = 'b'
		case !extended && strings.IndexByte(swapped, c) >= 0:
			escaped = !escaped
		}
		if escaped {
			out.WriteByte('\\')
		}
		out.WriteByte(c)
	}
	return out.String()
}

// template turns sed's replacement into one for regexp.Expand.
func template(replacement string) string {
	var out strings.Builder
	for i := 0; i < len(replacement); i++ {
		c := replacement[i]
		escaped := c == '\\' && i+1 < len(replacement)
		if escaped {
			i++
			c = replacement[i]
		}
		switch {
		case c == '$':
			out.WriteString("$$")
		case c == '&' && !escaped:
			out.WriteString("${0}")
		case escaped && c >= '0' && c <= '9':
			out.WriteString("${" + string(c) + "}")
		case escaped && c == 'n':
			out.WriteByte('\n')
		case escaped && c == 't':
			out.WriteByte('\t')
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}
