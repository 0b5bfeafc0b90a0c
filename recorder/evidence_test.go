package recorder

import (
	"fmt"
	"strings"
	"testing"

	"guard/interceptors/policy"
)

func (f *fixture) outcome(task string) string {
	f.t.Helper()
	evidence, err := f.store().Evidence(task)
	check(f.t, err)
	t := f.tasks(Filter{Task: task})[0]
	text := fmt.Sprintf("%s %t", t.Result, t.Intervention)
	for _, e := range evidence {
		if e.Fact != TurnFinished {
			text += " " + string(e.Fact)
		}
	}
	return text
}

func TestResultsFollowFromEvidence(t *testing.T) {
	finished := Ending{How: Finished}
	for name, c := range map[string]struct {
		during string
		answer Answer
		ending Ending
		after  string
		want   string
	}{
		"no evidence":      {ending: finished, want: "unknown false"},
		"last check wins":  {ending: Ending{How: Finished, Commands: []Ran{{"pytest", 0}, {"npm test", 1}}}, want: "failed false check-failed"},
		"interrupted":      {ending: Ending{How: Interrupted}, want: "partial true interrupted"},
		"declined":         {answer: No, ending: finished, want: "unknown true declined"},
		"timed out":        {answer: TimedOut, ending: finished, want: "unknown false"},
		"agent commits":    {during: "git commit -qam x", ending: finished, want: "success false committed"},
		"person commits":   {ending: finished, after: "git commit -qam x", want: "success false committed"},
		"commit elsewhere": {ending: finished, after: "git switch -qc topic; git commit -qam x; git switch -q main", want: "success false committed"},
		"person edits":     {ending: finished, after: "echo mended >a.txt", want: "partial true edited"},
		"person formats":   {ending: finished, after: "printf ' agent\\r\\n\\n' >a.txt", want: "unknown false"},
		"another file":     {ending: finished, after: "echo x >b.txt; git commit -qm x b.txt", want: "unknown false"},
		"person reverts":   {ending: finished, after: "git checkout -q a.txt", want: "failed true reverted"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newRepository(t)
			a := f.start(hook, kernel)
			a.StartTask("first")
			a.does("echo agent >a.txt; "+c.during, "modify a.txt")
			if c.answer != "" {
				e := refusal("r", "x")
				e.Decision, e.Answer = policy.Ask, c.answer
				a.Event(e)
			}
			a.EndTask(c.ending)
			f.sh(c.after)
			a.StartTask("second")
			a.exit(0)
			Reconcile(f.root)
			equal(t, "outcome", f.outcome(a.id+".1"), c.want)
		})
	}
}

func TestEditsBetweenSessions(t *testing.T) {
	f := newRepository(t)
	session := func(script string) string {
		a := f.start(kernel)
		a.does(script, "modify a.txt")
		a.exit(0)
		return a.id + ".1"
	}
	first, second := session("echo 1 >a.txt"), session("echo 2 >a.txt")
	f.sh("echo person >a.txt")
	third := session("echo 3 >a.txt")
	equal(t, "followed by another agent", f.outcome(first), "success false exited-0")
	equal(t, "followed by a person", f.outcome(second), "partial true exited-0 edited")

	check(t, f.store().Mark(third, Mark{Result: Failed, Intervention: new(false), Kind: Docs}))
	f.sh("echo mended >a.txt")
	Reconcile("")
	equal(t, "marked", f.outcome(third), "failed false exited-0 marked edited")
	equal(t, "kind", f.tasks(Filter{Task: third})[0].Kind, Docs)
}

func TestWorkThatALaterTaskBuiltOnCountsAsCommitted(t *testing.T) {
	f := newRepository(t)
	a := f.start(hook, kernel)
	for range 2 {
		a.StartTask("more")
		a.does("echo more >>a.txt", "modify a.txt")
		a.EndTask(Ending{How: Finished})
	}
	a.exit(0)
	f.sh("git commit -qam both")
	Reconcile(f.root)
	equal(t, "first task", f.outcome(a.id+".1"), "success false committed")
}

func TestCheckingOutIsNoEdit(t *testing.T) {
	f := newRepository(t)
	f.sh("git switch -qc topic; echo topic >a.txt; GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -qam x; git switch -q main")
	a := f.start(hook, kernel)
	a.StartTask("look at topic")
	a.does("git switch -q topic", "modify a.txt")
	a.EndTask(Ending{How: Finished})
	a.StartTask("commit")
	a.does("echo 1 >a.txt; git commit -qam 1; echo 2 >b.txt; git commit -qam 2", "modify a.txt", "modify b.txt")
	a.EndTask(Ending{How: Finished})
	a.exit(0)
	tasks := f.tasks(Filter{})
	equal(t, "files", fmt.Sprint(tasks[0].Files, tasks[1].Files), "[] [a.txt b.txt]")
	equal(t, "outcomes", f.outcome(tasks[0].ID)+", "+f.outcome(tasks[1].ID), "unknown false, success false committed")
}

func TestChecksAreToldFromOtherCommands(t *testing.T) {
	const checks = `go test ./...;npm test;pnpm run lint;cd web && CI=1 pnpm test:unit;pytest -q;python3 -m pytest;uv run pytest;make check;./scripts/test
cargo clippy;npx tsc --noEmit;bash -lc 'go vet ./...';pnpm --filter web test;node --test;sh run_tests.sh;timeout 60 go test;npm test 2>&1`
	const others = `ls test;cat tests/a_test.go;test -f x;git checkout build;npm install jest;npm test | tail;npm test || true;echo test
bash -lc 'cat test';grep -r pytest .;mkdir build;go run .`
	for want, lines := range map[bool]string{true: checks, false: others} {
		for line := range strings.FieldsFuncSeq(lines, func(r rune) bool { return r == ';' || r == '\n' }) {
			equal(t, line, IsCheck(line), want)
		}
	}
}

func TestKinds(t *testing.T) {
	for kind, prompts := range map[Kind][]string{
		Fix:      {"Fix the failing test", "the login page crashes on submit", "please debug date.ts", "修复登录bug", "页面报错了", "帮我fix一下"},
		Feature:  {"add a prefix option", "implement login with tests", "添加导出功能", "实现用户注册并写测试", "create a fixture loader"},
		Refactor: {"refactor date.ts", "rename getUser and fix the imports", "重构日期模块", "clean up the tests"},
		Test:     {"add unit tests for the parser", "write tests", "给解析器添加单元测试", "improve coverage", "补充测试用例"},
		Docs:     {"update the README", "document the API", "write docs for export", "更新文档", "add docstrings"},
		Review:   {"review this diff and fix nothing", "审查这段代码", "code review"},
		Other:    {"", "why?", "what is the latest version", "你好", "git status"},
	} {
		for _, prompt := range prompts {
			equal(t, prompt, classify(prompt), kind)
		}
	}
}
