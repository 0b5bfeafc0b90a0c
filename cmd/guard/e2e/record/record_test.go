// Package record_test drives the record through the built program.
package record_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/recorder"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

// newProject has a.txt and b.txt committed, and a rule against the program "forbidden".
func newProject(t *testing.T) *guardtest.Project {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("a shell script's writes are seen only by the kernel interceptor")
	}
	p := guardtest.New(t)
	p.Write("a.txt", "a\n")
	p.Write("b.txt", "b\n")
	p.Write(p.Bin+"/forbidden", "#!/bin/sh\n")
	p.Write(".guard/policy.toml", "[[rule]]\nid = 'no-forbidden'\ncommand = ['forbidden']\nwhy = 'it is forbidden'\n")
	p.Commit("first")
	return p
}

func data(p *guardtest.Project) string { return p.Home + "/.local/share/guard" }

func run(p *guardtest.Project, script string) guardtest.Result {
	p.T.Helper()
	return p.Guard("run", "--", "sh", "-c", script)
}

func sessions(p *guardtest.Project) []recorder.Session {
	p.T.Helper()
	return guardtest.JSON[[]recorder.Session](p.Guard("sessions", "--json").Expect(0))
}

func tasks(p *guardtest.Project) []recorder.Task {
	p.T.Helper()
	return guardtest.JSON[[]recorder.Task](p.Guard("export", "--json").Expect(0))
}

// paused starts a session that runs script, and then waits until resume is called.
func paused(p *guardtest.Project, script string) (front *exec.Cmd, resume func()) {
	p.T.Helper()
	ready := p.Base + "/ready"
	front = p.Command(guardtest.Binary(p.T), "run", "--", "sh", "-c",
		script+"; echo $$ $PPID >"+ready+".new; mv "+ready+".new "+ready+"; read _; true")
	stdin, err := front.StdinPipe()
	guardtest.Check(p.T, err)
	guardtest.Check(p.T, front.Start())
	guardtest.Eventually(p.T, "the script to pause", func() bool { return p.Exists(ready) })
	return front, func() {
		stdin.Close()
		_ = front.Wait()
	}
}

func TestEmptyRecord(t *testing.T) {
	p := newProject(t)
	for _, args := range [][]string{{"sessions", "--json"}, {"search", "x", "--json"}, {"export", "--json"}} {
		p.Guard(args...).Expect(0).Says("[]")
	}
	for _, command := range []string{"show", "diff", "undo", "replay"} {
		p.Guard(command).Expect(2).Says("has been recorded here yet", "hint:")
	}
	p.Guard("show", "nope").Expect(2).Says(`no session or task has the id "nope"`)
	p.Guard("prune").Expect(2).Says("--older-than")
	p.Guard("prune", "--older-than", "soon").Expect(2).Says("30d")
}

func TestSessionReadsBack(t *testing.T) {
	p := newProject(t)
	run(p, "echo more >>a.txt; sed -i s/b/c/ b.txt; forbidden now; printf '\033[2J' >/dev/null; exit 3").Expect(3)
	id := sessions(p)[0].ID
	p.Guard("sessions").Expect(0).Says(id[:13], "exit 3").Omits("\033")
	p.Guard("show", id[:13]).Expect(0).Omits("\033").
		Says("kernel", "deny no-forbidden: forbidden now", "modify a.txt  +1 -0", "sed -i s/b/c/ b.txt", "it exited with status 3")
	p.Guard("diff").Expect(0).Says("+more", "-b\n+c").Omits("sed")
	p.Guard("search", "B.TXT").Expect(0).Says("file    b.txt").Omits("\033")
	p.Guard("mark", "partial", "--kind", "docs", "--intervention").Expect(0)
	if task := tasks(p)[0]; fmt.Sprintln(task.Result, task.Kind, task.Intervention, task.Files,
		task.Person) != "partial docs true [a.txt b.txt] test\n" {
		t.Errorf("%+v", task)
	}
	p.Guard("mark", id, "--result", "great").Expect(2).Says("none of success")
	p.Shell("git worktree add -q ../second && cd ../second && guard sessions").Expect(0).Says(id[:13])
	p.Shell("git init -q ../other && cd ../other && guard sessions").Expect(0).Omits(id[:13])
	p.Shell("cd ../other && guard sessions --all").Expect(0).Says(id[:13])
	p.Guard("prune", "--older-than", "1d").Expect(0).Says("0 sessions")
	guardtest.Eventually(t, "the session to be pruned", func() bool {
		p.Guard("prune", "--older-than", "0d").Expect(0)
		return len(sessions(p)) == 0
	})
}

func TestListsFitEightyColumns(t *testing.T) {
	p := newProject(t)
	run(p, ": "+strings.Repeat("修复登录页面", 20)).Expect(0)
	for _, command := range []string{"sessions", "search 登录", "show", "undo"} {
		w := p.Terminal("sh", "-c", "stty cols 80; guard "+command)
		w.Expect(0)
		for line := range strings.Lines(w.Output()) {
			if ansi.StringWidth(line) > 80 {
				t.Errorf("guard %s printed %q", command, line)
			}
		}
	}
}

func TestUndoBesideAPersonAndASecondSession(t *testing.T) {
	p := newProject(t)
	p.Write("a.txt", "uncommitted\n")
	p.Write("notes/untracked.txt", "untracked\n")
	_, resume := paused(p, "echo agent >a.txt; mv notes elsewhere; echo new >new.txt; echo agent >both.txt")
	// The record is written beside the agent's start.
	guardtest.Eventually(t, "the session to be stored", func() bool { return len(sessions(p)) > 0 })
	first := sessions(p)[0].ID
	p.Guard("undo", first, "--yes").Expect(2).Says("still running")
	p.Write("mine.txt", "person\n")
	run(p, "echo second >b.txt").Expect(0)
	resume()
	p.Write("both.txt", "person\n")

	p.Guard("diff", first).Expect(0).Says("+agent").Omits("+second", "+person")
	p.Guard("undo", first).Expect(0).Says("restore  a.txt", "remove   new.txt", "both.txt  (it has changed since)",
		"mine.txt", "b.txt", "--yes")
	const state = "cat a.txt b.txt both.txt mine.txt */untracked.txt | xargs; ls -d */ n*.txt | xargs"
	const done, undone = "agent second person person untracked\nelsewhere/ new.txt\n", "uncommitted second person person untracked\nnotes/\n"
	p.Shell(state).Says(done)
	p.Guard("undo", first, "--yes").Expect(1)
	p.Shell(state).Says(undone)
	p.Guard("redo", "--yes").Expect(0)
	p.Shell(state).Says(done)
}

func TestGitsOwnWritesAreTheAgents(t *testing.T) {
	p := newProject(t)
	p.Write("b.txt", "uncommitted\n")
	// The pauses let the file come to rest between writes, where an unseen one
	// would pass for a person's.
	run(p, "echo 1 >a.txt; sleep 0.5; git stash -q; sleep 0.5; echo 2 >a.txt; sleep 0.5; chmod +x a.txt").Expect(0)
	p.Guard("undo", "--yes").Expect(0).Omits("Left")
	p.Shell("cat a.txt b.txt").Says("a\nuncommitted\n")
}

func TestANewWorktreeIsNoChange(t *testing.T) {
	p := newProject(t)
	p.Shell("GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -q --amend --no-edit").Expect(0)
	run(p, "git worktree add -q trees/x && echo more >>trees/x/a.txt && echo new >trees/x/new.txt").Expect(0)
	if got := p.Guard("diff", "--stat").Expect(0).Stdout; got != "modify trees/x/a.txt  +1 -0\ncreate trees/x/new.txt  +1 -0\n" {
		t.Errorf("the task changed:\n%s", got)
	}
}

func TestReplayAndAsciinema(t *testing.T) {
	p := newProject(t)
	p.Write("agent.sh", `printf 'working\r\033[Kdone 中文\n'; read -r typed; echo API_KEY=$typed-suffix; forbidden; echo last`)
	w := p.Terminal(guardtest.Binary(t), "run", "--", "sh", "-c", "stty -echo; . ./agent.sh")
	w.WaitFor("done")
	w.Type("keystrokes\r")
	w.Expect(0)
	p.Guard("replay").Expect(0).Says("done 中文\nAPI_KEY=****", "last").Omits("working", "keystrokes")
	p.Guard("replay", "--refusal", "2").Expect(2).Says("the session had 1 refusal")
	w = p.Terminal(guardtest.Binary(t), "replay", "--speed", "10", "--idle-limit", "0.1", "--refusal", "1")
	w.WaitFor("last")
	w.Expect(0)

	p.Write("session.cast", p.Guard("export", "--cast").Expect(0).Says(`"m", "no-forbidden`).Stdout)
	w = p.Terminal(guardtest.Tool(t, "asciinema"), "play", "--speed", "10", "--idle-time-limit", "0.1", "session.cast")
	w.WaitFor("done", "last")
	w.Expect(0)
}

func TestImportAndMarkTheWeek(t *testing.T) {
	p := newProject(t)
	var lines strings.Builder
	for i, age := range []time.Duration{200 * time.Hour, time.Hour, time.Minute, time.Second} {
		guardtest.Check(t, json.NewEncoder(&lines).Encode(map[string]string{
			"task": fmt.Sprint("task number ", i), "start": time.Now().Add(-age).Format(time.RFC3339),
		}))
	}
	p.Write("good.jsonl", lines.String())
	p.Write("bad.jsonl", "\n{}\n")
	p.Guard("import", "good.jsonl", "bad.jsonl").Expect(2).Says("bad.jsonl:2:", "nothing was imported")
	w := p.Terminal(guardtest.Binary(t), "import", "good.jsonl")
	w.WaitFor("Imported 4 tasks")
	if w.Expect(0); !strings.Contains(w.Output(), "checked 1 task") {
		t.Errorf("no progress in %q", w.Output())
	}
	p.Shell("guard import <good.jsonl").Expect(0).Says("Imported 0 tasks")

	w = p.Terminal(guardtest.Binary(t), "mark", "--week")
	w.WaitFor("task number 1")
	w.Type("s if")
	w.WaitFor("Marked 2 of 3")
	w.Expect(0)
	got := ""
	for _, task := range tasks(p) {
		got += fmt.Sprintln(task.Result, task.Intervention)
	}
	if want := "unknown false\nsuccess false\nunknown false\nfailed true\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestDataIsClosedToOthers(t *testing.T) {
	p := newProject(t)
	guardtest.Check(t, os.MkdirAll(data(p), 0o755))
	p.Terminal("sh", "-c", "umask 0; guard run -- sh -c 'echo x | tee a.txt' && guard undo --yes").Expect(0)
	if open := p.Shell("find " + data(p) + " ! -type s -perm /077").Stdout; open != "" {
		t.Errorf("open to others:\n%s", open)
	}
}

func TestARecordingLosesWhatTheSessionKnowsToBeSecret(t *testing.T) {
	p := newProject(t)
	p.Write(".env", "ADMIN=correct-horse-battery\n")
	p.Write(p.Home+"/.config/guard/policy.toml", "[settings]\nrecord_prompts = false\n")
	p.Terminal(guardtest.Binary(t), "sh", "-c", `cut -d= -f2 .env | fold -w 11; echo "$0"; echo plain`, "mend the zebrafish").Expect(0)
	p.Guard("replay", "--text").Expect(0).Says("plain", "***********").Omits("correct", "battery", "zebrafish")
}

func TestARecordingLosesItsSecretsWhenGuardIsKilled(t *testing.T) {
	p := newProject(t)
	p.Write(".env", "ADMIN=correct-horse-battery\n")
	front := p.Command(guardtest.Binary(t), "sh", "-c", `cut -d= -f2 .env | fold -w 11; echo plain; echo; read line`)
	guardtest.OnTerminal(t, front, 80, 24).WaitFor("plain")
	guardtest.Eventually(t, "the output to be on disk", func() bool { return strings.Contains(drawnOnDisk(p), "plain") })
	guardtest.Check(t, front.Process.Kill())
	guardtest.Eventually(t, "the secret to be masked", func() bool { return strings.Contains(drawnOnDisk(p), "***********") })
	p.Guard("replay", "--text").Expect(0).Says("plain").Omits("correct", "battery")
}
