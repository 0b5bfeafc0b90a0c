package redact

import (
	"slices"
	"strings"
	"testing"
)

// body makes the random part of a token, so that none stands in this file whole.
func body(n int) string { return strings.Repeat("q7Zr2Kd9", n)[:n] }

// secrets marks each secret with « and ».
var secrets = []string{
	"export DB_PASSWORD=«hunter» && make",
	`API_KEY="«two words»" ./run`,
	`{"client_secret": "«abc»", "n": 1}`,
	`echo "{\"password\":\"«abc»\"}"`,
	"  POSTGRES_PASSWORD: «postgres»",
	"password: «hunter22»",
	"psql postgres://app:«p@ss»@db.internal:5432/app",
	"git clone https://«" + body(24) + "»@example.com/a.git",
	"curl 'https://example.com/?access_token=«abc»&page=2'",
	`curl -H "Authorization: Bearer «abcdef»" example.com`,
	"curl -u me:«secret» example.com",
	"mysql -uroot -p«secret» app",
	"deploy --token «abc» --password=«def» now",
	"CREATE USER a WITH PASSWORD '«abc»';",
	"the password is «hunter22».",
	"数据库密码是«hunter22»，请连接",
	"use «ghp_" + body(36) + "», not «sk-proj-" + body(40) + "».",
	`printf 'a\n«AKIA` + strings.ToUpper(body(16)) + "»'",
	"«eyJ" + body(20) + "." + body(20) + "." + body(20) + "».",
	"-----BEGIN RSA PRIVATE KEY-----\n«" + body(64) + "\n" + body(30) + "==»\n-----END RSA PRIVATE KEY-----",
}

var harmless = []string{
	"fix token: handle expiry",
	"function login(password: string, token = load()) {}",
	"if token == other { return }",
	"MAX_TOKENS=4096 PWD=/home/me SORT_KEY=name monkey=banana",
	"API_KEY=$OPENAI_API_KEY TOKEN=${TOKEN} PASSWORD=<yours>",
	"ssh://git@example.com:22/a.git and http://localhost:3000/@scope/pkg",
	"class=sk-loading-spinner-wrapper npm_config_something_rather_long_and_plain",
	"mkdir -p src && docker run -u 1000:1000 -p 80:80 nginx",
	"git checkout 3f786850e387550fdab836ed7e6dc881de23001b",
	"修复密码重置页面",
	"files that start with -----BEGIN PRIVATE KEY----- are never to be committed",
}

func TestSecretsAreMasked(t *testing.T) {
	for _, marked := range secrets {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		got, at := "", 0
		for _, f := range Find(text) {
			got += text[at:f.Start] + "«" + text[f.Start:f.End] + "»"
			at = f.End
		}
		if got += text[at:]; got != marked {
			t.Errorf("got  %s\nwant %s", got, marked)
		}
		if once := (Redactor{}).Text(text); (Redactor{}).Text(once) != once {
			t.Errorf("masking %q again changes it", once)
		}
	}
}

func TestHarmlessTextIsKept(t *testing.T) {
	for _, text := range harmless {
		if got := (Redactor{}).Text(text); got != text {
			t.Errorf("got  %s\nwant %s", got, text)
		}
	}
}

func TestExamplesAreOnlyGuesses(t *testing.T) {
	for text, guess := range map[string]bool{
		"postgres://user:password@localhost/db":   true,
		"API_KEY=your-key-here":                   true,
		"GH_TOKEN=ghp_" + strings.Repeat("x", 36): true,
		"GH_TOKEN=ghp_" + body(36):                false,
		"API_KEY=" + body(32):                     false,
	} {
		if found := Find(text); len(found) != 1 || found[0].Guess != guess {
			t.Errorf("%s: %+v", text, found)
		}
	}
}

func TestArgumentsAndKnownValues(t *testing.T) {
	r := New([]string{"DEPLOY_TOKEN=plainwords", "USE_TOKEN=true", "EDITOR=emacsclient"})
	got := r.Args([]string{"login", "--password", "abc", "", "plainwords", "true", "emacsclient", "TOKEN='x", "y'"})
	want := []string{"login", "--password", Mask, "", Mask, "true", "emacsclient", "TOKEN='" + Mask, "y'"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzFind(f *testing.F) {
	for _, text := range slices.Concat(secrets, harmless) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		at := 0
		for _, found := range Find(text) {
			if found.Start < at || found.End <= found.Start || found.End > len(text) {
				t.Fatalf("%+v after %d in %q", found, at, text)
			}
			at = found.End
		}
	})
}

func BenchmarkFind(b *testing.B) {
	text := strings.Repeat("ok  	example.com/app/server: compiled 14 packages in 0.41s\r\n", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Find(text)
	}
}
