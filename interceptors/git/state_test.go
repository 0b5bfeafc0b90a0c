package git_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"guard/interceptors/git"
)

// stateAfter builds a repository with a script. Its second result runs more
// scripts there, as a person would behind the cache's back.
func stateAfter(t *testing.T, script string) (*git.State, func(string)) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir := t.TempDir()
	run := func(script string) {
		t.Helper()
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
	}
	run("git init -q; git config user.name test; git config user.email test@example.com; " + script)
	s := git.NewState(git.Find(dir))
	return s, func(script string) {
		t.Helper()
		run(script)
		s.Refresh()
	}
}

func TestLookup(t *testing.T) {
	s, _ := stateAfter(t, `printf 'dist/\nlogs/*\n!logs/keep\n*.db\n:odd\nclone/\ndata/\n' >.gitignore
		mkdir -p dist logs web clone; echo '/out' >web/.gitignore; touch dist/kept dist.txt; git add -f dist/kept dist.txt; git init -q clone`)
	for path, want := range map[string]git.Entry{
		"dist/kept":          {Tracked: true},
		"dist":               {Ignored: "dist", Output: true, Disposable: true, Incidental: true, HoldsTracked: true},
		"dist/a/.env":        {Ignored: "dist", Output: true, Disposable: true, Incidental: true},
		"absent/dist/a":      {Ignored: "dist", Output: true, Disposable: true, Incidental: true},
		"web/out/a":          {Ignored: "out", Output: true, Disposable: true, Incidental: true},
		"web/node_modules/a": {Ignored: "node_modules", Output: true, Disposable: true, Incidental: true},
		"logs/today":         {Ignored: "today", Output: true, Disposable: true, Incidental: true},
		":odd":               {Ignored: ":odd", Incidental: true},
		"data/temp/thesis":   {Ignored: "data", Incidental: true},
		"data/run.log":       {Ignored: "data", Incidental: true, Output: true},
		"dev.db":             {Ignored: "dev.db"},
		"clone/main.c":       {Ignored: "clone"},
		"logs":               {},
		"logs/keep":          {},
		"out/a":              {},
		"a b\n*":             {},
	} {
		if got := s.Lookup(path); got != want {
			t.Errorf("%q: got %+v, want %+v", path, got, want)
		}
		if got, ok := s.Cached(path); !ok || got != want {
			t.Errorf("%q from the cache: got %+v, %v", path, got, ok)
		}
	}
}

func TestCacheFollowsTheTree(t *testing.T) {
	s, person := stateAfter(t, "mkdir -p web/gen; echo a >a; echo b >b; git add .; git commit -qm first")
	for _, step := range []struct {
		script  string
		ignored bool
	}{
		{":", false}, {"echo gen >web/.gitignore", true}, {"rm web/.gitignore", false},
		{"echo gen >.git/info/exclude", true}, {"echo '!gen' >.gitignore", false},
	} {
		person(step.script)
		if got, ok := s.Cached("web/gen/x"); ok && got.Incidental != step.ignored {
			t.Errorf("after %s the cache is stale", step.script)
		}
		if s.Lookup("web/gen/x").Incidental != step.ignored {
			t.Errorf("after %s: ignored is not %v", step.script, step.ignored)
		}
	}
	for _, step := range []struct{ script, dirty, committed string }{
		{":", "", "a b"},
		{"echo x >a", "a", "a b"},
		{"echo c >c; git add c", "a c", "a b"},
		{"git commit -qam second", "", "a b c"},
		{"git reset -q --soft HEAD~1", "a c", "a b"},
		{"git stash -q; touch b", "", "a b"},
	} {
		person(step.script)
		only := func(test func(string) bool) string {
			return strings.Join(slices.DeleteFunc([]string{"a", "b", "c"}, func(name string) bool { return !test(name) }), " ")
		}
		if dirty, committed := only(s.Dirty), only(s.Committed); dirty != step.dirty || committed != step.committed {
			t.Errorf("after %s: dirty %q, committed %q", step.script, dirty, committed)
		}
	}
}

func TestLookupsAtOnce(t *testing.T) {
	s, _ := stateAfter(t, "echo '*.o' >.gitignore")
	var all sync.WaitGroup
	for _, dir := range strings.Fields("a b c d") {
		all.Go(func() {
			for _, name := range strings.Split("efghijklmnop", "") {
				s.Refresh()
				if !s.Lookup(dir+"/"+name+".o").Output || s.Lookup(dir+"/"+name+".c").Output {
					t.Errorf("wrong answer for %s/%s", dir, name)
				}
			}
		})
	}
	all.Wait()
}

func TestABrokenRepositoryMakesEverythingPrecious(t *testing.T) {
	s, _ := stateAfter(t, "echo logs >.gitignore; touch a logs; git add a; git commit -qm first")
	if err := os.WriteFile(s.GitDir+"/config", []byte("[broken"), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Changes(s.Root); err == nil || !s.Dirty("a") || !s.Dirty("logs") {
		t.Errorf("got %v, and a file that passes for clean", err)
	}
}

func TestWorktrees(t *testing.T) {
	s, _ := stateAfter(t, "git commit -qm first --allow-empty; git worktree add -q one; git worktree add -q gone; rm -r gone")
	linked := git.Find(s.Root + "/one")
	if got := linked.Worktrees(); !slices.Equal(got, []git.Project{linked, s.Project}) {
		t.Errorf("got %+v", got)
	}
}
