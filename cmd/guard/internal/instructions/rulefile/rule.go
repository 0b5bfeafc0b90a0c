// Package rulefile writes policy as a person would, and adds it to a file while
// keeping every byte that is there.
package rulefile

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"guard/interceptors/policy"
)

// Header starts a new file.
const Header = "version = 1\n"

// Rule is a [[rule]] table.
type Rule struct {
	ID                    string
	Command, Path, Except []string
	On, Branch, Keys      []string
	// UnlessAsked is written also where it is empty, but not where it is nil.
	UnlessAsked          []string
	Adds                 string
	In, UnlessUnder      []string
	Action               policy.Decision
	Why, Instead, Source string
	Stops, Passes        []string
}

// Gate is a part of a gate: of [commit], or with Changed, a [[commit.when]].
type Gate struct {
	// Done makes it a part of [done].
	Done                  bool
	Changed, Also, Checks []string
	Message               string
	// Source becomes a comment, since the gate has no such key.
	Source string
}

// pair is a key with a string, or with a list.
type pair struct {
	key, text string
	items     []string
	evenEmpty bool
}

// String returns the table.
func (r Rule) String() string {
	return table("[[rule]]", []pair{
		{key: "id", text: r.ID}, {key: "command", items: r.Command}, {key: "branch", items: r.Branch},
		{key: "path", items: r.Path}, {key: "except", items: r.Except}, {key: "keys", items: r.Keys},
		{key: "on", items: r.On}, {key: "adds", text: r.Adds}, {key: "in", items: r.In}, {key: "unless_under", items: r.UnlessUnder},
		{key: "unless_asked", items: r.UnlessAsked, evenEmpty: r.UnlessAsked != nil},
		{key: "action", text: string(r.Action)}, {key: "why", text: r.Why}, {key: "instead", text: r.Instead},
		{key: "source", text: r.Source}, {key: "stops", items: r.Stops}, {key: "passes", items: r.Passes},
	})
}

// String returns the table.
func (g Gate) String() string {
	if g.Changed != nil {
		return g.comment() + table("[["+g.Name()+".when]]", g.pairs())
	}
	// [commit] gathers keys from many sentences, so the source stays with its key.
	return table(strings.TrimSuffix("["+g.Name()+"]\n"+g.comment(), "\n"), g.pairs())
}

// Name is that of the gate's table.
func (g Gate) Name() string {
	if g.Done {
		return "done"
	}
	return "commit"
}

func (g Gate) pairs() []pair {
	return []pair{
		{key: "changed", items: g.Changed}, {key: "also", items: g.Also},
		{key: "checks", items: g.Checks}, {key: "message", text: g.Message},
	}
}

func (g Gate) comment() string {
	if g.Source == "" {
		return ""
	}
	return "# source = " + tomlString(g.Source) + "\n"
}

// table lays its keys out as TOML's formatters do by default, since a project's
// checks may run one over the policy: nothing is aligned, and a long list has a line for each item.
func table(header string, pairs []pair) string {
	const columns = 80
	text := header + "\n"
	for _, p := range pairs {
		line := p.key + " = " + tomlString(p.text) + array(p.items)
		switch {
		case p.evenEmpty && len(p.items) == 0:
			line += "[]"
		case p.text == "" && len(p.items) == 0:
			continue
		case len(p.items) > 0 && utf8.RuneCountInString(line) > columns:
			line = p.key + " = [\n"
			for _, item := range p.items {
				line += "  " + tomlString(item) + ",\n"
			}
			line += "]"
		}
		text += line + "\n"
	}
	return text
}

func array(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "[" + list(items) + "]"
}

func list(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = tomlString(item)
	}
	return strings.Join(quoted, ", ")
}

// tomlString returns "" for no text, and a literal string where that spares escapes.
func tomlString(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	switch {
	case text == "":
		return ""
	case strings.ContainsAny(text, `\"`) && !strings.Contains(text, "'"):
		return "'" + text + "'"
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

// Literal returns a glob that matches a path and nothing else.
func Literal(name string) string {
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "*", `\*`, "?", `\?`).Replace(name)
}

// Slug makes an id of some words.
func Slug(words ...string) string {
	const most = 5
	parts := strings.FieldsFunc(strings.ToLower(strings.Join(words, " ")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return strings.Join(parts[:min(len(parts), most)], "-")
}
