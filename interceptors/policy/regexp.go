package policy

import (
	"regexp"
	"strings"
	"sync"
)

// Regexp is a rule's regular expression. A built-in one is compiled at its first use, which most sessions never make.
type Regexp struct {
	text     string
	once     sync.Once
	compiled *regexp.Regexp
}

func (r *Regexp) String() string { return r.text }

// Compiled returns nil for a nil r.
func (r *Regexp) Compiled() *regexp.Regexp {
	if r == nil {
		return nil
	}
	r.once.Do(func() {
		if r.compiled == nil {
			r.compiled = regexp.MustCompile(r.text)
		}
	})
	return r.compiled
}

// MatchString reports whether text holds a match.
func (r *Regexp) MatchString(text string) bool { return r.Compiled().MatchString(text) }

func (r *reader) regexp(n *node) *Regexp {
	if n == nil {
		return nil
	}
	text := r.filled(n)
	// The tests compile the packs' expressions.
	if r.layer == Builtin {
		return &Regexp{text: text}
	}
	compiled, err := regexp.Compile(text)
	if err != nil {
		r.fail(n.at, "bad regular expression: "+strings.TrimPrefix(err.Error(), "error parsing regexp: "),
			`the syntax is RE2, with no look-around; put \ before ( [ . * + ? to mean the character itself`)
	}
	return &Regexp{text: text, compiled: compiled}
}
