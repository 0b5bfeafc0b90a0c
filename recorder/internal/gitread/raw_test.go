package gitread

import (
	"os/exec"
	"slices"
	"testing"

	"guard/interceptors/git"
)

func TestLogTellsCommitsFromTheirFiles(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	setUp := exec.Command("sh", "-ec", `git init -q -b main; git config user.name a; git config user.email a@b
		echo 1 >:odd; git add .; git commit -qm first; git commit -qm empty --allow-empty
		git switch -qc side; echo 2 >:odd; git commit -qam side
		git switch -q main; echo 3 >:odd; git commit -qam main
		git merge -q side || echo 4 >:odd; git commit -qam merge`)
	setUp.Dir = dir
	if out, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var got []string
	log := git.Find(dir).Command(t.Context(), "log", "-z", "--raw", "--no-abbrev", "--root", "--cc", "--topo-order", "--format=%s")
	err := Log(log, func(subject string) { got = append(got, subject) }, func(c Change) {
		got = append(got, c.Path+" "+c.Before.ID[:4]+" "+c.After.ID[:4])
	})
	want := []string{"merge", ":odd 0075 b862", "side", ":odd d004 0cfb", "main", ":odd d004 0075", "empty", "first", ":odd 0000 d004"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}
