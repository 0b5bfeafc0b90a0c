package terminal_test

import (
	"os"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestEveryWayToStartAProgramTreatsItAsAShellWould(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"guard run --", "guard --no-kernel run --", "guard run -- guard run --", "guard shim bypass"} {
		t.Run(way, func(t *testing.T) {
			p := newProject(t)
			for name, text := range map[string]string{"bare": `echo "ran with $1"`, "foreign": "\x7fELF\x00\necho ran\n", "orphan": "#!/no/such\n"} {
				p.Write(name, text)
				guardtest.Check(t, os.Chmod(p.Path(name), 0o755))
			}
			p.Shell(way + " ./bare this").Expect(0).Says("ran with this")
			p.Shell(way + " ./foreign").Expect(126).Says("exec format error").Omits("ran\n")
			p.Shell(way + " ./orphan").Expect(127).Says("./orphan: its interpreter does not exist")
		})
	}
}

func TestALaunchWithNoPathSearchesTheSystemsFolders(t *testing.T) {
	if _, err := os.Stat("/usr/bin/git"); err != nil {
		t.Skip("git is not in /usr/bin")
	}
	p := newProject(t)
	p.Write("notes", "committed\n")
	p.Commit("Start")
	p.Write("notes", "a person's\n")
	p.Shell("env -u PATH " + guardtest.Binary(t) + " run -- git reset --hard").Expect(126).Says("would lose: notes").Omits("not on PATH")
}

func TestALaunchSaysThatGitIsMissing(t *testing.T) {
	p := newProject(t)
	p.Shell("PATH=/no/such " + guardtest.Binary(t) + " run -- /bin/sh -c :").Expect(0).Says("git is not on PATH")
}
