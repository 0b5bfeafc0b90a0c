package redact

import (
	"reflect"
	"slices"
	"strings"
	"unicode"

	"guard/interceptors/secret"
)

// longestName is the most that a file's name can hold.
const longestName = 255

// shortestKey is the length from which a word of letters and digits is taken for a machine's.
const shortestKey = 12

// holdsKey tells a key from the words that people name files with. A .env holds those too, as in
// UPLOAD_DIR=storage/uploads or DB_PASSWORD=postgres, and so may a token's shape, as in my-sk-learn-notes-2024.
func holdsKey(text string) bool {
	words := strings.FieldsFunc(text, func(c rune) bool { return c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	return slices.ContainsFunc(words, func(word string) bool {
		return len(word) >= shortestKey && strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter)
	})
}

// Shared masks what leaves the record for other people. The record's texts are redacted already,
// but its names of files and branches are exact, since undo needs them.
type Shared struct {
	values, roots []string
}

// ForSharing returns a Shared that knows the keys in env.
func ForSharing(env []string) *Shared {
	s := &Shared{}
	s.add(New(env).values)
	return s
}

// Learn adds the keys in a project's secret files.
func (s *Shared) Learn(root string) {
	if !slices.Contains(s.roots, root) {
		s.roots = append(s.roots, root)
		s.add(valuesBelow(root))
	}
}

func (s *Shared) add(values []string) {
	for _, value := range values {
		if holdsKey(value) && !slices.Contains(s.values, value) {
			s.values = append(s.values, value)
		}
	}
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
			if f.Start == 0 && f.Shaped && !f.Guess && holdsKey(rest[:f.End]) {
				found = append(found, Finding{Start: at, End: at + f.End})
			}
		}
	}
	return replace(text, merge(append(found, findValues(text, s.values)...)), func(string) string { return Mask })
}
