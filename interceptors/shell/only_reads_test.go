package shell

import "testing"

func TestOnlyReads(t *testing.T) {
	in := Context{Dir: t.TempDir()}
	for want, lines := range map[bool][]string{
		true: {
			`ls`, `cd . && cat a b | head -3`, `rg -n "a b" src 2>/dev/null`, `sed -n '1,200p' a`, `git status --short; git diff`,
			`find . -name '*.go' | wc -l`, `cat "$(ls)"`,
		},
		false: {
			`ls >list`, `ls >"$(cat name)"`, `./ls`, `PATH=. ls`, `ls; make`, `cat $(make)`, `cat <(make)`, `sort -o a b`, `sed -i s/a/b/ a`,
			`sed -n 'w out' a`, `sed -n 1p -i a`, `find . -delete`, `find . -exec make \;`, `find . -fprint a`, `find . $(cat flags)`,
			`git diff --output=a`, `git checkout a`, `git -c core.pager=make log`, `rg --pre make a`, `$(cat program)`, `sleep 5`, `ls "`,
			`ls() { make; }; ls`, `cat a | tee b`, `cat a | sh`,
		},
	} {
		for _, line := range lines {
			if OnlyReads(line, in) != want {
				t.Errorf("%s: want %v", line, want)
			}
		}
	}
}
