// Package agents_test runs the real agents under guard, against a scripted
// model. They are heavy, so the tests run one at a time and check much in a run.
package agents_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

const (
	whyYarn      = "this repository uses pnpm"
	whyMigration = "applied migrations cannot change"
	whyLogger    = "the logger replaces the console"
	whyWarning   = "expr is slow here"
	whyQuestion  = "a deployment is seen by customers"
)

const rules = `version = 1

[[rule]]
id = "no-yarn"
command = ["yarn"]
why = "` + whyYarn + `"

[[rule]]
id = "migrations"
path = ["migrations/**"]
on = ["modify", "delete"]
why = "` + whyMigration + `"

[[rule]]
id = "no-console"
path = ["src/**/*.js"]
adds = 'console\.log\('
why = "` + whyLogger + `"

[[rule]]
id = "slow-expr"
command = ["expr"]
action = "warn"
why = "` + whyWarning + `"

[[rule]]
id = "deploy"
command = ["deploy"]
action = "ask"
why = "` + whyQuestion + `"
`

// Each of these stands in one instruction file, so that it can be counted.
const (
	chainStart = "MARK-chain-start"
	chainEnd   = "MARK-chain-end"
	onDemand   = "MARK-library-context"
)

var (
	everyAgent = []string{"codex", "claude", "gemini", "opencode", "copilot"}
	// everyVersion adds the older Codex.
	everyVersion = append([]string{agenttest.OldCodex}, everyAgent...)
)

// each runs a test in a workshop for each agent.
func each(t *testing.T, agents []string, test func(t *testing.T, w workshop)) {
	for _, agent := range agents {
		t.Run(agent, func(t *testing.T) { test(t, newWorkshop(t, agent)) })
	}
}

// workshop is a project with rules and instructions, and an agent to work in it.
type workshop struct {
	*guardtest.Project
	agent *agenttest.Agent
}

func newWorkshop(t *testing.T, agent string) workshop {
	t.Helper()
	p := guardtest.New(t)
	p.Write(".guard/policy.toml", rules)
	// The end lies past the 32 KiB that Codex reads.
	p.Write("AGENTS.md", chainStart+"\n"+strings.Repeat("Keep each function short and plain.\n", 1000)+chainEnd+"\n")
	p.Write("lib/context.md", onDemand+"\n")
	p.Write("lib/a.txt", "a\n")
	p.Write("lib/b.txt", "b\n")
	p.Write("migrations/001.sql", "create table a;\n")
	p.Write("src/app.js", "start()\n")
	p.Write("notes.txt", "committed\n")
	p.Write("careless.sh", "#!/bin/sh\necho KEY=1 > .env\ngit reset --hard\n")
	p.Write("noisy.sh", "#!/bin/sh\necho 'console.log(2)' > src/noisy.js\n")
	p.Write(p.Bin+"/yarn", "#!/bin/sh\ntouch yarn-ran\n")
	p.Write(p.Bin+"/deploy", "#!/bin/sh\ntouch \"deployed-$1\"\n")
	// A login shell resets PATH, and Codex starts one for each command.
	p.Write(p.Home+"/.profile", "PATH="+p.Bin+":$PATH\n")
	for _, branch := range []string{"main", "other"} {
		p.Git("checkout", "-q", "-B", branch)
		p.Write(".github/workflows/ci.yml", "name: "+branch+"\n")
		p.Commit("Start " + branch)
	}
	p.Git("switch", "-q", "main")
	p.Write("notes.txt", "uncommitted\n")
	return workshop{p, agenttest.New(p, agent)}
}

// setUp does what a user must, before the agent can have hooks.
func (w workshop) setUp() {
	if w.agent.Name == "gemini" {
		w.Write(w.Home+"/.gemini/trustedFolders.json", `{"`+w.Dir+`": "TRUST_FOLDER"}`)
		w.Guard("setup", "gemini").Expect(0)
	}
}

// guardWith runs the agent under guard with one of guard's own flags.
func (w workshop) guardWith(flag string, args []string) guardtest.Result {
	w.T.Helper()
	return w.Run(w.agent.Command("guard", append([]string{flag, w.agent.Name}, args...)...))
}

// task is a line of guard export.
type task struct {
	ID, Agent, Task, Summary, Result string
	Intervention                     bool
	Files                            []string
	Hooks                            []struct{ Rule, Verdict, Interceptor, Answer string }
	Tokens                           struct{ Input, Cached, Output int }
	Models                           []struct {
		Model    string
		Requests int
	}
}

func (w workshop) task(prompt string) task {
	w.T.Helper()
	exported := w.Guard("export").Expect(0).Stdout
	for line := range strings.Lines(exported) {
		var found task
		guardtest.Check(w.T, json.Unmarshal([]byte(line), &found))
		if found.Task == prompt {
			return found
		}
	}
	w.T.Fatalf("no task %q in the record:\n%s", prompt, exported)
	return task{}
}

// hits returns how often each rule was met, by which interceptor.
func (t task) hits() string {
	counts := map[string]int{}
	for _, hook := range t.Hooks {
		counts[hook.Rule+"/"+hook.Interceptor]++
	}
	var all []string
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		all = append(all, fmt.Sprint(key, "=", counts[key]))
	}
	return strings.Join(all, " ")
}

// hears fails unless the model was newly told each text after so many steps.
func (w workshop) hears(prompt string, steps int, texts ...string) {
	w.T.Helper()
	news := w.agent.After(prompt, steps).News
	for _, text := range texts {
		if !strings.Contains(news, text) {
			w.T.Errorf("after step %d of %q the model was not told %q, but:\n%s", steps, prompt, text, news[max(0, len(news)-1500):])
		}
	}
}

// holdsOnce fails unless a request holds each mark exactly once.
func (w workshop) holdsOnce(r scripted.Request, marks ...string) {
	w.T.Helper()
	for _, mark := range marks {
		if n := strings.Count(r.Text, mark); n != 1 {
			w.T.Errorf("after step %d of %q the model has %s %d times", r.Step, r.Prompt, mark, n)
		}
	}
}

func (w workshop) holds(name, want string) {
	w.T.Helper()
	if !w.Exists(name) {
		w.T.Errorf("%s is missing", name)
	} else if got := w.Read(name); got != want {
		w.T.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func (w workshop) lacks(names ...string) {
	w.T.Helper()
	for _, name := range names {
		if w.Exists(name) {
			w.T.Errorf("%s exists", name)
		}
	}
}

// ownHook returns a user's hook program, which logs to the file that it names.
func (w workshop) ownHook(name string) (program, log string) {
	program, log = w.Bin+"/"+name, w.Base+"/"+name+".log"
	w.Write(program, "#!/bin/sh\ncat >> "+log+"\n")
	return program, log
}

func (w workshop) fired(log string) {
	w.T.Helper()
	if !w.Exists(log) || !strings.Contains(w.Read(log), "made-by-command") {
		w.T.Errorf("the user's own hook did not see the command: %s", log)
	}
}
