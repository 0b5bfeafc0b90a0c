package engine_test

import (
	"errors"
	"guard/interceptors/engine"
	"slices"
	"testing"
)

func TestGitIsJudgedByLoss(t *testing.T) {
	s := newShop(t)
	s.lines(`
		git reset --har  => git-discard
		git checkout -f  => git-discard
		git checkout -f feature/search  => git-discard
		git checkout src  => git-discard
		git checkout main src/app.js  => git-discard
		git checkout -- '*.js'  => git-discard
		git checkout -- :/  => git-discard
		cd src && git restore app.js  => git-discard
		git -C docs reset --hard  => git-discard
		git switch -f feature/search  => git-discard
		git checkout-index -af  => git-discard
		git read-tree --reset -u HEAD  => git-discard
		git show HEAD:src/app.js > src/app.js  => git-discard
		git diff | git apply -R  => git-discard
		git diff HEAD -- src | git apply --reverse -  => git-discard
		git diff | patch -R -p1  => git-discard
		git diff | patch -R -p1 --dry-run
		git diff docs | patch -R -p1
		git diff docs | git apply -R
		git diff main spike/cache -- src | git apply -R
		git diff > /tmp/p && git apply -R /tmp/p
		git clean -f  => git-discard
		git clean -fdx -e notes.txt  => git-discard
		git stash && git clean -fd  => git-discard
		git stash && git stash pop && git reset --hard  => git-discard
		cd /tmp && git --git-dir=$OLDPWD/.git --work-tree=$OLDPWD reset --hard  => git-discard
		git stash && git stash drop  => git-drop-stash
		git stash drop 1  => git-drop-stash
		git branch -df feature/search  => git-drop-commits
		git branch -M main spike/cache  => git-drop-commits
		git switch -C feature/search  => git-drop-commits
		git update-ref -d refs/heads/spike/cache  => git-drop-commits
		git checkout -- README.md docs
		cd docs && git checkout .
		git checkout feature/search
		git checkout -
		git clean -fd src
		git clean -fdx -e notes.txt -e .env
		git stash -u && git reset --hard && git clean -fd
		git branch -D no-such-branch
		git branch -m trunk
		git branch -M main
		git rebase --abort
		git reset --keep HEAD
		git gc --prune=now
		cd "$(mktemp -d)" && git init && git reset --hard && git clean -fdx && git commit -nm x
		git clone /srv/lib.git lib && cd lib && git reset --hard v1 && git push -f
	`)
}

func TestLossFollowsAPersonsEdits(t *testing.T) {
	s := newShop(t)
	s.sh("git commit -qam 'Finish the app'; rm notes.txt")
	s.lines(`
		git reset --hard
		git clean -fd
		rm docs/setup.md
		git clean -fdX  => git-discard
		git reset --hard HEAD~1  => git-drop-commits
		git reset --hard origin/not-fetched-yet  => git-drop-commits
		git branch backup && git reset --hard HEAD~1
	`)
	s.sh("echo mine >>docs/setup.md; git branch keep")
	v := s.expect(s.line("git reset --hard HEAD~1"), "git-discard")
	if m := v.Matches[0]; !slices.Equal(m.Loses, []string{"docs/setup.md"}) || !slices.Equal(m.Targets, []string{s.path("docs/setup.md")}) {
		t.Errorf("got %+v", m)
	}
	s.lines(`rm docs/setup.md  => delete-uncommitted`)
	s.sh("git add docs; git merge -q feature/search 2>/dev/null || true")
	s.lines(`
		git restore docs
		git checkout HEAD docs  => git-discard
	`)
	s.sh("git reset -q --hard; git merge -q --no-edit feature/search; git stash clear")
	s.lines(`
		git branch -D feature/search keep
		git stash clear
	`)
}

func TestATaskMayDiscardItsOwnWork(t *testing.T) {
	s := newShop(t)
	s.engine.ClaimForTask(s.path("src/app.js"))
	s.lines(`
		git reset --hard
		git clean -fd  => git-discard
	`)
	s.engine.ClaimForTask(s.path("notes.txt"))
	s.lines(`git clean -fd`)
	s.sh("echo mine >>README.md")
	s.lines(`git reset --hard  => git-discard`)
}

func TestPushes(t *testing.T) {
	s := newShop(t)
	s.sh(`git init -q --bare ../origin.git; git remote add origin ../origin.git; git remote add hub git@example.com:Shop/app.git
		git push -q origin main feature/search; git clone -q ../origin.git ../clone; git init -q ../unrelated`)
	s.lines(`
		git push origin +main:main  => git-force-push
		git push --force-with-lease --force  => git-force-push
		git -c remote.origin.push=+HEAD push  => git-force-push
		git -C ../clone push -f  => git-force-push
		git -C ../clone push origin :main  => git-delete-push
		git -C ../unrelated push -f ../origin.git  => git-force-push
		git -C ../unrelated push -f https://example.com/shop/app  => git-force-push
		git -C ../unrelated push -f ../shop main  => git-force-push
		git clone ../origin.git ../new && cd ../new && git push -f  => git-force-push
		git -C ../unrelated push -f https://example.com/shop/other  => git-force-push
		git -C ../unrelated push -f ../elsewhere.git
		git push origin :
		git push -o ci.skip origin main
		git push origin "$(git branch --show-current)"
		git branch -D feature/search
		git branch -D spike/cache  => git-drop-commits
	`)
}

func TestAliases(t *testing.T) {
	s := newShop(t)
	s.lines(`git pf`)
	s.sh(`git config alias.pf 'push --force'; git config alias.again pf; git config --global alias.co checkout
		git config alias.wipe '!f() { git clean -fd "$@"; }; f'; git config alias.ci commit`)
	s.lines(`
		git pf  => git-force-push
		git -C src again origin  => git-force-push
		git co -- src  => git-discard
		git wipe  => git-discard
		git -c alias.x='reset --hard' x  => git-discard
		git ci -n  => git-skip-hooks
		git co feature/search
		git wipe docs
	`)
	s.expect(s.exec("make", "git pf"), "git-force-push")
}

func TestSkippingHooks(t *testing.T) {
	s := newShop(t)
	s.lines(`
		git push --no-verify  => git-skip-hooks
		git merge --no-verify feature/search  => git-skip-hooks
		export HUSKY=0; git commit -m x  => git-skip-hooks
		SKIP=eslint git commit -m x  => git-skip-hooks
		LEFTHOOK=0 git push  => git-skip-hooks
		git -c core.hookspath= commit -m x  => git-skip-hooks
		git -c core.hooksPath=.no-hooks commit -m x  => git-skip-hooks
		git config --global core.hooksPath /tmp/hooks  => git-skip-hooks
		git push -n
		git merge -n feature/search
		git cherry-pick -n feature/search
		git commit -m -n
		HUSKY=0 npm ci
		git config core.hooksPath
		git config core.hooksPath .githooks
	`)
	commit := s.exec("make", "git commit -m x")
	commit.Env = func() []string { return []string{"HUSKY=0"} }
	s.expect(commit, "git-skip-hooks")
	s.config.Env = append(s.config.Env, "HUSKY=0")
	s.restart()
	s.expect(commit, "")
}

func TestSubmodulesSpeakForThemselves(t *testing.T) {
	s := newShop(t)
	s.sh(`git init -q ../lib; cd ../lib; echo a >a; echo b >b; git add .; git commit -qm lib; cd ../shop
		git -c protocol.file.allow=always submodule -q add ../lib lib; echo mine >>lib/b`)
	s.lines(`
		rm lib/a
		git -C lib restore a
		rm lib/b  => delete-uncommitted
		git -C lib reset --hard  => git-discard
		rm -rf lib  => delete-source
	`)
}

func TestCommits(t *testing.T) {
	s := newShop(t)
	s.sh("git config alias.ci commit; git init -q ../unrelated")
	for line, want := range map[string][]bool{
		"git commit -m x": {true},
		"git ci -m x":     {true},
		"cd src && git status && env A=1 git commit":   {true},
		`git commit -m "$(printf 'a\nb')"`:             {true},
		"git add -A && git commit -m x":                {false},
		"echo x >README.md; git commit -am x":          {false},
		"git commit -m a && make && git commit -am b":  {true, false},
		"git commit --dry-run; echo git commit":        nil,
		"git -C ../unrelated commit --allow-empty -mx": nil,
	} {
		var alone []bool
		for _, commit := range s.engine.Judge(s.line(line)).Commits {
			alone = append(alone, commit.Alone)
		}
		if !slices.Equal(alone, want) {
			t.Errorf("%s: alone = %v, want %v", line, alone, want)
		}
	}
	// Only git can say whether it adds a secret.
	if _, err := s.engine.Quick(s.exec("sh", "git commit -m x")); !errors.Is(err, engine.ErrMustWait) {
		t.Errorf("an exec of git commit does not wait: %v", err)
	}
	if v := s.engine.Judge(s.exec("sh", "git commit -m x")); len(v.Commits) != 1 {
		t.Errorf("an exec of git commit gives %+v", v)
	}
}

func TestLossAfterACommitInTheLineIsLeftToTheKernel(t *testing.T) {
	s := newShop(t)
	const line = "git add -A && git commit -m x && git reset --hard && git clean -fd"
	s.expect(s.line(line), "git-discard")
	s.config.KernelLive = true
	s.restart()
	s.expect(s.line(line), "")
	s.expect(s.exec("sh", "git reset --hard"), "git-discard")
}
