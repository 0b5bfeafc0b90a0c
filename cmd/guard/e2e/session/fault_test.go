package session

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func supervisorPID(p *guardtest.Project) int {
	files, err := filepath.Glob(p.Home + "/.local/share/guard/run/*/session.json")
	if err != nil || len(files) != 1 {
		p.T.Fatalf("live sessions: %v, %v", files, err)
	}
	var info struct{ PID int }
	guardtest.Check(p.T, json.Unmarshal([]byte(p.Read(files[0])), &info))
	return info.PID
}

func TestAKilledProcessLeavesTheRecordWhole(t *testing.T) {
	t.Parallel()
	for _, victim := range []string{"front", "supervisor", "agent"} {
		t.Run(victim, func(t *testing.T) {
			p := shop(t, noYarn)
			agent := newStandin(p).prompt("install").write("web/page.js", "x\n").bash("yarn add x").
				do(`echo $$ > ~/pid; env | grep ^GUARD_S > ~/env`).pause("refused")
			front, wait := background(p, agent.args()...)
			reached(p, "refused")
			agentPID, err := strconv.Atoi(strings.TrimSpace(p.Read(p.Home + "/pid")))
			guardtest.Check(t, err)
			pids := map[string]int{"front": front.Process.Pid, "supervisor": supervisorPID(p), "agent": agentPID}
			guardtest.Check(t, syscall.Kill(pids[victim], syscall.SIGKILL))
			wait()
			for name, pid := range pids {
				guardtest.Eventually(t, "the "+name+" to end", func() bool {
					state := p.Run(p.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid))).Stdout
					return state == "" || state[0] == 'Z'
				})
			}

			wantHits(p, 1)
			if got := guardtest.JSON[[]struct{ State string }](p.Guard("sessions", "--json")); got[0].State != "cut off" {
				t.Errorf("the session is %q", got[0].State)
			}
			late := p.Shell("export $(cat ~/env); echo " + quote(yarnCall) + " | guard hook claude").Expect(0)
			if refused := strings.Contains(late.Stdout, "supervisor has died"); refused != (victim == "supervisor") {
				t.Errorf("a later hook got %q", late.Stdout)
			}
			newStandin(p).prompt("next").write("web/page.js", "unclaimed\n").run()
			wantFile(p, "web/page.js", "unclaimed\n")
		})
	}
}

func TestUpgradingUnderALiveSession(t *testing.T) {
	eachMode(t, func(t *testing.T, flags []string) {
		p := shop(t, noYarn+"[commit]\nchecks = [\"touch ~/checked\"]\n")
		install := "cp " + guardtest.Binary(t) + " " + p.Bin + "/new && mv " + p.Bin + "/new " + p.Bin + "/guard"
		p.Shell(install).Expect(0)
		agent := newStandin(p).prompt("work").pause("old").bash("yarn add x").bash("git commit -qam work").stop("")
		cmd := p.Command(p.Bin+"/guard", agent.args(append(flags, "--trust")...)...)
		done := make(chan guardtest.Result)
		go func() { done <- p.Run(cmd) }()
		reached(p, "old")
		p.Shell(install).Expect(0)
		resume(p, "old")
		(<-done).Expect(0).Says("uses pnpm", "finished")
		if !p.Exists(p.Home+"/checked") || p.Git("log", "-1", "--format=%s") != "work" {
			t.Error("the commit did not go through its check")
		}
	})
}

func TestAllDataIsClosedToOtherUsers(t *testing.T) {
	p := shop(t, "")
	w := newStandin(p).prompt("work").write("web/page.js", "x\n").pause("live").onTerminal()
	reached(p, "live")
	sockets := 0
	guardtest.Check(t, filepath.WalkDir(p.Home+"/.local/share/guard", func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Lstat(path)
		if err != nil {
			return nil
		}
		if info.Mode()&fs.ModeSocket != 0 {
			sockets++
		}
		if info.Mode()&fs.ModeSymlink == 0 && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return nil
	}))
	if sockets != 1 {
		t.Errorf("found %d sockets", sockets)
	}
	resume(p, "live")
	w.Expect(0)
}
