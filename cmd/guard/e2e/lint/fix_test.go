package lint_test

import (
	"strings"
	"testing"
)

func TestFixRenumbersSourcesAndNothingElse(t *testing.T) {
	t.Parallel()
	const rules = "- Never run `terraform apply`.\n- Never run `kubectl delete`.\n- Never edit `src/generated/`.\n- Run " +
		"`pnpm lint` before you commit.\n- Use Conventional Commits.\n"
	p := shop(t)
	p.Write("AGENTS.md", rules)
	p.Guard("rules", "suggest", "--write", "--yes").Expect(0)
	p.Guard("trust").Expect(0)
	read := func() string { return p.Shell("cat " + policyFile).Stdout }
	before := "\uFEFF# See AGENTS.md:1 first.\r\n" + strings.ReplaceAll(read(), "\n", "\r\n")
	p.Write(policyFile, before)
	p.Write("AGENTS.md", "# Shop\n"+rules)
	p.Guard("lint", "--strict").Expect(1).Says("5 warnings", "guard lint --fix")

	p.Guard("lint", "--fix", "--strict").Expect(0).Says("renumbered 5 sources")
	after := strings.NewReplacer(`md:1"`, `md:2"`, `md:2"`, `md:3"`, `md:3"`, `md:4"`, `md:4"`, `md:5"`, `md:5"`, `md:6"`).Replace(before)
	if got := read(); got != after {
		t.Errorf("got\n%q\nwant\n%q", got, after)
	}
	p.Guard("run", "--", "true").Expect(0).Omits("trust")
	p.Write(policyFile, strings.Replace(after, `"pnpm lint"`, `"pnpm lint --fix"`, 1))
	p.Guard("run", "--", "true").Says("trust")
	p.Write(policyFile, after)

	// An instruction that is gone needs a person's decision.
	p.Write("AGENTS.md", "# Shop\n"+strings.Replace(rules, "Never run `kubectl delete`", "Write in English", 1))
	p.Guard("lint", "--fix", "--strict").Expect(1).Says("cites AGENTS.md:3").Omits("renumbered")

	p.Write(policyFile, after+"[lint]\r\noff = [\"source-drift\"]\r\n")
	p.Write("AGENTS.md", rules)
	p.Guard("lint", "--fix", "--strict").Expect(0).Omits("renumbered")
}

func TestFixTakesNoOtherSentenceForALostOne(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write("AGENTS.md", "- Never push to main.\n")
	p.Guard("rules", "suggest", "--write", "--yes").Expect(0)
	for _, other := range []string{"Never run `git add -A`.", "Start with `git status`."} {
		p.Write("AGENTS.md", "- Answer in English.\n- "+other+"\n")
		p.Guard("lint", "--fix").Says("says nothing about it").Omits("renumbered")
	}
}
