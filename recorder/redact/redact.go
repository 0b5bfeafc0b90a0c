// Package redact finds secrets in text, and takes them out: tokens and keys of
// known shapes, passwords in URLs, and the values of secret-looking variables.
// A secret with no shape, no telling name and no place in the environment or
// the project's secret files is not found.
package redact

import (
	"cmp"
	"slices"
	"strings"

	"guard/interceptors/secret"
)

// Mask stands where a secret was.
const Mask = secret.Mask

// shortestValue keeps a value such as "true" from being masked wherever it occurs.
const shortestValue = 8

// Finding is one secret in a text.
type Finding = secret.Finding

// Redactor also knows some secrets by their value. The zero value knows none.
type Redactor struct {
	values []string
	// learned is shared by its copies, and nil but for a project's.
	learned *learned
}

// New returns a Redactor that knows the values of the secret-looking variables
// in env, so that they are masked even where they stand alone.
func New(env []string) Redactor {
	var r Redactor
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if secret.IsName(name) && !strings.HasPrefix(value, "/") {
			r = r.With(value)
		}
	}
	return r
}

// With returns a Redactor that also masks value, unless that is very short.
func (r Redactor) With(value string) Redactor {
	if len(value) < shortestValue {
		return r
	}
	return Redactor{append(slices.Clip(r.values), value), r.learned}
}

// Find returns the secrets in text, in order and without overlap.
func Find(text string) []Finding { return Redactor{}.Find(text) }

// Find returns the secrets in text, in order and without overlap.
func (r Redactor) Find(text string) []Finding {
	return merge(append(secret.Scan(text), findValues(text, r.Known())...))
}

func findValues(text string, values []string) (found []Finding) {
	for _, value := range values {
		for at := 0; ; at += len(value) {
			i := strings.Index(text[at:], value)
			if i < 0 {
				break
			}
			at += i
			found = append(found, Finding{Kind: "secret value", Start: at, End: at + len(value)})
		}
	}
	return found
}

// Text returns text with [Mask] for each secret.
func (r Redactor) Text(text string) string {
	found := r.Find(text)
	if r.learned != nil && len(found) > 0 {
		r.learned.meet(text, found)
	}
	return replace(text, found, func(string) string { return Mask })
}

// Lines is [Redactor.Text] that keeps each line's number, where a key spans several.
func (r Redactor) Lines(text string) string {
	return replace(text, r.Find(text), func(value string) string { return Mask + strings.Repeat("\n", strings.Count(value, "\n")) })
}

func replace(text string, found []Finding, mask func(value string) string) string {
	if len(found) == 0 {
		return text
	}
	var out strings.Builder
	at := 0
	for _, f := range found {
		out.WriteString(text[at:f.Start])
		out.WriteString(mask(text[f.Start:f.End]))
		at = f.End
	}
	out.WriteString(text[at:])
	return out.String()
}

// Args returns a copy of argv without secrets. An argument is read beside its
// neighbours, as in --password x.
func (r Redactor) Args(argv []string) []string {
	if len(argv) == 0 {
		return nil
	}
	// The scanner takes NUL for a space that no value can cross.
	return strings.Split(r.Text(strings.Join(argv, "\x00")), "\x00")
}

func merge(found []Finding) []Finding {
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })
	merged := found[:0]
	for _, f := range found {
		if n := len(merged); n > 0 && f.Start < merged[n-1].End {
			last := &merged[n-1]
			// A token's own shape says more than the name that it is assigned to.
			if !f.Guess || f.Start == last.Start && f.End == last.End {
				last.Kind, last.Guess = f.Kind, f.Guess
			}
			last.End = max(last.End, f.End)
			continue
		}
		merged = append(merged, f)
	}
	return merged
}
