package guardtest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Scripts runs each testdata/*.txtar of the package as a testscript.
//
// A script starts in a [Project] of its own, $WORK, with guard on PATH. Its files
// are there, uncommitted, but for those named ~/NAME, which are in $HOME. Programs
// in ~/bin are on PATH. Beside testscript's commands it has:
//
//	status N PROGRAM ARG…   like exec, and the exit status must be N
//	commit                  commits all that is in the project
//	agent VERB ARG…         plays an agent under guard: see [standIn.do]
//
// A script that starts an agent, or has a [kernel] or [!kernel] condition, runs
// twice: with the kernel interceptor, where there is one, and without.
func Scripts(t *testing.T) {
	t.Parallel()
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no scripts in testdata: %v", err)
	}
	twice := regexp.MustCompile(`(?m)^[^#\n]*(agent start|\[!?kernel\])`)
	byMode := map[string][]string{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		Check(t, err)
		if !twice.Match(text) {
			byMode["plain"] = append(byMode["plain"], name)
			continue
		}
		byMode["no-kernel"] = append(byMode["no-kernel"], name)
		if runtime.GOOS == "linux" {
			byMode["kernel"] = append(byMode["kernel"], name)
		}
	}
	for mode, files := range byMode {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			runScripts(t, files, mode == "kernel")
		})
	}
}

type standInKey struct{}

func runScripts(t *testing.T, files []string, kernel bool) {
	testscript.Run(t, testscript.Params{
		Files: files,
		Setup: func(env *testscript.Env) error {
			p := New(env.T().(testing.TB))
			env.Cd, env.Values[standInKey{}] = p.Dir, &standIn{project: p, kernel: kernel}
			env.Vars = append([]string{"WORK=" + p.Dir, "$=$"}, p.Env...)
			env.Setenv("PATH", p.Home+"/bin:"+env.Getenv("PATH"))
			return p.copyFiles(env.WorkDir)
		},
		Condition: func(name string) (bool, error) {
			if name != "kernel" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return kernel, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": expectStatus,
			"commit": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check(ts.Exec("sh", "-c", "git add -A && git commit -q --allow-empty -m commit"))
			},
			"agent": func(ts *testscript.TestScript, negated bool, args []string) {
				ts.Value(standInKey{}).(*standIn).do(ts, negated, args)
			},
		},
	})
}

// copyFiles brings a script's files out of the temp folder that testscript unpacks
// them in, which guard would take for nobody's work.
func (p *Project) copyFiles(from string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text := p.Read(filepath.Join(from, name))
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			name = filepath.Join(p.Home, rest)
		}
		p.Write(name, text)
		return nil
	})
}

func expectStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARG…")
	}
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("status %d, want %s", status, args[0])
	}
}
