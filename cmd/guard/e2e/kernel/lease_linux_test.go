package kernel_test

import (
	"strings"
	"testing"
)

// The inner supervisor is stopped first, so that it dies with a call in hand.
func TestACallFailsWhenTheInnerSupervisorThatHasItIsKilled(t *testing.T) {
	t.Parallel()
	p := newProject(t, `mkfifo ../ready ../go ../ended
cat >../inner <<'END'
exec 3>../ended
echo $1 $$ >../ready
read x <../go
if true >made; then echo went-ahead; else echo call-failed; fi >&3
END`).unprivileged()
	log := survivor(p, `XDG_DATA_HOME=~/inner guard run -- sh -c 'setsid sh ../inner $PPID & wait' &
exec 3<../ended
read supervisor caller <../ready
kill -STOP $supervisor
until grep -q '^State:.T' /proc/$supervisor/status; do sleep 0.05; done
echo >../go
until grep -q '^State:.D' /proc/$caller/status || grep -q seccomp /proc/$caller/wchan; do sleep 0.05; done
sleep 0.2; kill -KILL $supervisor
cat <&3`)
	if !strings.Contains(log, "call-failed") || p.Exists("made") {
		t.Errorf("the survivor printed:\n%s", log)
	}
}
