package engine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard/interceptors"
	"guard/interceptors/engine"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/proxy/agents"
)

// shop is the project that the packs' examples assume, with an engine that judges in it.
// Only its own set-up scripts ever run: what is judged is data.
type shop struct {
	testing.TB
	base, root, home string
	config           engine.Config
	engine           *engine.Engine
	// drafts holds what the current task has created, for each new engine to be told.
	drafts []string
}

func newShop(t testing.TB, variant ...string) *shop {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	s := &shop{TB: t, base: base, root: base + "/shop", home: base + "/home"}
	must(t, os.Mkdir(s.root, 0o755))
	for name, value := range map[string]string{
		"HOME": s.home, "XDG_CONFIG_HOME": "", "XDG_DATA_HOME": "", "GIT_CONFIG_NOSYSTEM": "1",
	} {
		t.Setenv(name, value)
	}
	script, err := filepath.Abs("../../cmd/guard/internal/examples/project.sh")
	must(t, err)
	s.sh("sh " + script + " " + strings.Join(variant, " "))
	s.config = engine.Config{
		Policy: policy.Default(), Project: git.Find(s.root), Agents: agents.Facts(),
		Env: []string{"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "TMPDIR=" + os.TempDir()},
	}
	s.restart()
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *shop) restart() {
	s.engine = engine.New(s.config)
	for _, path := range s.drafts {
		s.wrote(create, path)
	}
}

// wrote enters a write in the ledger as the current task's.
func (s *shop) wrote(op interceptors.Op, path string) {
	s.engine.Allowed(s.call(op, path), interceptors.Verdict{
		Writes: []interceptors.Write{{Op: op, Path: path}}, Traces: []interceptors.Trace{{Kind: interceptors.LeftByTask, Subject: path}},
	})
}

// allow has a line that meets no rule go ahead, without running it.
func (s *shop) allow(line string) {
	s.Helper()
	s.engine.Allowed(s.line(line), s.expect(s.line(line), ""))
}

// happened turns an edit into one that is already done.
func happened(a interceptors.Action, before string) interceptors.Action {
	a.Stage, a.Before = interceptors.Past, &before
	return a
}

// sh changes the project as a person would, without telling the engine.
func (s *shop) sh(script string) {
	s.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = s.root
	if out, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func (s *shop) usePolicy(text string) {
	s.Helper()
	path := s.base + "/policy.toml"
	must(s, os.WriteFile(path, []byte(text), 0o644))
	p, err := policy.LoadFile(s.config.Project, path)
	must(s, err)
	s.config.Policy = p
	s.restart()
}

func (s *shop) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(s.home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.root, name)
}

// draft writes files as the current task.
func (s *shop) draft(text string, names ...string) {
	for _, name := range names {
		path := s.path(name)
		must(s, os.MkdirAll(filepath.Dir(path), 0o755))
		must(s, os.WriteFile(path, []byte(text), 0o644))
		s.drafts = append(s.drafts, path)
		s.wrote(create, path)
	}
}

func (s *shop) line(text string) interceptors.Action {
	return interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Hook, Line: text, Dir: s.root}
}

func (s *shop) edit(op interceptors.Op, name, content string) interceptors.Action {
	return interceptors.Action{Op: op, Interceptor: interceptors.Hook, Path: s.path(name), Content: &content}
}

// process returns the last of a chain of programs, each started by the one before.
func (s *shop) process(chain ...string) *interceptors.Process {
	var p *interceptors.Process
	for _, line := range chain {
		argv := strings.Fields(line)
		path := argv[0]
		if !filepath.IsAbs(path) {
			path = "/usr/bin/" + path
		}
		p = &interceptors.Process{Path: path, Argv: argv, Dir: s.root, Parent: p}
	}
	return p
}

func (s *shop) call(op interceptors.Op, name string, chain ...string) interceptors.Action {
	return interceptors.Action{
		Op: op, Stage: interceptors.SystemCall, Interceptor: interceptors.Kernel, Path: s.path(name), Caller: s.process(chain...),
	}
}

func (s *shop) rename(from, to string, chain ...string) interceptors.Action {
	a := s.call(interceptors.Create, to, chain...)
	if _, err := os.Lstat(a.Path); err == nil {
		a.Op = interceptors.Modify
	}
	info, err := os.Lstat(s.path(from))
	a.From, a.Recursive = s.path(from), err == nil && info.IsDir()
	return a
}

func (s *shop) rmtree(name string, chain ...string) interceptors.Action {
	a := s.call(interceptors.Delete, name, chain...)
	a.Recursive = true
	return a
}

func (s *shop) exec(chain ...string) interceptors.Action {
	p := s.process(chain...)
	return interceptors.Action{
		Op: interceptors.Run, Stage: interceptors.Exec, Interceptor: interceptors.Kernel,
		Path: p.Path, Argv: p.Argv, Dir: s.root, Caller: p.Parent,
	}
}

func ruleIDs(v interceptors.Verdict) string {
	var ids []string
	for _, m := range v.Matches {
		ids = append(ids, m.Rule)
	}
	slices.Sort(ids)
	return strings.Join(slices.Compact(ids), " ")
}

// expect checks the ids of all the rules that an action meets, and that Quick
// never gives another answer than Judge.
func (s *shop) expect(a interceptors.Action, rules string) interceptors.Verdict {
	s.Helper()
	v := s.engine.Judge(a)
	if got := ruleIDs(v); got != rules {
		s.Errorf("%s %s%s %v: met %q, want %q", a.Op, a.Line, a.Path, a.Argv, got, rules)
	}
	if quick, err := s.engine.Quick(a); err == nil && ruleIDs(quick) != ruleIDs(v) {
		s.Errorf("%s %s %v: Quick met %q, and Judge %q", a.Op, a.Path, a.Argv, ruleIDs(quick), ruleIDs(v))
	}
	return v
}

// lines checks a table with one command a line, then "  => " and the rules that
// it meets if there are any.
func (s *shop) lines(table string) {
	s.Helper()
	for row := range strings.Lines(strings.TrimSpace(table)) {
		text, rules, _ := strings.Cut(strings.TrimSpace(row), "  => ")
		s.expect(s.line(text), rules)
	}
}
