package record_test

import (
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestTheRecordCanBeReadFromAFolderThatHasGone(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Guard("run", "--", "true").Expect(0)
	const gone = "mkdir gone && cd gone && rmdir ../gone && "
	p.Shell(gone + "guard show").Expect(0).Says("session ")
	p.Shell(gone + "guard export zz").Expect(2).Says("zz")
	p.Shell(gone+"guard export").Expect(2).Says("find the working directory", "was deleted")
	p.Shell(gone+"guard run -- true").Expect(125).Says("find the working directory", "was deleted")
}
