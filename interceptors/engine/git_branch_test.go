package engine_test

import "testing"

func TestBranchIsTheOneThatWouldChange(t *testing.T) {
	s := newShop(t)
	s.sh("git checkout -q -B main; git branch -f topic")
	s.usePolicy(`[builtin]
git-force-push = "off"
[[rule]]
id = "trunk"
command = ["git push", "git commit", "git merge", "git rebase", "git branch", "npm pack"]
branch = ["main", "release/*"]`)
	s.lines(`
		git push  => trunk
		git push -u origin HEAD  => trunk
		git push origin "$(git branch --show-current)"  => trunk
		git push origin "$(choose)"  => trunk
		git commit -m a  => trunk
		git merge topic  => trunk
		npm pack  => trunk
		git branch -m old  => trunk
		git switch topic && git checkout - && git commit -m a  => trunk
		git checkout -- package.json; git commit -m a  => trunk
		git push --dry-run; git push --tags; git push origin topic main:other tag main; git merge --abort
		git checkout -b new && git commit -m a && git push -u origin HEAD
		git checkout -b new && git push -u origin "$(git branch --show-current)"
		git checkout -b new && git push origin $(git rev-parse --abbrev-ref HEAD)
		git worktree add -b new ../new && cd ../new && git commit -m a
		git rebase main topic; git branch; git branch new main
		git init /tmp/guard-no-such-fixture && cd /tmp/guard-no-such-fixture && git commit -m a`)
	s.expect(s.exec("make", "git push"), "trunk")
	s.expect(s.exec("make", "npm pack"), "trunk")

	s.sh("git checkout -q topic")
	s.lines(`
		git push; git commit -m a; git merge main; git rebase main; npm pack
		git push origin HEAD:main  => trunk
		git push origin +topic:refs/heads/release/1/2  => trunk
		git push --all  => trunk
		git push --mirror  => trunk
		git push origin 'refs/heads/*:refs/heads/*'  => trunk
		git push origin 'refs/heads/*:refs/heads/backup/*' HEAD:refs/for/main
		git checkout main && git merge topic  => trunk
		git checkout - && git push  => trunk
		git -c push.default=matching push  => trunk
		git -c remote.origin.push=HEAD:main push  => trunk
		git -c push.default=upstream -c branch.topic.merge=refs/heads/main push  => trunk`)
}
