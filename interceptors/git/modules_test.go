package git

import (
	"os"
	"slices"
	"testing"
)

func TestModulesAreReadAsPeopleSaveThem(t *testing.T) {
	p := Project{Root: t.TempDir()}
	want := []Module{{"lib", p.Root + "/third party/lib"}}
	for _, text := range []string{
		"[submodule \"lib\"]\n\tpath = third party/lib\n\turl = ../lib\n",
		"\ufeff[submodule \"lib\"]\r\n  path=\"third party/lib\"\r\n",
		"[submodule \"lib\"]\n# path = old\npath = third party/lib/",
		"[submodule \"../up\"]\npath = a\n[submodule \"b\"]\npath = ../b\n[submodule \"c\"]\npath = .\n[submodule \"lib\"]\npath = third party/lib\n",
	} {
		if err := os.WriteFile(p.Root+"/.gitmodules", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := p.Modules(); !slices.Equal(got, want) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
