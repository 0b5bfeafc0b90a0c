package secret

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"guard/interceptors/files"
)

// shortestValue is the length from which a value is unlikely to be in a file by chance.
const shortestValue = 12

// Value is a value of the project's own, and where it is kept, as in "API_KEY in .env".
type Value struct{ Name, Text string }

// Values reads an environment file, less its short values, settings, placeholders and local addresses.
func Values(file, text string) []Value {
	var values []Value
	for rest := plain(text); rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if value = strings.TrimSpace(value); value == "" || strings.HasPrefix(name, "#") {
			continue
		}
		if quote := value[:1]; strings.ContainsAny(quote, "\"'`") {
			_, opened, _ := strings.Cut(line, quote)
			value, rest = quotedValue(opened, rest, quote[0])
		} else {
			value, _, _ = strings.Cut(value, " #")
		}
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if len(value) >= shortestValue && !isPlaceholder(value) && !isSetting(name, value) {
			values = append(values, Value{name + " in " + file, value})
		}
	}
	return values
}

// quotedValue reads up to the closing quote, which may be on a later line, and returns the lines after that.
// Where none comes, or the next quote opens another value, the line is the value.
func quotedValue(line, later string, quote byte) (value, rest string) {
	text := line + "\n" + later
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && quote == '"':
			i++
		case text[i] != quote:
		case i < len(line):
			return line[:i], later
		default:
			after, rest, _ := strings.Cut(text[i+1:], "\n")
			if after = strings.TrimSpace(after); after == "" || after[0] == '#' {
				return text[:i], rest
			}
			return line, later
		}
	}
	return line, later
}

// settings are the last words of names whose values are chosen from a public list, as in AWS_REGION=ap-southeast-1.
var settings = []string{"env", "environment", "lang", "level", "locale", "model", "region", "timezone", "tz", "version", "zone"}

func isSetting(name, value string) bool {
	last := strings.ToLower(name[strings.LastIndexByte(name, '_')+1:])
	return slices.Contains(settings, last) && len(Scan(value)) == 0
}

func isPlaceholder(value string) bool {
	if address, err := url.Parse(value); err == nil && address.Host != "" {
		local := slices.Contains([]string{"localhost", "127.0.0.1", "0.0.0.0", "::1"}, address.Hostname())
		// A host may well be called example, and say nothing of the password before it.
		if password, has := address.User.Password(); has {
			return IsExample(password) || isReference(password) || local && password == address.User.Username()
		}
		if local && address.RawQuery == "" {
			return true
		}
	}
	return IsExample(value) || isReference(value) || strings.HasPrefix(value, "-----BEGIN") && !strings.Contains(value, `\n`)
}

// plain makes the ASCII in UTF-16 readable, which is all that a token has, and drops a byte-order mark.
func plain(text string) string {
	for _, mark := range []string{"\uFEFF", "\xFF\xFE", "\xFE\xFF"} {
		text = strings.TrimPrefix(text, mark)
	}
	return strings.ReplaceAll(text, "\x00", "")
}

// Leak is a secret in a file that is to be shared.
type Leak struct {
	// Kind says what it is, without giving it away.
	Kind string
	Line int
	// Text is the secret, or its first line.
	Text string
}

// Leaks returns the project's own values in a file's text and, outside fixtures, the
// tokens of known shapes that are no placeholders. name is from the project's root.
func Leaks(name, text string, own []Value) []Leak {
	text = plain(text)
	var leaks []Leak
	add := func(kind string, start, end int) {
		first, _, _ := strings.Cut(text[start:end], "\n")
		leaks = append(leaks, Leak{kind, 1 + strings.Count(text[:start], "\n"), strings.TrimSpace(first)})
	}
	for _, value := range own {
		if at := strings.Index(text, value.Text); at >= 0 {
			add("the value of "+value.Name, at, at+len(value.Text))
		}
	}
	if files.IsFixture(name) {
		return leaks
	}
	const most = 100
	for _, found := range Scan(text) {
		if found.Shaped && !found.Guess && len(leaks) < most {
			add(found.Kind, found.Start, found.End)
		}
	}
	return leaks
}

// sharedNames are those of secret files that projects also commit on purpose, with only settings in them.
var sharedNames = []string{
	".npmrc", "*.envrc", "*.tfvars", "*.pem", ".env.test", ".env.development", ".env.ci", ".env.defaults", ".env.schema",
	".env.*.ts", ".env.ts", ".env.js", "*.md", ".gitkeep", ".gitignore",
}

// IsSecretFile reports whether a file is one to keep out of a repository as a whole.
func IsSecretFile(name, text string) bool {
	if !files.IsSecret(name) || files.IsFixture(name) || text == "" {
		return false
	}
	shared := slices.ContainsFunc(sharedNames, func(pattern string) bool {
		matches, _ := path.Match(pattern, path.Base(name))
		return matches
	})
	return !shared || slices.ContainsFunc(Scan(plain(text)), func(found Finding) bool { return !found.Guess })
}

// Held returns the secrets in a secret file: what has a shape or a telling name, the long values
// of an environment file, and in any other file the words that a machine is likely to have made.
func Held(name, text string) (secrets []string) {
	text = plain(text)
	for _, found := range Scan(text) {
		if value := text[found.Start:found.End]; !strings.Contains(value, "\n") && !isPlaceholder(value) {
			secrets = append(secrets, value)
		}
	}
	if strings.Contains(path.Base(name), "env") || path.Ext(name) == ".vars" {
		for _, value := range Values(name, text) {
			// Of a database's address, only the password is one.
			if len(Scan(value.Text)) == 0 && !strings.HasPrefix(strings.TrimLeft(value.Text, ".~"), "/") {
				secrets = append(secrets, value.Text)
			}
		}
	}
	parts := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"'=:,;@<>[]{}`, r) }
	for word := range strings.FieldsFuncSeq(strings.ReplaceAll(text, `\n`, "\n"), parts) {
		if looksRandom(word) && strings.ContainsFunc(word, unicode.IsLetter) {
			secrets = append(secrets, word)
		}
	}
	return secrets
}
