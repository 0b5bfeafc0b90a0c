package rulefile

import "testing"

func TestAddGate(t *testing.T) {
	check, message := Gate{Checks: []string{"b"}}, Gate{Message: `^\w`, Source: "AGENTS.md:2"}
	for _, c := range []struct {
		text string
		gate Gate
		want string
	}{
		{"", check, "version = 1\n\n[commit]\nchecks = [\"b\"]\n"},
		{"# mine", check, "# mine\n\n[commit]\nchecks = [\"b\"]\n"},
		{"[commit]\nchecks = ['a'] # ]\n", check, "[commit]\nchecks = ['a', \"b\"] # ]\n"},
		{"[commit]\nchecks = [\n  \"a\", # why\n]\n", check, "[commit]\nchecks = [\n  \"a\", \"b\", # why\n]\n"},
		{"[commit]\nchecks = \"a\"", check, "[commit]\nchecks = [\"a\", \"b\"]"},
		{"[commit]\nchecks = []\n", check, "[commit]\nchecks = [\"b\"]\n"},
		{"\uFEFF[commit] # c\r\nchecks = \"a\"\r\n", message, "\uFEFF[commit] # c\r\n# source = \"AGENTS.md:2\"\r\nmessage = " +
			"'^\\w'\r\nchecks = \"a\"\r\n"},
		{"[commit]\n[[commit.when]]\nchecks = \"a\"\n", check, "[commit]\nchecks = [\"b\"]\n[[commit.when]]\nchecks = \"a\"\n"},
		{"[[commit.when]]\nchecks = \"a\"\n", check, "[[commit.when]]\nchecks = \"a\"\n\n[commit]\nchecks = [\"b\"]\n"},
		{"\uFEFFcommit.timeout = 5\n", check, "\uFEFFcommit.checks = [\"b\"]\ncommit.timeout = 5\n"},
		{"# source = \"AGENTS.md:1\"\ncommit.checks = \"a\"\n", message, "# source = \"AGENTS.md:2\"\ncommit.message = " +
			"'^\\w'\n# source = \"AGENTS.md:1\"\ncommit.checks = \"a\"\n"},
		{"\uFEFF# mine\ncommit.timeout = 5\n", check, "\uFEFFcommit.checks = [\"b\"]\n# mine\ncommit.timeout = 5\n"},
		{"commit = { checks = [\"a\"] }\n", check, "commit = { checks = [\"a\", \"b\"] }\n"},
		{"commit = { timeout = 5 }\n", check, "commit = { checks = [\"b\"], timeout = 5 }\n"},
	} {
		if got := AddGate(c.text, c.gate); got != c.want {
			t.Errorf("%q:\n got %q\nwant %q", c.text, got, c.want)
		}
	}
}
