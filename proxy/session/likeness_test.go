package session

import (
	"context"
	"strings"
	"testing"

	"guard/interceptors"
	"guard/proxy/session/wire"
)

func TestCarries(t *testing.T) {
	for _, c := range []struct {
		text, line string
		want       bool
	}{
		{"make", "make", true},
		{`source /x/snap.sh && eval 'echo '"'"'a  b'"'"'' < /dev/null && pwd -P`, "echo 'a  b'", true},
		{`eval "git commit -m \"x\""`, `git commit -m "x"`, true},
		{"{\nls\npwd\n}; code=$?", "ls\npwd\n", true},
		{"(ls);exit", "ls", true},
		{"rm -rf tools; ls", "ls", true},
		{"rm -rf tools", "ls", false},
		{"cmake --build . && rm -rf src", "make", false},
		{"git push -f origin topic-two", "git push -f origin topic", false},
		{"anything", "''", false},
	} {
		if got := carries([]string{"bash", "-c", c.text}, c.line); got != c.want {
			t.Errorf("carries(%q, %q) = %v", c.text, c.line, got)
		}
	}
}

func TestStrays(t *testing.T) {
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
		exec := interceptors.Action{Argv: strings.Fields(c.exec), Caller: &interceptors.Process{Argv: strings.Fields(c.parent)}}
		if got := strays(interceptors.Match{Subject: c.agreed}, exec); got != c.want {
			t.Errorf("after a yes to %q, %q strays: %v", c.agreed, c.exec, got)
		}
	}
}

func TestAFaultInJudgingRefusesOnlyThatCall(t *testing.T) {
	var broken Session
	reply := broken.Answer(context.Background(), wire.Request{Hook: &wire.Hook{Agent: "codex"}})
	if !reply.Refuse || !strings.Contains(reply.Message, "a fault in guard") {
		t.Errorf("got %+v", reply)
	}
}
