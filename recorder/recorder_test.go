package recorder

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"guard/interceptors"
	"guard/interceptors/policy"
)

const (
	hook   = interceptors.Hook
	kernel = interceptors.Kernel
)

func TestSessionWithoutHooksIsOneTask(t *testing.T) {
	f := newRepository(t)
	a := f.start(kernel)
	a.does("printf 'x\\ny\\n' >a.txt", "modify a.txt")
	a.Wrote(interceptors.Write{Op: interceptors.Create, Path: f.root + "/dist/x.js", Output: true}, Cause{})
	a.Event(refusal("no-npm", "npm ci"))
	summary := a.exit(0)
	equal(t, "summary", fmt.Sprint(summary.Files, summary.Refusals, summary.Recorded), "1 1 true")
	tasks := f.tasks(Filter{Project: f.root})
	equal(t, "tasks", len(tasks), 1)
	task := tasks[0]
	equal(t, "task", fmt.Sprintln(task.Text, task.Branch, task.Files, task.Added, task.Removed, task.Outputs, task.Hits[0].Rule, task.Result),
		"agent 'do it' main [a.txt] 2 1 1 no-npm unknown\n")
	last, found, err := f.store().LastOnPlan(f.root, "plan")
	check(t, err)
	equal(t, "last on the plan", fmt.Sprint(found, last.Files), "true [a.txt]")
}

func TestEachPromptIsATaskAndNoneIsEmpty(t *testing.T) {
	f := newRepository(t)
	f.startWith(settings, []string{"codex"}, hook, kernel).exit(0)
	equal(t, "tasks of an agent that was only opened", len(f.tasks(Filter{})), 0)

	a := f.start(hook, kernel)
	a.HookFired()
	a.Event(refusal("before", "x"))
	a.StartTask("fix the login bug")
	a.Waited(3 * time.Second)
	a.does("echo 1 >a.txt", "modify a.txt")
	a.ran("go test ./...", 0)
	a.EndTask(Ending{How: Finished, Summary: "done", Tokens: Tokens{Input: 10, Output: 2}, Commands: []Ran{{"go test ./...", 0}, {"ls x", 2}}})
	a.Event(refusal("between", "x"))
	a.does("echo 2 >a.txt; echo 2 >b.txt", "modify a.txt", "modify b.txt")
	a.StartTask("重构日期模块")
	a.EndTask(Ending{How: Finished})
	a.Finish(Exit{})
	a.Event(refusal("after", "x"))
	a.does("echo 3 >late.txt", "create late.txt")
	a.closed.Do(a.Close)

	var got []string
	for _, task := range f.tasks(Filter{}) {
		text := fmt.Sprintln(task.Kind, task.Files, task.WaitedMS, task.Tokens.Input, task.Result, task.Intervention)
		for _, hit := range task.Hits {
			text += hit.Rule + " "
		}
		got = append(got, text)
	}
	equal(t, "tasks", strings.Join(got, "| "),
		"fix [a.txt b.txt] 3000 10 success false\nbefore between | refactor [late.txt] 0 0 unknown false\nafter ")
}

func TestRefusalIsStoredBeforeItIsAnswered(t *testing.T) {
	f := newRepository(t)
	f.start(hook).Event(refusal("no-npm", "npm ci"))
	equal(t, "hits", len(f.tasks(Filter{})[0].Hits), 1)
}

func TestBuildNoiseIsFoldedBoundedAndHidden(t *testing.T) {
	f := newRepository(t)
	a := f.start(kernel)
	shell := &interceptors.Process{Path: "/bin/sh", Argv: []string{"sh"}}
	build := &interceptors.Process{Path: "/bin/make", Argv: []string{"make"}, Parent: shell}
	run := func(caller *interceptors.Process, argv ...string) {
		a.Event(NewEvent(interceptors.Action{Op: interceptors.Run, Interceptor: kernel, Argv: argv, Caller: caller}, interceptors.NewVerdict()))
	}
	run(shell, "git", "rev-parse", "HEAD")
	for i := range 2000 {
		run(shell, "make")
		run(build, "cc", strconv.Itoa(i))
	}
	a.exit(0)
	shown, err := Collect(f.store().Events(Filter{}))
	check(t, err)
	equal(t, "shown", fmt.Sprintln(len(shown), shown[0].Command(), shown[0].Count), "1 make 2000\n")
	all, err := Collect(f.store().AllEvents(Filter{}))
	check(t, err)
	equal(t, "kept", len(all), 1+maxInnerRuns)
	equal(t, "ancestry", fmt.Sprint(all[2].Under), "[[make] [sh]]")
}

// stored returns every byte of the record, unzipped.
// stored returns all that the data folder holds, but for the sealed copies.
func (f *fixture) stored() string {
	return f.sh(`find '` + f.data + `' -name sealed -prune -o -type f -exec gzip -cdf {} +`)
}

func TestSecretsAreStoredOnlySealed(t *testing.T) {
	f := newRepository(t)
	t.Setenv("DEPLOY_TOKEN", "from-the-environment")
	f.sh("echo A=old-dotenv-value >.env; mkdir secrets; echo untracked-key >secrets/k")
	a := f.startWith(settings, []string{"agent", "--password", "in-the-command"}, hook, kernel)
	a.StartTask("use API_KEY=in-the-prompt")
	a.Event(refusal("r", "curl https://me:in-the-url@example.com from-the-environment"))
	a.does("echo A=new-dotenv-value >.env; printf %s-key changed >secrets/k; echo visible-text >a.txt",
		"modify .env", "modify secrets/k", "modify a.txt")
	a.ran("DB_PASSWORD=in-the-check make test", 1)
	a.EndTask(Ending{Summary: "set TOKEN=in-the-summary", Commands: []Ran{{"DB_PASSWORD=in-the-check make test", 1}}})
	a.exit(0)
	stored := f.stored()
	for _, secret := range []string{"from-the-environment", "dotenv-value", "untracked-key", "changed-key", "in-the-"} {
		equal(t, secret+" is stored", strings.Contains(stored, secret), false)
	}
	sealed := f.sh(`find '` + f.data + `' -path '*/sealed/*' -type f -perm 600 -exec gzip -cdf {} +`)
	equal(t, "the old .env is sealed", strings.Contains(sealed, "old-dotenv-value"), true)
	equal(t, "other text is stored", strings.Contains(stored, "visible-text") && strings.Contains(stored, "example.com"), true)
	equal(t, "files", fmt.Sprint(f.tasks(Filter{})[0].Files), "[.env a.txt secrets/k]")
}

func TestPromptsCanBeLeftOut(t *testing.T) {
	f := newRepository(t)
	command := []string{"codex", "exec", "fix the private matter"}
	a := f.startWith(policy.Settings{}, command, hook, kernel)
	a.Event(Event{Op: interceptors.Run, Interceptor: kernel, Argv: command})
	a.StartTask(command[2])
	a.EndTask(Ending{How: Finished, Summary: "the private matter is fixed"})
	a.exit(0)
	equal(t, "the prompt is stored", strings.Contains(f.stored(), "private matter"), false)
	equal(t, "kind", f.tasks(Filter{})[0].Kind, Fix)
}

func TestAuditSeesOldAndNewText(t *testing.T) {
	f := newRepository(t)
	f.sh("echo A=1 >.env; echo dirty >b.txt; mkdir dist")
	a := f.start()
	f.sh("echo new >a.txt; rm b.txt; echo A=2 >.env; echo x >dist/x; echo n >n.txt; echo c2 >src/c.txt; git commit -qm c src")
	var got []string
	for _, c := range a.Finish(Exit{}).Changes {
		before, after := c.Text()
		show := func(text *string) string {
			if text == nil {
				return "-"
			}
			return strings.TrimSpace(*text)
		}
		got = append(got, fmt.Sprint(c.Op, " ", filepath.Base(c.Path), " ", show(before), ">", show(after), " ", c.Attributed))
	}
	equal(t, "changes", strings.Join(got, "\n"), `modify .env ->- false
modify a.txt a>new false
delete b.txt dirty>- false
create n.txt ->n false
modify c.txt c>c2 false`)
}

func TestOthersSeeALiveTasksFiles(t *testing.T) {
	f := newRepository(t)
	since := time.Now()
	a := f.start(kernel)
	a.does("echo 1 >a.txt", "modify a.txt")
	a.awaitFile("a.txt")
	for session, want := range map[string]int{a.id: 0, "another": 1} {
		tasks, err := f.store().OthersSince(f.root, session, since)
		check(t, err)
		equal(t, "tasks seen by "+session, len(tasks), want)
	}
}

func TestOldRecordingsAndSnapshotsExpireAndRowsStay(t *testing.T) {
	f := newRepository(t)
	var ids []string
	for i := range 2 {
		a := f.start(kernel)
		a.does(fmt.Sprintf("echo %d >a.txt", i), "modify a.txt")
		recording := NewRecording(a.id, "", settings)
		recording.Output([]byte("hello"))
		check(t, recording.Close())
		a.exit(0)
		ids = append(ids, a.id)
	}
	dir, old := dataDir(f.data), time.Now().AddDate(0, 0, -31)
	for _, path := range []string{dir.recording(ids[0]), dir.in("kept/journal", ids[0]+".jsonl"), dir.in("expired")} {
		check(t, os.Chtimes(path, old, old))
	}
	f.start().exit(0)
	equal(t, "kept", f.sh("cd "+f.data+"; echo recordings/* kept/journal/*; cat kept/objects/* | sort"),
		"recordings/"+ids[1]+".cast.gz kept/journal/"+ids[1]+".jsonl\n0\n1")
	equal(t, "tasks", len(f.tasks(Filter{})), 3)

	live := f.start()
	live.Event(refusal("r", "x"))
	pruned, err := Prune("", time.Now().Add(time.Second), false)
	check(t, err)
	equal(t, "pruned", fmt.Sprint(pruned.Sessions, pruned.Tasks, pruned.Bytes > 0), "3 3 true")
	equal(t, "left", f.sh("cd "+f.data+"; find recordings kept/objects kept/journal -type f"), "")
	var rows int
	check(t, f.store().db.QueryRow(`SELECT (SELECT count(*) FROM files) + (SELECT count(*) FROM evidence) + (SELECT count(*) FROM tasks)`).Scan(&rows))
	equal(t, "rows, of which one is the live task", rows, 1)
}
