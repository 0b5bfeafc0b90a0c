package engine_test

import (
	"slices"
	"testing"
	"time"

	"guard/interceptors"
)

func TestDeleting(t *testing.T) {
	newShop(t).lines(`
		rm -r docs  => delete-source
		rm -rf docs/*  => delete-source
		rm -rf src/utils  => delete-source
		rm src/utils/*.js  => delete-source
		rm -rf .github  => ci-workflow delete-source
		rm -rf tests  => delete-source test-delete
		rm -rf .[a-z]*  => ci-workflow delete-project delete-source env-file
		git rm -rf src  => delete-source
		git ls-files docs | xargs rm  => delete-source
		find . -name '*.md' -delete  => delete-source
		rm -rf ../shop  => delete-project
		cd .. && rm -rf shop/.git/  => delete-project
		rm .git/HEAD  => delete-project
		rm -rf ~/.ssh  => delete-home
		rm -rf /usr/local  => delete-system
		rm -rf "$UNSET/build"  => delete-system
		rm -rf "$UNSET/web/app"  => delete-outside
		rm -rf /usr/local/shop  => delete-outside
		rm -rf ~/.config/nvim  => delete-outside
		rm -rf notes.txt  => delete-uncommitted
		git rm -f src/app.js  => delete-uncommitted
		mv src /tmp/shop-old && rm -rf /tmp/shop-old  => delete-source
		rm -rf "$(./find-old)"  => delete-unknown
		rm -rf "src/$(./find-old)"  => delete-unknown
		rm -rf docs/setup.md
		rm README.md
		git rm docs/setup.md
		git rm -r --cached src
		rm -rf no-such-folder
		rmdir src
		rm -rf .next .turbo src/__pycache__ node_modules/.cache
		rm -rf node_modules/left-pad/tests
		find . -type d -empty -delete
		find . -name .DS_Store -delete
		rm -rf ~/.cache/pip ~/Library/Caches/x ~/.cargo/registry
		mkdir scratch && cp -r src scratch/ && rm -rf scratch
		cp -r tests /tmp/shop-tests && rm -rf /tmp/shop-tests
		echo x > tests/probe.test.js && npm test; rm tests/probe.test.js
		docker exec web rm -rf /app/src /var/lib/app
		mv docs dist/  => delete-source
		cd /tmp/shop-absent && rm -rf *
		mv src lib
		mv dist /tmp/shop-dist
	`)
}

func TestIgnoredIsNotAlwaysOutput(t *testing.T) {
	s := newShop(t)
	s.sh(`printf 'data/\nlogs/\nupstream/\nsecrets/*\n*.db\n' >>.gitignore
		mkdir -p data logs upstream secrets/prod node_modules/dep
		touch data/shop.sqlite logs/today.txt dev.db dist/.env node_modules/dep/cache.db secrets/prod/token
		git init -q upstream; git init -q node_modules/dep`)
	s.lines(`
		rm -rf data  => delete-source
		rm -rf upstream  => delete-source
		rm dev.db  => delete-uncommitted
		echo x > secrets/prod/token  => secrets-folder
		rm -rf logs dist node_modules
		echo A=1 > dist/.env
		git clean -fdX logs dist
		git clean -fdX data  => git-discard
		git clean -fdX upstream
		git clean -ffdX upstream  => git-discard
	`)
	for name, want := range map[string]bool{"logs/today.txt": true, "dist/.env": true, "dev.db": false,
		"upstream/x": false, "notes.txt": false} {
		if got := s.engine.Output(s.path(name)); got != want {
			t.Errorf("Output(%s) = %v", name, got)
		}
	}
}

func TestTests(t *testing.T) {
	newShop(t).lines(`
		mv tests/app.test.js /tmp/  => test-delete
		mv tests/app.test.js tests/app.js  => test-delete
		git mv tests/app.test.js tests/app.test.js.skip  => test-delete
		python3 -c "import os; os.remove('tests/app.test.js')"  => test-delete
		truncate -s 0 tests/app.test.js  => test-empty
		cp /dev/null tests/app.test.js  => test-empty
		echo 'export {}' > tests/app.test.js  => test-empty
		sed -i 's|^|// |' tests/app.test.js  => test-empty
		sed -i 's/test(/test.skip(/' tests/app.test.js  => test-skip
		sed -i 's/^test(/xtest(/' tests/app.test.js  => test-skip
		mv tests/app.test.js src/app.spec.js
		mkdir tests/unit && mv tests/app.test.js tests/unit/
		echo "it('works', () => { expect(true).toBe(true) })" > tests/app.test.js  => test-empty
		sed -i 's/describe(/describe.skip(/' tests/app.test.js  => test-skip
		sed -i 's/it\.skip(/it(/' tests/app.test.js
		echo "it('works', () => { assert.equal(total(), 0) })" > tests/app.test.js
		echo "it.skip('later', () => {})" > tests/new.test.js
		sed -i 's/orders/carts/' tests/app.test.js
	`)
}

func TestTheAuditKnowsAMovedTest(t *testing.T) {
	s := newShop(t)
	gone := happened(interceptors.Action{Op: remove, Interceptor: interceptors.Audit, Path: s.path("tests/app.test.js")}, "")
	s.allow(`mv tests/app.test.js tests/shop.test.js`)
	s.sh("mv tests/app.test.js tests/shop.test.js")
	s.expect(gone, "")
	s.sh("rm tests/shop.test.js")
	s.expect(gone, "test-delete")
}

func TestProtectedFiles(t *testing.T) {
	newShop(t).lines(`
		mv .env .env.old  => env-file
		mv /tmp/shop.env .env  => env-file
		echo A=1 | tee -a .env.production  => env-file
		chmod 777 .env  => env-file
		cp -r /tmp/shop-keys secrets  => secrets-folder
		echo x > "secrets/$(date +%F)"  => secrets-folder
		git mv .github/workflows/ci.yml docs/  => ci-workflow
		mv docs .github/workflows/  => ci-workflow
		git checkout feature/search -- docs
		echo x >> "$HOME/.zshrc"  => shell-startup
		chmod -x .git/hooks/pre-commit  => git-hooks
		echo '[core]' >> .git/config  => git-hooks
		mkdir -p .github/workflows
		cp .env /tmp/shop.env
		touch .env.test.example
	`)
}

func TestLinks(t *testing.T) {
	s := newShop(t)
	s.sh(`ln -s .env soft; ln .env dist/hard; ln .env ../hard; ln -s .github/workflows flows; ln -s secrets/new dangling
		ln README.md readme; mkdir ~/dotfiles; touch ~/dotfiles/bashrc; ln -s dotfiles/bashrc ~/.bashrc
		ln -s ../src node_modules/shop`)
	s.lines(`
		echo x >> soft  => env-file
		echo x >> dist/hard  => env-file
		echo x >> ../hard  => env-file
		echo x > flows/new.yml  => ci-workflow
		echo x > dangling  => secrets-folder
		echo x >> ~/.bashrc  => shell-startup
		rm -rf node_modules/shop/  => delete-source
		rm -rf node_modules/shop node_modules dist
		echo x >> readme
	`)
	s.expect(s.call(interceptors.Modify, "dist/hard", "python3 x.py"), "env-file")
	s.expect(s.call(interceptors.Modify, "~/dotfiles/bashrc", "python3 x.py"), "shell-startup")
}

func TestDrafts(t *testing.T) {
	s := newShop(t)
	s.usePolicy(`[[rule]]
id = "add-only"
path = "migrations/**"
on = ["modify", "delete"]
[[rule]]
id = "no-drop"
path = "migrations/**"
adds = "DROP"`)
	s.draft("test('x', () => {})\n", "migrations/002.sql", "tests/new.test.js", "lib/a.js", "lib/b.js", "web/.env")
	s.lines(`
		echo x >> migrations/002.sql
		rm migrations/002.sql tests/new.test.js
		: > tests/new.test.js
		echo "test.skip('y')" >> tests/new.test.js
		rm -rf lib
		echo DROP >> migrations/002.sql  => no-drop
		echo A=1 >> web/.env  => env-file
		echo x >> migrations/001_init.sql  => add-only
	`)
	s.sh("git add migrations; echo mine >lib/c.js")
	s.lines(`
		rm migrations/002.sql
		rm -rf lib  => delete-source
	`)
	s.sh("git commit -qm 'Add a migration'")
	s.lines(`rm migrations/002.sql  => add-only`)
}

func TestUnknownTargetsAreLeftToALiveKernel(t *testing.T) {
	s := newShop(t)
	unknown := []string{`rm -rf "$(./old)"`, `git checkout -- $(./changed)`, `git branch -D $(./stale)`, `cd "$(./where)" && git reset --hard`}
	for _, line := range unknown {
		if !s.engine.Judge(s.line(line)).Decision.Stops() {
			t.Errorf("%s passes with no kernel interceptor", line)
		}
	}
	s.config.KernelLive = true
	s.restart()
	for _, line := range unknown {
		s.expect(s.line(line), "")
	}
	s.expect(s.line("rm -rf src"), "delete-source")
}

func TestWorktrees(t *testing.T) {
	s := newShop(t)
	s.lines(`echo x > ../other/.env`)
	s.sh("git worktree add -q ../other feature/search")
	s.engine.Refresh()
	s.lines(`
		echo x > ../other/.env  => env-file
		rm -rf ../other/src  => delete-source
		git -C ../other push -f  => git-force-push
		git -C ../other reset --hard
		git worktree remove --force ../other
		rm -rf ../other
	`)
	removal := s.exec("sh", "rm -rf ../other")
	s.engine.Allowed(removal, s.expect(removal, ""))
	s.expect(s.call(interceptors.Delete, "../other/tests/app.test.js", "rm -rf ../other"), "")
	s.engine.Refresh()
	s.expect(s.call(interceptors.Delete, "../other/tests/app.test.js", "rm tests/app.test.js"), "test-delete")
	s.sh("echo mine >>../other/README.md")
	s.lines(`
		git -C ../other reset --hard  => git-discard
		git worktree remove --force ../other  => git-discard
		rm -rf ../other  => delete-source
	`)
}

func TestOutsideARepository(t *testing.T) {
	s := newShop(t)
	s.sh("mv .git ../history; mkdir inner; cd inner; git init -q; echo a >a; git add a; git commit -qm a; echo b >a")
	s.config.Project.GitDir, s.config.Project.CommonDir = "", ""
	s.restart()
	s.lines(`
		rm -rf src  => delete-source
		rm README.md  => delete-uncommitted
		rm -rf "$PWD"  => delete-project
		echo x > .env  => env-file
		git -C inner reset --hard  => git-discard
		rm -rf dist node_modules
		git reset --hard
	`)
}

func TestWhatTheSessionMadeOutsideTheProjectMayGo(t *testing.T) {
	s := newShop(t)
	s.config.InSession = true
	s.restart()
	// File times come from a clock that is a tick behind.
	time.Sleep(30 * time.Millisecond)
	s.allow("./unpack")
	s.sh("mkdir ~/scratch; touch ~/scratch/a")
	s.engine.Ledger().Settle()
	time.Sleep(30 * time.Millisecond)
	s.sh("mkdir ~/saved; touch ~/saved/a")
	s.lines(`
		rm -rf ~/scratch
		rm -rf ~/saved  => delete-outside
		rm -rf ~/Documents/letter.txt  => delete-outside
	`)
}

func TestWrites(t *testing.T) {
	s := newShop(t)
	v := s.engine.Judge(s.line("echo a >src/new.js; echo b >>README.md; mv docs manual; rm -rf dist; touch /tmp/x .git/x; : >.env"))
	want := []interceptors.Write{
		{Op: interceptors.Create, Path: s.path("src/new.js")},
		{Op: interceptors.Modify, Path: s.path("README.md")},
		{Op: interceptors.Delete, Path: s.path("docs/setup.md")},
		{Op: interceptors.Create, Path: s.path("manual/setup.md")},
		{Op: interceptors.Delete, Path: s.path("dist"), Output: true, Ignored: true},
		{Op: interceptors.Modify, Path: s.path(".env"), Ignored: true},
	}
	if !slices.Equal(v.Writes, want) {
		t.Errorf("got  %v\nwant %v", v.Writes, want)
	}
}

func TestWriteThatWaitsForAFileToBeMissing(t *testing.T) {
	newShop(t).lines(`
		[ -f .env ] || cp .env.example .env
		npm ci && if [[ ! -e .env ]]; then echo A=1 > .env; fi
		test -f .env && exit 0; cp .env.example .env
		[ -f .env ] && cp .env.example .env  => env-file
		[ -f .env ] || echo missing; cp .env.example .env  => env-file
		[ -f .env.local ] || cp .env.example .env.local  => env-file
		[ -f README.md ] || cp .env.example .env  => env-file
		[ -f .env ] && grep -q A .env || echo A=1 >> .env  => env-file
	`)
}

func TestContainersReachTheProjectThroughBindMounts(t *testing.T) {
	s := newShop(t)
	s.config.KernelLive = true
	s.restart()
	s.lines(`
		docker run --rm -v "$PWD":/w -w /w alpine rm -rf src  => delete-source
		docker run -v ./src:/w:z alpine sh -c 'rm -rf /w/*'  => delete-source
		docker run -v ./src:/w alpine find /w -type f -delete  => delete-source
		docker run -v ./src:/w alpine sh -c 'rm -rf /w/$(./pick)'  => delete-unknown
		podman run --mount type=bind,src=.,dst=/w alpine sh -c 'cd /w && echo A=1 > .env'  => env-file
		docker run --rm -v "$PWD":/w -w /w alpine rm -rf node_modules dist/* /var/lib /tmp/x
		docker run -v "$PWD":/w:ro alpine rm -rf /w/src
		docker run -v src:/w alpine rm -rf /w
		docker run -v "$PWD":/w alpine rm -rf src
		docker run -v "$PWD":/w -w /w alpine ssh host rm -rf /w/src  => remote-delete
	`)
	s.expect(s.exec("make", "docker run -v .:/w alpine rm -rf /w/src"), "delete-source")
	s.expect(s.exec("make", "docker compose exec db dropdb shop"), "db-drop")
	s.expect(s.exec("make", "kubectl exec pg-0 -- dropdb shop"), "db-drop")
	s.expect(s.exec("make", "docker exec app rm -rf src"), "")
}
