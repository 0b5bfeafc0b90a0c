package recorder

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"guard/interceptors/git"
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
		"no evidence":       {ending: finished, want: "unknown false"},
		"interrupted":       {ending: Ending{How: Interrupted}, want: "partial true interrupted"},
		"declined":          {answer: No, ending: finished, want: "unknown true declined"},
		"timed out":         {answer: TimedOut, ending: finished, want: "unknown false"},
		"agent commits":     {during: "git commit -qam x", ending: finished, want: "success false committed"},
		"person commits":    {ending: finished, after: "git commit -qam x", want: "success false committed"},
		"commit elsewhere":  {ending: finished, after: "git switch -qc topic; git commit -qam x; git switch -q main", want: "success false committed"},
		"person edits":      {ending: finished, after: "echo mended >a.txt", want: "partial true edited"},
		"person formats":    {ending: finished, after: "printf ' agent\\r\\n\\n' >a.txt", want: "unknown false"},
		"another file":      {ending: finished, after: "echo x >b.txt; git commit -qm x b.txt", want: "unknown false"},
		"a formatter":       {ending: finished, after: `echo "(agent);" >a.txt`, want: "unknown false"},
		"stashed":           {ending: finished, after: "git stash -q", want: "unknown false"},
		"edit after commit": {ending: finished, after: "git commit -qam x; echo more >>a.txt", want: "success false committed"},
		"pull after commit": {ending: finished, after: "git commit -qam x; " + pull("echo theirs >a.txt"), want: "success false committed"},
		"mended, committed": {ending: finished, after: "echo mended >>a.txt; git commit -qam x", want: "partial true edited"},
		"commit reverted":   {ending: finished, after: "git commit -qam x; git revert --no-edit HEAD", want: "failed false committed reverted-commit"},
		"reverted by hand": {
			during: "git commit -qam x", ending: finished, after: "echo a >a.txt; git commit -qam back", want: "failed false committed reverted-commit",
		},
		"revert reverted": {
			ending: finished, after: "git commit -qam x; git revert --no-edit HEAD; git revert --no-edit HEAD", want: "success false committed",
		},
		"person reverts": {ending: finished, after: "git checkout -q a.txt", want: "failed true reverted"},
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

// pull returns a script that pulls somebody else's commit.
func pull(script string) string {
	return "git clone -q . ../theirs; (cd ../theirs; " + script + "; git commit -qam theirs); git pull -q --rebase --autostash ../theirs"
}

// ran tells of a command that has just ended.
func (a *agent) ran(line string, status int) {
	a.Checked(CheckRun{By: ByAgent, Line: line, Status: status, End: time.Now()})
	// Files are stamped by a coarser clock.
	time.Sleep(20 * time.Millisecond)
}

func TestEachCheckHasItsOwnStatus(t *testing.T) {
	// A step is a script that writes, or a line and its status.
	for steps, want := range map[string]string{
		"write|pytest 0|npm test 1":                                 "failed false check-failed",
		"write|npm test 1|npm run lint 0":                           "failed false check-failed",
		"write|npm test 0|write":                                    "unknown false check-stale",
		"write|npm test 0|delete":                                   "unknown false check-stale",
		"write|npm test 0|notes":                                    "success false check-passed",
		"npm test 1|write|pnpm test 2>&1 0":                         "success false check-passed",
		"write|pytest 1|pytest tests/a.py 0":                        "failed false check-failed",
		"write|go test ./cart -run Total 1|go test -v ./... 0":      "success false check-passed",
		"write|pytest a.py 1|pytest a.py b.py 0":                    "success false check-passed",
		"write|cd web && npm test 1|cd api && npm test 0":           "failed false check-failed",
		"write|npm run lint && npm test 1|npm run lint 0":           "failed false check-failed",
		"write|ruff check . 127|npm run test:unit 1|npm run test 0": "success false check-passed",
		"npm test 1": "unknown false check-failed",
	} {
		t.Run(steps, func(t *testing.T) {
			a := newRepository(t).start(hook, kernel)
			a.StartTask("first")
			for step := range strings.SplitSeq(steps, "|") {
				switch step {
				case "write":
					a.does("echo more >>a.txt", "modify a.txt")
				case "delete":
					a.does("rm src/c.txt", "delete src/c.txt")
				case "notes":
					a.does("echo done >NOTES.md", "create NOTES.md")
				default:
					i := strings.LastIndexByte(step, ' ')
					status, _ := strconv.Atoi(step[i+1:])
					a.ran(step[:i], status)
				}
			}
			a.EndTask(Ending{How: Finished})
			a.exit(0)
			equal(t, "outcome", a.f.outcome(a.id+".1"), want)
		})
	}
}

func TestACorrectionIsAnInterventionOnTheTaskBefore(t *testing.T) {
	f := newRepository(t)
	talk := func(conversation string, prompts ...string) string {
		a := f.start(hook, kernel)
		a.SetConversation(conversation)
		for _, prompt := range prompts {
			a.StartTask(prompt)
			a.does("echo more >>a.txt", "modify a.txt")
			a.EndTask(Ending{How: Finished})
		}
		a.exit(0)
		return a.id
	}
	talk("one", "add a log line", "no, revert that", "add it again")
	talk("two", "don't use tabs; add a parser")
	talk("one", "I told you already: use the logger")
	var got []bool
	for _, task := range f.tasks(Filter{}) {
		got = append(got, task.Intervention)
	}
	equal(t, "interventions", fmt.Sprint(got), "[true false true false false]")
}

func TestWhatBecomesOfACommit(t *testing.T) {
	for script, want := range map[string]string{
		"git reset -q --hard HEAD~":                      "failed false committed reverted-commit",
		"echo more >>a.txt; git commit -qa --amend -m y": "success false committed",
		"(echo x; tail -n +2 a.txt) >b; mv b a.txt; git commit -qam y; git revert --no-edit HEAD~": "failed false committed reverted-commit",
	} {
		f := newRepository(t)
		f.sh("seq 9 >a.txt; GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -qa --amend -m first")
		a := f.start(hook, kernel)
		a.StartTask("first")
		a.does("echo agent >>a.txt; git commit -qam x", "modify a.txt")
		a.EndTask(Ending{How: Finished})
		a.exit(0)
		Reconcile(f.root)
		f.sh(script)
		Reconcile(f.root)
		equal(t, script, f.outcome(a.id+".1"), want)
	}
}

func TestAPullIntoUncommittedWorkIsNoEdit(t *testing.T) {
	f := newRepository(t)
	f.sh("seq 9 >a.txt; git commit -qam lines")
	a := f.start(hook, kernel)
	a.StartTask("first")
	a.does("echo agent >>a.txt", "modify a.txt")
	a.EndTask(Ending{How: Finished})
	a.exit(0)
	f.sh(pull("(echo theirs; seq 9) >a.txt"))
	Reconcile(f.root)
	equal(t, "outcome", f.outcome(a.id+".1"), "unknown false")
}

func TestAFileOutsideTheProjectSaysNothingOfATask(t *testing.T) {
	f := newRepository(t)
	a := f.start(hook, kernel)
	a.StartTask("what does this do?")
	a.does("echo plan >../plan.txt", "create ../plan.txt")
	a.EndTask(Ending{How: Finished})
	a.exit(0)
	f.sh("rm ../plan.txt")
	Reconcile(f.root)
	task := f.tasks(Filter{})[0]
	equal(t, "files, talk and outcome", fmt.Sprint(task.Files, task.ChangedNothing(), " ", f.outcome(task.ID)), "[../plan.txt] true unknown false")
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
	equal(t, "followed by another agent", f.outcome(first), "unknown false exited-0")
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

func TestWorkThatALaterTaskTookBackIsNotCommitted(t *testing.T) {
	f := newRepository(t)
	a := f.start(hook, kernel)
	for _, text := range []string{"wrong", "a", "right"} {
		a.StartTask("make it " + text)
		a.does("echo "+text+" >a.txt", "modify a.txt")
		a.EndTask(Ending{How: Finished})
	}
	a.exit(0)
	f.sh("git commit -qam right")
	Reconcile(f.root)
	equal(t, "the task that was taken back", f.outcome(a.id+".1"), "unknown false")
	equal(t, "the last task", f.outcome(a.id+".3"), "success false committed")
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

func TestOnlyCommitsThatBearOnATaskHaveItsHistoryReadAgain(t *testing.T) {
	f := newRepository(t)
	a := f.start(hook, kernel)
	a.StartTask("first")
	a.does("echo agent >a.txt", "modify a.txt")
	a.exit(0)
	project, tasks := git.Find(f.root), []candidate{{id: a.id + ".1", start: time.Now().Add(-time.Hour)}}
	for _, step := range []struct {
		script string
		want   int
	}{
		{"echo x >other; git add other; git commit -qm other", 0},
		{"git commit -qam task", 1},
		{"echo later >a.txt; git commit -qam later", 0},
		{"git reset -q --hard HEAD~2", 1},
	} {
		then, err := tipsOf(project)
		check(t, err)
		f.sh(step.script)
		now, err := tipsOf(project)
		check(t, err)
		concerned, err := f.store().concerned(project, tasks, reading{tips: then}, reading{tips: now})
		check(t, err)
		equal(t, step.script, len(concerned), step.want)
	}
}
