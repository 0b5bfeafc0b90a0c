package lint

import (
	"strings"
	"testing"

	"guard/interceptors/policy"
)

func TestSourceThatNowSaysSomethingElse(t *testing.T) {
	const apply, generated = "command = 'terraform apply'\nwhy = 'CI applies'", "path = 'src/generated/**'\nwhy = 'made from src'"
	root := shop(t, files{"src/generated/a.ts": "", "src/api/a.ts": ""})
	for _, c := range []struct{ rule, text, want string }{
		{apply, "Never run `terraform destroy`.", "now forbids terraform destroy"},
		{apply, "Never run `terraform destroy`.\n\nNever run `terraform apply`.", "now on line 3"},
		{apply, "Never run `terraform apply -auto-approve`.", ""},
		{apply, "Never run `terraform`.", ""},
		{apply, "Never apply by hand, and do not run `terraform destroy`.", ""},
		{apply, "CI runs terraform. Never run `terraform destroy`.", ""},
		{generated, "Never edit `src/api/`: it is generated.", "now forbids src/api/"},
		{generated, "Never edit `src/generated/a.ts`.", ""},
		{generated, "Never edit `generated/`.", ""},
		{"command = 'npm'\nwhy = 'Use pnpm, never npm.'", "Use npm, never pnpm.", "now allows npm"},
		{"command = 'npm'\nwhy = 'pnpm is the manager'", "Use pnpm, never yarn.", ""},
		{"command = 'git push --force'\nwhy = 'Never run `git push --force`.'", "Never run `git rebase`.", "now forbids git rebase"},
		{"command = 'git push --force'\nwhy = 'Never run `git push --force`.'", "Do not run `git push -f`.", ""},
		{"path = '**/*.ts'\nadds = 'console'\nwhy = 'Never use `console.log`.'", "Never use `console.error`.", "now forbids console.error"},
	} {
		write(t, root, files{"AGENTS.md": c.text, policy.ProjectFile: "[[rule]]\nid = 'a'\nsource = 'AGENTS.md:1'\n" + c.rule})
		got := ""
		for _, f := range run(t, root, "").Findings {
			if f.Check == "source-drift" {
				got += f.Message
			}
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%q for %s: got %q, want %q", c.text, c.rule, got, c.want)
		}
	}
}
