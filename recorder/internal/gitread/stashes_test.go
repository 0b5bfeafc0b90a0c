package gitread

import (
	"os/exec"
	"slices"
	"testing"

	"guard/interceptors/git"
	"guard/interceptors/lists"
)

func TestStashesAreFoundInEitherFormatOfRefs(t *testing.T) {
	for _, format := range []string{"files", "reftable"} {
		t.Run(format, func(t *testing.T) {
			dir := t.TempDir()
			t.Setenv("HOME", dir)
			t.Setenv("GIT_DEFAULT_REF_FORMAT", format)
			setUp := exec.Command("sh", "-ec", `git init -q -b main; git config user.name a; git config user.email a@b
				echo 1 >a; git add a; git commit -qm first
				echo 2 >a; git stash -qm older; echo 3 >a; git stash -qm newer`)
			setUp.Dir = dir
			if out, err := setUp.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			repo := git.Find(dir)
			if format == "reftable" && !HasReftable(repo) {
				t.Skip("a reftable needs git 2.45")
			}
			got := lists.Map(Stashes(repo), func(s Stash) string { return s.Message })
			if want := []string{"On main: older", "On main: newer"}; !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
