// Package rulefile writes policy as a person would, and adds it to a file while
// keeping every byte that is there.
package rulefile

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"guard/interceptors/policy"
)

// Header starts a new file.
const Header = "version = 1\n"

// Rule is a [[rule]] table.
type Rule struct {
	ID                    string
	Command, Path, Except []string
	On                    []string
	Adds                  string
	In, UnlessUnder       []string
	Action                policy.Decision
	Why, Instead, Source  string
	Stops, Passes         []string
}

// Gate is a part of the commit gate: of [commit], or with Changed, a [[commit.when]].
type Gate struct {
	Changed, Also, Checks []string
	Message               string
	// Source becomes a comment, since the gate has no such key.
	Source string
}

type pair struct{ key, value string }

// String returns the table.
func (r Rule) String() string {
	return table("[[rule]]", []pair{
		{"id", tomlString(r.ID)}, {"command", array(r.Command)}, {"path", array(r.Path)}, {"except", array(r.Except)}, {"on", array(r.On)},
		{"adds", tomlString(r.Adds)}, {"in", array(r.In)}, {"unless_under", array(r.UnlessUnder)}, {"action", tomlString(string(r.Action))},
		{"why", tomlString(r.Why)}, {"instead", tomlString(r.Instead)}, {"source", tomlString(r.Source)}, {"stops", array(r.Stops)},
		{"passes", array(r.Passes)},
	})
}

// String returns the table.
func (g Gate) String() string {
	if g.Changed != nil {
		return g.comment() + table("[[commit.when]]", g.pairs())
	}
	// [commit] gathers keys from many sentences, so the source stays with its key.
	return table(strings.TrimSuffix("[commit]\n"+g.comment(), "\n"), g.pairs())
}

func (g Gate) pairs() []pair {
	return []pair{{"changed", array(g.Changed)}, {"also", array(g.Also)}, {"checks", array(g.Checks)}, {"message", tomlString(g.Message)}}
}

func (g Gate) comment() string {
	if g.Source == "" {
		return ""
	}
	return "# source = " + tomlString(g.Source) + "\n"
}

func table(header string, pairs []pair) string {
	pairs = slices.DeleteFunc(pairs, func(p pair) bool { return p.value == "" })
	width := 0
	for _, p := range pairs {
		width = max(width, len(p.key))
	}
	text := header + "\n"
	for _, p := range pairs {
		text += fmt.Sprintf("%-*s = %s\n", width, p.key, p.value)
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
