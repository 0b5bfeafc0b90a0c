// Package keys compares the values in two versions of a JSON, TOML or YAML file.
//
// A key is names joined by dots, and covers all below it. In a name, *, ? and {a,b} are
// wildcards; ** stands for any number of names. A list's items are passed through, or named by *.
package keys

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/files/glob"
	"guard/interceptors/shell"
)

// Change is one value that differs. Before is "" for a new key, and After for one that is gone.
type Change struct{ Key, Before, After string }

func (c Change) String() string {
	switch {
	case c.Before == "":
		return "adds " + c.Key + ": " + c.After
	case c.After == "":
		return "removes " + c.Key + ": " + c.Before
	}
	return "changes " + c.Key + ": " + c.Before + " to " + c.After
}

// Valid reports whether a key is well formed.
func Valid(key string) bool {
	return !strings.Contains(key, ", ") && !strings.HasPrefix(key, "$.") && !strings.HasPrefix(key, "!") &&
		!slices.ContainsFunc(strings.Split(key, "."), func(name string) bool {
			// A class of characters is more likely a table's header or an index.
			return name == "" || name != strings.TrimSpace(name) || strings.Contains(name, "[") || !glob.Valid(name)
		})
}

// Changes returns how two texts of the file at path differ under these keys. Layout,
// comments and the order of a table make no difference. It fails where either cannot be parsed.
func Changes(path, before, after string, keys []string) ([]Change, error) {
	old, errBefore := Values(path, before, keys)
	now, errAfter := Values(path, after, keys)
	if err := cmp.Or(errAfter, errBefore); err != nil {
		return nil, err
	}
	all := maps.Clone(old)
	maps.Copy(all, now)
	var changes []Change
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if old[key] != now[key] {
			changes = append(changes, Change{key, old[key], now[key]})
		}
	}
	return changes, nil
}

// Values returns what a text has under these keys, each value on one line.
func Values(path, text string, keys []string) (map[string]string, error) {
	documents, err := parse(path, text)
	found := map[string]string{}
	for i, document := range documents {
		at := ""
		if i > 0 {
			at = "document " + strconv.Itoa(i+1)
		}
		for _, key := range keys {
			document.collect(strings.Split(key, "."), at, found)
		}
	}
	return found, err
}

// value is a scalar, a table or a list.
type value struct {
	text    string
	members map[string]*value
	// items is not nil for a list.
	items []*value
}

func (v *value) collect(key []string, at string, found map[string]string) {
	if len(key) == 0 {
		found[strings.TrimPrefix(at, ".")] = v.String()
		return
	}
	if key[0] == "**" {
		v.collect(key[1:], at, found)
	}
	for i, item := range v.items {
		// A plain item is known by its text, so that one more at the top changes no other.
		name := cmp.Or(strings.Trim(item.text, `"`), strconv.Itoa(i))
		if key[0] != "**" && shell.MatchName(key[0], name) {
			item.collect(key[1:], at+"."+name, found)
		} else {
			item.collect(key, at+"."+name, found)
		}
	}
	for name, member := range v.members {
		if key[0] == "**" {
			member.collect(key, at+"."+name, found)
			continue
		}
		// A name may have dots of its own, as lodash.get does.
		for n := range min(len(key), strings.Count(name, ".")+1) {
			if shell.MatchName(strings.Join(key[:n+1], "."), name) {
				member.collect(key[n+1:], at+"."+name, found)
			}
		}
	}
}

func (v *value) String() string {
	var parts []string
	switch {
	case v.items != nil:
		for _, item := range v.items {
			parts = append(parts, item.String())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case v.members != nil:
		for _, name := range slices.Sorted(maps.Keys(v.members)) {
			parts = append(parts, strconv.Quote(name)+": "+v.members[name].String())
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return v.text
}

// Sample returns a text for the file at path in which key, and nothing else, has a value.
func Sample(path, key, text string) string {
	separator := ": "
	if filepath.Ext(path) == ".toml" {
		separator = " = "
	}
	quoted := func(text string) string {
		encoded, _ := json.Marshal(text) // Any string can be encoded.
		return string(encoded)
	}
	text = quoted(text)
	for _, name := range slices.Backward(strings.Split(key, ".")) {
		text = "{" + quoted(name) + separator + text + "}"
	}
	if separator == " = " {
		return text[1 : len(text)-1]
	}
	return text
}
