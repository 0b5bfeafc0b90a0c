package kernel_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const tree = `mkdir dir empty; echo text >file; echo text >dir/inner
ln -s file link; ln -s "$PWD/dir" dirlink; ln -s missing dangling; ln -s loop loop; mkfifo fifo`

func python(code string) string { return "python3 -Sc 'import os; " + code + "'" }

func TestCallsBecomeActions(t *testing.T) {
	need(t, "python3")
	for _, c := range [][]string{
		{"echo >new", "create new"},
		{"echo >>file", "modify file"},
		{"cd dir; echo >../dir/./inner", "modify dir/inner"},
		{`echo >"$PWD//file"`, "modify file"},
		{"echo >link", "modify file"},
		{"echo >dirlink/new", "create dir/new"},
		{"echo >dirlink/../file", "modify file"},
		{"echo >dangling", "create missing"},
		{"exec 5<file; echo >/dev/fd/5", "modify file"},
		{"exec 5<dir; echo >/proc/self/fd/5/new", "create dir/new"},
		{"cd dir; echo >/proc/thread-self/cwd/inner", "modify dir/inner"},
		{"rm link", "delete link"},
		{"rm dirlink/inner", "delete dir/inner"},
		{"mv file new", "create new from file"},
		{"mv file dir/inner", "modify dir/inner from file"},
		{"mv dir/ moved", "create moved from dir recursively"},
		{"ln file hard; ln -s file soft", "create hard", "create soft"},
		{"chmod +x link", "modify file"},
		{python(`os.truncate("file", 0)`), `modify file to ""`},
		{python(`os.truncate("file", 2)`), "modify file"},
		{"KERNEL_TEST_HELPER=exchange $SELF", "modify dir/inner from file", "modify file from dir/inner"},
		{"KERNEL_TEST_HELPER=openat2 $SELF", "modify dir/inner"},

		// A call that follows another in the same folder takes a short cut.
		{"echo >new; echo >file; echo >link; echo >dangling; echo >dir", "create new", "modify file", "modify file", "create missing"},
		{"echo >new; cd dir; echo >inner", "create new", "modify dir/inner"},
		{"cd dir; echo >a; mv ../dir ../moved; echo >b", "create dir/a", "create moved from dir recursively", "create moved/b"},
		{python(`f = os.O_CREAT|os.O_WRONLY; os.open("empty/a", f); os.unlink("empty/a"); os.rmdir("empty"); os.symlink("dir", "empty"); os.open("empty/inner", f)`),
			"create empty/a", "delete empty/a", "create empty", "modify dir/inner"},
		{"rm -f file missing link dir/inner", "delete file", "delete link", "delete dir/inner"},

		// These change no file, or fail by themselves.
		{"cat file; echo >/dev/null; echo >/dev/stderr; exec 5<>fifo; echo 0 >/proc/self/oom_score_adj"},
		{"echo >nowhere/new; echo >dir; echo >file/new; echo >loop; echo >new/"},
		{"unlink missing; unlink dir; rmdir dir; rmdir file; rmdir empty; mkdir made"},
		{"ln -s x file; link missing new; chmod u+r file; chmod 700 dir"},
		{python(`os.open("file", os.O_CREAT|os.O_EXCL|os.O_WRONLY)`)},
		{python(`os.open("file", os.O_CREAT); os.open("missing", os.O_WRONLY)`)},
		{python(`os.open("link", os.O_NOFOLLOW|os.O_WRONLY)`)},
		{python(`os.open(".", os.O_TMPFILE|os.O_WRONLY)`)},
		{python(`os.rename("file", "file"); os.rename("missing", "file")`)},
		{python(`os.rename("empty", "dir")`)},
		{python(`os.rename("file", "dir")`)},
	} {
		t.Run(c[0], func(t *testing.T) {
			s := newScene(t, tree)
			out, _ := s.shell(c[0])
			if got := s.changes(); !slices.Equal(got, c[1:]) {
				t.Errorf("judged %q, want %q\n%s", got, c[1:], out)
			}
		})
	}
}

func TestRefusalLeavesTheFileAndGivesTheReasonOnce(t *testing.T) {
	s := newScene(t, tree)
	s.refuse("modify file")
	out, status := s.shell("echo a >file || echo b >link")
	if status != 1 || strings.Count(out, "refused: modify file\n") != 1 || strings.Count(out, "Permission denied") != 2 {
		t.Errorf("status %d, output:\n%s", status, out)
	}
	if text := s.bare("cat file"); text != "text\n" {
		t.Errorf("the file holds %q", text)
	}
}

func TestFullStderrDoesNotHangARefusal(t *testing.T) {
	need(t, "python3")
	s := newScene(t, tree)
	s.refuse("modify file")
	out, _ := s.shell(python(`import fcntl
r, w = os.pipe(); os.write(w, b"x" * fcntl.fcntl(w, 1032)); os.dup2(w, 2)
try: open("file", "w")
except PermissionError: print("went on")`))
	if out != "went on\n" {
		t.Errorf("output: %q", out)
	}
}

func TestIOUringIsAbsent(t *testing.T) {
	if out, _ := newScene(t, "").shell("KERNEL_TEST_HELPER=io-uring $SELF"); out != "function not implemented\n" {
		t.Errorf("output: %q", out)
	}
}

func TestPathsInOtherMountNamespaces(t *testing.T) {
	if exec.Command("unshare", "-rm", "true").Run() != nil {
		t.Skip("user namespaces are not available")
	}
	for _, c := range [][]string{
		{"echo >file", "modify file"},
		{"mount --bind dir empty; echo >empty/inner; echo >empty/new", "modify dir/inner", "create dir/new"},
		{"mount --bind . /mnt; cd /mnt/dir; mv inner moved", "create dir/moved from dir/inner"},
		{"mount --bind file dir/inner; echo >dir/inner", "modify file"},
		{"mount -t tmpfs none dir; echo >dir/inner"},
		{"mount --bind dir dir; mount -o remount,bind,ro dir; ! echo >dir/inner; ! rm -f dir/inner"},
	} {
		t.Run(c[0], func(t *testing.T) {
			s := newScene(t, tree)
			out, status := s.shell("LIBMOUNT_UTAB=/dev/null unshare -rm bash -ec '" + c[0] + "'")
			if got := s.changes(); status != 0 || !slices.Equal(got, c[1:]) {
				t.Errorf("status %d, judged %q, want %q\n%s", status, got, c[1:], out)
			}
		})
	}
}
