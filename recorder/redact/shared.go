package redact

import (
	"reflect"
	"slices"

	"guard/interceptors/secret"
)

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

// add leaves out the values that people also name files with, as in UPLOAD_DIR=storage/uploads or DB_PASSWORD=postgres.
func (s *Shared) add(values []string) {
	for _, value := range values {
		if secret.HoldsKey(value) && !slices.Contains(s.values, value) {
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

// Text masks what is sure to be a secret.
func (s *Shared) Text(text string) string {
	found := slices.DeleteFunc(secret.Scan(text), func(f Finding) bool { return f.Guess })
	return replace(text, merge(append(found, findValues(text, s.values)...)), func(string) string { return Mask })
}
