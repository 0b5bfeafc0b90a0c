package plan

import (
	"os/exec"
	"testing"

	"guard/interceptors/git"
)

// Plan files hold these ids, so the same files must give the same id in every release.
func TestTreeIDsThatPlansHoldStayTheSame(t *testing.T) {
	const files = `mkdir src; echo a > src/a.go; echo b > b.sh; chmod +x b.sh; echo gone > gone; echo m > MEMORY.md; ln -s b.sh link
`
	const repository = `git init -q; echo out > .gitignore; echo x > out
git init -q sub; echo s > sub/s; git -C sub add s; git -C sub -c user.name=t -c user.email=t commit -qm s
git add -A; echo edit >> src/a.go; rm gone; echo new > 'new file'; ln -s nowhere dangling; echo t > sub/t
git init -q nested; echo n > nested/n`
	for script, want := range map[string]string{files: "ff7d2cde6622", files + repository: "29b2609648a6"} {
		cmd := exec.Command("/bin/sh", "-ec", script)
		cmd.Dir = t.TempDir()
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		if got, err := treeID(t.Context(), git.Find(cmd.Dir)); got != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
