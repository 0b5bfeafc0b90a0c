package shim_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// shimmed has a real "agent" and its shim, first on PATH.
func shimmed(t *testing.T) project {
	p := newProject(t)
	p.program(p.Bin+"/agent", "system")
	p.install("agent")
	p.path(p.shims)
	return p
}

func TestShimIsInvisible(t *testing.T) {
	p := shimmed(t)
	result := p.Shell(`agent '' 'a b' --role x --help -- '$HOME'`).Expect(0)
	equal(t, "stdout", result.Stdout, "system guarded [] [a b] [--role] [x] [--help] [--] [$HOME]\n")
	equal(t, "stderr", result.Stderr, "")

	p.Write(p.Bin+"/agent", "#!/bin/sh\npwd; cat; env | grep -v -e ^GUARD_ -e ^_= -e ^SHLVL= -e ^PATH= -e ^SHELL= | sort; exit 9\n")
	const line = "mkdir -p sub; cd sub; echo input | guard=mine EMPTY= "
	equal(t, "folder, stdin and environment", p.Shell(line+"agent").Expect(9).Stdout, p.Shell(line+p.Bin+"/agent").Expect(9).Stdout)
}

func TestShimMayHaveTheNameOfASubcommand(t *testing.T) {
	p := shimmed(t)
	p.program(p.Bin+"/plan", "theirs")
	p.install("plan")
	p.prints("plan", "theirs guarded")
}

func TestShimNeverResolvesToAShim(t *testing.T) {
	p := shimmed(t)
	guardtest.Check(t, os.Symlink(p.shims, p.Base+"/linked"))
	p.Write(p.Base+"/second/agent", p.Read(p.shims+"/agent"))
	guardtest.Check(t, os.Mkdir(p.Base+"/alias", 0o755))
	guardtest.Check(t, os.Symlink(guardtest.Binary(t), p.Base+"/alias/agent"))
	p.path(p.shims+"/", p.Base+"/linked", p.Base+"/second", p.shims+"/../shims", p.Base+"/alias")
	for _, line := range []string{"agent", "guard agent", "guard " + p.shims + "/agent"} {
		p.prints(line, "system guarded")
	}
	equal(t, "sessions", p.sessions(), 3)
	p.prints("HOME="+p.Base+"/tmp agent", "system guarded")
}

func TestShimsOfShellsAndGitDoNotLoop(t *testing.T) {
	p := shimmed(t)
	p.install("bash", "sh", "git")
	p.prints("agent", "system guarded")
	equal(t, "sessions", p.sessions(), 1)
	p.prints("git rev-parse --is-inside-work-tree", "true")
	p.prints("sh -c 'echo in'", "in")
}

func TestShimFindsGuardWithoutPath(t *testing.T) {
	p := shimmed(t)
	p.program(p.Base+"/real/agent", "other")
	p.prints("PATH="+p.shims+":"+p.Base+"/real:/usr/bin:/bin agent", "other guarded")
}

func TestShimFollowsUpdates(t *testing.T) {
	p := shimmed(t)
	p.program(p.Base+"/v2/agent", "updated")
	guardtest.Check(t, os.Remove(p.Bin+"/agent"))
	p.Shell("agent").Expect(127).Says("agent: command not found")
	p.Write(p.Bin+"/agent", "no run bit")
	p.Shell("agent").Expect(126)
	guardtest.Check(t, os.Remove(p.Bin+"/agent"))
	guardtest.Check(t, os.Symlink(p.Base+"/v2/agent", p.Bin+"/agent"))
	p.prints("agent", "updated guarded")
}

func TestShimSaysWhenGuardIsGone(t *testing.T) {
	p := shimmed(t)
	guardtest.Check(t, os.Remove(p.Bin+"/guard"))
	p.Shell("agent").Expect(0).Says(p.Bin+"/guard is gone", "agent runs unguarded", "system bare")
	p.Guard("shim", "list").Says("which is gone", "guard shim install agent")
	p.install()
	p.prints("agent", "system guarded")
}

func TestShimOutlivesAMovedGuard(t *testing.T) {
	p := shimmed(t)
	moved := p.Base + "/new place"
	guardtest.Check(t, os.Mkdir(moved, 0o755))
	guardtest.Check(t, os.Rename(p.Bin+"/guard", moved+"/guard"))
	p.program(p.Base+"/ruby/guard", "Ruby's guard")
	p.path(p.shims, p.manager("mise"), p.Base+"/ruby")
	p.Shell("agent").Expect(0).Says("GUARD_DISABLE=1", "system bare").Omits("Ruby")
	p.prints("GUARD_DISABLE=1 agent 'a b'", "system bare [a b]")

	p.path(p.shims, p.Base+"/ruby", moved)
	p.prints("agent 'a b'", "system guarded [a b]")
	p.prints("GUARD_DISABLE=1 agent", "system bare")
	p.Guard("shim", "list").Says("guarded").Omits("is gone")
}

// fallBack is what version managers do with no version chosen: run the next
// program on PATH that is not in their own folder.
const fallBack = `IFS=:
for dir in $PATH; do
  if [ "$dir" != "$own" ] && [ -x "$dir/$tool" ]; then unset IFS; $how "$dir/$tool" $flags "$@"; exit; fi
done
exit 127
`

// manager installs a shim for "agent" in the manner of a version manager, and
// returns its folder. The version in use is named by .tool-versions.
func (p project) manager(name string) string {
	dir := p.Base + "/" + name
	head := "#!/bin/sh\nown=" + dir + "/shims how=exec flags=\n"
	pick := `if [ -f .tool-versions ]; then exec "` + p.Base + `/versions/$(cat .tool-versions)/$tool" "$@"; fi` + "\n" + fallBack
	switch name {
	case "mise":
		// Its shims are links to itself, and it goes by the name that it is called.
		p.Write(dir+"/mise", head+"tool=${0##*/}\n"+pick)
		guardtest.Check(p.T, os.Mkdir(dir+"/shims", 0o755))
		guardtest.Check(p.T, os.Symlink(dir+"/mise", dir+"/shims/agent"))
	case "asdf":
		p.Write(dir+"/asdf", head+"tool=$2; shift 2\n"+pick)
		p.Write(dir+"/shims/agent", "#!/usr/bin/env bash\nexec "+dir+"/asdf exec agent \"$@\"\n")
	case "volta":
		// It runs the tool as a child.
		p.Write(dir+"/shims/agent", head+"tool=agent how=\n"+pick)
	case "wrapper":
		p.Write(dir+"/shims/agent", head+"tool=agent flags=--extra\n"+fallBack)
	}
	return dir + "/shims"
}

func TestVersionManagers(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"mise", "asdf", "volta"} {
		t.Run(name, func(t *testing.T) {
			p := shimmed(t)
			theirs := p.manager(name)
			p.program(p.Base+"/versions/2/agent", "two")
			p.Write("pinned/.tool-versions", "2")
			p.path(p.shims, theirs)
			p.prints("cd pinned; agent x", "two guarded [x]")
			// With no version, it hands the launch back to guard's shim.
			p.prints("agent x ''", "system guarded [x] []")
			p.prints("agent", "system guarded")
			p.prints("GUARD_DISABLE=1 agent x", "system bare [x]")
			p.path(theirs, p.shims)
			p.prints("agent x", "system guarded [x]")
			equal(t, "sessions", p.sessions(), 4)

			guardtest.Check(t, os.Remove(p.Bin+"/agent"))
			p.Shell("agent x").Expect(127)
			p.Shell("GUARD_DISABLE=1 agent x").Expect(127).Says("came back to guard's shim", "guard shim list")
		})
	}
}

func TestTwoManagersAndAWrapperThatAddsFlags(t *testing.T) {
	p := shimmed(t)
	p.path(p.shims, p.manager("mise"), p.manager("wrapper"), p.manager("asdf"))
	p.prints("agent x", "system guarded [--extra] [x]")
	equal(t, "sessions", p.sessions(), 1)
}

func TestAgentThatStartsAnAgentJoinsItsSession(t *testing.T) {
	p := shimmed(t)
	p.Write(p.Bin+"/agent", `#!/bin/sh
echo "$GUARD_SESSION"
case $DEPTH in "") DEPTH=1 agent "$@" ;; 1) DEPTH=2 agent other ;; 2) DEPTH=3 GUARD_DISABLE=1 agent again ;; esac
`)
	ids := strings.Fields(p.Shell("agent same").Expect(0).Stdout)
	equal(t, "agents in a session", len(ids), 4)
	equal(t, "different sessions", len(slices.Compact(ids)), 1)
	equal(t, "sessions", p.sessions(), 1)
}

func TestDisableWorksOutsideASessionOnly(t *testing.T) {
	p := shimmed(t)
	p.prints("GUARD_DISABLE=1 agent --help", "system bare [--help]")
	p.prints("GUARD_DISABLE=0 agent", "system guarded")
	p.prints("GUARD_DISABLE=1 guard agent", "system guarded")

	// Only an agent that guard has launched gets its hooks among its arguments.
	p.program(p.Bin+"/claude", "claude")
	p.install("claude")
	p.prints("GUARD_DISABLE=1 claude -p hi", "claude bare [-p] [hi]")
	p.Shell(`guard run -- sh -c 'GUARD_DISABLE=1 claude -p hi'`).Expect(0).Says("[--plugin-dir]")
}

func TestBouncedAgentIsPreparedOnce(t *testing.T) {
	p := shimmed(t)
	theirs := p.manager("mise")
	p.path(p.shims, theirs)
	for _, name := range []string{"claude", "codex"} {
		p.program(p.Bin+"/"+name, name)
		p.install(name)
		guardtest.Check(t, os.Symlink(theirs+"/../mise", theirs+"/"+name))
	}
	equal(t, "sets of hooks", strings.Count(p.Shell("claude -p hi").Expect(0).Stdout, "[--plugin-dir]"), 1)
	// guard runs Codex to ask about hooks, and those calls bounce too.
	p.Shell("codex exec hi").Expect(0).Says("codex guarded")
	equal(t, "sessions", p.sessions(), 2)
}
