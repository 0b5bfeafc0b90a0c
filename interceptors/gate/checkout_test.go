package gate

import (
	"os"
	"path/filepath"
	"testing"

	"guard/interceptors"
)

// Each line of a names a file that must be there.
const imports = `checks = 'echo >>"$HOME/runs"; xargs ls <a'` + "\n"

func (s *site) push(args ...string) []interceptors.Match {
	a, v := s.exec(append([]string{"push"}, args...)...)
	return s.gate.Commit(s.Context(), a, v, true)
}

// watchTemp returns a check that temp space is left empty.
func (s *site) watchTemp() func() {
	dir := s.TempDir()
	s.Setenv("TMPDIR", dir)
	return func() {
		s.Helper()
		if left, _ := filepath.Glob(dir + "/*"); len(left) > 0 {
			s.Errorf("left behind: %v", left)
		}
	}
}

func TestCommitIsCheckedAsCloned(t *testing.T) {
	s := newSite(t, "[commit]\n"+imports)
	defer s.watchTemp()()
	s.sh(`printf 'node_modules/\ndist/\n' >.git/info/exclude; mkdir -p api/node_modules dist; touch api/node_modules/dep dist/out new
		echo new >a; mkdir "$TMPDIR/guard-checkout-99999999-1"`)
	const state = `find . -type f | sort | xargs cksum`
	before := s.sh(state)
	s.expect(s.commit("-a"), "deny commit-check", "on disk at new", "the real api/node_modules")
	if s.sh(state) != before {
		t.Error("the check changed the project")
	}
	s.sh("echo api/node_modules/dep >>a; git add a new; echo unfinished >>a")
	s.expect(s.commit(), "")
	s.expect(s.commit("-a"), "deny commit-check", "unfinished")
	s.sh("echo dist/out >a; touch stray")
	s.expect(s.commit("-a"), "deny commit-check", "dist/out", "nothing that git ignores, such as dist")
}

func TestCheckoutIsARepositoryAndNoLinkIsFollowed(t *testing.T) {
	s := newSite(t, `[commit]
checks = ['test "$(git status --porcelain)" = "M  a" && git log -1 --format=%s | grep first',
  'ln -s "$HOME/kept" out; mkdir -p ro/in; chmod 500 ro; git tag made; sleep 600']
timeout = '3s'`)
	defer s.watchTemp()()
	s.sh(`echo node_modules/ >.git/info/exclude; mkdir node_modules "$HOME/kept"; touch node_modules/dep "$HOME/kept/file" stray; echo 1 >a`)
	s.expect(s.commit("-a"), "deny commit-check", "sleep 600` timed out")
	s.sh(`ls node_modules/dep "$HOME/kept/file"; test -z "$(git tag)"`)
}

func TestCheckoutHasTheBranchAndItsSubmodules(t *testing.T) {
	s := newSite(t, `[commit]
checks = 'git status --short && test "$(git branch --show-current)" = topic && cat lib/node_modules/dep && xargs ls <a'`)
	defer s.watchTemp()()
	s.sh(`git checkout -qb topic; git init -q lib; cd lib; echo node_modules >.gitignore; mkdir node_modules; touch old node_modules/dep
		git add .; git -c user.name=T -c user.email=t@example.com commit -qm one; cd ..
		git add lib; git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),unset"; mkdir unset; touch stray; echo lib/old >a`)
	s.expect(s.commit("-a"), "")
	s.sh("touch lib/forgotten; echo lib/forgotten >a")
	s.expect(s.commit("-a"), "deny commit-check", "lib/forgotten", "the real lib/node_modules")
	s.sh("rm stray; echo edit >lib/old")
	s.expect(s.commit("-a"), "deny commit-check", "lib/forgotten", "on disk at lib")
}

func TestPushChecksWhatCommitNeverSaw(t *testing.T) {
	for _, how := range []string{"merge -q --no-ff -m m side", "cherry-pick side", "revert --no-edit HEAD", "rebase -q side"} {
		t.Run(how, func(t *testing.T) {
			s := newSite(t, "[[commit.when]]\nchanged = 'b'\n"+imports)
			defer s.watchTemp()()
			s.sh(`git checkout -qb side; git rm -q b; git commit -qm gone; git checkout -q -; echo b >a`)
			if how[:3] == "rev" {
				s.sh(`git rm -q b; git commit -qam gone; echo b >b; git add b`)
			}
			s.sh(`git commit -qam needs; git update-ref refs/remotes/origin/side side`)
			s.expect(s.push(), "")
			s.expectRuns(0)
			s.sh("git update-ref -d refs/remotes/origin/side; git " + how)
			s.expect(s.push("origin", "HEAD:main"), "deny commit-check", "would be pushed")
			s.expect(s.push("origin", "side"), "")
			s.sh("touch b")
			s.expect(s.push("--all"), "deny commit-check", "on disk at b")
			s.sh("git add b")
			s.expect(s.commit(), "")
			s.sh("git commit -qm mend")
			s.expect(s.push(), "")
			s.expectRuns(3)
		})
	}
}

func TestDoneSharesItsPassWithTheCommit(t *testing.T) {
	s := newSite(t, "[commit]\n"+imports+"[[done.when]]\nchanged = 'a'\n"+imports)
	done := func(changed ...string) []Result {
		results, err := s.gate.Done(t.Context(), s.project, changed)
		s.must(err)
		return results
	}
	s.sh("echo new >a; echo n >new")
	if done() != nil || done("docs/d") != nil {
		t.Error("a check ran for no change of its own")
	}
	if first, again := done("a")[0], done("a")[0]; !first.Passed() || first.Remembered || !again.Remembered {
		t.Errorf("%+v, then %+v", first, again)
	}
	s.sh("git add -A")
	s.expect(s.commit(), "")
	s.expectRuns(1)
	s.must(os.Remove(s.project.Root + "/new"))
	if result := done("a")[0]; result.Passed() || result.Status == 0 {
		t.Errorf("%+v", result)
	}
}
