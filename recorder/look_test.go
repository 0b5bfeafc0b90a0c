package recorder

import (
	"fmt"
	"testing"
)

func TestLooksBelongToATaskAndAreListedOnce(t *testing.T) {
	f := newRepository(t)
	a := f.start(hook)
	a.StartTask("one")
	a.Flag(Look{Kind: LookWeakened, Subject: "a_test.go", Text: "1 assertion went"})
	a.Flag(Look{Kind: LookWeakened, Subject: "a_test.go", Text: "2 assertions went"})
	a.Flag(Look{Kind: LookWeakened, Subject: "b_test.go", Text: "1 test went"})
	a.Unflag(LookWeakened, "b_test.go")
	a.StartTask("two")
	const want = "[a_test.go: 2 assertions went]"
	equal(t, "summary", fmt.Sprint(a.exit(0).Looks), want)
	for task, want := range map[string]string{".1": want, ".2": "[]"} {
		looks, err := f.store().Looks(a.id + task)
		check(t, err)
		equal(t, "task "+task, fmt.Sprint(looks), want)
	}
}
