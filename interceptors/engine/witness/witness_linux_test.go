package witness

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

// play takes steps such as "opens a", "moves a b" and "returned". Any other is a script.
func play(t *testing.T, w *Witness, dir, steps string) {
	t.Helper()
	for step := range strings.SplitSeq(steps, " / ") {
		switch words := strings.Fields(step); words[0] {
		case "opens":
			w.Opens(dir + "/" + words[1])
		case "moves":
			w.Moves(dir+"/"+words[1], dir+"/"+words[2])
		case "folder":
			w.MovesFolder(dir+"/"+words[1], dir+"/"+words[2])
		case "returned":
			w.Returned()
		case "rests":
			for live := 1; live > 0; time.Sleep(restEvery) {
				w.mu.Lock()
				live = len(w.live)
				w.mu.Unlock()
			}
		default:
			if out, err := exec.Command("sh", "-ec", "cd $0; "+step, dir).CombinedOutput(); err != nil {
				t.Fatalf("%s: %v: %s", step, err, out)
			}
		}
	}
}

// unhurried returns a witness that waits for a call however busy the machine is.
func unhurried() *Witness { return &Witness{resting: new(time.Timer)} }

func TestAChangeThatNoAnnouncementAccountsForIsASave(t *testing.T) {
	for steps, want := range map[string]Finding{
		"echo 1 >a": Unannounced,
		"opens a / echo 1 >a / opens a / echo 2 >>a / returned":                            Own,
		"opens a / echo 1 >a / echo 2 >a":                                                  Saved,
		"opens a / echo 1 >a / echo 2 >t; mv t a":                                          Saved,
		"opens a / echo 1 >a / rm a; echo 1 >a":                                            Saved,
		"opens a / echo 1 >a / echo 2 >a / opens a / echo 3 >a":                            Own,
		"echo 0 >a / opens a / echo 1 >a / echo 2 >a":                                      Saved,
		"echo 0 >a / opens a / : >>a / echo 2 >a":                                          Saved,
		"echo 0 >a / opens a / echo 1 >a / for n in 2 3; do echo $n >t; mv t a; done":      Saved,
		"echo 0 >a; ln a b / opens a / echo 1 >a / echo 2 >b":                              Saved,
		"echo 0 >a / opens t / echo 1 >t / moves t a / mv t a":                             Own,
		"opens t / echo 1 >t / moves t a / mv t a / echo 2 >a":                             Saved,
		"opens t / echo 1 >t / echo 2 >t / moves t a / mv t a":                             Unsure,
		"mkdir d / opens d/a / echo 1 >d/a / folder d e / mv d e / moves e/a a / mv e/a a": Own,
		"echo 0 >b / opens a / ln b a":                                                     Unsure,
		"opens a / opens a / echo 1 >>a / echo 2 >>a":                                      Own,
		// In these the announced call fails.
		"echo 0 >a; echo 1 >t / moves t a / echo 2 >a":                     Saved,
		"echo 0 >a; echo 1 >t / moves t a / echo 2 >u; mv u a":             Saved,
		"opens a / echo 2 >t; mv t a":                                      Saved,
		"echo 0 >a / opens a / returned / echo 2 >a":                       Unsure,
		"echo 0 >a / opens a / returned / opens a / echo 1 >a / echo 2 >a": Saved,
	} {
		w, dir := unhurried(), t.TempDir()
		if play(t, w, dir, steps); w.Look(dir+"/a") != want {
			t.Errorf("%s: found %d, want %d", steps, w.Look(dir+"/a"), want)
		}
	}
}

func TestAStampTakesOverFromTheWatch(t *testing.T) {
	for _, write := range []string{"echo 1 >a", ": the call fails"} {
		w, dir := new(Witness), t.TempDir()
		play(t, w, dir, "echo 0 >a / opens a / "+write+" / rests")
		if info, _ := os.ReadFile("/proc/self/fdinfo/" + strconv.Itoa(w.queue.fd)); strings.Contains(string(info), "inotify wd") {
			t.Errorf("a watch is left:\n%s", info)
		}
		before := w.Look(dir + "/a")
		if play(t, w, dir, "echo 2 >a"); before == Saved || w.Look(dir+"/a") != Saved {
			t.Errorf("%s: found %d, and %d after a save", write, before, w.Look(dir+"/a"))
		}
	}
}

func TestASaveBesideAnOpenFileIsNotTheSessions(t *testing.T) {
	w, dir := unhurried(), t.TempDir()
	w.Opens(dir + "/a")
	file, err := os.Create(dir + "/a")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if play(t, w, dir, "opens a / echo 1 >>a / returned"); w.Look(dir+"/a") != Own {
		t.Error("the session's second descriptor is not its own")
	}
	if play(t, w, dir, "echo 2 >a"); w.Look(dir+"/a") == Own {
		t.Error("the save is the session's")
	}
}

func TestAnOverflowIsDoubt(t *testing.T) {
	w, dir := unhurried(), t.TempDir()
	const flood = "exec 3>x 4>y; for n in $(seq $(cat /proc/sys/fs/inotify/max_queued_events)); do echo >&3; echo >&4; done"
	play(t, w, dir, "opens a / echo 1 >a / "+flood)
	if got := w.Look(dir + "/a"); got != Unsure {
		t.Errorf("found %d", got)
	}
}
