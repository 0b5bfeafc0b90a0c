package powershell

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestChanges(t *testing.T) {
	dir := t.TempDir()
	if err := os.MkdirAll(dir+"/src/lib", 0o755); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		`Remove-Item -Recurse -Force .\src`:                   "delete src true;",
		`remove-item -Path a, b -ErrorAction Stop`:            "delete a false;delete b false;",
		`Set-Location src; ri l* -r -Confirm:false`:           "delete src/lib true;",
		`"KEY=1" | Out-File -Encoding utf8 .env`:              "create .env false;",
		`Set-Content -Value 'a b' -LiteralPath 'my file'`:     "create my file false;",
		`Move-Item a src; Copy-Item -Destination c -Path b`:   "create src/a afalse;create c false;",
		`Rename-Item src/a b`:                                 "create src/b src/afalse;",
		`Remove-Item src -Recurse -WhatIf; Get-Content a; ls`: "",
		`Remove-Item "$out/src"`:                              "",
	} {
		var got strings.Builder
		for _, c := range Changes(line, dir) {
			fmt.Fprintf(&got, "%s %s %s%v;", c.Op, c.Path, c.From, c.Recursive)
		}
		if got := strings.ReplaceAll(got.String(), dir+"/", ""); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
