package record_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/recorder"
)

func TestSixteenSessionsAtOnce(t *testing.T) {
	p := newProject(t)
	p.Shell(`for i in $(seq 16); do
		guard run -- sh -c "for j in 1 2 3 4 5; do forbidden $i \$j; echo x >f$i-\$j; done" &
		guard sessions >/dev/null &
	done; wait`).Expect(0).Omits("locked", "warning", "error")
	all := tasks(p)
	if len(all) != 16 {
		t.Fatalf("%d tasks", len(all))
	}
	for _, task := range all {
		if len(task.Hits) != 5 || len(task.Files) != 5 || task.End.IsZero() || task.Intervention {
			t.Errorf("%+v", task)
		}
	}
}

func TestKilledSessionIsCutOff(t *testing.T) {
	for _, victim := range []string{"front", "supervisor", "agent"} {
		t.Run(victim, func(t *testing.T) {
			p := newProject(t)
			front, resume := paused(p, "echo agent >a.txt; forbidden")
			guardtest.Eventually(t, "the file to be on record", func() bool { return sessions(p)[0].Files == 1 })
			if state := sessions(p)[0].State; state != recorder.Live {
				t.Errorf("before the kill it is %s", state)
			}
			var agent, supervisor int
			_, err := fmt.Sscan(p.Read(p.Base+"/ready"), &agent, &supervisor)
			guardtest.Check(t, err)
			pid := map[string]int{"front": front.Process.Pid, "supervisor": supervisor, "agent": agent}[victim]
			guardtest.Check(t, syscall.Kill(pid, syscall.SIGKILL))
			guardtest.Eventually(t, "the session to be cut off", func() bool { return sessions(p)[0].State == recorder.CutOff })
			resume()
			p.Guard("show").Expect(0).Says("cut off", "no-forbidden")
			p.Run(p.Command(guardtest.Tool(t, "sqlite3"), "-cmd", ".timeout 60000", data(p)+"/guard.db",
				"PRAGMA integrity_check")).Expect(0).Says("ok")
			p.Guard("undo", "--yes").Expect(0)
			p.Shell("git status --short").Omits("a.txt")
		})
	}
}

// work shows that the agent runs and that the rules hold.
const work = `guard run -- sh -c 'forbidden || echo held; echo 1 >a.txt; cat a.txt; exit 7'`

func toldOnce(t *testing.T, output string) {
	t.Helper()
	if !strings.Contains(output, "held") || strings.Count(output, "warning") != 1 || !strings.Contains(output, "/guard/guard.db") {
		t.Errorf("want the rule to hold, and one warning that names the store:\n%s", output)
	}
}

func TestCorruptStore(t *testing.T) {
	p := newProject(t)
	const junk = "this was once a database, and may be worth something"
	p.Write(data(p)+"/guard.db", junk)
	r := p.Shell(work).Expect(7)
	toldOnce(t, r.Stdout+r.Stderr)
	p.Guard("sessions").Expect(2).Says("guard.db", "move it aside")
	if p.Read(data(p)+"/guard.db") != junk {
		t.Error("the store was changed")
	}
}

// onOwnDisk runs a script on a terminal, with guard's data on a disk that only the script
// can see. It has room for copies until the script calls fill.
func onOwnDisk(p *guardtest.Project, script string) *guardtest.Terminal {
	p.T.Helper()
	guardtest.Check(p.T, os.MkdirAll(data(p), 0o700))
	mount := "mount -t tmpfs -o size=2g,mode=700 none " + data(p)
	if p.Shell("unshare -rm "+mount).Status != 0 {
		p.T.Skip("this system allows no private mounts")
	}
	const fill = "fill() { mount -o remount,size=1m $D && cat /dev/zero >$D/filler 2>/dev/null; }"
	return p.Terminal("unshare", "-rm", "sh", "-c", "D="+data(p)+"; "+fill+"; "+mount+" && "+script)
}

func TestFullDisk(t *testing.T) {
	w := onOwnDisk(newProject(t), "{ fill; "+work+"; }")
	w.Expect(7)
	toldOnce(t, w.Output())
}

func TestOnAFullDiskTheRecordIsReadAndPruned(t *testing.T) {
	// The journal goes when the session's supervisor has let go.
	w := onOwnDisk(newProject(t), `guard run -- sh -c 'head -c 300000 /dev/urandom >big' &&
		while test -e $D/guard.db-wal; do sleep 0.1; done && { fill
		guard show && ! guard undo --yes && test -e big && guard prune --older-than 0d; }`)
	w.Expect(0)
	if out := w.Output(); !strings.Contains(out, "guard.db: no space left on device") || !strings.Contains(out, "Removed 1 session") {
		t.Errorf("want the cause named, and the session pruned:\n%s", out)
	}
}

func TestAStoreThatWasReadOnlyWorksAgain(t *testing.T) {
	p := newProject(t)
	// As nobody in a namespace of its own, root too is bound by a file's mode.
	if p.Shell("unshare -U true").Status != 0 {
		t.Skip("this system allows no user namespaces")
	}
	run(p, "true").Expect(0)
	guardtest.Eventually(t, "the supervisor to let go", func() bool { return !p.Exists(data(p) + "/guard.db-wal") })
	r := p.Shell("chmod 400 " + data(p) + "/guard.db; unshare -U guard sessions && unshare -U " + work).Expect(7)
	toldOnce(t, r.Stdout+r.Stderr)
	p.Shell("chmod 600 " + data(p) + "/guard.db; unshare -U guard run -- true").Expect(0).Omits("warning")
}

func TestReadOnlyStore(t *testing.T) {
	// The remount waits for the first session's supervisor to let go.
	w := onOwnDisk(newProject(t), `guard run -- sh -c 'echo earlier >b.txt' &&
		until mount -o remount,ro $D 2>/dev/null; do sleep 0.1; done &&
		guard sessions && guard show && guard diff && guard search earlier && guard export && guard undo && `+work)
	w.Expect(7)
	toldOnce(t, w.Output())
}

func TestTheRecordCatchesUpWhenAFullDiskHasRoomAgain(t *testing.T) {
	// The agent may not touch guard's data, so the disk is filled and freed from outside.
	const rest = `read x <../go; forbidden while-full; head -c 9000 /dev/urandom | base64
		sleep 1.5; echo >../said; read x <../go; forbidden afterwards; true`
	for name, line := range map[string]string{
		"from the start": "fill; guard run -- sh -c '" + rest + "' & echo >../go",
		"midway":         "guard run -- sh -c 'forbidden before; echo >../said; " + rest + "' & read x <../said; fill; echo >../go",
	} {
		t.Run(name, func(t *testing.T) {
			w := onOwnDisk(newProject(t), "mkfifo ../go ../said && { "+line+`
				read x <../said; rm $D/filler; mount -o remount,size=2g $D; echo >../go; wait; echo SHOWN; guard show
				echo REPLAYED; guard replay --text; }`)
			w.Expect(0)
			told, shown, _ := strings.Cut(w.Output(), "SHOWN")
			shown, replayed, _ := strings.Cut(shown, "REPLAYED")
			if !strings.Contains(replayed, "while-full") || !strings.Contains(replayed, "afterwards") {
				t.Errorf("want both refusals in the recording:\n%s", replayed)
			}
			if !strings.Contains(told, "no space left") || !strings.Contains(shown, "while-full") || !strings.Contains(shown, "afterwards") {
				t.Errorf("want a warning, and both refusals on record:\n%s", w.Output())
			}
		})
	}
}

func TestACommittedFileOverwrittenOnAFullDiskIsUndoneFromGit(t *testing.T) {
	p := newProject(t)
	p.Shell("echo committed >kept.txt; git add kept.txt; git commit -qm kept").Expect(0)
	w := onOwnDisk(p, `mkfifo ../go ../said && {
		guard run -- sh -c 'echo >../said; read x <../go; echo agent >kept.txt; echo >../said; read x <../go' &
		read x <../said; fill; echo >../go; read x <../said; rm $D/filler; mount -o remount,size=2g $D; echo >../go
		wait; guard undo --yes; }`)
	w.Expect(0)
	if got := p.Read("kept.txt"); got != "committed\n" {
		t.Errorf("kept.txt holds %q after:\n%s", got, w.Output())
	}
}
