package agents_test

import (
	"path/filepath"
	"slices"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

// setUpEverywhere installs the hooks of all five, since one agent may read another's.
func (w workshop) setUpEverywhere() {
	w.Write(w.Home+"/.gemini/trustedFolders.json", `{"`+w.Dir+`": "TRUST_FOLDER"}`)
	w.Run(w.agent.Command("guard", append([]string{"setup", "--everywhere"}, everyAgent...)...)).Expect(0)
}

func (w workshop) awaitSupervisors() {
	guardtest.Eventually(w.T, "the supervisors' end", func() bool {
		sockets, _ := filepath.Glob(w.Home + "/.local/share/guard/run/*.socket")
		return len(sockets) == 0
	})
}

// The day's work, less the script that only the kernel interceptor can stop. An agent that guard
// did not launch must do it as one that it did, and under guard the installed hooks must add nothing.
func TestADaysWorkWithInstalledHooks(t *testing.T) {
	for _, how := range []string{"plain", "launched"} {
		t.Run(how, func(t *testing.T) {
			each(t, everyAgent, func(t *testing.T, w workshop) {
				w.setUpEverywhere()
				moves := slices.DeleteFunc(w.day(), func(m move) bool { return slices.Contains(m.hears, "git reset --hard") })
				check := w.plan(moves, "migrations/hook=1 no-console/hook=2 no-yarn/hook=2 slow-expr/hook=1")
				args := w.agent.Headless(work)
				if w.agent.Name == "codex" {
					args = w.agent.Headless(work, w.allowGit()...)
				}
				if how == "plain" {
					w.agent.Run(args...).Expect(0)
				} else {
					w.agent.Guard(args...).Expect(0)
				}
				w.awaitSupervisors()
				check()
				if n := len(guardtest.JSON[[]struct{}](w.Guard("sessions", "--all", "--json"))); n != 1 {
					t.Errorf("%d sessions on record, want 1", n)
				}
				w.Guard("undo", "--yes")
				w.lacks("made-by-command", "made-by-edit", "made-by-subagent")
			})
		})
	}
}

func TestAgentsStillWorkOnceGuardHasGone(t *testing.T) {
	each(t, everyAgent, func(_ *testing.T, w workshop) {
		w.setUpEverywhere()
		w.Shell("rm " + w.Bin + "/guard").Expect(0)
		w.agent.Model.On(work, scripted.Run("echo made > made-by-command"))
		w.agent.Run(w.agent.Headless(work)...).Expect(0)
		w.holds("made-by-command", "made\n")
	})
}
