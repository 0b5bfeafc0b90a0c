package secret

import "strings"

// IsName reports whether a variable, field or flag of this name would hold
// a secret.
func IsName(name string) bool {
	name = strings.TrimRight(name, "0123456789_")
	lower := strings.ToLower(name)
	if hasSuffix(lower, "token", "secret", "password", "passwd", "passphrase", "credential", "credentials", "secret_key_base") {
		return true
	}
	if rest, ok := strings.CutSuffix(lower, "key"); ok {
		qualifier := strings.TrimRight(rest, "_-")
		if hasSuffix(qualifier, "api", "access", "secret", "private", "signing", "encryption", "master", "license", "auth", "app", "account") {
			return true
		}
		return rest != qualifier && isUpper(name) &&
			!hasSuffix(qualifier, "public", "primary", "foreign", "sort", "cache", "partition", "storage")
	}
	return hasSuffix(lower, "_pass", "_pwd", "_auth", "_pat", "_dsn", "_cookie") && isUpper(name) || lower == "_auth"
}

// isReference reports whether a value only says where the secret is kept.
func isReference(value string) bool {
	return value == "" || strings.IndexByte("$`<{(", value[0]) >= 0 && !strings.HasPrefix(value, "$2") ||
		strings.HasPrefix(value, Mask) || strings.Trim(value, "*.") == "" ||
		strings.HasPrefix(value, "process.env") || strings.HasPrefix(value, "os.")
}

// IsExample reports whether a value reads like one from a manual.
func IsExample(value string) bool {
	lower := strings.ToLower(value)
	for _, word := range [...]string{"example", "xxxx", "dummy", "sample", "placeholder", "changeme", "replace", "000000", "..."} {
		if strings.Contains(lower, word) {
			return true
		}
	}
	// These also occur inside other words, as in exchange, and by chance in a long key.
	for word := range strings.FieldsFuncSeq(lower, func(r rune) bool { return r < 'a' || r > 'z' }) {
		if strings.HasPrefix(word, "your") || strings.HasPrefix(word, "fake") || strings.HasPrefix(word, "change") {
			return true
		}
	}
	return false
}

// looksRandom reports whether a machine is likely to have made value.
func looksRandom(value string) bool {
	turns := 0
	for i := 1; i < len(value); i++ {
		if isDigit(value[i]) != isDigit(value[i-1]) {
			turns++
		}
	}
	return len(value) >= 12 && turns >= 3 && !IsExample(value) && !strings.Contains(value, " ")
}

func hasSuffix(text string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(text, suffix) {
			return true
		}
	}
	return false
}

func isUpper(text string) bool  { return text == strings.ToUpper(text) }
func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }
func isDigit(c byte) bool       { return '0' <= c && c <= '9' }

func inWord(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '-'
}
