package shell

import (
	"io/fs"
	"regexp"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/shell/internal/sed"
)

func grep(c *call) {
	if !c.heard() {
		return
	}
	if c.has("-l -L --files") {
		searchFiles(c)
		return
	}
	patterns, files := c.args.all("-e"), c.operands()
	if len(patterns) == 0 && len(files) > 0 {
		patterns, files = files[:1], files[1:]
	}
	if len(files) > 1 || !c.args.hasOnly("--regexp --invert-match --ignore-case --fixed-strings --extended-regexp -x") {
		return
	}
	c.filter(files, func(text string) string {
		if !strings.ContainsAny(strings.TrimSpace(text), "\n/") && !known(text) {
			return text
		}
		expression := c.grepExpression(patterns)
		if expression == nil {
			return derived(text) + "\n"
		}
		var kept strings.Builder
		inverts := c.has("-v")
		for line := range strings.Lines(text) {
			if !known(line) || expression.MatchString(strings.TrimSuffix(line, "\n")) != inverts {
				kept.WriteString(line)
			}
		}
		return kept.String()
	})
}

func (c *call) grepExpression(patterns []Word) *regexp.Regexp {
	var parts []string
	for _, pattern := range patterns {
		switch {
		case pattern.Unknown:
			return nil
		case c.has("-F") || c.Program == "fgrep":
			parts = append(parts, regexp.QuoteMeta(pattern.Text))
		default:
			parts = append(parts, sed.Translate(pattern.Text, c.has("-E") || listed("egrep rg ag", c.Program)))
		}
	}
	text := "(?m:" + strings.Join(parts, "|") + ")"
	if c.has("-x") {
		text = "^" + text + "$"
	}
	if c.has("-i") {
		text = "(?i)" + text
	}
	expression, _ := regexp.Compile(text) // What Go cannot read gives nil: unknown.
	return expression
}

// searchFiles prints what grep -l might: each file named, and for each folder
// the files that are seen to match, and then some unknown one.
func searchFiles(c *call) {
	if !c.heard() || !c.has("-l -L --files") || c.defers() {
		return
	}
	patterns, roots := c.args.all("-e"), c.operands()
	if !c.has("-e --files") && len(roots) > 0 {
		patterns, roots = roots[:1], roots[1:]
	}
	c.shell.sweeps++
	search := textSearch{call: c, end: "\n", budget: maxSearched}
	if c.has("--null") {
		search.end = "\x00"
	}
	if !c.has("-v -L --files --type --glob --exclude --exclude-dir --file") {
		search.expression = c.grepExpression(patterns)
	}
	for _, root := range wordsOr(roots, ".") {
		if c.shell.isDir(c.resolve(root)) {
			search.folder(root)
			root = below(root, unknown)
		}
		c.print(root.value() + search.end)
	}
}

// maxSearched is how many files and folders grep -l is followed through.
const maxSearched = 500

type textSearch struct {
	*call
	expression *regexp.Regexp
	end        string
	budget     int
}

func (t *textSearch) folder(dir Word) {
	if t.expression == nil {
		return
	}
	entries, _ := t.shell.readDir(t.resolve(dir))
	includes := t.args.all("--include")
	for _, d := range entries {
		name, file := d.Name(), below(dir, d.Name())
		hidden := name[0] == '.' && !strings.Contains(t.Program, "grep") && !t.has("--hidden")
		switch t.budget--; {
		case t.budget < 0:
			return
		case hidden, name == ".git", files.IsInstalledFolder(name):
		case d.IsDir():
			t.folder(file)
		case len(includes) > 0 && !anyMatches(includes, name):
		case isSmall(d) && t.expression.MatchString(t.read(file)):
			t.print(file.Text + t.end)
		}
	}
}

func isSmall(d fs.DirEntry) bool {
	info, err := d.Info()
	return err == nil && info.Mode().IsRegular() && info.Size() <= smallFile
}
