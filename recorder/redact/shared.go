package redact

import (
	"reflect"
	"slices"
	"strings"

	"guard/interceptors/lazy"
	"guard/interceptors/secret"
)

// longestName is the most that a file's name can hold.
const longestName = 255

// unbroken tells the key in dump_sk-… from the words in my-sk-learn-notes-2024.
var unbroken = lazy.Regexp(`[A-Za-z0-9]{16}`)

// Shared masks what leaves the record for other people. The record's texts are redacted already,
// but its names of files and branches are exact, since undo needs them.
type Shared struct {
	values, roots []string
}

// ForSharing returns a Shared that knows the secrets in env.
func ForSharing(env []string) *Shared { return &Shared{values: New(env).values} }

// Learn adds the values in a project's secret files, less its own name, which a .env often holds.
func (s *Shared) Learn(root string) {
	if slices.Contains(s.roots, root) {
		return
	}
	s.roots, s.values = append(s.roots, root), slices.Concat(s.values, ForProject(root, nil).Known())
	slices.Sort(s.values)
	s.values = slices.DeleteFunc(slices.Compact(s.values), func(value string) bool {
		return slices.ContainsFunc(s.roots, func(root string) bool { return strings.Contains(root, value) })
	})
}

// Mask rewrites each exported string that pointer leads to, so that a field which is added later cannot be forgotten.
func (s *Shared) Mask(pointer any) { s.walk(reflect.ValueOf(pointer)) }

func (s *Shared) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		s.walk(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				s.walk(field)
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			s.walk(v.Index(i))
		}
	case reflect.String:
		// A string of a named type is one of guard's own words.
		if v.Type() == reflect.TypeFor[string]() {
			v.SetString(s.Text(v.String()))
		}
	}
}

// Text masks what is sure to be a secret. In a name, a token may also follow a hyphen or an underscore.
func (s *Shared) Text(text string) string {
	found := slices.DeleteFunc(secret.Scan(text), func(f Finding) bool { return f.Guess })
	for at := 1; at < len(text); at++ {
		if text[at-1] != '-' && text[at-1] != '_' {
			continue
		}
		rest, _, _ := strings.Cut(text[at:min(len(text), at+longestName)], " ")
		for _, f := range secret.Scan(rest) {
			if f.Start == 0 && f.Shaped && !f.Guess && unbroken().MatchString(rest[:f.End]) {
				found = append(found, Finding{Start: at, End: at + f.End})
			}
		}
	}
	return replace(text, merge(append(found, findValues(text, s.values)...)), func(string) string { return Mask })
}
