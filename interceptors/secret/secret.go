// Package secret knows what secrets look like: tokens and keys of known shapes,
// passwords in URLs, and the values of secret-looking names. The redactor and the
// rule against committing a secret both go by it.
package secret

// Mask stands where a secret was.
const Mask = "[redacted]"

// Finding is one secret: text[Start:End].
type Finding struct {
	// Kind names it for a person, as in "GitHub token".
	Kind       string
	Start, End int
	// Guess is set where it may well be an example or a local default. That is
	// worth masking, and not worth accusing anyone of.
	Guess bool
	// Shaped is set where the text itself is that of a token or key, wherever it stands.
	Shaped bool
}
