package session

import (
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

const roles = `
[role.backend]
paths = ["src/**"]
instructions = "Keep handlers thin."
[role.api]
paths = ["src/api/**"]
[role.frontend]
paths = ["web/**"]
`

func TestARoleConfinesWrites(t *testing.T) {
	p := shop(t, roles)
	p.Guard("--role", "backend", "sh", "-c",
		`echo a > src/new.js; echo b > web/page.js; mkdir dist; echo c > dist/out; echo d > "$TMPDIR/x"; cat "$GUARD_CONTEXT_FILE"`).
		Says("backend", "Keep handlers thin.")
	wantFile(p, "src/new.js", "a\n")
	wantFile(p, "web/page.js", "page\n")
	wantFile(p, "dist/out", "c\n")
	wantHits(p, 1)
}

func TestEveryRoleMayKeepMemoryAndPlansThroughGuard(t *testing.T) {
	eachMode(t, func(t *testing.T, flags []string) {
		p := shop(t, roles)
		p.Guard(append(flags, "--role", "backend", "sh", "-c", "guard memory add Page --why w --affects a && guard plan new paging")...).
			Expect(0).Says("added at", "paging.md").Omits("warning")
		wantHits(p, 0)
	})
}

func TestTempFilesAreNotLeftClaimed(t *testing.T) {
	p := shop(t, "")
	p.Guard("sh", "-c", "echo x > web/scratch; mv web/scratch web/page.js; rm src/api/orders.js; guard sessions --live").
		Expect(0).Says("claims  web/page.js", "claims  src/api/orders.js").Omits("web/scratch")
}

func TestALongChangeLogStillNamesTheEarlierFiles(t *testing.T) {
	p := shop(t, "")
	_, wait := background(p, newStandin(p).prompt("wait").stop("").pause("idle").prompt("go on").args()...)
	reached(p, "idle")
	other := newStandin(p)
	for _, name := range strings.Split("abcdefghij", "") {
		other.prompt(name).write("web/"+name+".js", "x\n").stop("made " + name)
	}
	other.run()
	resume(p, "idle")
	wantText(t, wait(), "earlier tasks: web/a.js, web/b.js", "made c", "made j")
}

func TestASubagentTakesTheRoleOfItsType(t *testing.T) {
	p := shop(t, roles)
	out := newStandin(p).prompt("split up").as("s1", "backend").write("src/new.js", "a\n").write("web/page.js", "b\n").
		as("s2", "explorer").write("web/other.js", "c\n").write("src/new.js", "d\n").do("guard sessions --live").run().
		Says("subagent s1 of standin as backend", "src/new.js (subagent s1 as backend)", "web/other.js (subagent s2)")
	if n := strings.Count(out.Stdout, "Keep handlers thin."); n != 1 {
		t.Errorf("the role's instructions came %d times", n)
	}
	wantFile(p, "src/new.js", "a\n")
	wantFile(p, "web/page.js", "page\n")
	wantFile(p, "web/other.js", "c\n")
}

func TestAnInnerGuardJoinsAndCanOnlyNarrow(t *testing.T) {
	p := shop(t, roles)
	p.Git("init", "-q", p.Base+"/elsewhere")
	p.Guard("--role", "backend", "sh", "-c", `
		guard --role api sh -c 'echo a > src/api/new.js; echo b > src/inner.js'
		guard --role frontend sh -c 'echo c > web/page.js'
		echo d > src/outer.js
		cd ../elsewhere && guard true`).Expect(0).Says("joins the session in " + p.Dir)
	wantFile(p, "src/api/new.js", "a\n")
	wantFile(p, "src/outer.js", "d\n")
	wantFile(p, "web/page.js", "page\n")
	if p.Exists("src/inner.js") {
		t.Error("the inner role did not hold")
	}
	if n := len(guardtest.JSON[[]struct{}](p.Guard("sessions", "--all", "--json"))); n != 1 {
		t.Errorf("%d sessions on record, want 1", n)
	}
}

func TestAJoinedAgentWorksForTheOuterTask(t *testing.T) {
	p := shop(t, noYarn)
	inner := newStandin(p).prompt("inner").bash("yarn add x").write("web/inner.js", "x\n").stop("").args()
	newStandin(p).prompt("outer").bash("guard "+inner[0]).write("web/outer.js", "y\n").stop("").run().Says("uses pnpm")
	if got := tasks(p); len(got) != 1 || len(got[0].Files) != 2 || len(got[0].Hooks) != 1 {
		t.Errorf("recorded %+v", got)
	}
}

func TestAFileIsClaimedUntilItsTaskEnds(t *testing.T) {
	eachMode(t, func(t *testing.T, flags []string) {
		p := shop(t, roles)
		first := newStandin(p).prompt("orders").write("src/api/orders.js", "first\n").pause("working").
			stop("Orders are paged now.").pause("idle")
		_, wait := background(p, first.args(append(flags, "--role", "backend")...)...)
		reached(p, "working")
		p.Guard("sessions", "--live").Expect(0).Says("backend", "src/api/orders.js")

		second := newStandin(p).prompt("also orders").write("src/api/orders.js", "second\n").
			bash("echo third > src/api/orders.js").write("web/page.js", "free\n").stop("").pause("second").
			prompt("again").write("src/api/orders.js", "fourth\n")
		_, waitSecond := background(p, second.args(flags...)...)
		reached(p, "second")
		wantFile(p, "src/api/orders.js", "first\n")
		wantFile(p, "web/page.js", "free\n")

		resume(p, "working")
		reached(p, "idle")
		resume(p, "second")
		wantText(t, waitSecond(), "standin as backend (session ", "Orders are paged now.")
		wantFile(p, "src/api/orders.js", "fourth\n")
		resume(p, "idle")
		wait()
	})
}

func TestAFormatterIsOnlyWarnedOfAClaim(t *testing.T) {
	p := shop(t, "")
	p.Write(p.Bin+"/format", "#!/usr/bin/env python3\nopen('web/page.js', 'a').write('formatted\\n')\n")
	_, wait := background(p, newStandin(p).prompt("page").write("web/page.js", "mine\n").pause("working").args()...)
	reached(p, "working")
	p.Guard("sh", "-c", "echo direct > web/page.js; sed -i s/mine/named/ web/page.js; format").Expect(0).Says("still running")
	wantFile(p, "web/page.js", "mine\nformatted\n")
	resume(p, "working")
	wait()
}

func TestSubagentsClaimAgainstEachOther(t *testing.T) {
	p := shop(t, "")
	newStandin(p).prompt("split up").write("web/page.js", "parent\n").
		as("s1", "worker").write("web/page.js", "one\n").
		as("s2", "worker").write("web/page.js", "two\n").do("cp web/page.js ~/during").
		as("s1", "worker").stop("").
		as("s2", "worker").write("web/page.js", "three\n").run().Says("subagent s1")
	wantFile(p, p.Home+"/during", "one\n")
	wantFile(p, "web/page.js", "three\n")
}

func TestTwoLiveSessionsMayBothAddMemory(t *testing.T) {
	p := shop(t, "")
	_, wait := background(p, newStandin(p).prompt("decide").bash("guard memory add First --why w --affects a").pause("working").args()...)
	reached(p, "working")
	p.Guard("sh", "-c", "guard memory add Second --why w --affects a").Expect(0)
	wantText(t, p.Read("MEMORY.md"), "First", "Second")
	resume(p, "working")
	wait()
	wantHits(p, 0)
}

const watcher = `(until [ -e ~/write.go ]; do sleep 0.05; done; echo generated > web/page.js; guard true 2> ~/said
	: > ~/written.reached; until [ -e ~/end.go ]; do sleep 0.05; done) </dev/null >/dev/null 2>&1 &`

func TestWhatAnAgentLeftRunningClaimsNothing(t *testing.T) {
	p := shop(t, noYarn)
	p.Guard("sh", "-c", watcher).Expect(0)
	resume(p, "write")
	reached(p, "written")
	if own := guardtest.JSON[[]struct{ ID string }](p.Guard("sessions", "--json").Expect(0)); len(own) != 2 {
		t.Errorf("want a session for the guard among the survivors too, got %v, and it said:\n%s", own, p.Read(p.Home+"/said"))
	}
	p.Guard("sessions", "--live").Expect(0).Says("left running").Omits("claims")

	_, wait := background(p, newStandin(p).prompt("page").write("web/page.js", "mine\n").pause("working").args()...)
	reached(p, "working")
	p.Guard("allow", "no-yarn").Expect(0).Says("standin")
	resume(p, "working")
	wait()
	wantFile(p, "web/page.js", "mine\n")
	resume(p, "end")
	guardtest.Eventually(t, "the first session to end", func() bool { return p.Guard("sessions", "--live").Stdout == "" })
}

func TestAWatcherClaimsNothingBetweenPrompts(t *testing.T) {
	p := shop(t, "")
	_, wait := background(p, newStandin(p).prompt("serve").do(watcher).stop("").pause("idle").do("wait").args()...)
	reached(p, "idle")
	resume(p, "write")
	reached(p, "written")
	p.Guard("sh", "-c", "echo mine > web/page.js").Expect(0)
	resume(p, "end")
	resume(p, "idle")
	wait()
}

func TestAnInnerGuardCannotSwitchTheKernelOff(t *testing.T) {
	p := shop(t, "")
	p.Guard("sh", "-c", "guard --no-kernel sh -c 'echo x > .env'").Says("cannot be switched off from inside")
	wantFile(p, ".env", "KEY=1\n")
}
