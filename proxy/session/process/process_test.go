package process

import "testing"

func TestRunsLine(t *testing.T) {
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
		if got := RunsLine([]string{"bash", "-c", c.text}, c.line); got != c.want {
			t.Errorf("RunsLine(%q, %q) = %v", c.text, c.line, got)
		}
	}
}
