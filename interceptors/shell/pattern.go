package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/mattn/go-shellwords"
)

// Pattern is a rule's description of a command: program, subcommands and flags.
//
// Its words must be the command's first words, in order; its flags may stand
// anywhere, in any spelling. A word or a flag's value may use *, ? and {a,b};
// the word ** stands for any number of words. A word or flag with ! before it
// must be absent, and [NoMoreWords] lets no word follow the pattern's own.
type Pattern struct {
	text    string
	program string
	words   []string
	flags   []flag
	without []string
	closed  bool
}

// NoMoreWords ends a pattern that is not to match longer commands.
const NoMoreWords = "!**"

// ParsePattern reads a pattern such as "git push --force".
func ParsePattern(text string) (Pattern, error) {
	parser := shellwords.NewParser()
	fields, err := parser.Parse(text)
	switch {
	case err != nil:
		return Pattern{}, fmt.Errorf("pattern %q has an unclosed quote or a stray parenthesis", text)
	case parser.Position >= 0:
		return Pattern{}, fmt.Errorf("pattern %q must be one command, without ; & | < or >", text)
	case len(fields) == 0 || bareName(fields[0]) == "":
		return Pattern{}, errors.New("a pattern must name a program")
	case strings.ContainsAny(fields[0], "*?{=") || fields[0][0] == '-':
		return Pattern{}, fmt.Errorf("pattern %q must start with a program's plain name", text)
	}
	p := Pattern{text: text, program: bareName(fields[0])}
	var args []Word
	for _, field := range fields[1:] {
		if !doublestar.ValidatePattern(field) {
			return Pattern{}, fmt.Errorf("pattern %q has a bad wildcard in %q", text, field)
		}
		if field == NoMoreWords {
			p.closed = true
		} else if absent, ok := strings.CutPrefix(field, "!"); ok && absent != "" {
			p.without = append(p.without, absent)
		} else {
			args = append(args, Word{Text: field})
		}
	}
	parsed := parseArguments(p.program, args)
	p.flags, p.words = parsed.flags, values(plain(parsed.words))
	return p, nil
}

// String returns the pattern as it was written.
func (p Pattern) String() string { return p.text }

// Program returns the only [Command.Program] that the pattern can match.
func (p Pattern) Program() string { return p.program }

// Matches reports whether c is such a command. It does not look at c.DryRun.
func (p Pattern) Matches(c *Command) bool {
	if c.Program != p.program {
		return false
	}
	args := c.parsed()
	return p.matchesWords(args) && (!p.closed || len(args.words) <= len(p.words)) &&
		!slices.ContainsFunc(p.flags, func(f flag) bool { return !args.matchesFlag(f) }) &&
		!slices.ContainsFunc(p.without, args.holds)
}

func (p Pattern) matchesWords(args *arguments) bool {
	want, have := p.words, args.words
	if args.top.is(anyOrder) {
		return !slices.ContainsFunc(want, func(word string) bool { return !args.holds(word) })
	}
	if args.top.is(runsScripts) && len(want) > 0 && len(have) > 0 {
		if want[0] == "run" && len(want) > 1 && matchWords(want[1:], have) {
			return true
		}
		if have[0].Text == "run" && matchWords(want, have[1:]) {
			return true
		}
	}
	return matchWords(want, have)
}

func matchWords(want []string, have []operand) bool {
	if len(want) == 0 {
		return true
	}
	for i, word := range have {
		if want[0] == "**" {
			if matchWords(want[1:], have[i:]) {
				return true
			}
			continue
		}
		if MatchName(want[0], word.Text) && matchWords(want[1:], have[i+1:]) {
			return true
		}
		if !word.doubtful {
			break
		}
	}
	return len(want) == 1 && want[0] == "**"
}

// MatchName reports whether a name fits a pattern with *, ? and {a,b}, as a word of a [Pattern] does.
func MatchName(pattern, text string) bool {
	if !strings.ContainsAny(pattern, "*?{[") {
		return pattern == text || strings.TrimPrefix(pattern, "./") == strings.TrimPrefix(text, "./")
	}
	// Here a slash is a character like any other.
	return doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
}

func anyMatches(patterns []Word, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern Word) bool { return MatchName(pattern.Text, name) })
}

func (p *arguments) matchesFlag(want flag) bool {
	row, _ := p.lookUp(want.name)
	if want.global && p.top.is(ownGlobals) {
		row.name = want.name
	} else if _, ok := p.find(want.name); !want.hasValue {
		return ok
	}
	return slices.ContainsFunc(p.flags, func(f flag) bool {
		return f.name == row.name && (!want.hasValue || MatchName(want.value.Text, f.value.Text))
	})
}

// holds reports whether a flag, or a word at any place, is among the arguments.
func (p *arguments) holds(pattern string) bool {
	if strings.HasPrefix(pattern, "-") {
		name, value, hasValue := strings.Cut(pattern, "=")
		return p.matchesFlag(flag{name: name, value: Word{Text: value}, hasValue: hasValue})
	}
	return slices.ContainsFunc(p.words, func(o operand) bool { return MatchName(pattern, o.Text) })
}
