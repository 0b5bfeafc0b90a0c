package lint

import (
	"encoding/base64"
	"strings"

	"guard/interceptors/secret"
	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
	"guard/recorder/redact"
)

// secrets finds the keys and passwords in a file. It goes by each value, and not by what is said of it.
func (l *linter) secrets(file document.File) {
	// Markdown's marks would part a value from its name.
	text := strings.NewReplacer("`", `"`, "**", "", " | ", " : ", "密碼", "密码", "密鑰", "密钥", "為", "为").Replace(prose.Fold(file.Text))
	told := map[string]bool{}
	for _, found := range redact.Find(text) {
		value := text[found.Start:found.End]
		issued := !found.Guess && scrambled.In(value) && !public(value)
		chosen := prose.Pattern(`(?i)pass|pwd`).In(found.Kind) && chosenPassword(value, text[found.End:])
		if (issued || chosen) && !told[value] && !strings.Contains(value, "0123456789") {
			told[value] = true
			l.add(Error, "secret", file.Name, 1+strings.Count(text[:found.Start], "\n"),
				"this looks like a real secret ("+found.Kind+"), and every agent's provider is sent it",
				"revoke it, and name an environment variable in its place")
		}
	}
}

// scrambled tells a key from a name that has digits in it, as a model's has: some part of a key is neither a word nor a number.
const scrambled prose.Pattern = `\d[A-Za-z]+\d+[A-Za-z]|[A-Za-z]\d+[A-Za-z]+\d|[A-Za-z\d]{16}`

// public reports whether a value says of itself that it is made to be published.
func public(value string) bool {
	if parts := strings.Split(value, "."); len(parts) == 3 {
		claims, _ := base64.RawURLEncoding.DecodeString(parts[1])
		return prose.Pattern(`"role": ?"anon"|"iss": ?"supabase-demo"`).In(string(claims))
	}
	return prose.Pattern(`^0x[[:xdigit:]]{40}$|^(?:sb_publishable|pk_live|pk_test)_`).In(value)
}

// chosenPassword reports whether a value is a password for another machine, or one with digits among its other characters.
func chosenPassword(value, after string) bool {
	if len(value) < 8 || secret.IsExample(value) || prose.Pattern(`(?i)p[a@]ss|\s`).In(value) {
		return false
	}
	if host := prose.Pattern(`^@[\w.-]+`).Groups(after); host != nil {
		return prose.Pattern(`\d`).In(value) && !prose.Pattern(`^@(?:127\.|0\.|[^.]*$)|local|example|docker`).In(host[0])
	}
	return prose.Pattern(`\d\D*\pL\D*\d`).In(value)
}
