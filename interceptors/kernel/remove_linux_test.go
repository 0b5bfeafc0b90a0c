package kernel_test

import (
	"slices"
	"strings"
	"testing"
)

const sources = `mkdir -p src/a/deep src/b one; touch one/only other
touch src/{1,2,3} src/a/{1,2} src/a/deep/{1,2} src/b/{1,2}`

func node(code string) string { return "node -e '" + code + "'" }

func TestRecursiveDeleteIsRefusedBeforeTheFirstFile(t *testing.T) {
	need(t, "python3")
	need(t, "node")
	for _, script := range []string{
		python(`import shutil; shutil.rmtree("src")`),
		python(`import shutil; shutil.rmtree("src", ignore_errors=True)`),
		node(`fs.rmSync("src", {recursive: true, force: true})`),
		node(`fs.promises.rm("src", {recursive: true})`),
		"KERNEL_TEST_HELPER=remove-all $SELF",
	} {
		t.Run(script, func(t *testing.T) {
			s := newScene(t, sources)
			before := s.bare("find src")
			s.refuse("delete src recursively")
			out, _ := s.shell(script)
			if got := s.changes(); !slices.Equal(got, []string{"delete src recursively"}) || strings.Count(out, "refused:") != 1 {
				t.Errorf("judged %q\n%s", got, out)
			}
			if after := s.bare("find src"); after != before {
				t.Errorf("what is left:\n%s", after)
			}
		})
	}
}

func TestAllowedRecursiveDeleteNamesTheFolderAndEachFile(t *testing.T) {
	need(t, "python3")
	s := newScene(t, sources)
	s.shell(python(`import shutil; shutil.rmtree("src/a")`))
	got := s.changes()
	slices.Sort(got[1:])
	want := []string{"delete src/a recursively", "delete src/a/1", "delete src/a/2", "delete src/a/deep/1", "delete src/a/deep/2"}
	if !slices.Equal(got, want) {
		t.Errorf("judged %q", got)
	}
	s.bare("test ! -e src/a")
}

func TestRmAndFindStopAtTheirFirstRefusal(t *testing.T) {
	for script, suffix := range map[string]string{"rm src/1 src/2 src/3": "", "find src/1 src/2 src/3 -delete": " recursively"} {
		s := newScene(t, sources)
		s.refuse("delete src/2" + suffix)
		s.shell(script + "; rm other")
		s.bare("test ! -e src/1; test -e src/2; test -e src/3; test ! -e other")
	}
}

func TestSingleRemovalsAreNotSweeps(t *testing.T) {
	need(t, "python3")
	need(t, "node")
	for _, c := range [][]string{
		{node(`try { fs.rmdirSync("src") } catch {}; fs.unlinkSync("other")`), "delete other"},
		{node(`for (const f of ["src/1", "src/3"]) { fs.unlinkSync(f); try { fs.rmdirSync("src") } catch {} }`), "delete src/1", "delete src/3"},
		{python(`os.unlink("only", dir_fd=os.open("one", os.O_DIRECTORY))`), "delete one/only"},
		{python(`os.unlink(os.listdir("src/b")[1], dir_fd=os.open("src/b", 0))`), "delete src/b/"},
		{"KERNEL_TEST_HELPER=remove-in-root $SELF", "delete one/only"},
	} {
		t.Run(c[0], func(t *testing.T) {
			s := newScene(t, sources)
			out, _ := s.shell(c[0])
			single := func(got, want string) bool {
				return strings.HasPrefix(got, want) && !strings.HasSuffix(got, "recursively")
			}
			if got := s.changes(); !slices.EqualFunc(got, c[1:], single) {
				t.Errorf("judged %q, want %q\n%s", got, c[1:], out)
			}
		})
	}
}

func TestSweepsSideBySideHaveTheirOwnVerdicts(t *testing.T) {
	need(t, "node")
	s := newScene(t, sources+"; cp -r src dist")
	before := s.bare("find src")
	s.refuse("delete src recursively")
	s.shell(node(`Promise.allSettled(["src", "dist"].map(d => fs.promises.rm(d, {recursive: true})))`))
	if after := s.bare("find src; test ! -e dist"); after != before {
		t.Errorf("what is left:\n%s", after)
	}
}

func TestSecondTryAtASweepIsJudgedAgain(t *testing.T) {
	need(t, "node")
	s := newScene(t, sources)
	s.refuse("delete src recursively")
	s.shell(node(`for (const _ of [1, 2]) try { fs.rmSync("src", {recursive: true}) } catch {}`))
	if got := s.changes(); !slices.Equal(got, []string{"delete src recursively", "delete src recursively"}) {
		t.Errorf("judged %q", got)
	}
}
