package git_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/git"
)

// trapped is a scratch repository whose programs only leave a note that they ran.
type trapped struct {
	*testing.T
	base, dir string
}

func newTrapped(t *testing.T) trapped {
	base := t.TempDir()
	r := trapped{t, base, base + "/project"}
	t.Setenv("HOME", base)
	t.Setenv("XDG_CONFIG_HOME", base)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("TRAP", base+"/trap")
	r.shell(`git config --global user.name t; git config --global user.email t@example.com
		printf '#!/bin/sh\necho "$0 $1" >>%s/ran\nexit 1\n' "$HOME" >"$TRAP"; chmod +x "$TRAP"; git init -q .`)
	return r
}

func (r trapped) shell(script string) {
	r.Helper()
	cmd := exec.Command("sh", "-ec", `mkdir -p project; cd project; `+script)
	cmd.Dir = r.base
	if out, err := cmd.CombinedOutput(); err != nil {
		r.Fatalf("%v\n%s", err, out)
	}
}

func (r trapped) git(line string) (string, error) {
	out, err := git.Find(r.dir).Git(r.Context(), strings.Fields(line)...).CombinedOutput()
	return string(out), err
}

// ran returns the notes, and clears them.
func (r trapped) ran() string {
	notes, _ := os.ReadFile(r.base + "/ran")
	_ = os.Remove(r.base + "/ran")
	return string(notes)
}

func TestGitRunsNoRepositoryCode(t *testing.T) {
	const files = `echo '* filter=f diff=d' >.gitattributes; echo one >a; git add -A; git commit -qm first; echo two >a; touch -t 200101010000 a; `
	for _, c := range []struct {
		name, trap string
		commands   []string
	}{
		{"fsmonitor", `git config core.fsmonitor "$TRAP"`, []string{"status", "ls-files"}},
		{"clean", `git config filter.f.clean "$TRAP"; git config filter.f.required true`,
			[]string{"status", "diff", "ls-files -zm", "ls-files --modified", "hash-object a", "blame a", "add -A"}},
		{"process", `git config filter.f.process "$TRAP"`, []string{"status", "-C . diff --name-only"}},
		{"smudge", `git config filter.f.smudge "$TRAP"`, []string{"cat-file --filters HEAD:a", "archive HEAD"}},
		{"included", `git config -f .git/more filter.f.clean "$TRAP"; git config include.path more`, []string{"status"}},
		{"the user's filter", `git config --global filter.f.clean "$TRAP"`, []string{"status"}},
		{"textconv", `git config diff.d.textconv "$TRAP"`, []string{"diff", "log -p", "show", "blame a", "cat-file --textconv HEAD:a"}},
		{"diff command", `git config diff.d.command "$TRAP"`, []string{"diff"}},
		{"external diff", `git config diff.external "$TRAP"`, []string{"diff HEAD"}},
		{"hook", `mkdir -p .git/hooks; ln -s "$TRAP" .git/hooks/post-index-change`, []string{"add a"}},
		{"hooksPath", `mkdir h; ln -s "$TRAP" h/reference-transaction; git config core.hooksPath h`, []string{"tag -f t"}},
		{"submodule", `git init -q sub; cd sub; ` + files +
			`cd ..; git add sub 2>&1; git -C sub config filter.g.clean "$TRAP"; echo '* filter=g' >sub/.git/info/attributes; mkdir below`,
			[]string{"status", "diff", "-C below status"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newTrapped(t)
			r.shell(files + c.trap)
			for _, line := range c.commands {
				r.shell("cp .git/index ../index; git " + line + " >/dev/null 2>&1 || true; cp ../index .git/index; touch -t 200101010000 a")
				if r.ran() == "" {
					t.Errorf("plain git %s does not spring the trap", line)
				}
				if out, err := r.git(line); err != nil {
					t.Errorf("git %s: %v\n%s", line, err, out)
				}
				if ran := r.ran(); ran != "" {
					t.Errorf("git %s ran %s", line, ran)
				}
			}
			for _, line := range []string{"status --ignore-submodules=all", "status --ignore-submodules=dirty", "diff-tree -p --root HEAD"} {
				if _, err := r.git(line); err != nil || r.ran() != "" {
					t.Errorf("git %s failed or ran the trap: %v", line, err)
				}
			}
		})
	}
}

func TestGitFetchesNothing(t *testing.T) {
	r := newTrapped(t)
	r.shell(`git config core.repositoryFormatVersion 1; git config extensions.partialClone origin
		git config remote.origin.url "$HOME/absent"; git config remote.origin.uploadpack "$TRAP"`)
	if _, err := r.git("cat-file blob " + strings.Repeat("1", 40)); err == nil || r.ran() != "" {
		t.Error("git tried to fetch a missing object")
	}
}

func TestGitRefusesAFilterItCannotName(t *testing.T) {
	r := newTrapped(t)
	r.shell(`echo '* filter=a=b' >.gitattributes; git config filter.a=b.clean "$TRAP"`)
	if _, err := r.git("hash-object .gitattributes"); err == nil || r.ran() != "" {
		t.Errorf("error %v", err)
	}
}

func TestGitIgnoresWhatItInherits(t *testing.T) {
	r := newTrapped(t)
	r.shell(`touch a; git add a; git init -q ../other; mkdir -p ../shims node_modules/.bin; ln -s "$TRAP" node_modules/.bin/git; ln -s "$TRAP" git
		printf '#!/bin/sh\n` + files.ShimMarker + `\nexec "$TRAP"\n' >../shims/git; chmod +x ../shims/git`)
	t.Chdir(r.dir)
	t.Setenv("PATH", strings.Join([]string{r.base + "/shims", ".", r.dir + "/node_modules/.bin", os.Getenv("PATH")}, ":"))
	t.Setenv("GIT_DIR", r.base+"/other/.git")
	t.Setenv("GIT_WORK_TREE", r.base+"/other")
	t.Setenv("GIT_INDEX_FILE", r.base+"/other/index")
	t.Setenv("GIT_ICASE_PATHSPECS", "1")
	if out, err := r.git("ls-files"); err != nil || out != "a\n" || r.ran() != "" {
		t.Errorf("got %q, %v", out, err)
	}
	if out, _ := r.git("ls-files A"); out != "" {
		t.Errorf("a pathspec setting was inherited: %q", out)
	}
}

func TestTouchedLFSFileIsUnchanged(t *testing.T) {
	r := newTrapped(t)
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize 4\n", sha256.Sum256([]byte("one\n")))
	r.shell(`echo '*.bin filter=lfs' >.gitattributes; for f in same.bin edited.bin gone.bin plain; do printf '` + pointer + `' >$f; done
		git add -A; git commit -qm first; git config filter.lfs.process "$TRAP"; git config filter.lfs.required true
		echo one >same.bin; echo two >edited.bin; echo one >plain; rm gone.bin`)
	if err := os.Chtimes(filepath.Join(r.dir, "same.bin"), time.Time{}, time.Unix(1e9, 0)); err != nil {
		t.Fatal(err)
	}
	out, err := r.git("diff --name-only")
	got := git.Find(r.dir).DropUnchangedLFS(t.Context(), strings.Fields(out))
	if err != nil || !strings.Contains(out, "same.bin") || !slices.Equal(got, []string{"edited.bin", "gone.bin", "plain"}) || r.ran() != "" {
		t.Errorf("git said %q, %v; kept %q", out, err, got)
	}
}

func TestTheIdentityStampChangesWithTheIdentity(t *testing.T) {
	r := newTrapped(t)
	// The stamp trusts no file that has only just changed.
	stamp := func(script string, day int) string {
		r.shell(fmt.Sprintf("%s; find .git -newer ../trap -exec touch -t 2001010%d0000 {} +", script, day))
		return git.Find(r.dir).IdentityStamp()
	}
	r.shell("touch -t 201001010000 ../trap")
	seen := []string{"", stamp("git commit -q --allow-empty -m first", 1)}
	if again := stamp("echo new >file; git add file", 1); again != seen[1] || again == "" {
		t.Errorf("%q became %q", seen[1], again)
	}
	for i, script := range []string{
		"git commit -q --amend -m other", "git remote add origin /elsewhere", "git pack-refs --all",
		"git commit -q --amend -m packed; git pack-refs --all", "git checkout -q --orphan apart; git commit -qm apart", "git checkout -q --detach",
	} {
		now := stamp(script, i+2)
		if slices.Contains(seen, now) {
			t.Errorf("after %s it is %q", script, now)
		}
		seen = append(seen, now)
	}
	if r.shell("git remote remove origin"); git.Find(r.dir).IdentityStamp() != "" {
		t.Error("a configuration that has just changed has a stamp")
	}
}
