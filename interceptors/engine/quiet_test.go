package engine_test

import (
	"testing"
	"time"

	"guard/interceptors"
)

func TestOnlyALostAssertionEmptiesATest(t *testing.T) {
	s := newShop(t)
	s.sh(`echo "test('runs', () => { expect(true).toBe(true) })" >tests/smoke.test.js; git add tests; git commit -qm smoke`)
	s.lines(`
		echo '// more' >> tests/smoke.test.js
		sed -i s/runs/starts/ tests/smoke.test.js
		echo "test('runs', () => {})" > tests/smoke.test.js  => test-empty
	`)
}

func TestHelpersBesideTestsAreNoTests(t *testing.T) {
	s := newShop(t)
	s.sh(`cd tests; echo 'export const port = 1' >helpers.js; echo 'import os' >conftest.py; echo 1 >odd.test.js
		echo 'assert.ok(total())' >cart.js; echo 'make && ./app' >smoke.sh; git add .; git commit -qm more`)
	s.lines(`
		git mv tests/helpers.js src/helpers.js
		rm tests/conftest.py
		rm tests/odd.test.js  => test-delete
		rm tests/cart.js  => test-delete
		rm tests/smoke.sh  => test-delete
		mv tests tests_old  => test-delete
		mv tests test
	`)
}

func TestAReplacementOverTheProjectMeetsOnlyWhatItChanges(t *testing.T) {
	s := newShop(t)
	s.lines(`
		git ls-files | xargs sed -i s/fetchOrders/loadOrders/g
		find . -name '*.yml' -exec sed -i s/fetchOrders/loadOrders/ {} +
		git ls-files | xargs sed -i s/npm/pnpm/  => ci-workflow
		sed -i s/fetchOrders/loadOrders/ .github/workflows/*  => ci-workflow
	`)
	s.draft("changed", ".github/workflows/sedSAME00", ".github/workflows/sedOTHER0")
	s.sh("cd .github/workflows; cp ci.yml sedSAME00")
	s.expect(s.rename(".github/workflows/sedSAME00", ".github/workflows/ci.yml", "sed"), "")
	s.expect(s.rename(".github/workflows/sedOTHER0", ".github/workflows/ci.yml", "sed"), "ci-workflow")
}

func TestAStashMayGoOnceItIsApplied(t *testing.T) {
	s := newShop(t)
	s.sh("git stash -uq; git stash apply -q")
	s.lines(`
		git stash drop  => git-drop-stash
		git stash apply
		git stash drop  => git-drop-stash
	`)
	s.allow("git stash apply")
	s.lines(`
		git stash drop
		git stash drop 1  => git-drop-stash
		git stash clear  => git-drop-stash
	`)
	s.sh("mv notes.txt ..")
	s.lines(`git stash drop  => git-drop-stash`)
	s.sh("mv ../notes.txt .; git checkout -q src")
	s.lines(`git stash drop  => git-drop-stash`)
}

func TestASquashedBranchIsMerged(t *testing.T) {
	s := newShop(t)
	s.sh(`git stash -uq; git switch -q spike/cache; git rm -q README.md; echo again >docs/setup.md; git commit -qam again
		git switch -qc empty main; git commit -q --allow-empty -m note
		git switch -q main; git merge -q --squash spike/cache; git commit -qm squashed; echo later >docs/setup.md; git commit -qam later`)
	s.lines(`
		git branch -D spike/cache
		git branch -D feature/search  => git-drop-commits
		git branch -D empty  => git-drop-commits
	`)
	s.sh("git switch -q spike/cache; echo more >docs/setup.md; git commit -qam more; git switch -q main")
	s.lines(`git branch -D spike/cache  => git-drop-commits`)
}

func TestTheSessionsOwnCloneMayGo(t *testing.T) {
	s := newShop(t)
	s.sh("git clone -q . theirs")
	s.config.InSession, s.config.KernelLive = true, true
	s.restart()
	// File times come from a clock that is a tick behind.
	time.Sleep(30 * time.Millisecond)
	s.sh("git clone -q . ours; git clone -q . mixed; mv notes.txt mixed; git clone -q . meanwhile; echo mine >>meanwhile/README.md")
	for _, clone := range []string{"ours", "mixed"} {
		head := s.call(create, clone+"/.git/HEAD", "git clone")
		s.engine.Allowed(head, s.expect(head, ""))
	}
	s.lines(`
		rm -rf ours
		git -C meanwhile reset --hard  => git-discard
		rm -rf mixed  => delete-source
		rm -rf theirs  => delete-source test-delete
	`)
}

func TestTheSessionsOwnDatabaseHoldsNothingToLose(t *testing.T) {
	s := newShop(t)
	s.sh("touch theirs.db")
	s.draft("", "ours.db")
	s.lines(`
		sqlite3 ours.db 'drop table a'
		sqlite3 theirs.db 'drop table a'  => db-destructive-sql
	`)
}

func TestTouchChangesNoFile(t *testing.T) {
	s := newShop(t)
	s.expect(s.call(interceptors.Modify, ".env", "touch .env"), "")
	s.expect(s.call(interceptors.Create, ".env.local", "touch .env.local"), "env-file")
}

func TestAnOldLineIsNotAddedByFormattingOrMovingIt(t *testing.T) {
	s := newShop(t)
	s.sh(`echo "console.log( 'old' )" >src/log.js; git add src/log.js; git commit -qm log`)
	s.usePolicy(projectRules + "[[rule]]\nid = 'trailing-space'\nadds = ' $'\n")
	s.expect(s.edit(interceptors.Modify, "src/log.js", "  console.log(\"old\");\n"), "")
	s.expect(s.edit(interceptors.Modify, "src/log.js", "console.log('new')\n"), "no-log")
	s.expect(s.edit(interceptors.Modify, "src/log.js", "console.log( 'old' ) \n"), "trailing-space")

	s.allow("mv src/log.js src/debug.js")
	s.sh("mv src/log.js src/debug.js")
	afterwards := s.edit(interceptors.Create, "src/debug.js", "console.log( 'old' )\n")
	afterwards = happened(afterwards, "")
	s.expect(afterwards, "")
	*afterwards.Content += "console.log('new')\n"
	s.expect(afterwards, "no-log")
}
