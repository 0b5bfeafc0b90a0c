package lint_test

import (
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

const policyFile = ".guard/policy.toml"

func TestMisnamedFileIsCounted(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Write("agents.md", "Use tabs.\n")
	p.Guard("lint").Expect(1).Says("1 error and 0 warnings in 1 file\n")
}

func TestIgnoredFileIsNotCounted(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Write("AGENTS.md", "Use tabs.\n")
	p.Write("old/agents.md", "Use spaces.\n")
	p.Guard("lint").Expect(1).Says("1 error and 0 warnings in 2 files\n")
	p.Write(policyFile, "[lint]\nignore = [\"old/**\"]\n")
	p.Guard("lint").Expect(0).Says("0 errors and 0 warnings in 1 file\n")
}

func TestStatusAndFormats(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Guard("lint", "--json").Expect(0).Says(`"findings": []`)
	p.Write("AGENTS.md", "Try to keep it clean.\n")
	p.Guard("lint").Expect(0).Says("AGENTS.md:1: warning:", "[vague]", "fix:").Omits("::warning")
	p.Guard("lint", "--strict").Expect(1)
	p.Write("Makefile", "check:\n")
	p.Write("a,b/AGENTS.md", "Run `make chekc`.\n")
	p.Shell("cd a,b && guard lint").Expect(1).Says("a,b/AGENTS.md:1: error:", `did you mean "check"?`)
	p.Guard("lint", "--format", "github").Expect(1).Says("::error file=a%2Cb/AGENTS.md,line=1,title=stale-command::", "%0Afix:")
	p.Guard("lint", "--since", "nowhere").Expect(2).Says(`no commit "nowhere"`)
	p.Guard("lint", "AGENTS.md").Expect(2).Says("reads the whole project")
	p.Guard("lint", "--format", "xml").Expect(2)
	p.Env = append(p.Env, "GITHUB_ACTIONS=true")
	p.Guard("lint").Expect(1).Says("::warning file=AGENTS.md,line=1")
	p.Guard("lint", "--json").Expect(1).Omits("::warning")
}
