package policy

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/pelletier/go-toml/v2/unstable"
	"mvdan.cc/sh/v3/syntax"

	"guard/interceptors/files/glob"
	"guard/interceptors/shell"
)

// reader turns a document's nodes into typed values. It keeps the first fault
// and reads on, so that its callers need not check each step. A nil node is a
// key that was left out, and gives the zero value.
type reader struct {
	*document
	layer    Layer
	err      error
	globs    []writtenGlob
	warnings []string
}

func (r *reader) fail(offset int, message, hint string) {
	if r.err == nil {
		r.err = r.errorAt(offset, message, hint)
	}
}

func (r *reader) warn(n *node, text string) {
	r.warnings = append(r.warnings, r.origin(n).String()+": "+text)
}

func (r *reader) origin(n *node) Origin { return Origin{r.layer, r.name, r.line(n.at)} }

// is reports whether n is there and of this kind, and fails on any other kind.
func (r *reader) is(n *node, kind unstable.Kind, want string) bool {
	if n != nil && n.kind != kind {
		subject := "each item"
		if n.key != "" {
			subject = strconv.Quote(n.key)
		}
		r.fail(n.at, subject+" must be "+want, "")
	}
	return n != nil && n.kind == kind
}

// table returns n as a table that has only these keys; an empty one if it is not.
func (r *reader) table(n *node, title string, keys ...string) *node {
	for _, member := range r.members(n, title) {
		if !slices.Contains(keys, member.key) {
			r.fail(member.keyAt, fmt.Sprintf("%s has an unknown key %q", title, member.key),
				Suggest(member.key, keys, "its keys are "+strings.Join(keys, ", ")))
		}
	}
	if n == nil || n.kind != unstable.Table {
		return &node{}
	}
	return n
}

func (r *reader) members(n *node, title string) []*node {
	if !r.is(n, unstable.Table, "a table, written "+title) {
		return nil
	}
	return n.children
}

// tables returns the entries of [[name]].
func (r *reader) tables(n *node, name string) []*node {
	if n != nil && n.kind != unstable.Array {
		r.fail(n.at, fmt.Sprintf("%q must be a list of tables", n.key), "write [["+name+"]], with double brackets")
		return nil
	}
	return items(n)
}

// items lets a bare value stand for a list of one.
func items(n *node) []*node {
	switch {
	case n == nil:
		return nil
	case n.kind == unstable.Array:
		return n.children
	}
	return []*node{n}
}

func each[T any](n *node, read func(*node) T) []T {
	var values []T
	for _, item := range items(n) {
		values = append(values, read(item))
	}
	return values
}

func (r *reader) text(n *node) string {
	if !r.is(n, unstable.String, "text in quotes") {
		return ""
	}
	return n.text
}

// prose is text that is shown on one line, however it is wrapped in the file.
func (r *reader) prose(n *node) string { return strings.Join(strings.Fields(r.text(n)), " ") }

// filled is text that may be left out, but not left empty.
func (r *reader) filled(n *node) string {
	text := r.text(n)
	if n != nil && strings.TrimSpace(text) == "" {
		r.fail(n.at, "this text is empty", "fill it in or remove it")
	}
	return text
}

func choice[T ~string](r *reader, n *node, what string, choices ...T) T {
	value := T(r.text(n))
	if n != nil && !slices.Contains(choices, value) {
		var names []string
		for _, c := range choices {
			names = append(names, string(c))
		}
		r.fail(n.at, fmt.Sprintf("unknown %s %q", what, value),
			Suggest(string(value), names, "use one of "+strings.Join(names, ", ")))
	}
	return value
}

func (r *reader) flag(n *node, fallback bool) bool {
	if !r.is(n, unstable.Bool, "true or false, without quotes") {
		return fallback
	}
	return n.text == "true"
}

func (r *reader) number(n *node, fallback int) int {
	if !r.is(n, unstable.Integer, "a whole number, without quotes") {
		return fallback
	}
	value, err := strconv.ParseInt(n.text, 0, 32)
	if err != nil || value < 1 {
		r.fail(n.at, fmt.Sprintf("%q is out of range: %s", n.key, n.text), "use a number of 1 or more")
	}
	return int(value)
}

// duration takes a bare number as seconds.
func (r *reader) duration(n *node, fallback time.Duration) time.Duration {
	switch {
	case n == nil:
		return fallback
	case n.kind == unstable.Integer:
		return time.Duration(r.number(n, 0)) * time.Second
	}
	value, err := time.ParseDuration(n.text)
	if err != nil || value <= 0 {
		r.fail(n.at, fmt.Sprintf("bad duration %q", n.text), `write a length of time such as "90s" or "10m"`)
	}
	return value
}

// size takes text such as "5GB" or "1.5 GiB", and a bare number as bytes.
func (r *reader) size(n *node, fallback int64) int64 {
	if n == nil {
		return fallback
	}
	value, err := humanize.ParseBytes(strings.ReplaceAll(n.text, "_", ""))
	if err != nil || value == 0 || value > math.MaxInt64 || strings.Contains(n.text, ",") {
		r.fail(n.at, fmt.Sprintf("bad size %q", n.text), `write a size such as "500MB" or "1.5GB"`)
	}
	return int64(value)
}

func (r *reader) variable(n *node) string {
	name := r.filled(n)
	if n != nil && !syntax.ValidName(name) {
		r.fail(n.at, fmt.Sprintf("%q is not the name of a variable", name), `give the name alone: unless_env = "CI"`)
	}
	return name
}

func (r *reader) glob(n *node) string {
	pattern := strings.TrimPrefix(r.filled(n), "./")
	if pattern == "" || pattern == "." {
		return "**"
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	bad := func(hint string) { r.fail(n.at, fmt.Sprintf("bad glob %q", n.text), hint) }
	switch {
	case !glob.Valid(pattern):
		bad(`close each [ and {, or put \ before it to mean the character itself`)
	case slices.Contains(strings.Split(pattern, "/"), ".."):
		bad("globs start at the project root, at ~/ or at /, and cannot hold ..")
	case pattern != strings.TrimSpace(pattern) || strings.Contains(pattern, ", "):
		bad(`each glob goes in its own quotes, with no space around it: ["a/**", "b/**"]`)
	case strings.HasPrefix(pattern, "!"):
		bad("a glob cannot be negated: list what to leave out under except")
	case strings.HasPrefix(pattern, "$HOME"):
		bad("variables are not expanded: write ~/ for the home folder")
	case r.layer != Builtin:
		r.globs = append(r.globs, writtenGlob{pattern, strings.HasPrefix(n.text, "./"), r.origin(n)})
	}
	return pattern
}

func (r *reader) pattern(n *node) shell.Pattern {
	// A no-break space, as copied from a web page, would never match.
	text := strings.ReplaceAll(r.filled(n), "\u00a0", " ")
	r.checkTyping(n, text)
	if program, _, _ := strings.Cut(text, " "); strings.HasSuffix(program, ",") {
		r.fail(n.at, fmt.Sprintf("bad command pattern %q", text), `each pattern goes in its own quotes: ["npm", "yarn"]`)
	}
	pattern, err := shell.ParsePattern(text)
	if err != nil {
		r.fail(n.at, fmt.Sprintf("bad command pattern %q: %v", n.text, err),
			`a pattern is one program with its subcommands and flags, such as "git push --force"`)
	}
	r.checkProgram(n, pattern.Program())
	return pattern
}
