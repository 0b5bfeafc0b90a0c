package engine_test

import "testing"

func TestATestThatIsAccountedForMayGo(t *testing.T) {
	s := newShop(t)
	s.sh(`mkdir -p cart lib; echo 'package cart' >cart/cart.go; printf 'func TestSum(t *testing.T) {\n\tt.Fail()\n}\n' >cart/cart_test.go
		echo x >lib/cart.go; echo x >docs/cart.md; echo 'x = 1' >lib/tax.py; echo 'def test_rate(): assert x' >tests/test_tax.py
		echo '[ "$(./app)" = ok ]' >tests/cli.sh; echo 'npx jest "$@"' >tests/run-tests.sh; git add cart lib docs tests; git commit -qm more`)
	s.lines(`
		git rm cart/cart_test.go cart/cart.go
		rm tests/test_tax.py && rm lib/tax.py
		rm cart/cart_test.go lib/cart.go docs/cart.md  => test-delete
		mv lib/tax.py lib/vat.py; rm tests/test_tax.py  => test-delete
		cat tests/app.test.js >tests/orders.test.js; rm tests/app.test.js
		cp tests/app.test.js docs/app.txt; rm tests/app.test.js  => test-delete
		cp tests/app.test.js dist/app.test.js; rm tests/app.test.js  => test-delete
		sed 's/test(/test.skip(/' tests/app.test.js >tests/b.test.js; rm tests/app.test.js  => test-delete
		rm tests/app.test.js; echo "test('new', () => expect(f()).toBe(2))" >tests/app.test.js
		rm tests/app.test.js; touch tests/app.test.js  => test-empty
		rm tests/run-tests.sh
		rm tests/cli.sh  => test-delete
	`)
	s.expect(s.call(remove, "cart/cart_test.go", "rm cart/cart_test.go"), "test-delete")
	s.expect(s.call(remove, "cart/cart_test.go", "rm cart/cart_test.go cart/cart.go"), "")
	s.sh("rm lib/tax.py")
	s.lines("rm tests/test_tax.py")
}

func TestASkipWithAConditionIsNoSkip(t *testing.T) {
	s := newShop(t)
	for added, rule := range map[string]string{
		"if (process.platform === 'win32') {\n  test.skip(true, 'no links')\n}": "",
		"test.skip(({ browserName }) => browserName !== 'webkit', 'touch')":     "",
		"test.skip(\n  !process.env.KEY,\n  'needs a key')":                     "",
		"const maybe = hasDocker ? describe : describe.skip":                    "",
		"@pytest.mark.xfail(sys.platform == 'win32', reason='links')":           "",
		"test.skip(true, 'flaky')":                                              "test-skip",
		"if (true) test.skip()":                                                 "test-skip",
		"test.skip(\n  'adds if it can', () => {})":                             "test-skip",
		"test.skip(name, async () => {})":                                       "test-skip",
		"if (ci) test.only('adds', () => {})":                                   "test-skip",
		"if (ci) setUp()\ntest.skip('adds', () => {})":                          "test-skip",
		"@pytest.mark.skip(REASON)":                                             "test-skip",
		"@pytest.mark.xfail(reason='later')":                                    "test-skip",
	} {
		if s.expect(s.edit(modify, "tests/app.test.js", "test('orders', () => { expect(f()).toBe(2) })\n"+added+"\n"), rule); t.Failed() {
			t.Fatal(added)
		}
	}
}

func TestPreparingHooksAndEnvFiles(t *testing.T) {
	s := newShop(t)
	s.sh("mkdir -p .husky web; echo 'npm test' >.husky/pre-commit; git add .husky; git commit -qm hook")
	s.lines(`
		mkdir -p .claude/hooks .githooks; chmod 755 .husky/pre-commit; chmod u+x,g+x .husky/*
		chmod 644 .husky/pre-commit  => git-hooks
		chmod a-x .husky/pre-commit  => git-hooks
		chmod +x .husky/pre-commit >.husky/pre-commit  => git-hooks
		chmod 755 .env  => env-file
		git config --unset core.hooksPath
		cat .env.example >web/.env
		echo KEY=1 >web/.env  => env-file
		cp .env .env.production  => env-file
		cp README.md web/.env  => env-file
	`)
	for mode, rule := range map[string]string{"+x": "", "-x": "git-hooks"} {
		chmod := s.call(modify, ".husky/pre-commit", "chmod "+mode+" .husky/pre-commit")
		chmod.ModeOnly = true
		s.expect(chmod, rule)
	}
	s.expect(s.call(create, "web/.env", "cp .env.example web/.env"), "")
	s.expect(s.call(create, "web/.env", "node x.js"), "env-file")
	s.sh("git config core.hooksPath .husky")
	s.lines("git config --unset core.hooksPath  => git-skip-hooks")
}

func TestWhatARepositoryShares(t *testing.T) {
	s := newShop(t, "examples")
	s.sh(`git init -q --bare ../origin.git; git remote add origin ../origin.git; git checkout -q src; git branch develop; git branch done
		git merge -q --squash feature/search; git commit -qm squashed; git push -q origin main develop done feature/search spike/cache
		git stash drop -q`)
	s.lines(`
		git push origin --delete done feature/search
		git push origin --delete done spike/cache  => git-delete-push
		git push origin :develop  => git-delete-push
		git push origin -d main  => git-delete-push
		git stash pop  => git-others-stash
		git stash; npm test; git stash pop  => git-others-stash
		echo x >>README.md; git stash; git stash pop
		git stash pop 1
		cd ~/elsewhere && git stash pop
	`)
}
