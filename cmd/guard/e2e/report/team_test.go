package report

import (
	"fmt"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func projects(p *guardtest.Project) string {
	var got []string
	for _, project := range week(p, "--all").Projects {
		name, _, _ := strings.Cut(project.Project, " (")
		got = append(got, fmt.Sprint(name, " ", project.Tasks))
	}
	return strings.Join(got, ", ")
}

func TestAProjectIsItsRepository(t *testing.T) {
	p := shop(t, "")
	first, clone, stranger := p.Dir, p.Base+"/a/shop", p.Base+"/b/shop"
	session(p, "> in the first", "echo two > src/app.js")
	p.Git("clone", "-q", ".", clone)
	p.Git("init", "-q", stranger)

	p.Dir = clone
	want(t, "tasks seen from a fresh clone", week(p).Tasks, 1)
	p.Guard("show").Expect(0).Says("in the first")
	p.Guard("undo", "--yes")
	want(t, "the first checkout, after an undo in the clone", p.Read(first+"/src/app.js"), "two\n")
	session(p, "> in the clone", "echo three > src/app.js")

	p.Dir = stranger
	p.Write("other.txt", "x\n")
	p.Commit("another start")
	session(p, "> in the stranger", "echo y > other.txt")
	want(t, "the stranger's tasks", week(p).Tasks, 1)
	want(t, "projects", projects(p), "shop 2, shop 1")

	p.Dir = first
	p.Guard("undo", "--yes").Expect(0)
	want(t, "both checkouts", p.Read("src/app.js")+p.Read(clone+"/src/app.js"), "one\nthree\n")
}

func TestAShallowClonesExportJoinsItsRepository(t *testing.T) {
	p := shop(t, "")
	p.Write("second.txt", "x\n")
	p.Commit("second")
	p.Git("remote", "add", "origin", "git@example.com:team/shop.git")
	session(p, "> at home", "echo two > src/app.js")

	runner := guardtest.New(t)
	runner.Write(runner.Home+"/.config/guard/policy.toml", p.Read(p.Home+"/.config/guard/policy.toml"))
	runner.Git("clone", "-q", "--depth=1", "file://"+p.Dir, runner.Base+"/build")
	runner.Dir = runner.Base + "/build"
	runner.Git("remote", "set-url", "origin", "https://ci:hunter2@example.com/team/shop")
	session(runner, "> on the runner", "echo three > src/app.js")
	theirs := runner.Guard("export", "--person", "ci").Expect(0).Omits("hunter2").Stdout
	ours := p.Guard("export").Expect(0).Stdout

	importLines(p, theirs)
	want(t, "tasks without --all", week(p).Tasks, 2)
	third := guardtest.New(t)
	importLines(third, theirs, ours)
	want(t, "tasks of the one project, for whoever has neither", only(t, week(third, "--all").Projects).Tasks, 2)
}

func TestAPrivateExportCountsTheSame(t *testing.T) {
	p := shop(t, pnpmOnly)
	session(p, "> add the tangerine library", "npm i tangerine", "echo two > src/app.js", "> no, revert the tangerine")
	for _, flags := range [][]string{{"--json"}, {"--otlp"}} {
		p.Guard(append([]string{"export"}, flags...)...).Expect(0).Says("tangerine", p.Dir)
		p.Guard(append([]string{"export", "--private"}, flags...)...).Expect(0).Says("pnpm-only").Omits("tangerine", "all done", p.Base)
	}
	p.Guard("export", "--private", "--cast").Expect(2)
	lead := guardtest.New(t)
	importLines(lead, p.Guard("export", "--private").Expect(0).Stdout)
	want(t, "the tally", week(lead, "--all").Tally, week(p).Tally)
}
