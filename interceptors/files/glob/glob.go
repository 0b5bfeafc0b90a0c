// Package glob matches paths against a policy's globs. A glob that ends in a
// plain name also covers all that lies below it: docs, packages/*/generated.
// One whose last name has a wildcard does not: docs/*, *.sql.
//
// Every write in a project meets every glob, so most of the work is in ruling a
// glob out cheaply.
package glob

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"guard/interceptors/files"
)

const (
	special = `*?[]{}\`
	// maxAlternatives is how far braces are multiplied out. Past it they are
	// left to the matcher, which is slower and just as right.
	maxAlternatives = 512
)

// Set is a list of globs.
type Set []pattern

type pattern struct {
	// base is the folder that text starts from, or "" for the project's root.
	base string
	text string
	// A path that matches starts with prefix, holds infix and ends with suffix.
	prefix, infix, suffix string
	literal               bool
	// below matches what lies in a folder that text matches; "" if it is not covered.
	below string
	// written is the literal start of text, in its own case.
	written string
}

// Path is a path to be matched.
type Path struct {
	// Abs may be "" where no glob from ~/ or / can match it.
	Abs string
	// Rel is the path from its worktree's root; "" outside the project.
	Rel string
	// Naming, if set, leaves out the globs that do not spell out this name.
	Naming string
	// OrAnchored lets those back in that start from a fixed folder.
	OrAnchored bool
}

// Compile prepares globs that start at the project's root, at ~/ or at /.
func Compile(globs []string, home string) Set {
	set := slices.Grow(Set(nil), len(globs))
	for _, text := range globs {
		if strings.HasSuffix(text, "/") {
			text += "**"
		}
		base := ""
		if rest, ok := strings.CutPrefix(text, "~/"); ok {
			if base, text = home, rest; home == "" {
				continue
			}
		} else if rest, ok := strings.CutPrefix(text, "/"); ok {
			base, text = "/", rest
		}
		all := alternatives(text)
		set = slices.Grow(set, len(all))
		for _, one := range all {
			set = append(set, compile(base, one))
		}
	}
	return set
}

func compile(base, written string) pattern {
	text := fold(written)
	first := strings.IndexAny(text, special)
	if first < 0 {
		return pattern{base: base, text: text, prefix: text, literal: true, written: written}
	}
	// The slash beside a ** may match nothing.
	p := pattern{base: base, text: text, prefix: strings.TrimSuffix(text[:first], "/")}
	p.written = written[:max(0, strings.LastIndexByte(written[:strings.IndexAny(written, special)], '/'))]
	p.suffix = strings.TrimPrefix(text[strings.LastIndexAny(text, special)+1:], "/")
	if endsInName(text) {
		p.below, p.suffix = text+"/**", ""
	}
	if !strings.ContainsAny(text, `[{\`) {
		for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '*' || r == '?' || r == '/' }) {
			if len(run) > len(p.infix) && run != p.suffix {
				p.infix = run
			}
		}
	}
	return p
}

// endsInName reports whether the last name in a glob has no wildcard.
func endsInName(text string) bool {
	for i := strings.LastIndexByte(text, '/') + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '*', '?', '[':
			return false
		}
	}
	return true
}

// fold follows the file systems that macOS ships with, where .ENV is .env.
func fold(text string) string {
	if runtime.GOOS == "darwin" {
		return strings.ToLower(text)
	}
	return text
}

// alternatives multiplies out the braces in a glob.
func alternatives(text string) []string {
	if !strings.Contains(text, "{") || strings.ContainsAny(text, `[\`) {
		return []string{text}
	}
	var done []string
	for todo := []string{text}; len(todo) > 0; todo = todo[1:] {
		before, choices, after := firstBraces(todo[0])
		if choices == nil {
			done = append(done, todo[0])
		}
		for _, choice := range choices {
			todo = append(todo, before+choice+after)
		}
		if len(todo)+len(done) > maxAlternatives {
			return []string{text}
		}
	}
	return done
}

func firstBraces(text string) (before string, choices []string, after string) {
	depth, start := 0, 0
	for i := range len(text) {
		switch {
		case text[i] == '{':
			if depth++; depth == 1 {
				before, start = text[:i], i+1
			}
		case text[i] == ',' && depth == 1:
			choices, start = append(choices, text[start:i]), i+1
		case text[i] == '}' && depth > 0:
			if depth--; depth == 0 {
				return before, append(choices, text[start:i]), text[i+1:]
			}
		}
	}
	return "", nil, ""
}

// Valid reports whether a glob is well formed.
func Valid(text string) bool { return doublestar.ValidatePattern(text) }

// Covers reports whether any of the globs covers a path from the project's root.
// For many paths, [Compile] once and use [Set.Covers].
func Covers(globs []string, rel string) bool { return Compile(globs, "").Covers(rel) }

// Covers is Match for a path from the project's root.
func (s Set) Covers(rel string) bool { return s.Match(Path{Rel: rel}) }

// Match reports whether any glob covers the path.
func (s Set) Match(path Path) bool {
	path.Abs, path.Rel = fold(path.Abs), fold(path.Rel)
	for i := range s {
		if s[i].match(&path) {
			return true
		}
	}
	return false
}

func (p *pattern) match(path *Path) bool {
	name := path.Rel
	if p.base != "" {
		if path.Abs == "" {
			return false
		}
		name, _ = files.Within(fold(p.base), path.Abs)
	}
	if name == "" || !strings.HasSuffix(name, p.suffix) || !strings.HasPrefix(name, p.prefix) || !strings.Contains(name, p.infix) {
		return false
	}
	if path.Naming != "" && !p.names(path.Naming) && (!path.OrAnchored || p.floats()) {
		return false
	}
	if p.literal {
		return len(name) == len(p.text) || name[len(p.text)] == '/'
	}
	return doublestar.MatchUnvalidated(p.text, name) || p.below != "" && doublestar.MatchUnvalidated(p.below, name)
}

func (p *pattern) floats() bool { return strings.HasPrefix(p.text, "**") }

func (p *pattern) names(name string) bool {
	for segment := range strings.SplitSeq(p.text, "/") {
		if segment == fold(name) {
			return true
		}
	}
	return false
}

// ByName returns the globs that ask only for a file's name, wherever it lies.
func (s Set) ByName() Set {
	var named Set
	for _, p := range s {
		if rest, ok := strings.CutPrefix(p.text, "**/"); ok && !strings.Contains(rest, "/") {
			p.below = ""
			named = append(named, p)
		}
	}
	return named
}

// Names holds the names that globs spell out.
type Names map[string]bool

// Add takes in the names in a set.
func (n Names) Add(s Set) {
	for _, p := range s {
		for segment := range strings.SplitSeq(p.text, "/") {
			n[segment] = true
		}
	}
}

// Has reports whether some glob spells out the name.
func (n Names) Has(name string) bool { return n[fold(name)] }

// Starts holds how the globs from ~/ and / begin, in order, and with none that
// begins with another. One search then rules out all of them for most paths.
type Starts []string

// With takes in the globs of a set.
func (s Starts) With(set Set) Starts {
	had := len(s)
	for _, p := range set {
		if p.base != "" {
			s = append(s, strings.TrimSuffix(strings.TrimSuffix(fold(p.base), "/")+"/"+p.prefix, "/"))
		}
	}
	if len(s) == had {
		return s
	}
	slices.Sort(s)
	var shortest Starts
	for _, start := range s {
		if len(shortest) == 0 || !strings.HasPrefix(start, shortest[len(shortest)-1]) {
			shortest = append(shortest, start)
		}
	}
	return shortest
}

// Admit reports whether any of the globs might match an absolute path.
func (s Starts) Admit(path string) bool {
	path = fold(path)
	i, found := slices.BinarySearch(s, path)
	return found || i > 0 && strings.HasPrefix(path, s[i-1])
}

// Fixed returns the absolute paths that the globs spell out before their first
// wildcard. A glob for one name in any folder gives that name in root. With no
// root, the project's globs are left out.
func (s Set) Fixed(root string) []string {
	var fixed []string
	for _, p := range s {
		base, start := p.base, p.written
		if base == "" {
			base = root
		}
		if rest, ok := strings.CutPrefix(p.text, "**/"); ok && !strings.ContainsAny(rest, special) {
			start = rest
		}
		if base != "" && start != "" {
			fixed = append(fixed, filepath.Join(base, start))
		}
	}
	return fixed
}

// Escape returns the glob that stands for exactly this path.
func Escape(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(path)
}
