package everywhere_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func supervisorPID(p *guardtest.Project) int {
	found, _ := filepath.Glob(p.Home + "/.local/share/guard/run/*/session.json")
	var info struct{ PID int }
	guardtest.Check(p.T, json.Unmarshal([]byte(p.Read(found[len(found)-1])), &info))
	return info.PID
}

func TestAConversationGetsASupervisorThatEndsWithItsAgent(t *testing.T) {
	t.Parallel()
	p := shop(t)
	h := startHost(p)
	h.call(event("SessionStart", ""), "no-yarn")
	h.call(prompt("add a page"))
	h.call(bash("yarn"), `"deny"`, "this repository uses pnpm")
	write := `,"tool_name":"Write","tool_input":{"file_path":"$DIR/page.js","content":"x"}`
	h.call(event("PreToolUse", write))
	p.Write("page.js", "x")
	h.call(event("PostToolUse", write))
	h.call(event("Stop", ""))
	h.exit()

	if left, _ := os.ReadDir(p.Home + "/.local/share/guard/run"); len(left) > 1 {
		t.Errorf("beside the claims, the supervisor left %v", left)
	}
	p.Guard("sessions", "--json").Expect(0).Says(`"ended"`).Omits(`"live"`, `"kernel"`)
	p.Guard("undo", "--yes").Expect(0)
	if p.Exists("page.js") {
		t.Error("the task was not undone")
	}
}

func TestTheNextHookReplacesASupervisorThatCrashed(t *testing.T) {
	t.Parallel()
	p := shop(t)
	h := startHost(p)
	h.call(prompt("work"))
	killed := supervisorPID(p)
	guardtest.Check(t, syscall.Kill(killed, syscall.SIGKILL))
	h.call(bash("yarn"), "this repository uses pnpm")
	h.call(bash("ls"))
	if supervisorPID(p) == killed {
		t.Error("no new supervisor")
	}
}

func TestHooksThatComeTogetherShareOneSupervisor(t *testing.T) {
	t.Parallel()
	p := shop(t)
	h := startHost(p)
	h.command = fmt.Sprintf(`payload=$(cat); for i in 1 2 3 4 5 6; do echo "$payload" | (%s) & done; wait`, h.command)
	if reply := h.call(bash("yarn"), "deny"); strings.Count(reply, `"deny"`) != 6 {
		t.Errorf("got %s", reply)
	}
	h.exit()
	if n := len(guardtest.JSON[[]struct{}](p.Guard("sessions", "--json"))); n != 1 {
		t.Errorf("%d sessions, want 1", n)
	}
}

func TestAnUntrustedProjectHoldsItsRulesAndRunsNoScript(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write(".guard/hooks/pre-command", "#!/bin/sh\ntouch \"$HOME/ran\"\n")
	h := startHost(p)
	h.call(event("SessionStart", ""), "systemMessage", "guard trust")
	h.call(bash("yarn"), "this repository uses pnpm")
	h.call(bash("ls"))
	again := h.call(strings.Replace(event("SessionStart", ""), "one", "two", 1), "no-yarn")
	if strings.Contains(again, "systemMessage") || p.Exists(p.Home+"/ran") {
		t.Errorf("it was said twice, or the script ran: %s", again)
	}
}

func TestABrokenPolicyRefusesUntilItIsMended(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write(".guard/policy.toml", "[[rule]\n")
	h := startHost(p)
	h.call(prompt("work"))
	h.call(bash("ls"), `"deny"`, ".guard/policy.toml:1")
	p.Write(".guard/policy.toml", rules)
	h.call(bash("ls"))
}

func TestInstalledHooksAddNothingUnderGuard(t *testing.T) {
	t.Parallel()
	p := shop(t)
	h := startHost(p, guardtest.Binary(t), "run", "--")
	h.call(prompt("work"))
	h.call(bash("yarn"))
	if len(sockets(p)) > 0 {
		t.Error("a second supervisor started")
	}
}

func TestTheAgentStillWorksOnceGuardHasGone(t *testing.T) {
	t.Parallel()
	p := shop(t)
	h := startHost(p)
	guardtest.Check(t, os.Remove(p.Bin+"/guard"))
	h.call(bash("yarn"))
}

// BenchmarkHook compares the hook of a launch with an installed one, from its second call on. Each runs behind sh -c.
func BenchmarkHook(b *testing.B) {
	for _, kind := range []string{"launched", "installed"} {
		b.Run(kind, func(b *testing.B) {
			p := shop(b)
			var launcher []string
			if kind == "launched" {
				launcher = []string{guardtest.Binary(b), "--no-kernel", "run", "--"}
			}
			h := startHost(p, launcher...)
			if kind == "launched" {
				h.command = "exec guard hook claude"
			}
			h.call(prompt("work"))
			h.call(bash("yarn"), "deny")
			for b.Loop() {
				h.call(bash("git status --short && npm test 2>&1 | tail -20"))
			}
		})
	}
}
