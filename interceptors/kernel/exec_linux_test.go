package kernel_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"guard/interceptors"
	"guard/interceptors/kernel"
)

// lineOf names the programs that led to the creation of a file, nearest first.
func (s *scene) lineOf(file string) string {
	for _, a := range s.actions {
		if s.describe(a) == "create "+file {
			var names []string
			for p := a.Caller; p != nil; p = p.Parent {
				names = append(names, filepath.Base(p.Path))
			}
			return strings.Join(names, " < ")
		}
	}
	return "no such action"
}

func TestChainOfPrograms(t *testing.T) {
	need(t, "python3")
	const setup = `mkfifo gate
printf '#!/bin/sh\n(read x <gate; echo >out) &\n' >daemon
printf '#!/bin/sh\n(read x <gate; echo >out) &\nexec /bin/true\n' >replaced
printf '#!/missing\n' >broken; chmod +x daemon replaced broken`
	for _, c := range [][2]string{
		{"(echo >out)", "bash"},
		{"env sh -c 'touch out'", "touch < sh < env < bash"},
		{"sh -c '(echo >out); :'", "sh < bash"},
		{"env ./daemon; echo >gate", "daemon < env < bash"},
		{"./replaced; echo >gate", "replaced < bash"},
		{"shopt -s execfail; exec ./broken; echo >out", "bash"},
		{python(`import threading; threading.Thread(target=os.execv, args=("/bin/sh", ["sh", "-c", ": >out"])).start()`), "sh < python3 < bash"},
	} {
		t.Run(c[0], func(t *testing.T) {
			s := newScene(t, setup)
			out, _ := s.shell(c[0])
			if got := s.lineOf("out"); got != c[1] {
				t.Errorf("chain %q, want %q\n%s", got, c[1], out)
			}
		})
	}
}

func TestExecIsSeenWithItsArgumentsFolderAndEnvironment(t *testing.T) {
	need(t, "node")
	s := newScene(t, "mkdir sub")
	var env []string
	s.answer = func(a interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
		if a.Op == interceptors.Run {
			env = a.Env()
		}
		return kernel.Answer{}, nil
	}
	const code = `process.title = "renamed"; fs.writeFileSync("out", "")`
	long := strings.Repeat("x", 9000)
	s.shell("cd sub; MARK=1 node -e '" + code + "' '' " + long)
	p := s.actions[len(s.actions)-1].Caller
	if !slices.Equal(p.Argv, []string{"node", "-e", code, "", long}) || p.Dir != s.dir+"/sub" || !slices.Contains(env, "MARK=1") {
		t.Errorf("argv %q in %s with %q", p.Argv, p.Dir, env)
	}
}

func TestSearchOfPathIsRefusedOnce(t *testing.T) {
	s := newScene(t, "mkdir a b c; cp /bin/true b/tool; cp /bin/true c/tool")
	s.refuse("run tool now")
	out, status := s.shell("env PATH=a:b:c tool now")
	runs := slices.DeleteFunc(s.actions, func(a interceptors.Action) bool { return a.Argv[0] != "tool" })
	if status != 126 || len(runs) != 1 || strings.Count(out, "refused:") != 1 {
		t.Errorf("status %d, %d execs judged, output:\n%s", status, len(runs), out)
	}
}

func TestSlowVerdictHoldsOnlyItsCallerAndSurvivesSignals(t *testing.T) {
	need(t, "python3")
	s := newScene(t, "mkfifo judging")
	release := make(chan struct{})
	s.answer = func(a interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
		switch s.describe(a) {
		case "create slow":
			return kernel.Answer{}, func(context.Context) kernel.Answer {
				_ = os.WriteFile(s.dir+"/judging", []byte("\n"), 0)
				<-release
				return kernel.Answer{Message: "a warning"}
			}
		case "create quick":
			close(release)
		}
		return kernel.Answer{}, nil
	}
	out, status := s.shell(python(`import signal; signal.signal(10, lambda *_: 0); open("slow", "w")`) +
		" & read <judging; kill -USR1 $!; echo >quick; wait $!")
	if got := s.changes(); status != 0 || out != "a warning\n" || !slices.Equal(got, []string{"create slow", "create quick"}) {
		t.Errorf("status %d, judged %q\n%s", status, got, out)
	}
}

func TestThirtyTwoBitProgramsAreJudged(t *testing.T) {
	s := newScene(t, `echo 'package main; import "os"; func main() { os.WriteFile("out", nil, 0o644); os.Rename("out", "new") }' >main.go`)
	build := exec.Command(need(t, "go"), "build", "-o", "small", "main.go")
	build.Dir = s.dir
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOARCH="+map[string]string{"amd64": "386", "arm64": "arm"}[runtime.GOARCH])
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if strings.Contains(s.bare("./small 2>&1 || echo failed; rm -f new"), "failed") {
		t.Skip("this kernel runs no 32-bit programs")
	}
	s.shell("./small")
	if got := s.changes(); !slices.Equal(got, []string{"create out", "create new from out"}) || s.lineOf("out") != "small < bash" {
		t.Errorf("judged %q, by %s", got, s.lineOf("out"))
	}
}

func TestPanicInTheJudgeRefusesOneCall(t *testing.T) {
	s := newScene(t, "")
	s.answer = func(a interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
		switch s.describe(a) {
		case "create quick":
			panic("in the loop")
		case "create slow":
			return kernel.Answer{}, func(context.Context) kernel.Answer { panic("off the loop") }
		}
		return kernel.Answer{}, nil
	}
	out, _ := s.shell("echo >quick; echo >slow; echo >other")
	if left := s.bare("ls"); left != "other\n" || !strings.Contains(out, "in the loop") || !strings.Contains(out, "off the loop") {
		t.Errorf("made %q\n%s", left, out)
	}
}

func TestStdinIsReadAndLeftForTheProgram(t *testing.T) {
	for _, script := range []string{"cat <input", "seq 50000 | cat", "{ read first; cat; } <longer", `cat <<<"$(<input)"`} {
		s := newScene(t, "seq 50000 >input; seq 0 50000 >longer")
		var seen string
		s.answer = func(a interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
			if s.describe(a) != "run cat" {
				return kernel.Answer{}, nil
			}
			return kernel.Answer{}, func(context.Context) kernel.Answer {
				seen = a.Stdin()
				return kernel.Answer{}
			}
		}
		if out, _ := s.shell(script); out != s.bare("cat input") || seen != out {
			t.Errorf("%s: the judge saw %d bytes and the program %d", script, len(seen), len(out))
		}
	}
}

func TestSlowVerdictLearnsThatItsCallerWasKilled(t *testing.T) {
	s := newScene(t, "mkfifo asked dropped")
	s.answer = func(a interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
		if s.describe(a) != "create out" {
			return kernel.Answer{}, nil
		}
		return kernel.Answer{}, func(ctx context.Context) kernel.Answer {
			_ = os.WriteFile(s.dir+"/asked", []byte("\n"), 0)
			<-ctx.Done()
			_ = os.WriteFile(s.dir+"/dropped", []byte("\n"), 0)
			return kernel.Answer{}
		}
	}
	if out, status := s.shell("touch out & read <asked; kill -9 $!; read <dropped; test ! -e out"); status != 0 {
		t.Errorf("status %d\n%s", status, out)
	}
}
