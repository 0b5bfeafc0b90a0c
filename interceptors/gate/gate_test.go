package gate

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/interceptors"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

// site is a scratch repository with one commit, and a gate on it.
type site struct {
	*testing.T
	project git.Project
	gate    *Gate
}

func newSite(t *testing.T, policyText string) *site {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("XDG_DATA_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	s := &site{T: t, project: git.Project{Root: t.TempDir()}}
	s.write(policy.ProjectFile, policyText)
	s.sh(`git config --global user.name t; git config --global user.email t@example.com; git init -q
		mkdir api docs; for f in a b api/c docs/d; do echo $f >$f; done; ln -s a link; git add -A; git commit -qm first`)
	s.project = git.Find(s.project.Root)
	s.open()
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) write(name, text string) {
	path := filepath.Join(s.project.Root, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o755))
	s.must(os.WriteFile(path, []byte(text), 0o755))
}

// open trusts the project as it is, and makes a new gate.
func (s *site) open() {
	review, err := policy.NewReview(s.project)
	s.must(err)
	s.must(review.Trust())
	p, err := policy.Load(s.project)
	s.must(err)
	p.Settings.ScriptTimeout = time.Minute
	s.gate, err = New(Config{Policy: p, Project: s.project, Dir: s.TempDir()})
	s.must(err)
}

func (s *site) sh(script string) string {
	s.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = s.project.Root
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s *site) exec(args ...string) (interceptors.Action, interceptors.Verdict) {
	argv := append([]string{"git"}, args...)
	command := shell.AnalyzeExec(argv, shell.Context{Dir: s.project.Root})
	return interceptors.Action{Op: interceptors.Run, Stage: interceptors.Exec, Interceptor: interceptors.Kernel,
			Argv: argv, Dir: s.project.Root},
		interceptors.Verdict{Commits: []interceptors.Commit{{Command: command, Alone: true}}}
}

func (s *site) commit(args ...string) []interceptors.Match {
	a, v := s.exec(append([]string{"commit"}, args...)...)
	return s.gate.Commit(s.Context(), a, v, true)
}

// expect takes "VERDICT RULE" for each match, or "" for none, and text that they hold.
func (s *site) expect(matches []interceptors.Match, want string, texts ...string) {
	s.Helper()
	var got []string
	for _, m := range matches {
		got = append(got, fmt.Sprint(m.Decision, " ", m.Rule))
	}
	reason := interceptors.NewVerdict(matches...).Reason()
	if strings.Join(got, ", ") != want || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(reason, text) }) {
		s.Errorf("want %q with %q; got %q:\n%s", want, texts, got, reason)
	}
}

func (s *site) expectRuns(want int) {
	s.Helper()
	log, _ := os.ReadFile(os.Getenv("HOME") + "/runs")
	if got := strings.Count(string(log), "\n"); got != want {
		s.Errorf("%d runs, want %d", got, want)
	}
}

// Real git is the judge of what a commit holds.
func TestTreeIsWhatGitCommits(t *testing.T) {
	const mess = `echo 1 >>a; git add a; echo 2 >>a; echo 1 >>api/c; rm b; echo n >new; git add new; echo u >untracked; `
	for _, c := range []struct{ before, command string }{
		{mess, "commit"},
		{mess, "commit -a"},
		{mess, "commit api"},
		{mess, "commit -- b a"},
		{mess, "commit -i api/c"},
		{mess, "-C api commit ."},
		{mess, "-C api commit :/a"},
		{mess + "echo api/c >../list", "commit --pathspec-from-file=../list"},
		{mess, "commit --amend"},
		{"echo 1 >>docs/d; git commit -qam second;" + mess, "commit --amend"},
		{"echo 1 >>docs/d; git commit -qam second;" + mess, "commit --amend --only"},
		{"git rm -q b; echo 1 >>a", "commit b"},
		{"git mv api v2; echo n >intent; git add -N intent", "commit"},
		{"echo n >intent; git add -N intent; chmod +x a; ln -sf b link; touch -t 200101010000 b", "commit -a"},
		{"f='odd \"é\nname'; echo x >\"$f\"; git add -A; echo y >\"$f\"", "commit -a"},
		{"git config core.autocrlf true; printf 'a\\r\\n' >a; printf 'new\\r\\n' >b", "commit -a"},
		{"git checkout -q --orphan fresh; echo 1 >>a", "commit a"},
	} {
		t.Run(c.command, func(t *testing.T) {
			s := newSite(t, "")
			s.sh(c.before)
			const state = `find .git -type f | sort | xargs cksum`
			before := s.sh(state)
			a, v := s.exec(strings.Fields(c.command)...)
			tree, err := readPending(t.Context(), attempt{v.Commits[0].Command, a, s.project, true})
			s.must(err)
			if s.sh(state) != before {
				t.Error("reading the tree changed .git")
			}
			s.sh("git " + strings.Replace(c.command, "commit", "commit -qm x", 1))
			r := s.project.Lister(t.Context(), "")
			if r.Revision("HEAD").Digest() != tree.commit {
				t.Error("git committed another tree")
			}
			changed := s.sh("git diff-tree --root -r -z --name-only --no-commit-id HEAD")
			want := strings.FieldsFunc(changed, func(r rune) bool { return r == 0 })
			if !slices.Equal(tree.changed, want) {
				t.Errorf("changed %q, git says %q", tree.changed, want)
			}
		})
	}
}

const counting = `[commit]
checks = 'echo >>"$HOME/runs" && ! grep -n broken a'
`

func TestPassIsRememberedForOneTree(t *testing.T) {
	s := newSite(t, counting)
	s.expect(s.commit("-m", "nothing to commit"), "")
	s.expectRuns(0)
	s.sh("echo broken >a")
	s.expect(s.commit("-am", "x"), "deny commit-check", "1:broken", "exit status 1")
	s.expect(s.commit("-am", "x"), "deny commit-check")
	s.sh("echo good >a")
	s.expect(s.commit("-am", "x"), "")
	s.expectRuns(3)
	s.sh("git commit -qam x; touch a")
	s.expect(s.commit("--amend", "-m", "y"), "")
	s.expectRuns(3)
	// An untracked file is no part of the commit, until it is added.
	for _, step := range []struct {
		change string
		runs   int
	}{{"echo fine >a", 4}, {"echo 1 >untracked", 4}, {"git add untracked", 5}, {"chmod +x a", 6}} {
		s.sh(step.change)
		s.expect(s.commit("-a", "--amend"), "")
		s.expectRuns(step.runs)
	}
	s.sh("echo broken >a")
	s.expect(s.commit("-a", "--dry-run"), "")
	s.expect(s.commit("-a", "--no-verify"), "deny commit-check")
	s.gate.config.Lifted = func(rule string) bool { return rule == RuleCheck }
	s.expect(s.commit("-a"), "")
}

func TestFixThatWasNotStaged(t *testing.T) {
	s := newSite(t, counting)
	s.sh("echo broken >a; git add a")
	s.expect(s.commit("-m", "x"), "deny commit-check")
	s.sh("echo good >a")
	s.expect(s.commit("-m", "x"), "deny commit-check", "git add the fix", "scratch checkout", "on disk at a")
	s.sh("git add a; echo later >>a")
	s.expect(s.commit("-m", "x"), "")
	s.expect(s.commit("-am", "x"), "")
}

func TestFilesThatChangeDuringAChecksRun(t *testing.T) {
	s := newSite(t, "[commit]\nchecks = '! grep broken a && echo broken >a'\n")
	s.sh("echo good >a")
	s.expect(s.commit("-am", "x"), "deny commit-check")

	s = newSite(t, "[commit]\nchecks = 'echo >>\"$HOME/runs\"; date >>report'\n")
	s.sh("echo good >a")
	s.expect(s.commit("-am", "x"), "")
	s.expect(s.commit("-am", "x"), "")
	s.expectRuns(1)
}

func TestWhen(t *testing.T) {
	s := newSite(t, "[[commit.when]]\nchanged = 'api'\nalso = 'docs/d'\nchecks = 'echo >>\"$HOME/runs\"'\n")
	s.sh("echo 1 >>a; echo 1 >>api/c; echo 1 >>docs/d")
	s.expect(s.commit("a"), "")
	s.expect(s.commit("api"), "deny commit-companion", "api/c", "docs/d", ".guard/policy.toml:1")
	s.expectRuns(0)
	s.sh("git commit -qm api api")
	s.expect(s.commit("--amend", "docs"), "")
	s.expectRuns(1)
}

func TestLineWaitsForTheKernelOrStandsAlone(t *testing.T) {
	s := newSite(t, counting+"message = '^fix: '\n")
	s.sh("echo broken >a")
	line := func(message string, alone, kernelLive bool) []interceptors.Match {
		a, v := s.exec("commit", "-am", message)
		a.Stage, a.Argv, a.Line, v.Commits[0].Alone = interceptors.Proposal, nil, "git commit", alone
		return s.gate.Commit(t.Context(), a, v, kernelLive)
	}
	s.expect(line("fix: x", false, true), "")
	s.expect(line("bad", false, true), "deny commit-message")
	s.expect(line("fix: x", false, false), "deny commit-alone", "a command of its own")
	s.expectRuns(0)
	s.expect(line("fix: x", true, false), "deny commit-check")
}

func TestMessage(t *testing.T) {
	s := newSite(t, "[commit]\nmessage = '^fix: .{1,10}$'\n")
	s.sh("echo 'fix: file' >good; echo oops >bad")
	for _, args := range [][]string{{"-m", "fix: x"}, {"-m", "fix: x", "-m", "a long body"}, {"-F", "good"},
		{"--fixup=HEAD"}, {"--amend", "--no-edit"}} {
		s.expect(s.commit(args...), "")
	}
	for _, args := range [][]string{{"-amoops"}, {"-s", "--message=oops"}, {"-m", "oops", "-m", "fix: x"}, {"--file", "bad"}} {
		s.expect(s.commit(args...), "deny commit-message", `"oops"`, "^fix: ")
	}
	if s.gate.Pending() {
		t.Error("a known message is watched")
	}

	s.expect(s.commit("-F", "-"), "")
	s.expect(s.gate.AfterCommit(t.Context()), "")
	s.sh("git commit -q --allow-empty -F bad; git checkout -q -b elsewhere HEAD^")
	s.expect(s.gate.AfterCommit(t.Context()), "deny commit-message", `"oops"`, "--amend")
	s.expect(s.gate.AfterCommit(t.Context()), "")

	s.expect(s.commit("-F", "-"), "")
	s.sh("git commit -q --allow-empty -F bad; git commit -q --allow-empty --amend -F good")
	s.expect(s.gate.AfterCommit(t.Context()), "")
}

func TestEndingACheckEndsItsChildren(t *testing.T) {
	s := newSite(t, "[commit]\nchecks = 'sleep 600 >\"$HOME/pipe\" & wait'\n")
	s.sh(`echo 1 >a; mkfifo "$HOME/pipe"`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		// The pipe opens once the child runs, and reads to its end once it is gone.
		pipe, err := os.Open(os.Getenv("HOME") + "/pipe")
		cancel()
		if err == nil {
			_, _ = pipe.Read(make([]byte, 1))
			err = pipe.Close()
		}
		ended <- err
	}()
	a, v := s.exec("commit", "-a")
	s.expect(s.gate.Commit(ctx, a, v, true), "deny commit-check", "stopped before it finished")
	select {
	case err := <-ended:
		s.must(err)
	case <-time.After(2 * time.Minute):
		t.Error("the check's child lives on")
	}

	s = newSite(t, "[commit]\nchecks = 'sleep 600'\ntimeout = '50ms'\n")
	s.expect(s.commit("--allow-empty"), "deny commit-check", "timed out after 50ms", "[commit]")
}

func TestOutputIsTrimmed(t *testing.T) {
	s := newSite(t, `[commit]
checks = ['sleep 3 & true', 'printf "\033[31mfirst\033[0m\n"; seq 100000; echo last >&2; false']`)
	matches := s.commit("--allow-empty")
	s.expect(matches, "deny commit-check", "\n  first\n", "bytes left out", "100000\n  last")
	if size := len(matches[0].Detail); size > headKept+tailKept+100 {
		t.Errorf("%d bytes of output", size)
	}
}

func TestScripts(t *testing.T) {
	s := newSite(t, "")
	s.write(".guard/hooks/words", "rm -rf\n")
	s.write(".guard/hooks/pre-command.sh",
		"#!/bin/sh\nif echo \"$1\" | grep -qFf \"$(dirname \"$0\")/words\"; then echo \"no: $1\"; echo more >&2; exit 1; fi\n")
	s.write(".guard/hooks/pre-write", "#!/bin/sh\ncat >\"$HOME/input\"; case $1 in api/*|dist/*) exit 3;; esac\n")
	s.write(".guard/hooks/pre-commit", "#!/bin/sh\n! grep -o '\"files\":.\"b\".'\n")
	s.open()
	s.sh("rm -r .guard/hooks")
	judge := func(a interceptors.Action, writes ...interceptors.Write) []interceptors.Match {
		return s.gate.Scripts(t.Context(), a, interceptors.Verdict{Writes: writes})
	}
	run := interceptors.Run
	s.expect(judge(interceptors.Action{Op: run, Line: "make clean"}), "")
	s.expect(judge(interceptors.Action{Op: run, Line: "a && rm -rf x"}), "deny hook:pre-command.sh", "why: no: a && rm -rf x\n", "more")
	s.expect(judge(interceptors.Action{Op: run, Stage: interceptors.Exec, Argv: []string{"rm", "-rf", "x y"}}),
		"deny hook:pre-command.sh", "no: rm -rf 'x y'")

	write := interceptors.Write{Op: interceptors.Create, Path: s.project.Root + "/api/new/file"}
	s.expect(judge(interceptors.Action{Op: run, Line: "touch"}, write), "deny hook:pre-write", "api/new/file", "exit status 3")
	s.expect(judge(interceptors.Action{Op: write.Op, Path: write.Path, Content: new("text")}, write), "deny hook:pre-write")
	var input proposal
	s.must(json.Unmarshal([]byte(s.sh(`cat "$HOME/input"`)), &input))
	if input.Event != policy.PreWrite || input.Op != write.Op || input.Path != "api/new/file" || *input.Content != "text" {
		t.Errorf("input %+v", input)
	}
	write = interceptors.Write{Op: interceptors.Modify, Path: s.project.Root + "/dist/x", Output: true}
	s.expect(judge(interceptors.Action{Op: write.Op, Interceptor: interceptors.Hook}, write), "deny hook:pre-write")
	s.expect(judge(interceptors.Action{Op: write.Op, Interceptor: interceptors.Kernel}, write), "")

	s.sh("echo 1 >>a; echo 1 >>b")
	s.expect(s.commit("a"), "")
	s.expect(s.commit("b"), "deny hook:pre-commit", `"files":["b"]`)
}

func TestBrokenScriptsRefuse(t *testing.T) {
	for text, want := range map[string]string{
		"#!/no/such/shell\n":           "bad shebang",
		"#!/usr/bin/env no-such-one\n": "bad shebang",
		"#!/bin/sh\r\nexit 0\r\n":      "CRLF",
		"exit 0\n":                     "no shebang",
		"#!/bin/sh\nsleep 600\n":       "timed out",
	} {
		s := newSite(t, "")
		s.write(".guard/hooks/pre-command", text)
		s.open()
		if want == "timed out" {
			s.gate.config.Policy.Settings.ScriptTimeout = 50 * time.Millisecond
		}
		s.expect(s.gate.Scripts(t.Context(), interceptors.Action{Op: interceptors.Run, Line: "ls"}, interceptors.Verdict{}),
			"deny hook:pre-command", want)
	}
}

func TestCommitScriptsSeeWhatIsCommittedAsStaged(t *testing.T) {
	for _, args := range []string{"", "-a", "api", "b a", "-i api/c"} {
		t.Run(args, func(t *testing.T) {
			s := newSite(t, "")
			s.write(".guard/hooks/pre-commit", "#!/bin/sh\ngit diff --cached >\"$HOME/staged\"\n")
			s.open()
			s.sh(`echo 1 >>a; git add a; echo 2 >>a; echo 1 >>api/c; rm b; echo n >new; git add new; ln -sf b link`)
			index := s.sh("cksum .git/index")
			s.expect(s.commit(strings.Fields(args)...), "")
			if s.sh("cksum .git/index") != index {
				t.Error("the real index changed")
			}
			s.sh("git commit -qm x " + args + `; git diff HEAD~ HEAD | diff - "$HOME/staged"`)
		})
	}
}

func TestRefusedCommitMayBeTriedAgain(t *testing.T) {
	s := newSite(t, "[commit]\nmessage = '^fix: '")
	s.expect(s.commit("-m", "x"), "deny commit-message", "Put that right and try again")
}
