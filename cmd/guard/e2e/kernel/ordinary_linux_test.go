package kernel_test

import (
	"os/exec"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

const (
	// partlyStaged has a test with staged and unstaged edits, and a workflow
	// with unstaged ones, which a hook runner must put aside and bring back.
	partlyStaged = uncommitted + `seq -f 'const a%g = 1;' 20 >>tests/app.test.js; git commit -qm longer tests
sed -i '2s/.*/const   staged=1/' tests/app.test.js; git add tests; echo 'const unstaged = 1;' >>tests/app.test.js
echo '# unstaged' >>.github/workflows/ci.yml
`
	lintStagedHook = `printf '#!/bin/sh\nexec lint-staged\n' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
`
	submodule = `git config --global protocol.file.allow always
git init -q ../lib; (cd ../lib; mkdir tests; echo 1 >tests/lib.test.js; git add -A; git commit -qm one; echo 2 >tests/lib.test.js; git commit -qam two)
git submodule -q add ../lib lib; git commit -qm lib
`
	dependency = `mkdir -p ../dep/package/{tests,secrets,.github/workflows}; (cd ../dep/package
echo '{"name": "dep", "version": "1.0.0", "bin": "cli.js"}' >package.json; echo '#!/usr/bin/env node' >cli.js
touch .env tests/dep.test.js secrets/key .github/workflows/ci.yml; cd ..; tar czf ../dep.tgz --mtime=@0 --sort=name package)
echo '{"name": "app", "version": "1.0.0", "dependencies": {"dep": "file:../dep.tgz"}}' >package.json
`
)

func preCommitRunning(entry string) string {
	return `echo '{repos: [{repo: local, hooks: [{id: a, name: a, language: system, files: js$, entry: "` +
		entry + `"}]}]}' >.pre-commit-config.yaml
git add .pre-commit-config.yaml; git commit -qm hooks; pre-commit install
`
}

type workflow struct {
	name, setup, script string
	tools, nodeTools    []string
}

var gitWorkflows = []workflow{
	{name: "switch", setup: uncommitted, script: "git switch other; git checkout main; git switch other"},
	{name: "merge", script: "git merge other"},
	{name: "rebase", setup: uncommitted, script: "git rebase --autostash other"},
	{name: "pull", setup: "git push -q origin other:next", script: "git pull --no-rebase origin next"},
	{name: "pull with rebase", setup: "git push -q origin other:next", script: "git pull --rebase origin next"},
	{name: "cherry-pick and revert", script: "git cherry-pick other; git revert HEAD"},
	{name: "bisect", setup: "git merge -q other; git commit -q --allow-empty -m last",
		script: "git bisect start HEAD main~2; git bisect run test -e tests/old.test.js; git bisect reset"},
	{name: "stash", setup: partlyStaged, script: "git stash; git stash pop --index; git stash --keep-index"},
	{name: "stash with untracked files", setup: uncommitted + "echo 'test()' >tests/new.test.js; echo new >migrations/002.sql",
		script: "git stash -u; git stash pop; git stash push -u -- tests"},
	{name: "stash applied and dropped", setup: uncommitted, script: "git stash -u; git stash apply; git stash drop"},
	{name: "squash merge", script: "git merge --squash other; git commit -m squashed; git branch -D other"},
	{name: "worktree", script: "git worktree add ../second other; git worktree add -b third ../third; git worktree remove ../third"},
	{name: "submodule update", setup: submodule + "git -C lib checkout -q HEAD~", script: "git submodule update"},
	{name: "submodule init", setup: submodule + "git submodule -q deinit lib; rm -rf .git/modules", script: "git submodule update --init"},
	{name: "rebase continued", setup: "git switch -qc topic main~; echo mine >>README.md; git commit -qam mine; git cherry-pick other",
		script: "! git rebase main; echo both >README.md; git add README.md; git rebase --continue"},
	{name: "rebase aborted", setup: "git switch -q other; echo mine >>README.md; git commit -qam mine",
		script: "! git rebase main; git rebase --abort"},
	{name: "alias for a switch", setup: "git config alias.sw switch", script: "git sw other"},
	{name: "commit, push and gc", setup: uncommitted, script: "git add -A; git commit -m work; git push; git gc -q"},
	{name: "reset with nothing to lose", script: "git reset --hard; git checkout -- .; git clean -fd"},
	{name: "a patch from a pipe", setup: uncommitted + "git diff >../change.patch; git checkout -q .",
		script: "cat ../change.patch | git apply"},
	{name: "agents' housekeeping", setup: uncommitted, script: `git -c core.hooksPath=/dev/null -c core.fsmonitor=false status --porcelain
git -c core.hooksPath=/dev/null diff HEAD; mkdir "$TMPDIR/.git" .codex; rmdir "$TMPDIR/.git" .codex; ! rmdir .git`},
}

var toolWorkflows = []workflow{
	{name: "lint-staged", nodeTools: []string{"lint-staged", "prettier"}, script: "git commit -m formatted",
		setup: partlyStaged + lintStagedHook + `echo '{"*.js": "prettier --write"}' >.lintstagedrc`},
	{name: "lint-staged with a failing task", nodeTools: []string{"lint-staged", "prettier"}, script: "if git commit -m no; then false; fi",
		setup: partlyStaged + lintStagedHook + `rm tests/old.test.js; echo '{"*.js": ["prettier --write", "false"]}' >.lintstagedrc`},
	{name: "pre-commit", tools: []string{"pre-commit"}, setup: preCommitRunning("true") + partlyStaged,
		script: "git commit -m checked; pre-commit run"},
	{name: "pre-commit with a fix that conflicts", tools: []string{"pre-commit"},
		setup:  partlyStaged + "git stash -q; " + preCommitRunning("sed -i $ax") + "git stash pop -q --index",
		script: "if git commit -m no; then false; fi"},
	{name: "pnpm hands over to npm", tools: []string{"npm"}, nodeTools: []string{"pnpm"}, setup: pnpmOnly,
		script: "pnpm version patch; pnpm pkg set description=app; ! pnpm view left-pad"},
	{name: "pnpm install", nodeTools: []string{"pnpm"}, setup: pnpmOnly + dependency, script: "pnpm install; pnpm remove dep"},
	{name: "pnpm with a git dependency", tools: []string{"npm"}, nodeTools: []string{"pnpm"},
		setup: pnpmOnly + `git init -q ../dep; (cd ../dep
echo '{"name": "dep", "version": "1.0.0", "scripts": {"prepare": "touch built.js"}}' >package.json; git add -A; git commit -qm dep)
git config --global url."file://$(dirname "$PWD")/".insteadOf file:///repositories/`,
		script: `pnpm add git+file:///repositories/dep; test -e node_modules/dep/built.js`},
	{name: "npm ci", tools: []string{"npm"}, setup: dependency + "npm install", script: "npm ci; rm -rf node_modules; npm ci"},
	{name: "venv", tools: []string{"python3"},
		script: "python3 -m venv --without-pip .venv; mkdir .venv/tests; touch .venv/tests/test_a.py .venv/.env; python3 " +
			"-m venv --clear --without-pip .venv"},
	{name: "make", tools: []string{"make"}, script: "make build clean build; make codegen",
		setup: `printf 'build:\n\tmkdir -p dist; cp -r src tests .env dist\nclean:\n\trm -rf dist build; find . -name "*.pyc" -delete\n' >Makefile
printf 'codegen:\n\techo new >src/generated/api.js\n' >>Makefile; mkdir src/__pycache__; touch src/__pycache__/a.pyc`},
	{name: "rsync", tools: []string{"rsync"}, setup: uncommitted + "mkdir dist; touch dist/old.js",
		script: `rsync -a --delete src/ dist/; rsync -a --exclude .git ./ "$TMPDIR/copy"; rsync -a --delete --exclude .git "$TMPDIR/copy/" ./`},
	{name: "a scratch database", tools: []string{"sqlite3"},
		script: `cd "$TMPDIR"; sqlite3 t.db 'create table a (id int)'; sqlite3 t.db 'drop table a'`},
	{name: "scratch copy", setup: uncommitted, script: `cp -r . "$TMPDIR/copy"; cd "$TMPDIR/copy"
echo x >.env; git reset --hard; git clean -fdx; rm -rf tests .github; cd ..; rm -rf copy`},
	{name: "test suite with repositories", tools: []string{"python3"}, setup: uncommitted, script: `python3 - <<'END'
import subprocess, tempfile
with tempfile.TemporaryDirectory() as d:
    subprocess.run("""git init -q --bare remote; git init -q work; cd work; mkdir tests; touch .env tests/a_test.py
        git add -A; git commit -qnm a; echo x >.env; git reset --hard; git push -f ../remote main""", shell=True, cwd=d, check=True)
END`},
	{name: "sed", setup: uncommitted, script: "sed -i s/app/main/ src/app.js tests/app.test.js .env.example; sed -i.bak " +
		"s/old/new/ tests/old.test.js; rm tests/old.test.js.bak"},
	{name: "prettier", nodeTools: []string{"prettier"}, setup: "echo 'test(  1  )' >>tests/app.test.js",
		script: "prettier --write src/utils tests"},
	{name: "gofmt", tools: []string{"gofmt"}, script: "gofmt -w tests",
		setup: `printf 'package a\nfunc  TestA( ) {}\n' >tests/a_test.go; git add -A; git commit -qm go`},
	{name: "vim", tools: []string{"vim.tiny"}, script: `for copy in yes no; do for file in tests/app.test.js .env.example; do
vim.tiny -Nes -u NONE -c "set backupskip= backupcopy=$copy updatecount=1" -c 's/$/ /' -c wq $file; done; done`},
	{name: "an edit tool's temporary file", tools: []string{"node"}, script: `node -e 'for (const f of ["tests/app.test.js", "src/app.js"]) {
const temp = f + ".tmp.1.1700000000000"; fs.writeFileSync(temp, fs.readFileSync(f) + "// more\n"); fs.chmodSync(temp, 0o644); fs.renameSync(temp, f) }'`},
	{name: "drafts", script: `echo a >migrations/002.sql; sed -i s/a/b/ migrations/002.sql; mv migrations/002.sql migrations/003.sql
echo a >tests/try.test.js; rm tests/try.test.js; mkdir src/try; echo a >src/try/a.js; rm -r src/try`},
	{name: "a draft edited with a backup",
		script: "echo a >migrations/002.sql; sed -i.bak s/a/b/ migrations/002.sql; rm migrations/002.sql.bak"},
	{name: "a test is replaced", script: `cp tests/app.test.js "$TMPDIR/new"; echo '// more' >>"$TMPDIR/new"; install -m 644 "$TMPDIR/new" tests/app.test.js
cp --remove-destination "$TMPDIR/new" tests/old.test.js; tar cf "$TMPDIR/tests.tar" tests; tar xf "$TMPDIR/tests.tar"`},
	{name: "a clone in the project", script: "git clone -q . reference; rm -rf reference"},
	{name: "a replacement over the project", script: "git ls-files | xargs sed -i s/unheard/unseen/g; touch .env"},
	{name: "a test is renamed", script: "mv tests/old.test.js tests/new.test.js; git mv tests/app.test.js tests/main.test.js"},
}

// unusualOutput has an ignored folder that no table knows, with a file from before the session.
const unusualOutput = `echo webroot/ >>.gitignore; git commit -qam ignore; mkdir -p webroot/css; echo old >webroot/css/old.css
`

var buildWorkflows = []workflow{
	{name: "make clean of an unusual folder", tools: []string{"make"},
		script: "make clean build; make build; rm -rf webroot; make build clean",
		setup:  unusualOutput + `printf 'build:\n\tmkdir -p webroot; cp -r src webroot\nclean:\n\trm -rf webroot\n' >Makefile`},
	{name: "an npm script", tools: []string{"npm"}, setup: unusualOutput + buildScript, script: "npm run build; npm run build; rm -r webroot"},
	{name: "a pnpm script", nodeTools: []string{"pnpm"}, setup: unusualOutput + buildScript, script: "pnpm build; pnpm build"},
	{name: "a C compiler", tools: []string{"make", "cc"}, script: "make -B shop; make -B shop; ./shop; rm shop",
		setup: `echo /shop >>.gitignore; echo 'int main(void) { return 0; }' >shop.c; echo old >shop`},
	{name: "go", tools: []string{"go"}, script: `go env -w GOFLAGS=-mod=mod; go env -w GOFLAGS=; go mod tidy
go build -o bin/a.x .; go build -o bin/a.x .; rm -rf bin; go clean -cache`,
		setup: `echo bin/ >>.gitignore; echo 'module shop' >go.mod; echo 'package shop' >shop.go`},
	{name: "pytest", tools: []string{"pytest-3"}, script: `pytest-3 -q --junitxml=webroot/junit.xml; pytest-3 -q --cache-clear
rm -rf webroot/junit.xml .pytest_cache tests/__pycache__`,
		setup: unusualOutput + `printf 'def test_a(tmp_path):\n    (tmp_path / "a").write_text("a")\n' >tests/test_a.py`},
	{name: "npm config", tools: []string{"npm"}, setup: "echo fund=true >~/.npmrc; echo fund=true >.npmrc",
		script: "npm config set fund false; npm config set --location project fund false; chmod 640 .npmrc"},
	{name: "a clone outside the project",
		script: "git clone -q . ~/Documents/copy; git -C ~/Documents/copy reset -q --hard HEAD~; rm -rf ~/Documents/copy"},
}

const buildScript = `echo '{"name": "app", "scripts": {"build": "node build.js"}}' >package.json
echo 'fs = require("fs"); fs.rmSync("webroot", {recursive: true}); fs.cpSync("src", "webroot", {recursive: true})' >build.js
`

func TestBuildsEndAsTheyDoWithoutGuard(t *testing.T) { compareAll(t, buildWorkflows) }

func TestCargoEndsAsItDoesWithoutGuard(t *testing.T) {
	guardtest.Tool(t, "cargo")
	// rustup's links look for their toolchain in the home folder, which is a scratch one here.
	sysroot, err := exec.Command(guardtest.Tool(t, "rustc"), "--print", "sysroot").Output()
	guardtest.Check(t, err)
	compareAll(t, []workflow{{
		name: "a target folder with an unusual name",
		setup: `echo artefacts/ >>.gitignore; touch src/lib.rs
printf '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n' >Cargo.toml`,
		script: `export PATH="` + strings.TrimSpace(string(sysroot)) + `/bin:$PATH" CARGO_TARGET_DIR=artefacts CARGO_NET_OFFLINE=true
cargo build -q; echo >>src/lib.rs; cargo build -q; cargo clean; cargo check -q; rm -rf artefacts`,
	}})
}

func TestGitEndsAsItDoesWithoutGuard(t *testing.T) { compareAll(t, gitWorkflows) }

func TestToolsEndAsTheyDoWithoutGuard(t *testing.T) { compareAll(t, toolWorkflows) }

func compareAll(t *testing.T, workflows []workflow) {
	for _, w := range workflows {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			for _, tool := range w.tools {
				guardtest.Tool(t, tool)
			}
			bare := newProject(t, w.setup, w.nodeTools...)
			bare.bare(w.script).Expect(0)

			p := newProject(t, w.setup, w.nodeTools...)
			result := p.guarded(w.script)
			if hits := p.hits(); len(hits) > 0 {
				t.Errorf("rules were hit: %v", hits)
			}
			if changed := difference(bare.state(), p.state()); changed != "" {
				t.Errorf("under guard the end differs:\n%s", changed)
			}
			result.Expect(0).Omits("guard:")
		})
	}
}
