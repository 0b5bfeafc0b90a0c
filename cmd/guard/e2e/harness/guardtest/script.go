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
//	save PATH TEXT          a person's editor saves the file, from outside any session
//
//	agent start [-tty] [FLAG…]  starts a stand-in for Claude Code under guard, with the script's
//	                            folder and environment; without -tty nobody is there to ask
//	agent prompt TEXT       the person's message, which opens a task
//	agent bash LINE         the Bash tool: a hook, the line unless it is refused, a hook
//	agent write PATH TEXT   the Write tool, likewise
//	agent read PATH         the Read tool, likewise
//	agent run LINE          what the agent runs by itself, with no hook
//	agent hook JSON         any payload
//	agent stop TEXT         the agent's last message, which ends the task
//	agent answer KEYS…      under -tty, what the person types at each question of the next step
//	agent exit              ends the session; stderr is what guard said during it
//	agent2 …                a second agent, in a session of its own
//
// A file's TEXT gets a last newline, and \n in it is one too. The agent waits between steps,
// so every other command is the person's. A step's stdout holds the hooks' replies and all
// that it printed, and its stderr the questions. It fails where a hook refuses or the line
// fails, and "! agent" expects that. A question too many or too few fails the script.
// e2e/script/testdata has examples.
//
// A script that starts an agent, or has a [kernel] or [!kernel] condition, runs
// twice: with the kernel interceptor, where there is one, and without.
func Scripts(t *testing.T) {
	t.Parallel()
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no scripts in testdata: %v", err)
	}
	twice := regexp.MustCompile(`(?m)^[^#\n]*(agent2? start|\[!?kernel\])`)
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

// standInKey is the name of an agent's command.
type standInKey string

func runScripts(t *testing.T, files []string, kernel bool) {
	testscript.Run(t, testscript.Params{
		Files: files,
		Setup: func(env *testscript.Env) error {
			p := New(env.T().(testing.TB))
			env.Cd = p.Dir
			for _, name := range []standInKey{"agent", "agent2"} {
				env.Values[name] = &standIn{name: string(name), project: p, kernel: kernel}
			}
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
			"save":   save,
			"agent":  standInKey("agent").do,
			"agent2": standInKey("agent2").do,
		},
	})
}

func (name standInKey) do(ts *testscript.TestScript, negated bool, args []string) {
	ts.Value(name).(*standIn).do(ts, negated, args)
}

func fileText(argument string) string { return strings.ReplaceAll(argument, `\n`, "\n") + "\n" }

func save(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: save PATH TEXT")
	}
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte(fileText(args[1])), 0o644))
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
