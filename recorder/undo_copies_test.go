package recorder

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"guard/interceptors"
)

// age makes the files that are there older than any session that starts next.
func (f *fixture) age() { time.Sleep(50 * time.Millisecond) }

func TestUndoKeepsTheOnlyCopy(t *testing.T) {
	const movedIn = " it was moved here or unstashed, and may be the only copy}"
	for name, c := range map[string]struct{ before, does, writes, after, want string }{
		"from outside":           {"echo work >../x", "mv ../x x", "create x", "", "[{x" + movedIn + "]"},
		"over a file":            {"echo work >../x", "mv ../x a.txt", "modify a.txt", "", "[{a.txt" + movedIn + "]"},
		"from an ignored folder": {"mkdir dist; echo work >dist/x", "mv dist out", "create out", "", "[{out/x" + movedIn + "]"},
		"old name taken": {"echo work >x", "mv x y", "delete x,create y", "echo other >x",
			"[{x it has changed since} {y" + movedIn + "]"},
		"in a chain": {"echo work >x", "mv a.txt y; mv x a.txt", "delete x,modify a.txt,create y", "echo other >x",
			"[{a.txt" + movedIn + " {x it has changed since} {y" + movedIn + "]"},
		"compressed": {"head -c 9000000 /dev/zero >big", "gzip big", "delete big,create big.gz", "",
			"[{big not copied: there was no room for it} {big.gz it may hold what was in big, which cannot come back}]"},
		"a secret renamed": {"echo K=1 >.env", "mv .env x", "delete .env,create x", "",
			"[{.env not copied: may hold secrets} {x not copied: may hold secrets}]"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newRepository(t)
			f.sh(c.before)
			f.age()
			a := f.startWith(keepsLittle, []string{"agent", "do it"}, kernel)
			a.does(c.does, strings.Split(c.writes, ",")...)
			a.exit(0)
			f.sh(c.after)
			tree := f.tree()
			equal(t, "left", left(f.undo(a.id)), c.want)
			equal(t, "tree", f.tree(), tree)
		})
	}
}

func TestUndoTakesBackMovesWithinTheProject(t *testing.T) {
	f := newRepository(t)
	f.sh("touch -t 202001010000 b.txt; tar cf ../old.tar b.txt")
	before := f.tree()
	f.age()
	a := f.start(hook, kernel)
	a.StartTask("one")
	a.does("echo edited >>a.txt", "modify a.txt")
	a.does("mv a.txt x", "delete a.txt", "create x")
	a.does("echo again >>x; echo new >new", "modify x", "create new")
	a.does("ln b.txt linked", "create linked")
	// On macOS an old modification time takes the time of birth back with it.
	if runtime.GOOS == "linux" {
		a.does("mkdir unpacked; tar xf ../old.tar -C unpacked", "create unpacked/b.txt")
	}
	a.EndTask(Ending{})
	f.age()
	a.StartTask("two")
	a.does("mv x y; mv new newer; mv src lib", "delete x", "create y", "delete new", "create newer", "delete src", "create lib")
	a.exit(0)
	equal(t, "left", left(f.undo(a.id)), "[]")
	equal(t, "tree", f.tree(), before)
}

func TestUndoKeepsWhatMvBroughtFromAnotherDisk(t *testing.T) {
	f := newRepository(t)
	f.sh("echo work >../x; touch -t 202001010000 ../x")
	f.age()
	a := f.start(kernel)
	a.Event(Event{Op: interceptors.Run, Interceptor: kernel, Argv: []string{"mv", "../x", "x"}})
	// This is what mv does where it cannot rename. The new file may get the old one's inode.
	a.does("rm a.txt; cp -p ../x a.txt; rm ../x", "modify a.txt")
	a.exit(0)
	equal(t, "left", left(f.undo(a.id)), "[{a.txt it was moved here or unstashed, and may be the only copy}]")
}

func TestUndoPutsPoppedWorkBackInItsStash(t *testing.T) {
	f := newRepository(t)
	f.sh("echo work >a.txt; echo work >x; git stash -qu")
	f.age()
	a := f.start(kernel)
	a.does("git stash pop -q", "modify a.txt", "create x")
	a.exit(0)
	equal(t, "left", left(f.undo(a.id)), "[]")
	equal(t, "status", f.sh("git status --short"), "")
	equal(t, "the stash", f.sh("git stash pop -q; cat a.txt x"), "work\nwork")
}

func TestUndoKeepsPoppedWorkWhoseStashIsGone(t *testing.T) {
	f := newRepository(t)
	f.sh("echo work >x; git stash -qu")
	f.age()
	a := f.start(kernel)
	a.does("git stash pop -q", "create x")
	a.exit(0)
	f.sh("git gc -q --prune=now")
	equal(t, "partial", f.undo(a.id).Partial, true)
	equal(t, "x", f.sh("cat x"), "work")
}
