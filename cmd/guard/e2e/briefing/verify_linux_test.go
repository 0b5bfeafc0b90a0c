package briefing_test

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

// withMigration has a script whose text does not show that it breaks a rule.
func withMigration(t *testing.T, verification string) *guardtest.Project {
	t.Parallel()
	p := guardtest.New(t)
	lay(p, ".guard/policy.toml", "[[rule]]\nid = \"add-only\"\npath = [\"migrations/**\"]\non = [\"modify\", \"delete\"]\n"+
		"why = \"they are applied\"\n",
		"migrations/1.sql", "one\n", "check.awk", `BEGIN { print "two" > "migrations/1.sql" }`, planFile, planWith(verification))
	p.Commit("start")
	return p
}

func wantMigration(p *guardtest.Project, want string) {
	p.T.Helper()
	if got := p.Read("migrations/1.sql"); got != want {
		p.T.Errorf("the migration holds %q, want %q", got, want)
	}
}

func TestVerifyCoversWhatItsCommandsStart(t *testing.T) {
	p := withMigration(t, "- `awk -f check.awk 2>/dev/null; true`\n- `mkdir own && echo x > own/a.go && rm -r own`\n- `false | cat`\n")
	p.Guard("plan", "verify", "auth", "--trust").Expect(1).Says("they are applied", "fail     awk", "pass     mkdir", "fail     false")
	wantMigration(p, "one\n")
	p.Guard("run", "--", "guard", "plan", "verify", "auth").Omits("kernel interceptor is off")
	wantMigration(p, "one\n")
	p.Guard("plan", "verify", "auth", "--trust", "--no-kernel").Says("pass     awk")
	wantMigration(p, "two\n")
}

func TestVerifyIsItsCommandsParent(t *testing.T) {
	p := withMigration(t, "- `test ${PPID} = $EXPECTED`\n")
	p.Shell("EXPECTED=$$ exec guard plan verify auth --trust").Expect(0)
}

func alive(p *guardtest.Project, file string) bool {
	pid, err := strconv.Atoi(strings.TrimSpace(p.Read(p.Home + "/" + file)))
	guardtest.Check(p.T, err)
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	if len(status) == 0 || strings.Contains(string(status), "zombie") {
		return false
	}
	p.T.Cleanup(func() { _ = syscall.Kill(pid, syscall.SIGKILL) })
	return true
}

func TestVerifyEndsOnlyItsOwnBackgroundProcesses(t *testing.T) {
	p := withMigration(t, "- `setsid sleep 600 & echo $! > ~/server`\n- `kill -0 $(cat ~/server)`\n"+
		"- `(sleep 600 & echo $! > ~/brief); kill $(cat ~/brief); while kill -0 $(cat ~/brief); do sleep 0.05; done`\n")
	p.Shell("sleep 600 >/dev/null 2>&1 & echo $! > ~/bystander; exec guard plan verify auth --trust").Expect(0).Says("ended what was " +
		"left running: sleep")
	if server, bystander := alive(p, "server"), alive(p, "bystander"); server || !bystander {
		t.Errorf("the server lives: %v; the bystander lives: %v", server, bystander)
	}
}

func TestInterruptedVerifyLetsTrapsRunAndWritesNothing(t *testing.T) {
	verification := "- `trap 'touch ~/tidied' EXIT; echo STARTED-$((1+1)); sleep 600`\n- `touch ~/second`\n"
	p := withMigration(t, verification)
	screen := p.Terminal(guardtest.Binary(t), "plan", "verify", "auth", "--trust")
	screen.WaitFor("STARTED-2")
	screen.Type("\x03")
	screen.Expect(130)
	if !p.Exists(p.Home+"/tidied") || p.Exists(p.Home+"/second") || p.Read(planFile) != planWith(verification) {
		t.Errorf("after Ctrl-C:\n%s\n%s", screen.Screen(), p.Read(planFile))
	}
}

func TestVerifyInTheSandboxOfAnUnguardedCodex(t *testing.T) {
	p := withMigration(t, "- `test -f check.awk`\n")
	codex := agenttest.New(p, "codex")
	codex.Model.On("begin", scripted.Run(guardtest.Binary(t)+" plan verify auth --trust"))
	codex.Run(codex.Headless("begin", "--sandbox", "workspace-write")...).Expect(0)
	if state(p) != "pass" {
		t.Errorf("the plan is %s: %s", state(p), codex.After("begin", 1).News)
	}
}
