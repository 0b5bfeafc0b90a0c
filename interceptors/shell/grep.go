package shell

import (
	"regexp"
	"slices"
	"strings"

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
	plainLines := len(files) <= 1 && !slices.ContainsFunc(c.args.flags, func(f flag) bool {
		return !listed("--regexp --invert-match --ignore-case --fixed-strings --extended-regexp -x", f.name)
	})
	if !plainLines {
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
	text := "(?:" + strings.Join(parts, "|") + ")"
	if c.has("-x") {
		text = "^" + text + "$"
	}
	if c.has("-i") {
		text = "(?i)" + text
	}
	expression, _ := regexp.Compile(text) // What Go cannot read gives nil: unknown.
	return expression
}

// searchFiles prints what grep -l might: each file named, and something below
// each folder.
func searchFiles(c *call) {
	if !c.heard() || !c.has("-l -L --files") {
		return
	}
	roots := c.operands()
	if !c.has("-e --files") && len(roots) > 0 {
		roots = roots[1:]
	}
	if len(roots) == 0 {
		roots = []Word{{Text: "."}}
	}
	c.shell.sweeps++
	for _, root := range roots {
		if c.shell.isDir(c.resolve(root)) {
			root = below(root, unknown)
		}
		c.print(root.value() + c.terminator("--null"))
	}
}

func (c *call) terminator(nullFlags string) string {
	if c.has(nullFlags) {
		return "\x00"
	}
	return "\n"
}
