package secret

import (
	"slices"
	"testing"
)

func TestAQuotedValueRunsToItsClosingQuote(t *testing.T) {
	for text, want := range map[string][]string{
		"A=\"north wind\nsouth rain\" # note\nB=open-sesame-now": {"north wind\nsouth rain", "open-sesame-now"},
		"A='north wind\r\nsouth rain'\r\n":                       {"north wind\r\nsouth rain"},
		`A="north\"wind and rain"`:                               {`north\"wind and rain`},
		"A=\"never-was-closed\nB=\"open-sesame-now\"":            {"never-was-closed", "open-sesame-now"},
		"A='never-was-closed\nB=open-sesame-now":                 {"never-was-closed", "open-sesame-now"},
	} {
		var got []string
		for _, value := range Values(".env", text) {
			got = append(got, value.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q holds %q, want %q", text, got, want)
		}
	}
}

func TestAPlaceholdersWordInsideAnotherMakesNoPlaceholder(t *testing.T) {
	for value, want := range map[string]bool{
		"MyExchange2031!pw": false, "k3JdYoUr92LmQp7Xw4Rt": false,
		"your-key-here": true, "sk-fakekey123456": true, "CHANGE_THIS_SOON": true, "pleasechangeme": true,
	} {
		if got := IsExample(value); got != want {
			t.Errorf("IsExample(%q) = %t", value, got)
		}
	}
}
