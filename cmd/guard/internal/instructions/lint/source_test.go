package lint

import (
	"strings"
	"testing"

	"guard/interceptors/policy"
)

func TestSourceThatNowSaysSomethingElse(t *testing.T) {
	const apply, generated = "command = 'terraform apply'\nwhy = 'CI applies'", "path = 'src/generated/**'\nwhy = 'made from src'"
	root := shop(t, fileSet{"src/generated/a.ts": "", "src/api/a.ts": ""})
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
		write(t, root, fileSet{"AGENTS.md": c.text, policy.ProjectFile: "[[rule]]\nid = 'a'\nsource = 'AGENTS.md:1'\n" + c.rule})
		if got := drifts(t, root); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%q for %s: got %q, want %q", c.text, c.rule, got, c.want)
		}
	}
}

func TestMovedSourceIsCertainOnlyWithProof(t *testing.T) {
	const anyType = "path = '**/*.ts'\nadds = ': any'\nstops = 'add to a.ts: let a: any'\nwhy = 'types matter'"
	root := shop(t, fileSet{"dist/a.js": ""})
	for _, c := range []struct{ rule, text, want string }{
		{anyType, "Keep it strict: no `any`.\n\nTypes matter in the example.", ""},
		{anyType, "Hello.\n\nKeep it strict: no `any`.", "is now on line 3"},
		{anyType, "Hello.\n\nNever use `any`.\n\nIn tests too, do not use `any`.", "may now be on line 3"},
		{"path = 'dist/**'\nwhy = 'built'", "`dist/`: output. Do not edit it.\n\nNever publish `dist/**`.", ""},
		{"command = 'npm'\nwhy = 'Never: use `npm` here'", "Hello.\n\nThe npm registry has npm's docs here.\n\nNever:\n- use `npm` here",
			"is now on line 6"},
		{"command = 'make deploy'\nwhy = 'the release train ships'", "Hello.\n\nA release train ships on Friday.", "may now be on line 3"},
	} {
		write(t, root, fileSet{"AGENTS.md": c.text, policy.ProjectFile: "[[rule]]\nid = 'a'\nsource = 'AGENTS.md:1'\n" + c.rule})
		if got := drifts(t, root); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%q for %s: got %q, want %q", c.text, c.rule, got, c.want)
		}
	}
}

func drifts(t *testing.T, root string) (messages string) {
	t.Helper()
	for _, f := range run(t, root, "").Findings {
		if f.Check == "source-drift" {
			messages += f.Message
		}
	}
	return messages
}
