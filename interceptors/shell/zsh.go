package shell

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"guard/interceptors/files"
	"guard/interceptors/lazy"
)

// zshGlob is a pattern of zsh's, as one that the expander knows and what is left to check.
type zshGlob struct {
	word syntax.Word
	// qualifiers is what stood in the last parentheses, and excluded the patterns after ^ and ~.
	qualifiers string
	excluded   []string
	// text is the unquoted parts.
	text string
}

var (
	zshAlternatives = lazy.Regexp(`\([^()]*\|[^()]*\)`)
	zshRange        = lazy.Regexp(`<\d*-\d*>`)
	zshStars        = lazy.Regexp(`\*{2,}/?`)
	// zshQualifier matches one qualifier with its argument.
	zshQualifier = lazy.Regexp(`[amc][Mwhmsd]?[-+]?\d+|L[kKmMgGpP]?[-+]?\d+|[ldugYf][-+=]?\d+|[oO].|\[[^]]*]|` +
		`[eugfP](:[^:]*:|\{[^}]*}|'[^']*')|\+\w+|%[bc]?|:.*|.`)
)

// readZshGlob reports false for a word that has no pattern in it.
func (s *shell) readZshGlob(word *syntax.Word) (g zshGlob, ok bool) {
	for _, part := range word.Parts {
		lit, isLit := part.(*syntax.Lit)
		last := len(g.word.Parts) - 1
		if !isLit {
			g.word.Parts = append(g.word.Parts, part)
			continue
		}
		g.text += lit.Value
		if last >= 0 {
			if before, joins := g.word.Parts[last].(*syntax.Lit); joins {
				before.Value += lit.Value
				continue
			}
		}
		g.word.Parts = append(g.word.Parts, &syntax.Lit{Value: lit.Value})
	}
	if !strings.ContainsAny(g.text, "*?[(<^") || strings.Contains(g.text, `\`) {
		return g, false
	}
	if end, isLit := g.word.Parts[len(g.word.Parts)-1].(*syntax.Lit); isLit {
		g.takeEnding(end, s.extendedGlob)
	}
	for _, part := range g.word.Parts {
		if lit, isLit := part.(*syntax.Lit); isLit {
			lit.Value = asBashGlob(lit.Value)
		}
	}
	return g, true
}

// takeEnding moves the qualifiers and exclusions out of a pattern's last part.
func (g *zshGlob) takeEnding(end *syntax.Lit, extended bool) {
	open := strings.LastIndexByte(end.Value, '(')
	if open >= 0 && strings.HasSuffix(end.Value, ")") && !strings.Contains(end.Value[open:], "|") {
		end.Value, g.qualifiers = end.Value[:open], strings.TrimPrefix(end.Value[open+1:len(end.Value)-1], "#q")
	}
	if !extended {
		return
	}
	if at := strings.LastIndexByte(end.Value, '~'); at > 0 {
		end.Value, g.excluded = end.Value[:at], append(g.excluded, asBashGlob(end.Value[at+1:]))
	}
	if dir, name := path.Split(end.Value); strings.HasPrefix(name, "^") {
		end.Value, g.excluded = dir+"*", append(g.excluded, "{,*/}"+asBashGlob(name[1:]))
	}
}

// asBashGlob returns a pattern that matches at least what zsh's does.
func asBashGlob(pattern string) string {
	if strings.Contains(pattern, "|") {
		pattern = zshAlternatives().ReplaceAllStringFunc(pattern, strings.NewReplacer("(", "{", "|", ",", ")", "}").Replace)
	}
	if strings.Contains(pattern, "<") {
		pattern = zshRange().ReplaceAllString(pattern, "[0-9]*")
	}
	if !strings.Contains(pattern, "**") {
		return pattern
	}
	// Only before a slash do two stars go into folders.
	return zshStars().ReplaceAllStringFunc(pattern, func(stars string) string {
		if strings.HasSuffix(stars, "/") {
			return "**/"
		}
		return "*"
	})
}

// appendZshFields is appendFields for a pattern of zsh's.
func (s *shell) appendZshFields(fields []Word, g zshGlob) []Word {
	deep := strings.Contains(g.text, "**/")
	if deep && !s.eager && !s.remote {
		s.substitutions(&g.word)
		return append(fields, Word{Text: g.text, Unknown: true, partial: deferred, swept: true})
	}
	var qualifiers []string
	if g.qualifiers != "" {
		qualifiers = zshQualifier().FindAllString(g.qualifiers, -1)
	}
	config := s.expander()
	config.GlobStar, config.DotGlob = true, s.dotGlob || slices.Contains(qualifiers, "D")
	readDir := config.ReadDir2
	config.ReadDir2 = func(dir string) ([]fs.DirEntry, error) {
		// Like find, it is not followed into dependencies unless it names them.
		if name := path.Base(dir); deep && files.IsInstalledFolder(name) && !strings.Contains(g.text+s.dir, name) {
			return nil, nil
		}
		return readDir(dir)
	}
	for _, field := range s.expandWith(config, nil, &g.word) {
		if field.Unknown || s.remote {
			fields = append(fields, field)
		} else if s.isPicked(field.Text, g, qualifiers) {
			field.Text = modified(field.Text, qualifiers)
			fields = append(fields, field)
		}
	}
	return fields
}

func (s *shell) isPicked(name string, g zshGlob, qualifiers []string) bool {
	if slices.ContainsFunc(g.excluded, func(pattern string) bool { return MatchName(pattern, name) }) {
		return false
	}
	if len(qualifiers) == 0 && !strings.Contains(g.text, "|") {
		return true
	}
	file := resolve(s.dir, name)
	e := s.stat(file)
	if e.absent {
		return false
	}
	picked, negated := true, false
	for _, qualifier := range qualifiers {
		switch qualifier {
		case ",":
			if picked {
				return true
			}
			picked, negated = true, false
		case "^":
			negated = !negated
		case "-":
			_, e = s.follow(file)
		default:
			picked = picked && s.qualifies(qualifier, file, e) != statusOf(negated)
		}
	}
	return picked
}

// qualifies gives either for a qualifier that is not worked out, such as one of age or size.
func (s *shell) qualifies(qualifier, file string, e entry) status {
	switch qualifier {
	case ".":
		return statusOf(!e.isDir && e.link == "")
	case "/":
		return statusOf(e.isDir)
	case "@":
		return statusOf(e.link != "")
	case "F":
		entries, _ := s.readDir(file)
		return statusOf(len(entries) > 0)
	case "*":
		if info, err := os.Lstat(e.source); err == nil {
			return statusOf(info.Mode().IsRegular() && info.Mode()&0o111 != 0)
		}
	case "L0":
		return sizeTest("0c")(&found{path: e.source})
	}
	return either
}

// modified applies the modifiers that may end the qualifiers, as in *(:t:r).
func modified(name string, qualifiers []string) string {
	if len(qualifiers) == 0 || qualifiers[len(qualifiers)-1][0] != ':' {
		return name
	}
	for modifier := range strings.SplitSeq(qualifiers[len(qualifiers)-1], ":") {
		switch modifier {
		case "h":
			name = path.Dir(name)
		case "t":
			name = path.Base(name)
		case "r":
			name = strings.TrimSuffix(name, path.Ext(name))
		}
	}
	return name
}

// zshOption runs setopt and unsetopt, whose names ignore case and underscores.
func zshOption(c *call, name Word) {
	switch on := c.Program == "setopt"; strings.ToLower(strings.ReplaceAll(name.Text, "_", "")) {
	case "globdots", "dotglob":
		c.shell.dotGlob = on
	case "nullglob":
		c.shell.nullGlob = on
	case "extendedglob":
		c.shell.extendedGlob = on
	}
}
