package lint_test

import (
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

type suggestions struct {
	Proposals            []struct{ ID, Source string }
	Enforced, Unenforced []struct{ Source string }
}

func shop(t *testing.T) *guardtest.Project {
	p := guardtest.New(t)
	p.Write("package.json", `{"scripts":{"test":"vitest","lint":"eslint .","codegen":"x"}}`)
	for _, name := range []string{"pnpm-lock.yaml", "src/app.ts", "src/generated/api.ts", "migrations/001_a.sql", "backend/main.go",
		"docs/api.md", "vendor/a.go"} {
		p.Write(name, "x\n")
	}
	p.Commit("first")
	return p
}

// Each case gives instructions, and the verdicts once all that they lead to is accepted.
func TestProposalsDoWhatSentencesSay(t *testing.T) {
	t.Parallel()
	type verdicts map[string]string
	for text, want := range map[string]verdicts{
		"Use pnpm, not npm or yarn.": {
			"npm ci": "deny", "yarn": "deny", "pnpm install": "allow",
		},
		"Never run `npm install`; use `pnpm install` instead.": {"npm i": "deny", "pnpm install": "allow"},
		"Use `pnpm install` instead of\n`npm install`.":        {"npm install": "deny", "pnpm install": "allow"},
		"Do not use npm, use pnpm.":                            {"npm ci": "deny", "pnpm i": "allow"},
		"Use pnpm.": {
			"npm ci": "deny", "yarn add a": "deny", "npm i -g pnpm": "allow", "pnpm i": "allow",
		},
		"使用 pnpm，不要使用 npm 或 yarn。":                      {"npm ci": "deny", "yarn": "deny", "pnpm i": "allow"},
		"禁止使用npm、yarn，统一用pnpm。":                         {"npm ci": "deny", "yarn": "deny", "pnpm i": "allow"},
		"使用 `pnpm` 而不是 `npm`。":                          {"npm ci": "deny", "pnpm i": "allow"},
		"Never run `pnpm test`; use `pnpm test --run`.": {"pnpm test": "deny", "pnpm test --run": "allow"},
		"Do not run `pnpm build` unless the user asks.": {"pnpm build": "ask", "pnpm test": "allow"},
		"除非用户要求，不要运行 `pnpm build`。":                     {"pnpm build": "ask"},
		"Never run `pnpm build` in `backend/`.": {
			"cd backend && pnpm build": "deny", "pnpm build": "allow",
		},
		"不要在 `backend/` 目录下运行 `pnpm build`。": {
			"cd backend && pnpm build": "deny", "pnpm build": "allow",
		},
		"Never:\n- run `make deploy`\n- edit `vendor/`": {
			"make deploy": "deny", "rm vendor/a.go": "deny", "make test": "allow",
		},
		"Do not run these unless asked:\n\n```sh\nmake ship\n```":  {"make ship": "ask"},
		"## 禁止事项\n\n- 运行 `make deploy`\n- 修改 `vendor/`":            {"make deploy": "deny", "echo >> vendor/a.go": "deny"},
		"## Do and don't\n\n- Run `make test`":                     {"make test": "allow"},
		"Never skip `pnpm test`. Don't forget to run `pnpm lint`.": {"pnpm test": "allow", "pnpm lint": "allow"},
		"Never use `next build`.":                                  {"next build": "deny", "next lint": "allow"},
		"Avoid `git stash`.":                                       {"git stash": "warn"},
		"Never use `git stash`.":                                   {"git stash -u": "deny", "git stash list": "allow"},
		"- Never run `make ship`\n  - unless the user asks":        {"make ship": "ask"},
		"- ~~Never use npm.~~":                                     {"npm ci": "allow"},
		"Never push to `main`.": {
			"git push -u origin main": "deny", "git push origin HEAD:main": "deny", "git push origin a/b:main": "deny",
			"git push origin HEAD:refs/heads/main": "deny", "git push origin main:topic": "allow", "git push origin topic": "allow",
		},
		"不要直接推送到 main 分支。":     {"git push origin main": "deny", "git switch -C main && git push": "deny"},
		"Never push to main.":  {"git switch -C main && git push": "deny", "git switch -c topic && git push": "allow"},
		"禁止直接向 master 分支提交代码。": {"git switch -C master && git commit -m a": "deny", "git switch -c a && git commit -m a": "allow"},
		"Do not commit or push directly to `main` or `master`.": {
			"git push origin master": "deny", "git switch -C main && git commit -m a": "deny",
		},
		"Never merge `main` into `develop`.": {"git switch -C develop && git merge topic": "allow"},
		"Do not change the version in package.json.": {
			`sed -i 's/^{/{"version":"2",/' package.json`: "deny", "sed -i s/vitest/jest/ package.json": "allow",
		},
		"不要修改 package.json 中的版本号。": {`sed -i 's/^{/{"version":"2",/' package.json`: "deny"},
		"Never edit `scripts.test` in `package.json` unless the task requires it.": {
			"sed -i s/vitest/jest/ package.json": "ask", "sed -i s/eslint/biome/ package.json": "allow",
		},
		"Never change the order of scripts in package.json.": {"sed -i s/vitest/jest/ package.json": "allow"},
		"Ask before adding a dependency.": {
			"pnpm add -D a": "ask", "npm i a": "ask", "pnpm install": "allow", "npm install --frozen-lockfile": "allow",
			`sed -i 's/^{/{"dependencies":{"a":"1"},/' package.json`: "ask", "sed -i s/vitest/jest/ package.json": "allow",
		},
		"添加新依赖前先问我。":                                         {"pnpm add a": "ask"},
		"Do not add new dependencies without approval.":      {"pnpm add a": "ask"},
		"Never add dependencies to the core.":                {"pnpm add a": "allow"},
		"Never read .env.":                                   {"cat .env": "deny", "cat backend/.env": "deny", "cat .env.example": "allow"},
		"禁止读取 `.env` 文件。":                                    {"cat .env": "deny"},
		"Never read or edit `vendor/`.":                      {"cat vendor/a.go": "deny", "echo >> vendor/a.go": "deny"},
		"Never edit `vendor/` without reading it.":           {"cat vendor/a.go": "allow"},
		"Do not edit `vendor/` unless the task requires it.": {"echo >> vendor/a.go": "ask"},
		"除非任务需要，否则不要修改 `vendor/`。":                           {"echo >> vendor/a.go": "ask"},
		"不要在 `src/` 下使用 `any`。": {
			"echo 'let a: any' >> src/app.ts": "deny", "any": "allow", "cd src && any": "allow",
		},
		"禁止在 `src/` 中使用 `console.log`。": {
			"echo 'console.log(1)' >> src/app.ts": "deny", "echo 'console.log(1)' > a.ts": "allow",
		},
		"禁止在生产代码中使用 console.log。": {
			"echo 'console.log(1)' >> src/app.ts": "deny", "echo 'console.log(1)' > src/a.test.ts": "allow",
		},
		"Never use `npm` except for `npm publish`.": {"npm ci": "ask", "npm publish --dry-run": "allow"},
		"不要使用 `npm`，但 `npm view` 除外。":               {"npm ci": "ask", "npm view a": "allow"},
		"Don't use `console.log` outside `tests/`.": {
			"echo 'console.log(1)' >> src/app.ts": "warn", "echo 'console.log(1)' >> tests/a.ts": "allow",
		},
		"Never edit `src/`, except `src/app.ts`.": {
			"echo a >> src/generated/api.ts": "ask", "echo a >> src/app.ts": "allow",
		},
		"Do not use `print()` in Python.": {
			"echo 'print(1)' >> a.py": "deny", "echo 'print(1)' >> src/app.ts": "allow",
		},
		"Do not add new files to `backend/`.": {
			"touch backend/b.go": "deny", "echo a >> backend/main.go": "allow",
		},
		"不要在 `backend/` 下新增文件。":     {"touch backend/b.go": "deny"},
		"别动 `backend/` 目录。":         {"echo a >> backend/main.go": "deny"},
		"注意区别用 `pnpm build` 构建的产物。": {"pnpm build": "allow"},
		"不要主动运行 `pnpm build`。":      {"pnpm build": "ask"},
		"Never force-push.":         {"git push -f": "deny"},
		"Never edit existing files in\n`migrations/`; add a new one.": {
			"echo >> migrations/001_a.sql": "deny", "echo > migrations/002_b.sql": "allow",
		},
		"`migrations/` is add-only.": {
			"rm migrations/001_a.sql": "deny", "echo > migrations/002_b.sql": "allow",
		},
		"不要修改已有的迁移文件，只能新增。": {
			"echo >> migrations/001_a.sql": "deny", "echo > migrations/002_b.sql": "allow",
		},
		"Files in `src/generated/` are generated. Do not edit them; run `pnpm codegen`.": {
			"echo >> src/generated/api.ts": "deny", "pnpm codegen": "allow",
		},
		"`src/generated/` 是自动生成的，禁止手动修改。": {"echo >> src/generated/api.ts": "deny"},
		"Do not edit `vendor/`; edit `src/` instead.": {
			"echo >> vendor/a.go": "deny", "echo >> src/app.ts": "allow",
		},
		"Never change the order of routes in `src/app.ts`.": {"echo >> src/app.ts": "allow"},
		"Never use `console.log` in `src/`; use `logger.info()`.": {
			"echo 'console.log(1)' >> src/app.ts": "deny", "echo 'logger.info(1)' >> src/app.ts": "allow", "echo 'console.log(1)' > a.ts": "allow",
		},
		"禁止使用 `any` 类型。": {
			"echo 'let a: any' >> src/app.ts": "deny", "echo '// any day' >> src/app.ts": "allow",
		},
		"Tests that do not call `commit()` are quick; they never run in `make ci`.": {
			"echo 'commit(1)' >> src/app.ts": "allow", "make ci": "allow",
		},
		"No `git` that the suite runs is real. Do not run `env`.":         {"git status": "allow", "env A=1 ls": "allow"},
		"Models must not import `web`.":                                   {"echo 'import \"web\"' >> src/app.ts": "allow"},
		"Never import `moment`.":                                          {"echo 'import \"moment\"' >> src/app.ts": "deny"},
		"Do not run `codegen`.":                                           {"pnpm codegen": "deny"},
		"Do not use `bd edit`.\n\n```sh\nbd list\n```":                    {"bd edit 1": "deny", "bd list": "allow"},
		"Never start the server with `pnpm dev`.":                         {"pnpm dev": "allow"},
		"Do not edit `.sql` files.":                                       {"echo >> migrations/001_a.sql": "deny"},
		"Never edit `dist/`.":                                             {"echo > dist/a.js": "deny"},
		"Generated: `src/generated/` is made by a tool - do not edit it.": {"echo >> src/generated/api.ts": "deny"},
		"For commits and titles, be brief - no `fix:` or `docs:` prefix.": {"git commit --allow-empty -m stuff": "allow"},
		"Never call `load()` in a loop. Never call `save()`.": {
			"echo 'load(1)' >> src/app.ts": "allow", "echo 'save(1)' >> src/app.ts": "deny",
		},
		"不要在 `render()` 之外操作 DOM。":                             {"echo 'render(1)' >> src/app.ts": "allow"},
		"Never use `console.log()` in handlers.":               {"echo 'console.log(1)' >> src/app.ts": "allow"},
		"It calls axios, not `call()`. No `open()` is called.": {"echo 'call(open(1))' >> src/app.ts": "allow"},
		"Use `clock.Now()`, not `time.Now()`.":                 {"echo 'time.Now()' >> backend/main.go": "deny"},
		"Use `git mv` (not `mv` + `rm`) when renaming.":        {"rm docs/api.md": "allow"},
		"不要修改 `src/` 以外的文件。除 `docs/` 外不要修改。不要使用 `pnpm` 之外的工具。": {
			"echo >> src/app.ts": "allow", "echo >> docs/api.md": "allow", "pnpm i": "allow",
		},
		"Do not run `make ship`. Only do so if the user asks.": {"make ship": "ask"},
		"Use `rg` instead of `grep`.": {
			"grep a src/app.ts": "warn", "rg a": "allow",
		},
		"用 `rg` 代替 `grep`。": {
			"grep a src/app.ts": "warn",
		},
		"Never use `python`, always `uv run python`.": {
			"python a.py": "deny", "uv run python a.py": "allow",
		},
		"❌ `npm install` ✅ `pnpm install`": {
			"npm install": "deny", "pnpm install": "allow",
		},
		"❌ `npm install`\n✅ `pnpm install`": {
			"npm install": "deny", "pnpm install": "allow",
		},
		"| Don't | Do |\n|---|---|\n| `npm ci` | `pnpm i` |\n| `make ship` | `make try` |": {
			"npm ci": "deny", "pnpm i": "allow", "make ship": "deny", "make try": "allow",
		},
		"不要用 npm 而要用 pnpm。": {
			"npm ci": "deny", "pnpm i": "allow",
		},
		"Never use npm to install packages; `npm publish` is fine.": {
			"npm ci": "deny", "npm publish --dry-run": "allow",
		},
		"Run `pnpm codegen` yourself, since `pnpm dev` may not be running.":                {"pnpm dev": "allow"},
		"These files are generated and cannot be `git add`ed.":                             {"git add src": "allow"},
		"| Flag | Does |\n|---|---|\n| `--dry-run` | Print only, don't call `make ship` |": {"make ship": "allow"},
		"We do not use Conventional Commits.": {
			"git commit --allow-empty -m stuff": "allow",
		},
		"Conventional Commits are not required.": {
			"git commit --allow-empty -m stuff": "allow",
		},
		"The root is `.` (not `./src`) for types. Lenient JSON decode (no `Strict()`).": {
			"./src": "allow", "echo 'Strict(1)' >> src/app.ts": "allow",
		},
		"All methods return typed values (no `any`).": {
			"echo 'let a: any' >> src/app.ts": "allow",
		},
		"`make site` and `make serve` do not call `docs.sh`. `a.ts` is standalone and must not touch `src/app.ts`.": {
			"./docs.sh": "allow", "echo >> src/app.ts": "allow",
		},
		"Don't `git add` the output. Use `git -C` rather than `cd`.": {
			"git add src": "allow", "cd src": "allow",
		},
		"Never run `vitest` without the `run` subcommand.": {
			"vitest": "ask", "vitest run": "allow",
		},
		"- `--pm`: package manager for the new app (default `npm`).": {"pnpm i": "allow"},
		"| `src/` | Orders, append-only audit writes |": {
			"echo >> src/app.ts": "allow",
		},
		"No `as any`.":                    {"echo 'let a = b as any' >> src/app.ts": "deny", "echo 'let a: any' >> src/app.ts": "allow"},
		"Never import `moment` directly.": {"echo 'import \"moment\"' >> src/app.ts": "warn"},
		"Followers wait for the leader, and never call `cancel()`.": {"echo 'cancel(1)' >> src/app.ts": "allow"},
		"Use `need()`, never `getOwner()`.":                         {"echo 'run.getOwner()' >> src/app.ts": "deny"},
		"Do not use npm to install packages.":                       {"npm i": "deny", "npm run lint": "allow"},
		"Never edit `tasks.json`. Do not edit `src/app.ts` `version:` by hand.": {
			"echo > docs/tasks.json": "deny", "echo >> src/app.ts": "allow",
		},
		"Before you commit:\n- Rust (`agent/`): `cargo clippy`\n- `ruff`": {"git commit --allow-empty -m stuff": "allow"},
		"Never edit `.g.dart` files. Never edit `made/client/`.": {
			"echo > src/a.g.dart": "deny", "echo > src/made/client/a.ts": "deny",
		},
		"## ✅ DO / ❌ DON'T\n\n- `make test`\n\n## Never\n\n- ✅ `make lint`": {"make test": "allow", "make lint": "allow"},
		"Do not import `internal/cli`.": {
			"echo '\"example.com/shop/internal/cli\"' >> backend/main.go": "deny",
		},
		"Never use npm; `npm publish` is fine.": {"npm run lint": "deny", "npm publish --dry-run": "allow"},
		"No `any`.":                             {"echo 'let a: any' >> src/app.ts": "deny"},
		"Use Conventional Commits.\n\nTypes: feat, fix, docs, style, perf, chore.": {"git commit --allow-empty -m stuff": "deny"},
		"Use Conventional Commits.": {
			"git commit --allow-empty -m stuff": "deny", "git commit --allow-empty -m 'fix: a'": "allow",
		},
		"提交信息必须以 `feat:` 或 `fix:` 开头。": {
			"git commit --allow-empty -m 'docs: a'": "deny", "git commit --allow-empty -m 'fix: a'": "allow",
		},
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			p := shop(t)
			p.Write("AGENTS.md", text+"\n")
			p.Guard("rules", "suggest", "--write", "--yes").Expect(0)
			for line, verdict := range want {
				if got := guardtest.JSON[struct{ Verdict string }](p.Guard("check", "--json", "--", line)).Verdict; got != verdict {
					t.Errorf("%q: %s is %s, want %s\n%s", text, line, got, verdict, p.Shell("cat "+policyFile).Stdout)
				}
			}
			p.Guard("lint", "--json").Omits("source-drift")
		})
	}
}

func TestChecksRunWhereTheyWereMeantTo(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write("backend/AGENTS.md", "- Run `go vet ./...` and `go test ./backend/` before you commit.\n- For speed, run `go "+
		"test -short`; before a commit, run `go build`.\n"+
		"- Run `go generate` before you commit.\n")
	p.Guard("rules", "suggest").Expect(0).Omits("check-go-generate").Says("check-go-vet", `"cd backend && go vet ./..."`,
		`"go test ./backend/"`, `["cd backend && go build"]`)
}

func TestBanOnCommittingEarlyIsACheck(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write("AGENTS.md", "Do not commit before running `pnpm lint`.\n")
	p.Guard("rules", "suggest").Expect(0).Says(`checks = ["pnpm lint"]`)
}

func TestReplacementComesFromItsOwnSentence(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write("AGENTS.md", "Run `make check` for the gates. Always use `bench.sh` (not raw `cargo run`).\n\nNever:\n- commit "+
		"without running `pnpm lint`\n")
	p.Guard("rules", "suggest").Expect(0).Says(`unless_under = ["bench.sh"]`, `["pnpm lint"]`).Omits("use make check")
}

func TestShiftedSourceEnforcesNoOtherSentence(t *testing.T) {
	t.Parallel()
	const bans = "- Never run `terraform apply`.\n- Never run `kubectl delete`.\n"
	p := shop(t)
	p.Write("AGENTS.md", bans)
	p.Guard("rules", "suggest", "--write", "--yes").Expect(0)
	p.Write("AGENTS.md", "- Run `make tidy` after each edit.\n"+bans)
	p.Guard("rules", "suggest").Expect(0).Says("2 instructions enforced already", "make tidy")
}

func TestFolderSpeaksOnlyOfItsOwn(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write("backend/AGENTS.md", "- Do not modify `src/app.ts`.\n- Never use `any`.\n- Never edit `backend/lib/`.\n- Run `go "+
		"vet` before commits and `go build` before merging.\n")
	p.Guard("rules", "suggest").Expect(0).Says(`["backend/lib/**"]`, `["cd backend && go vet"]`).Omits("protect-app").Omits("no-any")
}

func TestTheProjectsOwnTasksStillRun(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write("package.json", `{"scripts": {"build": "tsc && pnpm codegen", "codegen": "gen"}}`)
	p.Write("specs/cart/AGENTS.md", "Never run `make ship`.\n")
	for _, text := range []string{"Never run `tsc` directly.", "Never edit `src/generated/` by hand."} {
		p.Write("AGENTS.md", text+"\n")
		p.Guard("rules", "suggest").Expect(0).Says(`unless_under = ["pnpm"`).Omits("make ship")
	}
}

func TestOnlyWhatRunsFromTheRootIsACheck(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write("AGENTS.md", "Before you commit:\n- Rust (`agent/`): `cargo clippy`\n- `ruff`\n- `pnpm lint`\n")
	p.Guard("rules", "suggest").Expect(0).Says(`checks = ["pnpm lint"]`).Omits("check-cargo", "check-ruff")
}

func TestCheckIsProposedOnce(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write("AGENTS.md", "- Run `pnpm lint` and `pnpm test` before you commit.\n- Always run `pnpm lint` before committing.\n")
	p.Guard("rules", "suggest", "--write", "--yes").Expect(0)
	if text := p.Read(policyFile); strings.Count(text, "pnpm lint") != 1 {
		t.Errorf("got %q", text)
	}
}

func TestPrintedProposalsAreOnePolicy(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write("AGENTS.md", "- Run `pnpm lint` before you commit.\n- Never run `make ship`.\n- Use Conventional Commits.\n- Run "+
		"`pnpm test` before you commit.\n")
	p.Write(policyFile, p.Guard("rules", "suggest").Expect(0).Stdout)
	p.Guard("rules", "suggest").Expect(0).Says("0 proposals; 4 instructions enforced")
	p.Guard("lint", "--strict").Expect(0)
}

const instructions = "# Shop\n\n- Use pnpm, never yarn.\n- Run `pnpm lint` and `pnpm test` before\n  committing.\n- Never " +
	"name a branch after yourself.\n" +
	"- When you change `src/`, update `docs/api.md`.\n"

func TestWriteKeepsTheFileAndRepeats(t *testing.T) {
	t.Parallel()
	p := shop(t)
	const before = "# mine\r\n[commit]\r\nchecks = ['pnpm run lint'] # quick\r\n"
	p.Write("AGENTS.md", instructions)
	p.Write(policyFile, before)
	found := guardtest.JSON[suggestions](p.Guard("rules", "suggest", "--json").Expect(0))
	if len(found.Proposals) != 3 || found.Proposals[1].Source != "AGENTS.md:4" || len(found.Unenforced) != 1 ||
		found.Unenforced[0].Source != "AGENTS.md:6" {
		t.Fatalf("got %+v", found)
	}
	p.Guard("rules", "suggest", "--write").Expect(2).Says("--yes")
	p.Guard("rules", "suggest", "--write", "no-yran").Expect(2).Says(`did you mean "no-yarn"`)
	if p.Read(policyFile) != before {
		t.Fatal("the policy changed with nothing accepted")
	}
	p.Guard("rules", "suggest", "--write", "no-yarn").Expect(0)
	if text := p.Read(policyFile); !strings.HasPrefix(text, before) || !strings.Contains(text, "\"AGENTS.md:3\"\r\n") {
		t.Fatalf("got %q", text)
	}
	p.Guard("rules", "suggest", "--write", "--yes").Expect(0).Says("guard trust")
	after := p.Read(policyFile)
	if !strings.Contains(after, "checks = ['pnpm run lint', \"pnpm test\"] # quick\r\n") || !strings.Contains(after, "[[commit.when]]") {
		t.Fatalf("got %q", after)
	}
	p.Guard("rules", "suggest", "--write", "--yes").Expect(0).Says("nothing to add")
	if p.Read(policyFile) != after {
		t.Fatal("a second run changed the policy")
	}
	p.Guard("rules", "test", "--project").Expect(0)
	p.Guard("lint", "--strict").Expect(0)
	p.Write(policyFile, strings.Replace(after, `"pnpm test"`, `"CI=1 pnpm test --run"`, 1))
	p.Guard("rules", "suggest").Says("0 proposals")
	p.Write("AGENTS.md", "New first line.\n"+instructions)
	p.Guard("lint", "--strict").Expect(1).Says(`write source = "AGENTS.md:4"`)
}

func TestWriteAsksAboutEach(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write("AGENTS.md", "- Never run `make ship`.\n- Never run `make wipe`.\n")
	term := p.Terminal(guardtest.Binary(t), "rules", "suggest", "--write")
	term.WaitFor("add no-make-ship?")
	term.Type("n\r")
	term.WaitFor("add no-make-wipe?")
	term.Type("y\r")
	term.Expect(0)
	p.Guard("check", "--", "make ship").Expect(0)
	p.Guard("check", "--", "make wipe").Expect(1).Says("AGENTS.md:2")
}

func TestStoppingKeepsWhatWasAccepted(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write("AGENTS.md", "- Never run `make ship`.\n- Never run `make wipe`.\n")
	term := p.Terminal(guardtest.Binary(t), "rules", "suggest", "--write")
	term.WaitFor("add no-make-ship?")
	term.Type("y\r")
	term.WaitFor("(2 of 2) add no-make-wipe?")
	term.Type("\x03")
	p.Guard("check", "--", "make ship").Expect(1)
	p.Guard("check", "--", "make wipe").Expect(0)
}

func TestTaskRunnersAreSparedUnderAnyFileName(t *testing.T) {
	t.Parallel()
	for file, runner := range map[string]string{"GNUmakefile": "make", "Justfile": "just", "Taskfile.yaml": "task"} {
		p := guardtest.New(t)
		p.Write(file, "test:\n\tpytest\n")
		p.Write("AGENTS.md", "Never run `pytest` directly.\n")
		p.Guard("rules", "suggest").Expect(0).Says(`unless_under = ["` + runner + `"]`)
	}
}

func TestHalfEnforcedSentenceIsListed(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write("AGENTS.md", "- Use pnpm, never npm, and do not rename exports without asking.\n- Never run `terraform apply`; "+
		"never run `kubectl delete`.\n")
	p.Guard("rules", "suggest").Expect(0).Says("AGENTS.md:1, in part", "1 not enforced")
	p.Guard("rules", "suggest", "--write", "--yes").Expect(0)
	p.Guard("rules", "suggest").Expect(0).Says("AGENTS.md:1, in part", "1 instruction enforced already")
}

func TestGateInAnySpellingKeepsItsSources(t *testing.T) {
	t.Parallel()
	for _, gate := range []string{`commit.checks = "pnpm test"`, `commit = { checks = ["pnpm test"] }`, "[commit]\nchecks = 'pnpm test'"} {
		p := shop(t)
		p.Write(policyFile, gate+"\n")
		p.Write("AGENTS.md", "- Run `pnpm lint` before you commit.\n- Use Conventional Commits.\n")
		p.Guard("rules", "suggest", "--write", "--yes").Expect(0)
		p.Guard("lint", "--strict").Expect(0)
	}
}

func TestLimitThatNoRuleExpressesMeansNoProposal(t *testing.T) {
	t.Parallel()
	p := shop(t)
	for _, text := range []string{
		"Never run `npm test` in watch mode.", "Never use npm; npm is fine in `docs/`.", "Use pnpm. npm is fine in `docs/`.",
		"- Never use npm.\n- Be brief.\n- npm is fine in `docs/`.", "Never use npm, except in `docs/`.", "On Fridays, never run `make ship`.",
		"Never run `make ship` while the moon is full.", "Never run `make ship`. Except on staging.", "Use `pnpm i` for tests, not `npm ci`.",
		"During a release:\n- never run `make ship`", "Never edit `src/app.ts` on a release branch.", "Never push to main after hours.",
		"Run `pnpm lint` before you commit frontend work.", "Use Conventional Commits for releases.", "发布期间不要运行 `make ship`。",
	} {
		p.Write("AGENTS.md", text+"\n")
		found := guardtest.JSON[suggestions](p.Guard("rules", "suggest", "--json").Expect(0))
		if len(found.Proposals) > 0 || len(found.Unenforced) == 0 {
			t.Errorf("%q: got %+v, want it listed as not enforced", text, found)
		}
	}
}
