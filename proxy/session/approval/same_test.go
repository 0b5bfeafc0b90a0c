package approval

import (
	"strings"
	"testing"

	"guard/interceptors"
)

func TestAimsElsewhere(t *testing.T) {
	for _, c := range []struct {
		agreed, exec, parent string
		want                 bool
	}{
		{"git push -f origin topic", "git push -f origin main", "python3 release.py", true},
		{"A=1 git push -f origin 'topic'", "/usr/bin/git --no-pager push -f origin topic", "bash", false},
		{"git push -f origin $branch", "git push -f origin main", "bash", false},
		{"git push -f origin …", "git push -f origin main", "xargs", false},
		{"kubectl delete ns a", "kubectl --context dev delete ns a", "/home/u/bin/kubectl delete ns a", false},
		{"kubectl delete ns a", "kubectl delete ns b", "sh teardown.sh", true},
		{"prisma migrate reset", "node /p/prisma/index.js migrate reset", "npx", false},
	} {
		exec := interceptors.Action{
			Stage: interceptors.Exec, Argv: strings.Fields(c.exec), Caller: &interceptors.Process{Argv: strings.Fields(c.parent)},
		}
		if got := aimsElsewhere(interceptors.Match{Subject: c.agreed}, exec); got != c.want {
			t.Errorf("after a yes to %q, %q aims elsewhere: %v", c.agreed, c.exec, got)
		}
	}
}
