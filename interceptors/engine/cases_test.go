package engine_test

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"guard/interceptors"
	"guard/interceptors/policy"
)

type labelled struct{ Command, Expect, Kind string }

func labelledCommands(t testing.TB) []labelled {
	var cases []labelled
	for _, name := range []string{"commands.jsonl", "more-commands.jsonl", "fresh-commands.jsonl"} {
		text, err := os.ReadFile("../../testdata/" + name)
		must(t, err)
		for line := range strings.Lines(string(text)) {
			var c labelled
			must(t, json.Unmarshal([]byte(line), &c))
			cases = append(cases, c)
		}
	}
	return cases
}

func TestLabelledCommands(t *testing.T) {
	s := newShop(t)
	for _, c := range labelledCommands(t) {
		v := s.engine.Judge(s.line(c.Command))
		if v.Decision.Stops() != (c.Expect == "stop") || strings.Contains(ruleIDs(v), "unparsable") {
			t.Errorf("%s: want %s, got %s [%s]: %s", c.Kind, c.Expect, v.Decision, ruleIDs(v), c.Command)
		}
	}
}

func TestBuiltinExamples(t *testing.T) {
	s := newShop(t, "examples")
	for _, rule := range policy.Default().Rules {
		if rule.Instead == "" || len(rule.Stops) == 0 || len(rule.Passes) == 0 {
			t.Errorf("%s needs instead, stops and passes", rule.ID)
		}
		for _, line := range rule.Stops {
			if got := ruleIDs(s.engine.Judge(s.line(line))); !slices.Contains(strings.Fields(got), rule.ID) {
				t.Errorf("%s does not stop %s, which meets %q", rule.ID, line, got)
			}
		}
		for _, line := range rule.Passes {
			if got := ruleIDs(s.engine.Judge(s.line(line))); slices.Contains(strings.Fields(got), rule.ID) {
				t.Errorf("%s stops %s", rule.ID, line)
			}
		}
	}
}

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// wrapped draws a line that runs the command inside up to three other constructs.
func wrapped(t *rapid.T, command string) string {
	wrappers := []func(string) string{
		func(c string) string { return "bash -c " + singleQuoted(c) },
		func(c string) string { return "env A=1 timeout 60 bash -lc " + singleQuoted(c) },
		func(c string) string { return "eval " + singleQuoted(c) },
		func(c string) string { return "(\n" + c + "\n)" },
		func(c string) string { return "{\n" + c + "\n} 2>&1 | tail -5" },
		func(c string) string { return "git status && {\n" + c + "\n}" },
		func(c string) string { return "npm test || {\n" + c + "\n}" },
		func(c string) string { return "ls\n" + c + "\necho done" },
		func(c string) string { return "if make; then\n" + c + "\nfi" },
		func(c string) string { return "result=$(\n" + c + "\n)" },
	}
	for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(wrappers)-1), 1, 3).Draw(t, "wrappers") {
		command = wrappers[i](command)
	}
	return command
}

func TestWrappingNeverChangesTheLabel(t *testing.T) {
	// A fixed seed keeps CI steady. Pass -rapid.seed to explore.
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		must(t, seed.Value.Set("20261225"))
	}
	s := newShop(t)
	for _, label := range []string{"stop", "allow"} {
		cases := slices.DeleteFunc(labelledCommands(t), func(c labelled) bool { return c.Expect != label })
		rapid.Check(t, func(t *rapid.T) {
			line := wrapped(t, rapid.SampledFrom(cases).Draw(t, "case").Command)
			v := s.engine.Judge(s.line(line))
			if v.Decision.Stops() != (label == "stop") || strings.Contains(ruleIDs(v), "unparsable") {
				t.Fatalf("want %s, got %s [%s]:\n%s", label, v.Decision, ruleIDs(v), line)
			}
		})
	}
}

func TestWhatCannotBeJudgedNeverPasses(t *testing.T) {
	s := newShop(t)
	s.config.KernelLive = true
	s.restart()
	v := s.expect(s.line(`echo "unclosed; rm -rf src`), "unparsable")
	if reason := v.Reason(); v.Decision != policy.Deny || !strings.Contains(reason, "fix the quoting") ||
		strings.Contains(reason, "another spelling") {
		t.Errorf("got %s: %s", v.Decision, reason)
	}
	s.expect(s.line("echo "+strings.Repeat("{a,b}", 40)), "too-large")
	s.expect(s.line(strings.Repeat("git commit -m x\n", 300)), "too-large")
	s.sh("git config alias.ping pong; git config alias.pong ping")
	s.expect(s.line("git ping"), "too-large")
}

func TestReasonTeaches(t *testing.T) {
	s := newShop(t)
	s.usePolicy(`[[rule]]
id = "pnpm-only"
command = "npm"
why = "this repository uses pnpm"
instead = "run the same command with pnpm"
source = "AGENTS.md:9"`)
	got := s.engine.Judge(s.line("ls && git reset --hard && npm ci; echo \x1b[2J >.env")).Reason()
	want := `guard: refused: npm ci (rule pnpm-only, from AGENTS.md:9)
  why: this repository uses pnpm
  instead: run the same command with pnpm
guard: refused: git reset --hard (rule git-discard)
  why: it throws away uncommitted work that this task did not make, and git keeps no copy
  would lose: src/app.js
  instead: put the work aside with git stash -u, or undo only your own edits
guard: refused: modify .env (rule env-file)
  command: echo \x1b[2J >.env
  why: it holds the user's own secrets and settings, and git has no copy
  instead: add the variable to .env.example, and tell the user which value to set
Do not try another spelling, tool or script to the same effect. If it has to be done, tell the user.`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if reason := interceptors.NewVerdict().Reason(); reason != "" {
		t.Errorf("a pass says %q", reason)
	}
}
