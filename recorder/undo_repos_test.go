package recorder

import (
	"strings"
	"testing"
)

// repositoryState prints all that an undo must put back.
const repositoryState = "cat .git/HEAD; git for-each-ref; git stash list --format=%H%gs; git ls-files --stage; git status --short"

func TestUndoAndRedoGiveTheRepositoryBackExactly(t *testing.T) {
	const conflict = `git switch -qc other; echo other >a.txt; git commit -qam other; git switch -q main
		echo main >a.txt; git commit -qam main; git merge other || true`
	for name, c := range map[string]struct{ before, does, writes string }{
		"an amended commit":   {"", "echo agent >a.txt; git commit -qa --amend -m amended", "modify a.txt"},
		"a reset and an edit": {"echo 2 >a.txt; git commit -qam 2", "git reset -q --hard HEAD^; echo agent >>a.txt", "modify a.txt"},
		"a mixed reset":       {"echo 2 >a.txt; git commit -qam 2", "git reset -q HEAD^", ""},
		"a renamed branch":    {"", "git branch -m trunk", ""},
		"packed refs":         {"git branch x; git tag -a v1 -m one; git pack-refs --all", "git branch -qD x; git tag -d v1", ""},
		"a resolved conflict": {conflict, "echo resolved >a.txt; git add a.txt", "modify a.txt"},
		"a staged move":       {"", "git mv a.txt z.txt", "delete a.txt,create z.txt"},
		"a staged removal":    {"git rm -q --cached a.txt", "git add a.txt", ""},
		"every stash":         {"for n in 1 2 3; do echo $n >a.txt; git stash -q; done", "git stash clear", ""},
		"no commit yet":       {"git checkout -q --orphan new; git rm -q --cached a.txt", "git add -A", ""},
		"a split index":       {"git update-index --split-index", "echo agent >a.txt; git add a.txt", "modify a.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newRepository(t)
			f.sh(c.before)
			state := func() string { return f.sh(repositoryState) + f.tree() }
			before := state()
			f.age()
			a := f.start(kernel)
			a.does(c.does, strings.FieldsFunc(c.writes, func(r rune) bool { return r == ',' })...)
			a.exit(0)
			after := state()
			undone := f.undo(a.id)
			equal(t, "partial: "+left(undone), undone.Partial, false)
			equal(t, "after the undo", state(), before)
			f.undo(undone.ID)
			equal(t, "after the redo", state(), after)
		})
	}
}

func TestUndoLeavesABranchThatItCannotSafelyMove(t *testing.T) {
	for name, c := range map[string]struct{ does, after, want string }{
		"pushed": {"git commit -q --amend -m amended; git update-ref refs/remotes/origin/main HEAD", "", "has been pushed"},
		"moved":  {"git reset -q --hard HEAD^", "git commit -q --allow-empty -m mine", "it has moved since"},
		"edited": {"git reset -q --hard HEAD^", "echo mine >a.txt", "its files have changed since"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newRepository(t)
			f.sh("echo 2 >a.txt; git commit -qam 2")
			a := f.start(kernel)
			a.does(c.does)
			a.exit(0)
			f.sh(c.after)
			before := f.sh(repositoryState) + f.tree()
			plan := f.undo(a.id)
			equal(t, "partial, and why: "+left(plan), plan.Partial && strings.Contains(left(plan), c.want), true)
			equal(t, "the repository", f.sh(repositoryState)+f.tree(), before)
		})
	}
}
