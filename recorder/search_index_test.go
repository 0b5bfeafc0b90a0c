package recorder

import (
	"fmt"
	"os"
	"testing"
	"time"
)

func (f *fixture) finds(word string) int {
	f.t.Helper()
	found, err := f.store().Search(Filter{}, []string{word})
	check(f.t, err)
	return len(found)
}

func (f *fixture) reads(word string) string {
	tasks, narrowed := f.store().candidates([]string{word})
	return fmt.Sprint(len(tasks), narrowed)
}

func TestASearchReadsOnlyTheTasksThatMayMatch(t *testing.T) {
	f := newRepository(t)
	a := f.start(hook, kernel)
	for _, prompt := range []string{"mend the Login page", "write the manual", "rename things"} {
		a.StartTask(prompt)
	}
	a.writer.flush(false)
	equal(t, "a miss", f.reads("absent"), "0 true")
	equal(t, "a hit", f.reads("LOGIN"), "1 true")

	a.Event(Event{Op: "run", Interceptor: hook, Line: "echo absent"})
	a.writer.flush(false)
	equal(t, "what came after the task was entered", f.finds("absent"), 1)
	a.exit(0)

	_, err := Prune("", time.Now().Add(time.Hour), false)
	check(t, err)
	equal(t, "after pruning", f.reads("login"), "0 true")
}

func TestASearchFindsTasksOfTheFirstFormat(t *testing.T) {
	f := newRepository(t)
	check(t, os.CopyFS(f.data, os.DirFS("../testdata/stores/v1")))
	equal(t, "found", f.finds("修复登录"), 1)
	equal(t, "read", f.reads("修复登录"), "1 true")
}
