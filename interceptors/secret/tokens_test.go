package secret

import (
	"strings"
	"testing"
)

func TestEveryShapeIsFound(t *testing.T) {
	for _, s := range shapes {
		text := s.prefix + strings.Repeat("QB3", s.least)[:s.least]
		if s.prefix == "eyJ" {
			text += ".a.b"
		}
		if found := Scan("KEY is " + text); len(found) != 1 || found[0].Kind != s.kind || found[0].Guess {
			t.Errorf("%s: %+v", text, found)
		}
	}
}

func TestATokenIsToldFromAName(t *testing.T) {
	const github, aws = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8", "AKIA" + "Q7X3M9KD2LP8RT4V"
	const grouped, letters = "sk-" + "lf-9f3c27ab-51d0-4e6a-b8c2-7d41e09a5f63", "hf_" + "QwPzLmVbNcRtYhGdKsJfUeXaWoZiTrBnMq"
	for text, want := range map[string]string{
		"logs/dump_" + github + ".json": github, "git branch keep-" + aws: aws, grouped: grouped,
		"sk-1234-fix-login-redirect-on-expired-session": "", "sk-learn-pipeline-for-classification-v2.py": "",
		"my-sk-learn-notes-of-20240331-in-utf16": "", "convert_hf_CheckpointToMegatronFormatScript": "",
		"task-0123456789abcdef0123456789abcdef": "", "old_" + letters + "_copy": letters,
		"ASIA_SOUTHEAST1_REGION ASIAPacificRegionConfig sales_ASIA_20240131T120000Z.csv":           "",
		"sk-ssh-ed25519-cert-v01 sk-ecdsa-sha2-nistp256 sk-482-upgrade-python311-and-deps":         "",
		"npm_package_devDependencies_typescript_eslint convert_hf_Qwen2VLForConditionalGeneration": "",
		"styles_sk-folding-cube_a1b2c3d4e5f6 locale-sk-SK-3f9a1c7be2d04a65b1c2.js":                 "",
	} {
		got := ""
		for _, f := range Scan(text) {
			got += text[f.Start:f.End]
		}
		if got != want {
			t.Errorf("%s: found %q, want %q", text, got, want)
		}
	}
}
