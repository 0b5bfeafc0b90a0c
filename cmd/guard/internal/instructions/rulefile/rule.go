// Package rulefile writes policy as a person would, and adds it to a file while
// keeping every byte that is there.
package rulefile

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"guard/interceptors/lists"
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

// String returns the table.
func (r Rule) String() string {
	unlessAsked := listKey("unless_asked", r.UnlessAsked)
	if r.UnlessAsked != nil {
		unlessAsked = cmp.Or(unlessAsked, "unless_asked = []\n")
	}
	return "[[rule]]\n" + textKey("id", r.ID) + listKey("command", r.Command) + listKey("branch", r.Branch) +
		listKey("path", r.Path) + listKey("except", r.Except) + listKey("keys", r.Keys) +
		listKey("on", r.On) + textKey("adds", r.Adds) + listKey("in", r.In) + listKey("unless_under", r.UnlessUnder) + unlessAsked +
		textKey("action", string(r.Action)) + textKey("why", r.Why) + textKey("instead", r.Instead) +
		textKey("source", r.Source) + listKey("stops", r.Stops) + listKey("passes", r.Passes)
}

// String returns the table.
func (g Gate) String() string {
	keys := listKey("changed", g.Changed) + listKey("also", g.Also) + listKey("checks", g.Checks) + textKey("message", g.Message)
	if g.Changed != nil {
		return g.comment() + "[[" + g.Name() + ".when]]\n" + keys
	}
	// [commit] gathers keys from many sentences, so the source stays with its key.
	return "[" + g.Name() + "]\n" + g.comment() + keys
}

// Name is that of the gate's table.
func (g Gate) Name() string {
	if g.Done {
		return "done"
	}
	return "commit"
}

func (g Gate) comment() string { return textKey("# source", g.Source) }

// textKey returns a key's line, or "" for no text.
func textKey(key, text string) string {
	if text == "" {
		return ""
	}
	return key + " = " + tomlString(text) + "\n"
}

// listKey lays a list out as TOML's formatters do by default, since a project's checks may run
// one over the policy: nothing is aligned, and a long list has a line for each item. It is "" for no items.
func listKey(key string, items []string) string {
	const columns = 80
	if len(items) == 0 {
		return ""
	}
	if line := key + " = [" + list(items, ", ") + "]"; utf8.RuneCountInString(line) <= columns {
		return line + "\n"
	}
	return key + " = [\n  " + list(items, ",\n  ") + ",\n]\n"
}

func list(items []string, separator string) string {
	return strings.Join(lists.Map(items, tomlString), separator)
}

// tomlString returns a literal string where that spares escapes.
func tomlString(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	if strings.ContainsAny(text, `\"`) && !strings.Contains(text, "'") {
		return "'" + text + "'"
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

// Slug makes an id of some words.
func Slug(words ...string) string {
	const most = 5
	parts := strings.FieldsFunc(strings.ToLower(strings.Join(words, " ")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return strings.Join(parts[:min(len(parts), most)], "-")
}
