package record_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/recorder"
	"guard/recorder/cast"
)

const (
	typedKey   = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	wrappedKey = "sk-ant-" + "api03-Zq8Xw7Vu6Ts5Rq4Po3Nm2Lk1Ji0HgFe9Dc8Ba7Yx6Wv5"
	fileValue  = "correct-horse-battery"
	envValue   = "purple-monkey-dishwasher"
)

// drawn returns all that a recording draws, with no escapes and no white space.
func drawn(recording io.Reader) string {
	_, frames, err := cast.Read(recording)
	if err != nil {
		return ""
	}
	var text strings.Builder
	for f := range frames {
		if f.Code == cast.Output {
			text.WriteString(f.Data)
		}
	}
	return strings.Join(strings.Fields(ansi.Strip(text.String())), "")
}

// drawnOnDisk reads the one recording without guard, which would mask it.
func drawnOnDisk(p *guardtest.Project) string {
	paths, _ := filepath.Glob(data(p) + "/recordings/*.cast.gz")
	if len(paths) == 0 {
		return ""
	}
	unzipped, err := gzip.NewReader(strings.NewReader(p.Read(paths[0])))
	if err != nil {
		return ""
	}
	return drawn(unzipped)
}

func holdsNoSecret(t *testing.T, where, text string) {
	t.Helper()
	for _, secret := range []string{typedKey, wrappedKey, fileValue, envValue} {
		if strings.Contains(text, secret[len(secret)-8:]) || !strings.Contains(text, "*please") {
			t.Errorf("%s, want all but %s:\n%s", where, secret, text)
		}
	}
}

func TestTypedAndWrappedSecretsLeaveARecordingHoweverItEnds(t *testing.T) {
	for name, c := range map[string]struct {
		killed []string
		next   string
	}{
		"in order":              {},
		"supervisor":            {killed: []string{"supervisor"}},
		"both, then a replay":   {[]string{"front", "supervisor"}, "guard replay"},
		"both, then an export":  {[]string{"front", "supervisor"}, "guard export --cast"},
		"both, then a prune":    {[]string{"front", "supervisor"}, "cd / && guard prune --all --older-than 30d"},
		"both, then a new task": {[]string{"front", "supervisor"}, "guard run -- true"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Env = append(p.Env, "DEPLOY_TOKEN="+envValue)
			p.Write(".env", "ADMIN="+fileValue+"\n")
			screen := wrappedKey[:30] + "\n  " + wrappedKey[30:] + "\n"
			for i, key := range fileValue + " " + envValue + " " + typedKey + " please" {
				screen += fmt.Sprintf("\x1b[5;%dH%c\x1b[?25h", i+1, key)
			}
			p.Write("screen", screen+"\nready\n")
			front := p.Command(guardtest.Binary(t), "run", "--no-kernel", "--", "sh", "-c", "echo $PPID >"+p.Base+"/pid; cat screen; read _")
			w := guardtest.OnTerminal(t, front, 120, 24)
			guardtest.Eventually(t, "the output to be on disk", func() bool { return strings.Contains(drawnOnDisk(p), "ready") })
			guardtest.Eventually(t, "the session to be on record", func() bool { return len(sessions(p)) == 1 })
			holdsNoSecret(t, "while it runs", drawn(strings.NewReader(p.Guard("export", "--cast").Expect(0).Stdout)))

			pids := map[string]int{"front": front.Process.Pid}
			var supervisor int
			_, err := fmt.Sscan(p.Read(p.Base+"/pid"), &supervisor)
			guardtest.Check(t, err)
			pids["supervisor"] = supervisor
			// A signal that is pending keeps each from acting on the other's death, as in a power cut.
			for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
				for _, victim := range slices.Backward(c.killed) {
					guardtest.Check(t, syscall.Kill(pids[victim], signal))
				}
			}
			if c.killed == nil {
				w.Type("\r")
			}
			w.Wait()
			if c.next != "" {
				guardtest.Eventually(t, "the supervisor to be gone", func() bool { return sessions(p)[0].State == recorder.CutOff })
				p.Shell(c.next).Expect(0)
			}
			holdsNoSecret(t, "on disk", drawnOnDisk(p))
			if left, _ := os.ReadDir(data(p) + "/unscrubbed"); len(left) > 0 {
				t.Errorf("it is still marked: %v", left)
			}
		})
	}
}

func TestSecretsInNamesStayOutOfWhatIsShared(t *testing.T) {
	const fileKey, envKey = "k9Xw2Lm7Qp4Zt6Rb", "3f9c1e7a5b2d8c4e6a0f"
	p := newProject(t)
	p.Env = append(p.Env, "DEPLOY_TOKEN="+envKey)
	p.Write(".env", "ADMIN="+fileKey+"\nNOTES=plain-notes.txt\n")
	p.Git("checkout", "-q", "-b", "fix-"+typedKey)
	names := []string{wrappedKey + ".txt", typedKey + ".txt", "dump_" + typedKey, fileKey + ".txt", envKey + ".md", "plain-notes.txt"}
	p.Write("slip.sh", "for name in "+strings.Join(names, " ")+"; do echo more >>$name; done")
	for range 2 {
		run(p, "sh slip.sh").Expect(0)
	}
	for command, kept := range map[string]string{
		"export": `"branch":"fix-[redacted]"`, "export --private": "plain-notes.txt", "export --otlp": "fix-[redacted]",
		"report": "[redacted].md", "report --format md": "redacted", "report --format html": "dump_[redacted]", "report --json": "plain-notes.txt",
		"memory digest --json": "plain-notes.txt", "recall plain --full": "dump_[redacted]",
	} {
		p.Guard(strings.Fields(command)...).Expect(0).Says(kept).Omits(typedKey[4:14], wrappedKey[13:23], fileKey, envKey)
	}
	p.Shell("guard export >../tasks.jsonl && XDG_DATA_HOME=$HOME/other guard import ../tasks.jsonl").Expect(0).Says("Imported 2 tasks")
	p.Guard("undo", "--yes").Expect(0)
	for _, name := range names {
		if got := p.Read(name); got != "more\n" {
			t.Errorf("after undo, %s holds %q", name, got)
		}
	}
}
