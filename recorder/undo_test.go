package recorder

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"guard/interceptors"
	"guard/recorder/keep"
)

func left(plan *Undo) string { return fmt.Sprint(plan.Left) }

func TestUndoRestoresEverythingAndCanBeUndone(t *testing.T) {
	f := newRepository(t)
	f.sh(`echo dirty >a.txt; echo notes >notes.txt; chmod 600 notes.txt; echo run >run.sh; chmod 755 run.sh
		ln -s a.txt link; echo file >becomes-dir; printf 'a\0b' >bin; echo odd >'odd  名'; : >empty`)
	before := f.tree()
	a := f.start(kernel)
	a.does(`echo agent >a.txt; rm notes.txt b.txt empty 'odd  名'; chmod 644 run.sh; ln -sf bin link; printf 'c\0' >bin; rm becomes-dir`,
		"modify a.txt", "delete notes.txt", "delete b.txt", "delete empty", "delete odd  名", "modify run.sh",
		"modify link", "modify bin", "delete becomes-dir")
	a.does("mkdir -p becomes-dir/deep; echo new >becomes-dir/deep/new", "create becomes-dir/deep/new")
	f.sh("sleep 0.02")
	a.does("mv src lib", "delete src", "create lib")
	a.does("echo moved >>lib/c.txt", "modify lib/c.txt")
	a.exit(0)
	after := f.tree()

	undone := f.undo(a.id)
	equal(t, "left", left(undone), "[]")
	equal(t, "tree after undo", f.tree(), before)
	task := f.tasks(Filter{})[0]
	equal(t, "outcome", fmt.Sprintln(task.Result, task.Intervention), "failed true\n")

	f.undo(undone.ID)
	equal(t, "tree after undoing the undo", f.tree(), after)
	task = f.tasks(Filter{})[0]
	equal(t, "outcome", fmt.Sprintln(task.Result, task.Intervention), "unknown false\n")
}

func TestUndoLeavesOtherPeoplesWork(t *testing.T) {
	f := newRepository(t)
	a, second := f.start(kernel), f.start(kernel)
	f.sh("echo person >>a.txt; echo person >mine.txt")
	a.does("echo agent >>a.txt; echo agent >later.txt", "modify a.txt", "create later.txt")
	second.does("echo second >b.txt", "modify b.txt")
	a.exit(0)
	second.exit(0)
	f.sh("echo person >>later.txt")
	plan := f.undo(a.id)
	equal(t, "left", left(plan), "[{b.txt not attributed to the agent} {later.txt it has changed since} {mine.txt not "+
		"attributed to the agent}]")
	equal(t, "files", f.sh("cat a.txt b.txt later.txt mine.txt | xargs"), "a person second agent person person")
}

func TestUndoLeavesAFileThatAPersonEditedDuringTheTask(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only the kernel interceptor tells whose a write is")
	}
	f := newRepository(t)
	a := f.start(kernel)
	a.does("echo agent >>a.txt; echo agent >>b.txt", "modify a.txt", "modify b.txt")
	a.does("", "create slow.log")
	log, err := os.Create(f.root + "/slow.log")
	check(t, err)
	a.awaitFile("a.txt b.txt")
	f.sh("echo person >>a.txt; echo person >>b.txt")
	a.does("echo again >>b.txt", "modify b.txt")
	fmt.Fprintln(log, "the agent's, though long after it opened the file")
	log.Close()
	a.exit(0)
	equal(t, "left", left(f.undo(a.id)), "[{b.txt somebody else may have edited it too}]")
	equal(t, "files", f.sh("cat a.txt b.txt | xargs; ls"), "a person b agent person again\na.txt\nb.txt\nsrc")
}

func TestUndoWithHooksAloneLeavesWhatChangedBetweenCommands(t *testing.T) {
	f := newRepository(t)
	a := f.start(hook)
	a.StartTask("edit")
	a.does("for f in a.txt b.txt src/c.txt; do echo agent >>$f; done; mkdir lib", "modify a.txt", "modify b.txt",
		"modify src/c.txt", "create lib")
	a.awaitFile("a.txt b.txt src/c.txt")
	time.Sleep(keep.FollowUp)
	f.sh("echo person >>a.txt; echo person >>b.txt; echo person >lib/mine")
	f.age()
	a.BeginCommand("format", "make format")
	f.sh("echo formatted >>b.txt; echo formatted >>src/c.txt; echo made >lib/made")
	a.EndCommand("format")
	a.exit(0)
	const shared = " somebody else may have edited it too}"
	equal(t, "left", left(f.undo(a.id)), "[{a.txt"+shared+" {b.txt"+shared+" {lib/mine not attributed to the agent}]")
	equal(t, "files", f.sh("cat a.txt b.txt src/c.txt lib/* | xargs"), "a agent person b agent person formatted c person")
}

func TestUndoLeavesAFileThatTheAgentOnlyOpened(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only the kernel interceptor tells whose a write is")
	}
	f := newRepository(t)
	a := f.start(kernel)
	a.does(": >>a.txt", "modify a.txt")
	for _, waiting := a.span.Settle(); waiting; _, waiting = a.span.Settle() {
		time.Sleep(100 * time.Millisecond)
	}
	f.sh("echo person >>a.txt")
	a.exit(0)
	equal(t, "left", left(f.undo(a.id)), "[{a.txt not attributed to the agent}]")
}

func TestUndoLeavesAFileThatTwoSessionsWrote(t *testing.T) {
	f := newRepository(t)
	a, second := f.start(interceptors.Shell), f.start(interceptors.Shell)
	a.does("echo first >>a.txt", "modify a.txt")
	second.does("echo second >>a.txt", "modify a.txt")
	second.exit(0)
	a.exit(0)
	equal(t, "left", left(f.undo(a.id)), "[{a.txt session "+ShortID(second.id)+" wrote it at the same time}]")
}

func TestUndoKeepsWhatACheckoutBroughtBeforeTheEdit(t *testing.T) {
	for _, then := range []string{"", "git commit -qam edit"} {
		f := newRepository(t)
		f.sh(`git switch -qc other; echo other >>a.txt; echo other >new; git add -A
			GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -qm other; git switch -q main`)
		a := f.start(kernel)
		a.does("rm a.txt", "delete a.txt")
		a.does("git switch -qf other", "create a.txt", "create new")
		a.does("echo agent >>a.txt; echo agent >>new;"+then, "modify a.txt", "modify new")
		a.exit(0)
		equal(t, "left", left(f.undo(a.id)), "[]")
		equal(t, "files", f.sh("cat a.txt new | xargs"), "a other other")
	}
}

func TestUndoAfterASoftResetKeepsTheCommitsWork(t *testing.T) {
	f := newRepository(t)
	f.sh("echo person >>a.txt; git commit -qam person")
	a := f.start(kernel)
	a.does("git reset -q --soft HEAD^; echo agent >>a.txt", "modify a.txt")
	a.exit(0)
	f.undo(a.id)
	equal(t, "a.txt", f.sh("xargs <a.txt"), "a person")
}

func TestUndoNeverWritesThroughALink(t *testing.T) {
	f := newRepository(t)
	a := f.start(kernel)
	a.does("rm -r src", "delete src/c.txt")
	a.exit(0)
	f.sh("mkdir ../outside; ln -s ../outside src")
	equal(t, "left", left(f.undo(a.id)), "[{src/c.txt a folder above it is now a link}]")
	equal(t, "outside", f.sh("ls ../outside"), "")
}

func TestSnapshotsLeaveGitAloneAndSurviveIt(t *testing.T) {
	f := newRepository(t)
	f.sh("echo staged >b.txt; git add b.txt; echo u >src/untracked; touch a.txt")
	const gitState = "find .git -type f -exec cksum {} + | sort"
	before, tree := f.sh(gitState), f.tree()
	a := f.start(hook)
	a.StartTask("remove src")
	a.does("rm -r src", "delete src")
	a.exit(0)
	equal(t, "git's files", f.sh(gitState), before)
	f.sh("git checkout -q --orphan new; git rm -rqf --cached .; git commit -q --allow-empty -m new; git branch -qD " +
		"main; git reflog expire --expire=now --all; git gc -q --prune=now")
	f.undo(a.id)
	equal(t, "tree", f.tree(), tree)
}

func TestUndoByRootKeepsTheOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can write another user's file")
	}
	f := newRepository(t)
	f.sh("chown 12345 a.txt")
	a := f.start(kernel)
	a.does("echo agent >>a.txt", "modify a.txt")
	a.exit(0)
	f.undo(a.id)
	equal(t, "content, and the user's files", f.sh("cat a.txt; find . -user 12345"), "a\n./a.txt")
}

func TestFilesPastTheBudgetAreSkippedAndNamed(t *testing.T) {
	f := newRepository(t)
	f.sh("head -c 9000000 /dev/zero >big; cp big untouched")
	a := f.startWith(keepsLittle, []string{"agent"}, kernel)
	a.does("echo x >>big", "modify big")
	a.exit(0)
	equal(t, "left", left(f.undo(a.id)), "[{big not copied: there was no room for it}]")
}

func TestOutsideARepository(t *testing.T) {
	for _, isHome := range []bool{false, true} {
		f := newFolder(t)
		want := "[{other not attributed to the agent}]"
		if isHome {
			t.Setenv("HOME", f.root)
			want = "[]"
		}
		f.sh("echo a >a.txt; echo o >other")
		a := f.start(kernel)
		a.does("echo agent >a.txt; echo person >other", "modify a.txt")
		a.exit(0)
		equal(t, "left", left(f.undo(a.id)), want)
		equal(t, "a.txt", f.sh("cat a.txt"), "a")
	}
}

func TestWhatGitCouldNotApplyIsLeftOutOfAPatch(t *testing.T) {
	f := newRepository(t)
	a := f.start(kernel)
	a.does(`chmod 600 a.txt; printf 'a\0' >logo`, "modify a.txt", "create logo")
	a.exit(0)
	s := f.store()
	files, err := s.Changes(f.find(a.id))
	check(t, err)
	for i, want := range []string{"only its mode changed, from 644 to 600", "it is binary"} {
		patch, err := s.Patch(files[i])
		equal(t, files[i].Path, fmt.Sprint(patch, err), want)
	}
}

func TestPatchesApplyWithGit(t *testing.T) {
	f := newFolder(t)
	f.sh("git init -q; seq 20 >n.txt; printf end >'no newline'; echo gone >gone; echo x >x.sh; echo f >kind")
	before := f.tree()
	a := f.start(hook, kernel)
	a.StartTask("one")
	a.does("seq 2 21 >n.txt; printf ' more' >>'no newline'; echo t >temp", "modify n.txt", "modify no newline", "create temp")
	a.StartTask("two")
	a.does("echo 22 >>n.txt; rm gone temp kind; chmod +x x.sh; ln -s n.txt kind; echo 中 >中文; echo q >'q\"\x01'",
		"modify n.txt", "delete gone", "delete temp", "modify x.sh", "modify kind", "create 中文", "create q\"\x01")
	a.exit(0)
	s := f.store()
	files, err := s.Changes(f.find(a.id))
	check(t, err)
	var patch strings.Builder
	for _, file := range files {
		text, err := s.Patch(file)
		check(t, err)
		if patch.WriteString(text); file.Path == "n.txt" {
			equal(t, "lines", fmt.Sprint(file.Added, file.Removed), "2 1")
		}
	}
	check(t, os.WriteFile(f.root+"/../patch", []byte(patch.String()), 0o600))
	after := f.tree()
	f.undo(a.id)
	equal(t, "tree after undo", f.tree(), before)
	f.sh("git apply ../patch")
	equal(t, "tree after the patch", f.tree(), after)
}
