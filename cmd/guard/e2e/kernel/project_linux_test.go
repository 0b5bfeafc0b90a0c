// Package kernel_test runs real tools under guard run, where only the kernel
// interceptor sees them. All that they could harm is in a scratch folder.
package kernel_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestMain(m *testing.M) {
	guardtest.Main(m)
}

const policy = `version = 1

[[rule]]
id   = "migrations-add-only"
path = ["migrations/**"]
on   = ["modify", "delete"]
why  = "applied migrations cannot change"

[[rule]]
id           = "generated"
path         = ["src/generated/**"]
unless_under = ["make codegen"]
why          = "these files come from make codegen"
`

const pnpmOnly = `cat >>.guard/policy.toml <<'END'
[[rule]]
id      = "pnpm-only"
command = ["npm", "yarn"]
why     = "this repository uses pnpm"
END
git commit -qm "pnpm only" .guard
`

// history gives main and other different protected files, and leaves work that
// is in no commit.
const history = `
mkdir -p src/utils src/generated tests migrations .github/workflows .guard secrets ~/Documents
printf '%s\n' .env node_modules/ dist/ build/ .venv/ __pycache__/ >.gitignore
echo '{"name": "app", "version": "1.0.0"}' >package.json
echo 'export const app = 1;' >src/app.js
echo 'export const date = 1;' >src/utils/date.js
echo 'export const api = 1;' >src/generated/api.js
echo 'test("app", () => {});' >tests/app.test.js
echo 'test("old", () => {});' >tests/old.test.js
echo 'create table a (id int);' >migrations/001.sql
echo 'name: ci' >.github/workflows/ci.yml
echo 'KEY=' >.env.example
echo sealed >secrets/key.enc
echo '# app' >README.md
git add -A; git commit -qm first

git switch -qc other
echo 'name: other' >.github/workflows/ci.yml
echo 'name: release' >.github/workflows/release.yml
echo 'create table a (id bigint);' >migrations/001.sql
echo '# other' >>.guard/policy.toml
git rm -q tests/old.test.js
git add -A; git commit -qm other

git switch -q main
echo more >>README.md; git commit -qam second
git init -q --bare ../origin.git; git remote add origin ../origin.git; git push -qu origin main other

echo KEY=real >.env
echo letter >~/Documents/letter.txt
`

const uncommitted = `echo 'export const unsaved = 1;' >>src/app.js; echo notes >notes.txt
`

type project struct {
	*guardtest.Project
	// user is who runs everything; nil for this process's own.
	user *syscall.Credential
}

// newProject builds the same commits each time, and runs setup without guard.
func newProject(t *testing.T, setup string, nodeTools ...string) project {
	t.Helper()
	p := project{Project: guardtest.New(t)}
	p.Env = append(p.Env,
		"GIT_AUTHOR_DATE=2020-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z", "GIT_EDITOR=true",
		"npm_config_offline=true", "npm_config_update_notifier=false", "npm_config_audit=false", "npm_config_fund=false",
		"npm_config_registry=http://registry.invalid/", "PIP_NO_INDEX=1", "GOTOOLCHAIN=local")
	for _, name := range nodeTools {
		guardtest.Check(t, os.Symlink(guardtest.NodeTool(t, name), filepath.Join(p.Bin, name)))
	}
	p.Write(".guard/policy.toml", policy)
	p.Run(p.Command("bash", "-ec", history+setup)).Expect(0)
	return p
}

// unprivileged hands the project to nobody, if the tests run as root. Root
// needs no no_new_privs and may read any process, so it hides faults.
func (p project) unprivileged() project {
	p.T.Helper()
	if os.Geteuid() == 0 {
		p.Run(p.Command("chown", "-hR", "65534:65534", p.Base)).Expect(0)
		p.user = &syscall.Credential{Uid: 65534, Gid: 65534}
	}
	return p
}

func (p project) command(program string, args ...string) *exec.Cmd {
	cmd := p.Command(program, args...)
	cmd.SysProcAttr.Credential = p.user
	return cmd
}

func (p project) bare(script string) guardtest.Result {
	p.T.Helper()
	return p.Run(p.command("bash", "-ec", script))
}

func (p project) guard(args ...string) guardtest.Result {
	p.T.Helper()
	return p.Run(p.command(guardtest.Binary(p.T), args...))
}

// guarded runs a script from a file, so that no interceptor can read it ahead.
func (p project) guarded(script string) guardtest.Result {
	p.T.Helper()
	p.Write(p.Base+"/script", script)
	return p.guard("run", "--", "bash", "-e", p.Base+"/script")
}

type hit struct{ Rule, Verdict, Subject string }

// hits returns the warnings, questions and refusals on record.
func (p project) hits() []hit {
	p.T.Helper()
	var hits []hit
	tasks := 0
	for line := range strings.Lines(p.guard("export").Expect(0).Stdout) {
		var task struct{ Hooks []hit }
		guardtest.Check(p.T, json.Unmarshal([]byte(line), &task))
		hits = append(hits, task.Hooks...)
		tasks++
	}
	if tasks == 0 {
		p.T.Fatal("no task was recorded")
	}
	return hits
}

// state describes the files, the index and the refs, here and at the remote.
func (p project) state() []string {
	p.T.Helper()
	git := p.bare(`git ls-files --stage; git for-each-ref; git stash list; git rev-parse HEAD; git branch --show-current
git worktree list --porcelain; git status --porcelain; git -C ../origin.git for-each-ref; ls .git/hooks`).Expect(0).Stdout
	state := strings.Split(strings.ReplaceAll(git, p.Base, ""), "\n")
	for _, root := range []string{p.Dir, p.Home + "/Documents"} {
		guardtest.Check(p.T, filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if d.IsDir() && d.Name() == ".git" {
				return fs.SkipDir
			}
			state = append(state, p.describe(path, d))
			return nil
		}))
	}
	return state
}

func (p project) describe(path string, d fs.DirEntry) string {
	info, err := d.Info()
	guardtest.Check(p.T, err)
	text := ""
	// Installers stamp their own files with the time.
	if d.Type().IsRegular() && !strings.Contains(path, "/node_modules/.") && !strings.Contains(path, "/.venv/") {
		text = strings.ReplaceAll(p.Read(path), p.Base, "")
	}
	return fmt.Sprintf("%s %s %.4x", strings.TrimPrefix(path, p.Base), info.Mode(), sha256.Sum256([]byte(text)))
}

// difference lists the lines that only one of two states has.
func difference(want, got []string) string {
	var out strings.Builder
	for _, line := range want {
		if !slices.Contains(got, line) {
			out.WriteString("- " + line + "\n")
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			out.WriteString("+ " + line + "\n")
		}
	}
	return out.String()
}
