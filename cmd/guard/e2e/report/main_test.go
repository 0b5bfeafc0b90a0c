// Package report tests the weekly report, the backtest and the digest, on real
// sessions and on imports.
package report

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/interceptors/shell"
	"guard/recorder"
	retro "guard/recorder/report"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

const pnpmOnly = `[[rule]]
id      = "pnpm-only"
command = ["npm", "yarn"]
why     = "this repository uses pnpm"
instead = "run the same command with pnpm"
`

// shop returns a project in which npm, yarn, pnpm and prisma do nothing.
func shop(t *testing.T, policy string) *guardtest.Project {
	t.Parallel()
	p := guardtest.New(t)
	p.Write("src/app.js", "one\n")
	p.Write("src/old/a.js", "a\n")
	p.Write("src/old/b.js", "b\n")
	p.Write(".guard/policy.toml", policy)
	p.Commit("start")
	for _, name := range []string{"npm", "yarn", "pnpm", "prisma"} {
		p.Write(p.Bin+"/"+name, "#!/bin/sh\n")
	}
	p.Write(p.Home+"/.config/guard/policy.toml", "[agent.standin]\ndialect = \"claude\"\n")
	return p
}

// standin installs an agent that speaks Claude Code's hooks, and returns its
// path. A step that begins with "> " is a prompt, and any other a command line.
func standin(p *guardtest.Project, steps ...string) string {
	hook := func(event, fields string) string {
		return "hook " + shell.Join([]string{fmt.Sprintf(`{"hook_event_name":%q,"cwd":%q,%s}`, event, p.Dir, fields)})
	}
	stop := hook("Stop", `"last_assistant_message":"all done"`) + "\n"
	script := "#!/bin/bash\nhook() { [[ $(guard hook claude <<<\"$1\") != *'\"deny\"'* ]]; }\n"
	for i, step := range steps {
		if prompt, ok := strings.CutPrefix(step, "> "); ok {
			if i > 0 {
				script += stop
			}
			script += hook("UserPromptSubmit", fmt.Sprintf(`"prompt":%q`, prompt)) + "\n"
			continue
		}
		tool := fmt.Sprintf(`"tool_name":"Bash","tool_input":{"command":%q}`, step)
		script += fmt.Sprintf("if %s; then if %s; then %s; else %s; fi; fi\n", hook("PreToolUse", tool), shell.Join([]string{"bash", "-c", step}),
			hook("PostToolUse", tool), hook("PostToolUseFailure", tool+`,"error":"Exit code 1"`))
	}
	p.Write(p.Base+"/agent/standin", script+stop)
	return p.Base + "/agent/standin"
}

func session(p *guardtest.Project, steps ...string) {
	p.T.Helper()
	p.Guard("--unattended", standin(p, steps...)).Expect(0)
}

func ago(days float64) time.Time {
	return time.Now().Add(-time.Duration(days * 24 * float64(time.Hour)))
}

func importLines(p *guardtest.Project, lines ...string) {
	p.T.Helper()
	p.Write(p.Base+"/import.jsonl", strings.Join(lines, "\n"))
	p.Guard("import", p.Base+"/import.jsonl").Expect(0)
}

func importTasks(p *guardtest.Project, tasks ...recorder.Task) {
	p.T.Helper()
	var lines []string
	for _, task := range tasks {
		line, err := json.Marshal(task)
		guardtest.Check(p.T, err)
		lines = append(lines, string(line))
	}
	importLines(p, lines...)
}

func week(p *guardtest.Project, flags ...string) retro.Report {
	p.T.Helper()
	return guardtest.JSON[retro.Report](p.Guard(append([]string{"report", "--json"}, flags...)...).Expect(0))
}

func advice(r retro.Report, sort retro.Advice) (found []retro.Suggestion) {
	for _, s := range r.Suggestions {
		if s.Type == sort {
			found = append(found, s)
		}
	}
	return found
}

func only[T any](t *testing.T, items []T) T {
	t.Helper()
	if len(items) != 1 {
		t.Fatalf("want one, got %+v", items)
	}
	return items[0]
}

func want[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func wantWidth(t *testing.T, text string, columns int) {
	t.Helper()
	for line := range strings.SplitSeq(text, "\n") {
		if ansi.StringWidth(line) > columns {
			t.Errorf("wider than %d columns: %s", columns, line)
		}
	}
}
