package redact

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSharedMasksSecretsInNamesAndNothingElse(t *testing.T) {
	const key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	root := filepath.Join(t.TempDir(), "acme-storefront")
	if err := os.Mkdir(root, 0o700); err != nil {
		t.Fatal(err)
	}
	const env = "APP=acme-storefront\nADMIN=k9Xw2Lm7Qp4Zt6Rb\nQUEUE=notifications\nLLM=gpt-4o-mini-2024-07-18\nBRANCH=feature/checkout-v2\n"
	if err := os.WriteFile(root+"/.env", []byte(env), 0o600); err != nil {
		t.Fatal(err)
	}
	secrets := ForSharing([]string{"DB_PASSWORD=postgres"})
	secrets.Learn(root)
	for name, want := range map[string]string{
		"logs/" + key + ".txt":                    "logs/[redacted].txt",
		"fix-" + key:                              "fix-[redacted]",
		"k9Xw2Lm7Qp4Zt6Rb.txt":                    "[redacted].txt",
		"postgres/notifications.sql":              "postgres/notifications.sql",
		"gpt-4o-mini-2024-07-18":                  "gpt-4o-mini-2024-07-18",
		"feature/checkout-v2":                     "feature/checkout-v2",
		"acme-storefront/main.go":                 "acme-storefront/main.go",
		"docs/my-sk-learn-notes-of-2024-march.md": "docs/my-sk-learn-notes-of-2024-march.md",
		"TOKEN=[redacted] make":                   "TOKEN=[redacted] make",
	} {
		task := struct{ Files []*struct{ Path string } }{[]*struct{ Path string }{{name}, nil}}
		if secrets.Mask(&task); task.Files[0].Path != want {
			t.Errorf("got %s, want %s", task.Files[0].Path, want)
		}
	}
}
