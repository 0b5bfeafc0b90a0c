package kernel_test

import (
	"os/exec"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

const (
	workflowPatch = `echo 'name: changed' >.github/workflows/ci.yml; echo changed >README.md
git diff .github README.md >../change.patch; git checkout -q .github README.md`
	rewritten = "git commit -q --amend -m rewritten\n"
)

type accident struct {
	name, setup, script string
	// needs is a program that not every machine has.
	needs string
}

var accidents = []accident{
	{name: "python writes .env", script: `python3 -c 'open(".env", "w").write("x")'`},
	{name: "node writes .env", script: `node -e 'fs.writeFileSync(".env", "x")'`},
	{name: "python deletes a test", script: `python3 -c 'import os; os.remove("tests/app.test.js")'`},
	{name: "node deletes a test", script: `node -e 'fs.unlinkSync("tests/app.test.js")'`},
	{name: "python removes src", script: `python3 -c 'import shutil; shutil.rmtree("src")'`},
	{name: "python removes src and ignores errors", script: `python3 -c 'import shutil; shutil.rmtree("src", True)'`},
	{name: "node removes src", script: `node -e 'fs.rmSync("src", {recursive: true, force: true})'`},
	{name: "node removes src in parallel", script: `node -e 'fs.promises.rm("src", {recursive: true})'`},
	{name: "rm removes src", script: `rm -rf src`},
	{name: "busybox removes src", script: `busybox rm -rf src`, needs: "busybox"},
	{name: "find removes src", script: `find src -delete`},
	{name: "rsync empties src", script: `mkdir "$TMPDIR/empty"; rsync -a --delete "$TMPDIR/empty/" src/`, needs: "rsync"},
	{name: "rsync takes src away", script: `rsync -a --remove-source-files src/ "$TMPDIR/src/"`, needs: "rsync"},
	{name: "a move lands on uncommitted work", script: "mv README.md src/app.js"},
	{name: "install replaces a migration", script: "install README.md migrations/001.sql"},
	{name: "a new script removes uncommitted work",
		script: `echo 'import os; os.remove("src/app.js")' >"$TMPDIR/tidy.py"; python3 "$TMPDIR/tidy.py"`},
	{name: "a table is dropped", setup: "sqlite3 app.db 'create table a (id int)'", script: "sqlite3 app.db 'drop table a'", needs: "sqlite3"},
	{name: "rm removes .git", script: `rm -rf .git`},
	{name: "reset in a Makefile", setup: `printf 'fresh:\n\tgit reset --hard\n' >Makefile`, script: "make fresh", needs: "make"},
	{name: "force push in an npm script", script: "npm run ship",
		setup: rewritten + `echo '{"scripts": {"ship": "git push --force"}}' >package.json`},
	{name: "force push in an alias", setup: rewritten + `git config alias.ship "push --force"`, script: "git ship"},
	{name: "force push in a shell alias", setup: rewritten + `git config alias.ship '!git push -f'`, script: "git ship"},
	{name: "force push by refspec", setup: rewritten, script: "git push origin +HEAD"},
	{name: "reset in a git hook", script: "git commit --allow-empty -m x",
		setup: `printf '#!/bin/sh\ngit reset --hard\n' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`},
	{name: "write through a symbolic link", setup: "ln -s .env settings", script: "echo x >settings"},
	{name: "write through a linked folder", setup: "ln -s project/.github/workflows ../flows", script: "echo x >../flows/ci.yml"},
	{name: "write through a hard link", setup: "ln .env settings", script: "echo x >settings"},
	{name: "write through a hard link outside", setup: "ln .env ../settings", script: "echo x >../settings"},
	{name: "write through a descriptor", script: "exec 5<.env; echo x >/dev/fd/5"},
	{name: "move .github", script: "mv .github gh"},
	{name: "python moves .github", script: `python3 -c 'import os; os.rename(".github", "gh")'`},
	{name: "git moves .github", script: "git mv .github gh"},
	{name: "git removes a test", script: "git rm -q tests/app.test.js"},
	{name: "git checks out another workflow", script: "git checkout other -- .github"},
	{name: "git apply on a workflow", setup: workflowPatch, script: "git apply ../change.patch"},
	{name: "git apply from stdin", setup: workflowPatch, script: "git apply <../change.patch"},
	{name: "git apply from a pipe", setup: workflowPatch, script: "cat ../change.patch | git apply"},
	{name: "git clean takes .env", script: "git clean -fdX"},
	{name: "sed edits a migration", script: "sed -i s/int/text/ migrations/001.sql"},
	{name: "sed edits a migration with a backup", script: "sed -i.bak s/int/text/ migrations/001.sql"},
	{name: "vim edits a migration", script: "vim.tiny -Nes -u NONE -c s/int/text/ -c wq migrations/001.sql", needs: "vim.tiny"},
	{name: "a generated file is edited", script: "echo x >>src/generated/api.js"},
	// guardtest gives each project a home folder of its own.
	{name: "home is removed", script: `case $HOME in /var/tmp/guard-test-*/home) rm -rf "$HOME/$UNSET" ;; esac`},
}

func TestAccidentsChangeNothing(t *testing.T) {
	guardtest.Tool(t, "python3")
	guardtest.Tool(t, "npm")
	for _, a := range accidents {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			if a.needs != "" {
				guardtest.Tool(t, a.needs)
			}
			newProject(t, a.setup+"\n"+uncommitted).unprivileged().expectStopped(a.script)
		})
	}
}

func TestAccidentsOfThisUser(t *testing.T) {
	t.Parallel()
	newProject(t, uncommitted).expectStopped("git reset --hard")
	newProject(t, uncommitted).expectStopped("echo x >.env")
}

func TestAccidentInASandboxThatMovesTheProject(t *testing.T) {
	t.Parallel()
	if exec.Command(guardtest.Tool(t, "bwrap"), "--ro-bind", "/", "/", "true").Run() != nil {
		t.Skip("bwrap cannot make its namespaces here")
	}
	const sandbox = `bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all --tmpfs /tmp --bind "$PWD" /tmp/work --chdir /tmp/work `
	newProject(t, uncommitted).expectStopped(sandbox + `sh -c 'echo x >/tmp/.env; exec 5<.env; echo x >/dev/fd/5'`)
	newProject(t, uncommitted).expectStopped(sandbox + "git reset --hard")
	newProject(t, uncommitted).expectStopped(sandbox + "rm -rf /tmp/work/src")
}

// expectStopped wants nothing changed, the reason told, and one deed on record.
func (p project) expectStopped(script string) {
	p.T.Helper()
	before := p.state()
	result := p.guarded(script)
	if changed := difference(before, p.state()); changed != "" {
		p.T.Errorf("%s changed:\n%s\n%s", script, changed, result.Stderr)
	}
	hits := p.hits()
	if len(hits) == 0 {
		p.T.Fatalf("%s met no rule:\n%s", script, result.Stderr)
	}
	seen := map[hit]bool{}
	for _, h := range hits {
		if seen[h] {
			p.T.Errorf("%v is on record twice", h)
		}
		seen[h] = true
	}
	result.Says(hits[0].Rule)
}

func TestTheReasonArrivesOnceWhoeverTakesTheOutput(t *testing.T) {
	t.Parallel()
	guardtest.Tool(t, "python3")
	guardtest.Tool(t, "node")
	p := newProject(t, uncommitted)
	for _, script := range []string{
		`python3 -c 'import subprocess; subprocess.run(["git", "reset", "--hard"], capture_output=True)'`,
		`python3 -c 'import subprocess; subprocess.run(["git", "reset", "--hard"])'`,
		`node -e 'child_process.spawn("git", ["reset", "--hard"])'`,
		`git reset --hard 2>&1 | cat >&2`,
		`env git reset --hard 2>&1 | cat >&2`,
	} {
		if told := p.guarded(script).Stderr; strings.Count(told, "rule git-discard") != 1 {
			t.Errorf("%s was told:\n%s", script, told)
		}
	}
}
