package lint

import (
	"encoding/base64"
	"strings"

	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
	"guard/recorder/redact"
)

// secrets finds the keys in a file. One that teaches may show made-up keys.
func (l *linter) secrets(file document.File, teaches bool) {
	text := strings.NewReplacer("密码是", " password: ", "密码为", " password: ", "密碼是", " password: ", "密碼為", " password: ",
		"密码", " password", "密碼", " password", "密钥", " secret", "密鑰", " secret").Replace(prose.Fold(file.Text))
	// Markdown's marks would part a value from its name. The offsets stay the same.
	plain := strings.NewReplacer("`", `"`, "**", "  ", " | ", " : ").Replace(text)
	told := map[string]bool{}
	for _, found := range redact.Find(plain) {
		value := text[found.Start:found.End]
		// Some services call a document's id, or a cursor, a token.
		const identifier prose.Pattern = `(?i)(?:base|sheet|doc|document|file|folder|node|wiki|obj|page|next|continuation)[_-]?token\W{1,4}$`
		cutShort := prose.Pattern(`^(?:\.\.\.|…)`).In(text[found.End:])
		if told[value] || cutShort || identifier.In(text[:found.Start]) || public(value) {
			continue
		}
		chosen := chosenPassword(found.Kind, value, text[found.End:])
		// In a row of CSV, a URL and a later e-mail address look like one URL with a login.
		if found.Guess && !chosen || strings.Contains(value, ",") {
			continue
		}
		const sketch prose.Pattern = `(?i)^.{0,9}(?:a1b2c3|abc123|abcdef|123456).{0,9}$`
		// No issuer makes a key of words, as sk-real-secret-key-1 is.
		const words prose.Pattern = `^(?:[a-z]{1,12}[-_]){3,}(?:[a-z]{1,12}|\d{1,6})$`
		if teaches && found.Guess || sketch.In(value) || words.In(value) || prose.Pattern(`(?i)abc123def|a1b2c3d4`).In(value) {
			continue
		}
		// A value with no issuer's shape may be made up for tests.
		if strings.HasPrefix(found.Kind, "value of") && madeUp(text[:found.Start], text[found.End:]) {
			continue
		}
		if prose.Pattern(`^value of|header|bearer`).In(found.Kind) && !chosen && !scrambled(value) {
			continue
		}
		told[value] = true
		l.add(Error, "secret", file.Name, 1+strings.Count(text[:found.Start], "\n"),
			"this looks like a real secret ("+found.Kind+"), and every agent's provider is sent it",
			"revoke it, and name an environment variable in its place")
	}
}

// public reports whether a value is made to be published: an address on a
// blockchain, a key that is given to browsers, or that of Azure's storage emulator.
func public(value string) bool {
	if parts := strings.Split(value, "."); len(parts) == 3 {
		claims, _ := base64.RawURLEncoding.DecodeString(parts[1])
		return prose.Pattern(`"role": ?"anon"|"iss": ?"supabase-demo"`).In(string(claims))
	}
	return prose.Pattern(`^0x[[:xdigit:]]{40}$|^(?:sb_publishable|pk_live|pk_test)_|^Eby8vdM02xNO`).In(value)
}

// scrambled tells a key from a name that has digits in it, as a model's or a
// signature scheme's has: some part of a key is neither a word, a number nor a count.
func scrambled(value string) bool {
	const mixed prose.Pattern = `\d[A-Za-z]+\d+[A-Za-z]|[A-Za-z]\d+[A-Za-z]+\d|[A-Za-z\d]{16}`
	return mixed.In(value) && !strings.Contains(value, "0123456789")
}

// madeUp reports whether a comment after a value, or the value before it, says so;
// or whether it is a field in a sample of an API's JSON.
func madeUp(before, after string) bool {
	const words = `(?i:test|dummy|fake|example|sample|测试|示例)`
	const sample prose.Pattern = `(?i:request|response|example|\bPOST /|请求|响应|示例).*(?:\n.*){0,8}"[a-z]\w*": *"$`
	return sample.In(before) || prose.Pattern(`^.*(?:#|//).*`+words).In(after) ||
		prose.Pattern(`(?i:key|secret)\w*=["']?`+words+`.*\n.*$`).In(before)
}

// chosenPassword reports whether a value is a password that a person chose, and
// not one of the stock ones for a local database or a seeded account.
func chosenPassword(kind, value, after string) bool {
	const stock prose.Pattern = `(?i)p[a@]ss|pwd|secret|test|demo|admin|user|dev|local|example|sample|your|change|str[o0]ng|` +
		`s[e3]cr[e3]t|s[e3]cur[e3]|123|xxx|\.\.\.|[\s${<]\w*[}>]|\s`
	const server prose.Pattern = `^@[\w-]+(?:\.[\w-]+)+`
	const local prose.Pattern = `(?i)^@(?:127\.|0\.0\.)|local|example|docker|host|your|xxx|\.test\b`
	if len(value) < 8 || !prose.Pattern(`(?i)pass|pwd`).In(kind) || stock.In(value) || !prose.Pattern(`\d.*\pL|\pL.*\d`).In(value) {
		return false
	}
	if host := server.Groups(after); host != nil {
		return !local.In(host[0])
	}
	strong := prose.Pattern(`[!#$%&*^]`).In(value) || scrambled(value) && prose.Pattern(`[a-z].*[A-Z].*[a-z]`).In(value)
	return !strings.HasPrefix(after, "@") && strong && prose.Pattern(`^[!-~]*\d[!-/:-~]+\d[!-~]*$`).In(value)
}
