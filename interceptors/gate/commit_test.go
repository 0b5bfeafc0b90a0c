package gate

import "testing"

func TestChangedCoversWhatLiesInAMatchedFolder(t *testing.T) {
	const file = "packages/api/src/a.go"
	for pattern, want := range map[string]string{
		"packages": file, "packages/*": file, "packages/*/src": file, "packages/**": file, "**/*.go": file,
		"packages/*.go": "", "packages/ap": "", "src": "",
	} {
		if got := firstMatch([]string{"README.md", file}, pattern); got != want {
			t.Errorf("%s matches %q, want %q", pattern, got, want)
		}
	}
}
