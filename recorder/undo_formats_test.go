package recorder

import (
	"os"
	"testing"

	"guard/interceptors/git"
)

// The store holds a task that added a line to a.txt, and the undo of that task.
func TestWorkStoredInFormat1IsRedoneAndUndone(t *testing.T) {
	f := newRepository(t)
	check(t, os.CopyFS(f.data, os.DirFS("../testdata/stores/v1")))
	s, here := f.store(), git.Find(f.root)
	for _, table := range []string{"tasks", "undos"} {
		check(t, s.exec(`UPDATE `+table+` SET root = ? WHERE root <> ''`, f.root))
	}
	for _, step := range []struct {
		plan func(git.Project) (*Undo, error)
		want string
	}{{s.NextRedo, "a\nmore"}, {s.NextUndo, "a"}, {s.NextRedo, "a\nmore"}} {
		plan, err := step.plan(here)
		check(t, err)
		check(t, s.Undo(plan))
		equal(t, "a.txt", f.sh("cat a.txt"), step.want)
	}
}
