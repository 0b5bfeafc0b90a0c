package kernel_test

import (
	"os"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// withMirrorDaemon returns a project with the FUSE daemon mirror.py beside it.
func withMirrorDaemon(t *testing.T) *guardtest.Project {
	t.Helper()
	p := guardtest.New(t)
	if p.Shell("unshare -rm sh -c ': <>/dev/fuse'").Status != 0 {
		t.Skip("this system allows no private FUSE mounts")
	}
	daemon, err := os.ReadFile("testdata/mirror.py")
	guardtest.Check(t, err)
	p.Write(p.Base+"/mirror.py", string(daemon))
	return p
}

// mirrored runs a script among private mounts. In it, `mirror LINE` shows ~/backing at ~/mount
// through a FUSE daemon that runs LINE before each of its answers.
func mirrored(t *testing.T, wrapper, script string) (*guardtest.Project, guardtest.Result) {
	t.Helper()
	p := withMirrorDaemon(t)
	p.Write("log", "")
	p.Commit("Start")
	p.Write(p.Home+"/backing/letter", "a person's\n")
	p.Write(p.Base+"/script", `set -e
mirror() {
	mkdir ~/mount
	`+guardtest.Tool(t, "python3")+` ../mirror.py ~/backing ~/mount "$1" &
	trap "kill $!" EXIT
	until test -e ~/mount.ready; do sleep 0.05; done
}
`+script)
	return p, p.Shell("unshare -rm " + wrapper + " sh ../script")
}

func TestASilentMountHoldsUpOnlyItsCaller(t *testing.T) {
	t.Parallel()
	p, r := mirrored(t, "guard run --", `mkfifo ../met ../gate
mirror 'if test "$2" = slow && mkdir ../once 2>/dev/null; then echo >../met; read x <../gate; fi'
echo late >~/mount/slow &
read x <../met
date >meanwhile; mv meanwhile moved; rm moved; echo 1 >.env || echo refused
echo >../gate; wait $!`)
	r.Expect(0).Says("refused")
	if got := p.Read(p.Home + "/backing/slow"); got != "late\n" {
		t.Errorf("the slow write left %q", got)
	}
}

// The daemon needs verdicts and copies of its own for each answer, so any lock that guard holds while it looks at the mount is a deadlock.
func TestAFUSEDaemonInsideTheSessionWorks(t *testing.T) {
	t.Parallel()
	p, r := mirrored(t, "guard run --", `mirror 'echo $1 >>log'
echo new >~/mount/new; echo over >~/mount/letter; mkdir ~/mount/dir; cd ~/mount/dir; date >inside`)
	r.Expect(0)
	if got := p.Read(p.Home + "/backing/letter"); got != "over\n" || !p.Exists(p.Home+"/backing/dir/inside") || p.Read("log") == "" {
		t.Errorf("the letter holds %q, and the daemon's log %q", got, p.Read("log"))
	}
}

func TestTheRecordOnANetworkMountHasNoWAL(t *testing.T) {
	t.Parallel()
	// Bytes 18 and 19 of a database are 2 in WAL mode, and 1 with a rollback journal.
	_, r := mirrored(t, "", `mode() { od -An -tu1 -j18 -N1 ~/backing/$1/guard/guard.db | tr -d ' '; }
XDG_DATA_HOME=~/backing/moved guard run -- true; mode moved
while test -e ~/backing/moved/guard/guard.db-wal; do sleep 0.05; done
mirror ''
for store in moved new; do
	export XDG_DATA_HOME=~/mount/$store
	guard run -- echo marker >/dev/null; mode $store
	guard show >../shown; grep -q 'echo marker' ../shown
done`)
	if got := strings.Fields(r.Expect(0).Stdout); strings.Join(got, " ") != "2 1 1" {
		t.Errorf("the journal modes on a local disk, moved, and new are %v", got)
	}
}
