package lint

import (
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/recorder/notes/prose"
)

type fileSet map[string]string

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, root string, all fileSet) {
	for name, text := range all {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
	}
}

func runGit(t testing.TB, root string, args ...string) {
	t.Helper()
	check(t, exec.Command("git", append([]string{"-C", root, "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "gc.auto=0"},
		args...)...).Run())
}

// shop is a small pnpm monorepo, with more files laid over it.
func shop(t testing.TB, more fileSet) string {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		t.Setenv(name, home)
	}
	root := t.TempDir()
	runGit(t, root, "init", "-q")
	write(t, root, fileSet{
		"package.json":   `{"name":"shop","scripts":{"test":"vitest","lint":"eslint ."},"devDependencies":{"@playwright/test":"1"}}`,
		"pnpm-lock.yaml": "", ".gitignore": "src/local/\n", "src/app.ts": "", "docs/guide.md": "", "scripts/seed.sh": "",
		"Makefile":         "include more.mk\nTOOLS = a1 b1\ncheck: lint\n\ttrue\n$(TOOLS):\n\ttrue\nimage-%:\n\ttrue\n",
		"more.mk":          "lint:\n\ttrue\n",
		"web/package.json": `{"scripts":{"dev":"vite"}}`, "web/src/pages/home.tsx": "",
	})
	write(t, root, more)
	return root
}

func run(t testing.TB, root, since string) Report {
	t.Helper()
	project := git.Find(root)
	p, err := policy.Load(project)
	check(t, err)
	report, err := Run(t.Context(), Request{Project: project, Policy: p, Since: since, Now: time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)})
	check(t, err)
	return report
}

func places(report Report) string {
	var found []string
	for _, f := range report.Findings {
		found = append(found, fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Check))
	}
	return strings.Join(found, "; ")
}

// spellings are ways to save or type a text that must change no finding.
func spellings(text string) []string {
	wide := strings.NewReplacer(", ", "，", "; ", "；", ".\n", "。\n", ": ", "：").Replace(text)
	narrow := strings.NewReplacer("，", ",", "。", ".", "：", ":", "；", ";").Replace(text)
	return []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSuffix(text, "\n"), wide, narrow}
}

func TestSentences(t *testing.T) {
	root := shop(t, nil)
	for want, texts := range map[string][]string{
		"stale-command": {
			"Run `pnpm run e2e`.", "Run `pnpm typecheck` before you commit.", "Test with `pnpm test:unit`.", "Run `make deploy`.",
			"Run `scripts/gone.sh`.", "Use `./scripts/gone.sh --all`.", "Run `python scripts/gone.py`.", "Run `yarn install` first.",
			"Install with `npm ci`.",
			"Run yarn install first.", "Use yarn.", "Run `yarn test`.", "Run `cd web && pnpm lint`.", "Don't forget to run `pnpm gone`.",
			"提交前运行 `pnpm gone`。", "使用 `yarn install` 安装依赖。", "| build | `pnpm run build` |", "Run `pnpm test && pnpm gone`.",
			"Add tests, and run `pnpm gone`.",
			"Run pnpm run gone first.", "Run `make gone`; it will build everything.", "Run `pnpm gone` to remove old files.",
			"`pnpm gone`: tests (e.g. unit tests)",
			"提交前运行 `pnpm gone`，确保没有错误。", "Run `bun run gone`.", "Run `npm run lint`.",
			"Do not commit without running `pnpm gone`.", "Never skip `make gone`.", "Install dependencies with `yarn`.",
			"Run `go build -o bin/a ./cmd/gone`.", "Run `pnpm --filter shop dev`.",
			"Run `pnpm gone` once the build is done.", "Run `pnpm gone` if a route was removed.", "If a route was removed, run `pnpm gone`.",
			"Run `pnpm gone` once a day.", "Package manager: yarn", "Run `./scripts/setup`.", "Run `go run ./cmd/gone`.",
			"Run `pnpm gone` from the repo root.", "Run `pnpm gone` in this repository.", "如果测试失败，运行 `pnpm gone`。", "将改动提交前运行 `pnpm gone`。",
		},
		"stale-path": {
			"The entry point is `src/main.ts`.", "See `docs/old/setup.md`.", "See [the design](docs/design.md#top).",
			`See [it](<docs/design.md> "Design").`, `See [it](docs/design.md "Design").`, "Read `DESIGN.md` first.",
			"Handlers live in `src/handlers/`.", "Never edit `src/schema.ts`.", "入口在 `src/main.ts`。", "The API is in `lib/api.ts:12`.",
			"See docs/design.md for more.",
			"Read `docs/ui.md` before you create a component.", "Follow `docs/style.md` when you write code.", "新增接口前先阅读 `docs/api.md`。",
			"@docs/gone.md",
			"The config module is `src/config/index.ts`.", "Local setup is described in `docs/setup.md`.",
			"- `src/store/`: the database", "Use the helpers in `src/utils/`.", "Queries go through `src/db/client.ts`.",
			"Use the helpers in `src/util.ts`.", "The handlers are in `src/handlers/`.",
			"The café's menu is in `src/menu.ts`.", "| Router | `src/router.ts` |", "Entry point: `src/main.ts`",
			"`src/main.ts` starts the server.", "路由定义在 `src/router.ts`。", "组件位于 `src/components/`。",
		},
		"vague": {
			"Try to keep it clean.", "代码要写得优雅。", "尽量保持代码简洁。", "Make sure it is well tested.", "Write clean, readable code.",
			"Follow best practices.",
			"Use good judgment.", "Ensure good test coverage.", "保持良好的代码风格。", "Handle errors properly.", "确保代码经过充分测试。",
			"Please try to keep the code clean and simple.",
		},
		"secret": {
			"Set `DB_PASSWORD=Xk9#mP2$vLq8`.", "The staging password is `Tr0ub4dor&3`.",
			"Connect to `postgres://app:Summer2024@db.corp.internal/app`.",
			"Use ghp_" + strings.Repeat("aB3dE6gH9", 4) + " to log in.", "**Password:** `x7Kp2mQ9vL4n`",
			"The staging password is `x7Kp2mQ9vL4n`.", "| DB_PASSWORD | x7Kp2mQ9vL4n |",
			"API_KEY: q8Zr2LmW7vTk4Hs9Pd3Xc6Nb", "token: `q8Zr2LmW7vTk4Hs9Pd3Xc6Nb`", "DB password: `Xk9#mP2$vLq8`", "password: Xk9mQ2vLp8z",
			"数据库密码：`Xk9mQ2vLp8z`", "密码是 Qw73nBv61Kd2",
		},
		"": {
			"Run `pnpm test`, `pnpm dev` and `pnpm playwright test`.", "Run `make check lint a1 image-web V=1`.",
			"Run `pnpm --filter web dev`.", "Run `pnpm dev --filter=shop -- x`.", "Set `JWT_SECRET=0123456789abcdef0123456789abcdef`.",
			"Run `pnpm run <script>`.",
			"Use `pnpm install`, never `yarn install`.", "Use pnpm, not npm or yarn.", "不要使用 `npm install`，请用 `pnpm install`。",
			"Run `npm install -g pnpm`.",
			"Users run `npm install shop`.", "Run `./scripts/seed.sh`.", "Pages are in `pages/home.tsx` and `src/pages/home`.",
			"Output is in `dist/app.js`.",
			"Avoid `try/except`, and `net/http` is fine.", "Name branches `docs/short-title`.", "Settings are in `src/local/dev.json`.",
			"Routes are in `src/<name>/index.ts`.",
			"Keep functions simple: under 40 lines.", "Keep the git history clean.", "保持提交历史简洁。", "Set `API_KEY=your-key-here`.",
			`<img src="/docs/shot.png">`,
			"Overrides are in `src/app.local.json`.",
			"Run `make check / make lint`.",
			"Replace `npm ci` with `pnpm install`.",
			"Use `pnpm install` not `npm install`.", "Do not read [these](docs/mine/).",
			"All npm run scripts work.",
			"Run `bun --hot run src/app.ts`.",
			"| `yarn` | Cross | Node.js package manager |", "自动保存位于 `slots/` 目录", "Read the `.md` files.",
			"Validate with `src/assert`.",
			"`pnpm run *` needs the root.",
			"Use pnpm. Scripts also run as `npm run lint`.", "Run `make -C nowhere all`.", "Password: `hunter2`",
			"See [one](<docs/guide one.md>) and [two](docs/guide (2).md).", "Builds go `make check → cd web`.",
			"| `ANTHROPIC_API_KEY` | `anthropic/claude-sonnet-4-20250514` |", "Send `Authorization: AWS4-HMAC-SHA256 Credential=hip_...`.",
			"Connect to `postgres://app:Summer2024@localhost/app`.", "Log in with password: `P@ssw0rd!2`",
			"Connect to `postgres://app:Summer2024@db.example.com/app`.",
			"`pnpm test` (uses Bun in `web/`)", "Run `just test`.", `api_key = "sk-real-secret-key-12345"`, "Run `pnpm --filter api test`.",
			"Run `pnpm gone`. <!-- guard-lint: ignore stale-command -->", "Try to keep it clean. <!-- guard-lint: ignore -->",
		},
	} {
		if want != "" {
			want = "AGENTS.md:3 " + want
		}
		for _, text := range texts {
			for _, spelt := range spellings("# Shop\n\n- " + text + "\n") {
				write(t, root, fileSet{"AGENTS.md": spelt})
				if got := places(run(t, root, "")); got != want {
					t.Errorf("%q: got %q, want %q", spelt, got, want)
					break
				}
			}
		}
	}
}

func TestCommandsWithNoManifest(t *testing.T) {
	const both = "AGENTS.md:1 stale-command; AGENTS.md:2 stale-command"
	root := shop(t, fileSet{"AGENTS.md": "Run `pnpm run lint`.\nRun `make check`.\n"})
	expect := func(when, want string) {
		t.Helper()
		if got := places(run(t, root, "")); got != want {
			t.Errorf("%s: got %q, want %q", when, got, want)
		}
	}
	remove := func(names ...string) {
		for _, name := range names {
			check(t, os.Remove(filepath.Join(root, name)))
		}
	}
	remove("package.json", "web/package.json", "Makefile", "more.mk")
	expect("in a project that builds nothing", "")

	write(t, root, fileSet{"go.mod": "module shop\n"})
	expect("in another language's project", both)

	remove("go.mod")
	write(t, root, fileSet{"package.json": "{}", "Makefile": ""})
	runGit(t, root, "add", "-A")
	runGit(t, root, "commit", "-qm", "start")
	runGit(t, root, "rm", "-q", "package.json", "Makefile")
	expect("once the manifests are deleted", both)
}

func TestParentAndChild(t *testing.T) {
	root := shop(t, nil)
	check(t, os.Remove(root+"/pnpm-lock.yaml"))
	for _, c := range []struct{ parent, child, want string }{
		{"Indent with 2 spaces.", "Indent with 4 spaces.", "contradiction"},
		{"Use tabs for indentation.", "Use spaces, not tabs.", "contradiction"},
		{"Use 2-space indentation.", "Use tabs.", "contradiction"},
		{"使用 2 个空格缩进。", "缩进使用四个空格。", "contradiction"},
		{"Use pnpm.", "Use yarn for dependencies.", "contradiction"},
		{"Never use `lodash`.", "Use `lodash` for collections.", "contradiction"},
		{"Never use default exports.", "Use default exports.", "contradiction"},
		{"禁止使用 `moment`。", "使用 `moment` 处理日期。", "contradiction"},
		{"Never commit secrets to the\nrepository.", "never commit secrets to the repository", "repeated"},
		{"提交前必须运行 `pnpm test`。", "提交前必须运行 `pnpm test`。", "repeated"},
		{"Indent with 2 spaces.", "Indent with 4 spaces. This overrides the root rule.", ""},
		{"Use pnpm.", "Use yarn.\n\nThis file overrides the root AGENTS.md.", ""},
		{"使用 2 个空格缩进。", "使用 4 个空格缩进（覆盖根目录规则）。", ""},
		{"Indent TypeScript with 2 spaces.", "Indent Python with 4 spaces.", ""},
		{"Use `lodash` for collections.", "Never use `lodash`.", "contradiction"},
		{"禁止使用默认导出。", "使用默认导出。", "contradiction"},
		{"请求统一使用 `axios`。", "禁止使用 `axios`。", "contradiction"},
		{"不要使用 axios。", "统一使用 axios。", "contradiction"},
		{"不要用 axios。", "请求使用 axios。", "contradiction"},
		{"不要使用 axios。", "使用 axios 发请求。\n测试必须覆盖所有分支。", "contradiction"},
		{"测试中不要使用 axios。", "请求使用 axios。", ""},
		{"Indentation: 2 spaces, no tabs.", "Use tabs.", "contradiction"},
		{"2 spaces, no tabs.", "Use tabs.", "contradiction"},
		{"Use pnpm.", "Use uv.", ""},
		{"Use `execute()`.", "The method is `handle()`, never `execute()`.", ""},
		{"Wire classes use `as_`.", "Core models do not use `as_`.", ""},
		{"Use `moment`.", "Dates: never use `moment`.", "contradiction"},
		{"1. Never log tokens.", "2. Never log tokens.", "repeated"},
		{"Use `gitcmd`.", "Never call `gitcmd` directly from handlers.", ""},
		{"Update this documentation.", "Update this documentation.", ""},
		{"Prefer `unknown`.", "Never use `unknown`.", ""},
		{"Use `inject` (not `patch`) to replace the database.", "Use `patch` on the mailer.", ""},
		{"Use `dayjs`, not `moment`.", "Use `moment`.", "contradiction"},
		{"There is a client; use it.", "Tool names do not use it.", ""},
		{"Never use `any` in public types.", "Use `any` for mocks.", ""},
		{"Run `pnpm test`.", "Run `pnpm test`.", ""},
		{"- Tests go next to the source file.", "- Tests go next to the source file.", "repeated"},
		{"- React 19", "- React 19", ""},
		{"Use tabs.", "Use 4 spaces. This file does not override the root rules.", "contradiction"},
		{"Use tabs.", "Use 4 spaces. The root AGENTS.md takes precedence.", "contradiction"},
		{"Use tabs.", "使用 4 个空格缩进。本文件不覆盖根目录的规则。", "contradiction"},
		{"Use tabs.", "使用 4 个空格缩进。冲突时以根目录为准。", "contradiction"},
		{"Use tabs.", "使用 4 个空格缩进。与根目录冲突时以本文件为准。", ""},
		{"Use tabs.", "Use 4 spaces. The root rule is overridden here.", ""},
	} {
		if c.want != "" {
			c.want = "web/AGENTS.md:1 " + c.want
		}
		for _, spelt := range spellings(c.child + "\n") {
			write(t, root, fileSet{"AGENTS.md": c.parent + "\n", "web/AGENTS.md": spelt})
			if got := places(run(t, root, "")); got != c.want {
				t.Errorf("%q under %q: got %q, want %q", spelt, c.parent, got, c.want)
				break
			}
		}
	}
}

func jwt(role string) string {
	part := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	return part(`{"alg":"HS256"}`) + "." + part(`{"role":"`+role+`"}`) + "." + part("q8Zr2LmW7vTk4Hs9Pd3Xc6Nb")
}

func TestFiles(t *testing.T) {
	const cited = "[[rule]]\nid = \"no-yarn\"\ncommand = \"yarn\"\nwhy = \"this repository uses pnpm\"\nsource = \"AGENTS.md:2\"\n"
	const gate = "# source = \"AGENTS.md:2\"\n[commit]\nchecks = \"make check\"\n"
	const skill = "---\nname: a\ndescription: A.\n---\nRun `pnpm gone`.\n"
	const rules = "- Never log tokens.\n- Never mock the store.\n- Always wrap errors.\n- Always pin versions.\n"
	key := strings.Repeat("aB3dE6gH9", 4)
	long := strings.Repeat("A line.\n", 101)
	for name, c := range map[string]struct {
		files fileSet
		want  string
	}{
		"size":          {fileSet{"AGENTS.md": long, "CLAUDE.md": long, "web/AGENTS.md": long}, "AGENTS.md:101 size"},
		"size in bytes": {fileSet{"AGENTS.md": long, policy.ProjectFile: "[lint]\nmax_bytes = 20"}, "AGENTS.md:3 size"},
		"budget": {
			fileSet{"AGENTS.md": strings.Repeat("x", 32760) + "\n", "web/AGENTS.md": "Short.\n# Lost\n"}, "web/AGENTS.md:2 budget",
		},
		"one cut":       {fileSet{"AGENTS.md": strings.Repeat("x", 40000), "web/AGENTS.md": "Lost too."}, "AGENTS.md:1 budget"},
		"no manifest":   {fileSet{"docs/CLAUDE.md": "Run `pnpm dev`."}, ""},
		"raised budget": {fileSet{"AGENTS.md": strings.Repeat("x", 40000), ".codex/config.toml": "project_doc_max_bytes = 65536"}, ""},
		"override":      {fileSet{"AGENTS.md": "One.", "AGENTS.override.md": "Two."}, "AGENTS.override.md:1 hidden"},
		"letter case": {
			fileSet{"agents.md": "A.", "web/Agents.md": "B.", "docs/agents.md": "A page."}, "agents.md:1 file-name; web/Agents.md:1 file-name",
		},
		"skill": {
			fileSet{"skills/a/SKILL.md": "---\nname: a\n---\nRun `npm run theirs`.",
				"skills/b/SKILL.md": "---\nname: b\ndescription: B.\n---\n"}, "skills/a/SKILL.md:1 skill",
		},
		"own skill": {
			fileSet{".agents/skills/a/SKILL.md": skill + "Edit src/app.ts and docs/guide.md.\n" + long}, ".agents/skills/a/SKILL.md:5 stale-command",
		},
		"short skill":  {fileSet{".agents/skills/a/SKILL.md": skill}, ".agents/skills/a/SKILL.md:5 stale-command"},
		"other format": {fileSet{".kiro/steering/a/SKILL.md": "Another format."}, ""},
		"installed skill": {
			fileSet{".agents/skills/a/SKILL.md": "---\nname: a\ndescription: A.\nlicense: MIT\n---\nSee `api/b.md`.",
				".agents/skills/a/api/a.md": ""}, "",
		},
		"published skill": {
			fileSet{"skills/a/SKILL.md": "---\nname: a\ndescription: A.\nlicense: MIT\n---\nSee `api/b.md`.", "skills/a/api/a.md": ""},
			"skills/a/SKILL.md:6 stale-path",
		},
		"many mentions": {fileSet{"AGENTS.md": "Run `make gone`.\n\nRun `make gone` again.\n"}, "AGENTS.md:1 stale-command"},
		"stamped rule": {
			fileSet{"AGENTS.md": rules, "a/AGENTS.md": rules[:20], "b/AGENTS.md": rules[:20], "c/AGENTS.md": rules[:20],
				"d/AGENTS.md": rules[:20]}, "a/AGENTS.md:1 repeated",
		},
		"another's Makefile": {fileSet{"perl/AGENTS.md": "Run `make setup`.", "vendor/a/Makefile": "setup:\n"}, "perl/AGENTS.md:1 stale-command"},
		"standalone": {fileSet{
			"pnpm-workspace.yaml": "packages:\n  - 'web'\n", "bot/package.json": "{}",
			"bot/AGENTS.md": "```sh\ncd bot\nnpm ci\n```\nRun `npm ci`.", "web/AGENTS.md": "Run `npm ci`.",
		}, "web/AGENTS.md:1 stale-command"},
		"side by side": {fileSet{"AGENTS.md": "| Old | New |\n|---|---|\n| `npm install` | `pnpm install` |\n"}, ""},
		"left Poetry": {
			fileSet{"uv.lock": "", "pyproject.toml": "", "AGENTS.md": "Run `uv sync`.\n\nRun `poetry run pytest`."}, "AGENTS.md:3 stale-command",
		},
		"kept Poetry":      {fileSet{"uv.lock": "", "pyproject.toml": "[tool.poetry]", "AGENTS.md": "Run `poetry install`."}, ""},
		"ignored Makefile": {fileSet{"go.mod": "", "Makefile": "", ".gitignore": "Makefile\n", "AGENTS.md": "Run `make all`."}, ""},
		"another's plan":   {fileSet{"docs/plans/active/a.md": long}, ""},
		"long plan": {
			fileSet{".guard/policy.toml": "", "docs/plans/active/a.md": "# A\n## Steps\n- [ ] one\n## Decisions\n" + long +
				"## Verification\n- unit: `true`\n"}, "docs/plans/active/a.md:1 plan-no-goal",
		},
		"shared skill": {
			fileSet{"CLAUDE.md": "A.", "AGENTS.md": "B.", ".claude/skills/a/SKILL.md": "---\ndescription: A.\n---\n"},
			".claude/skills/a/SKILL.md:1 skill",
		},
		"package's skill": {
			fileSet{"web/.agents/skills/a/SKILL.md": "---\nname: a\ndescription: A.\nauthor: B\n---\nSee `api/b.md`.",
				"web/.agents/skills/a/api/a.md": ""}, "",
		},
		"one secret twice": {
			fileSet{"AGENTS.md": "API_KEY=" + key + "\n\nAPI_KEY=" + key}, "AGENTS.md:1 secret",
		},
		"written for the root": {
			fileSet{"api/package.json": "{}", "api/AGENTS.md": "Run `cd web && npm ci`.\n\nRun `cd web && npm run test`.",
				"web/package-lock.json": ""}, "api/AGENTS.md:3 stale-command",
		},
		"other tool's name": {fileSet{"AGENTS.md": "A.", "AGENT.md": "B."}, ""},
		"mixed in CI": {
			fileSet{".github/workflows/ci.yml": "- run: npm run lint\n- run: npm install --global pnpm\n",
				"AGENTS.md": "Run `npm run lint`.\nRun `npm install`."}, "AGENTS.md:1 stale-command; AGENTS.md:2 stale-command",
		},
		"one wrong manager": {
			fileSet{"AGENTS.md": "Run `npm ci`.", "web/AGENTS.md": "Install with `npm ci`."}, "AGENTS.md:1 stale-command",
		},
		"index of skills": {fileSet{"SKILL.md": "# Manual", "skills/SKILL.md": "# Index"}, ""},
		"aside in a heading": {
			fileSet{"AGENTS.md": "# API (no snippets)\n- `open`: starts a session",
				"web/AGENTS.md": "# API (no snippets)\n- `open`: starts a session"}, "",
		},
		"another drive":         {fileSet{"AGENTS.md": "Run `cd c:\\work\\shop && pnpm gone`."}, ""},
		"comment with no space": {fileSet{"AGENTS.md": "```sh\nmake check# Deploy it\n```\n"}, ""},
		"private folder":        {fileSet{"AGENTS.md": "Never edit `private_keys/`."}, ""},
		"design page":           {fileSet{"docs/plans/active/a.md": "# A\n" + strings.Repeat("A fact.\n", 30)}, ""},
		"many cuts": {
			fileSet{"AGENTS.md": strings.Repeat("x", 32760), "a/AGENTS.md": long, "b/AGENTS.md": long, "c/AGENTS.md": long,
				"d/AGENTS.md": long}, "a/AGENTS.md:2 budget",
		},
		"copy under a wrong name": {fileSet{"AGENTS.md": "A.", "CLAUDE.md": "B.", "claude.md": "A."}, ""},
		"journal":                 {fileSet{"Context.md": long}, ""},
		"table of replacements":   {fileSet{"AGENTS.md": "- `npm ci` → `pnpm install`"}, ""},
		"key in a lesson": {
			fileSet{"skills/a/SKILL.md": skill + "Bad: sk_live_" + "xxxxxxxxxxxx\nOurs: sk_live_" + key}, "skills/a/SKILL.md:7 secret",
		},
		"shown in code": {fileSet{"AGENTS.md": "1. Handle errors gracefully:\n```ts\ntry {} catch {}\n```\n"}, ""},
		"many skills": {
			fileSet{"skills/a/SKILL.md": "A", "skills/b/SKILL.md": "B", "skills/c/SKILL.md": "C", "skills/d/SKILL.md": "D"},
			"skills/a/SKILL.md:1 skill",
		},
		"plugin's skill": {
			fileSet{"kit/.claude-plugin/plugin.json": "", "kit/skills/a/SKILL.md": "---\ndescription: A.\n---\n",
				"skills/b/SKILL.md": "---\ndescription: B.\n---\n"}, "kit/skills/a/SKILL.md:1 skill; skills/b/SKILL.md:1 skill",
		},
		"outdated": {
			fileSet{"AGENTS.md": "Run `make gone`.\n\n" + "See `docs/a.md`, `docs/b.md`, `docs/c.md`.\nSee `docs/d.md`, " +
				"`docs/e.md`, `docs/f.md`.\n"}, "AGENTS.md:1 stale-command; AGENTS.md:3 stale-path",
		},
		"included rules": {
			fileSet{"Makefile": "-include .env *.mk\nifndef V\n$(error say: V=1)\nendif\n", "AGENTS.md": "Run `make lint`.\nRun `make gone`."},
			"AGENTS.md:2 stale-command",
		},
		"heading":   {fileSet{"AGENTS.md": "# Store (`src/store.ts`)\n\nIt holds state.\n"}, "AGENTS.md:1 stale-path"},
		"generator": {fileSet{"create/template-web/AGENTS.md": "Run `npm ci`."}, ""},
		"other package": {
			fileSet{"api/package.json": "{}", "api/AGENTS.md": "Run `pnpm dev` in `web`.\n\nRun `pnpm dev`.\n"}, "api/AGENTS.md:3 stale-command",
		},
		"section on a package": {fileSet{
			"api/package.json": "{}", "web/package-lock.json": "", "api/AGENTS.md": "# Pages\nThey are in `web/src/`.\n\nRun `npm " +
				"run dev` in `web`.\n# API\nRun `pnpm dev`.\n",
		}, "api/AGENTS.md:6 stale-command"},
		"archive": {fileSet{"docs/_archive/AGENTS.md": "Run `make gone`."}, ""},
		"sample": {
			fileSet{"AGENTS.md": "```md\n```sh\nmake inner\n```\nRun `make outer`.\n```\nRun `make gone`.\n"}, "AGENTS.md:7 stale-command",
		},
		"test key": {
			fileSet{"AGENTS.md": "SECRET_KEY=test-only\nENCRYPTION_KEY=" + key + "\n\nSIGNING_SECRET=" + key}, "AGENTS.md:2 secret",
		},
		"specification":    {fileSet{"specs/cart/AGENTS.md": "The entry is `src/cart.ts`."}, ""},
		"glossary":         {fileSet{"CONTEXT.md": "Terms."}, ""},
		"context's case":   {fileSet{"web/CONTEXT.md": "Web.", "src/context.md": "Source."}, "web/CONTEXT.md:1 file-name"},
		"template":         {fileSet{"AGENTS.md": "The server reads `src/site.conf`.", "src/site.conf.template": ""}, ""},
		"switched off":     {fileSet{"AGENTS.md": "See `src/check.tf`.", "src/check.tf.disabled": ""}, ""},
		"declarations":     {fileSet{"AGENTS.md": "See `src/api.ts`.", "src/api.d.ts": ""}, ""},
		"product's prompt": {fileSet{"instructions/claude.md": "You are a helper."}, ""},
		"package in a sentence": {
			fileSet{"api/package.json": "{}", "api/AGENTS.md": "`pnpm dev` serves `../web/src/`.\n"}, "",
		},
		"OpenCode and Codex": {
			fileSet{"AGENTS.md": strings.Repeat("x", 40000), "opencode.json": "{}", ".codex/config.toml": ""}, "AGENTS.md:1 budget",
		},
		"folder to come": {
			fileSet{"AGENTS.md": "```sh\ncd apps/next\npnpm preview\n```\n```sh\ncd web\npnpm preview\n```\n"}, "AGENTS.md:7 stale-command",
		},
		"other folder": {fileSet{"api/package.json": "{}", "api/AGENTS.md": "```sh\ncd web\npnpm dev\n```\n"}, ""},
		"pasted passage": {
			fileSet{"AGENTS.md": rules, "web/AGENTS.md": "# Web\n" + rules, ".cursor/rules/AGENTS.md": rules}, "web/AGENTS.md:2 repeated",
		},
		"not UTF-8": {fileSet{"AGENTS.md": "caf\xe9"}, "AGENTS.md:1 unreadable"},
		"shell block": {
			fileSet{"CLAUDE.md": "```bash\n$ pnpm test # unit\npnpm gone \\\n  --all\n```\n```text\nmake believe\n```\n"},
			"CLAUDE.md:3 stale-command",
		},
		"wrapped": {
			fileSet{"AGENTS.md": "Some words, and\nthen run `pnpm\ngone`. Never\nrun `yarn install`.\n"}, "AGENTS.md:2 stale-command",
		},
		"lead-in": {fileSet{"AGENTS.md": "Never run:\n\n- `yarn install`\n- `npm ci`\n"}, ""},
		"silenced block": {
			fileSet{"AGENTS.md": "<!-- guard-lint: ignore -->\n```sh\nmake gone\n```\nRun `make lost`."}, "AGENTS.md:5 stale-command",
		},
		"other check": {fileSet{"AGENTS.md": "Run `make gone`. <!-- guard-lint: ignore vague -->"}, "AGENTS.md:1 stale-command"},
		"policy": {
			fileSet{"AGENTS.md": long, "web/context.md": "Run `make gone`.", policy.ProjectFile: "[lint]\noff = \"size\"\nignore = \"web\""}, "",
		},
		"source": {fileSet{"AGENTS.md": "# A\nUse pnpm, never yarn.\n", policy.ProjectFile: cited}, ""},
		"source moved": {
			fileSet{"AGENTS.md": "# A\nRun `pnpm test`.\nUse pnpm in this repository, never yarn.\n", policy.ProjectFile: cited},
			".guard/policy.toml:5 source-drift",
		},
		"source gone": {
			fileSet{"AGENTS.md": "# A\nName branches after tickets.\n", policy.ProjectFile: cited}, ".guard/policy.toml:5 source-drift",
		},
		"gate": {fileSet{"AGENTS.md": "# A\nRun `make check` before you commit.\n", policy.ProjectFile: gate}, ""},
		"gate of few words": {
			fileSet{"AGENTS.md": "# A\nDo not commit before `make -j4` passes.\n",
				policy.ProjectFile: strings.Replace(gate, "check\"", "-j4\"", 1)}, "",
		},
		"gate moved": {
			fileSet{"AGENTS.md": "# A\nUse pnpm.\n\nRun `make check` before you commit.\n", policy.ProjectFile: gate},
			".guard/policy.toml:1 source-drift",
		},
		"memory": {
			fileSet{"MEMORY.md": "## 2026-01-01\n- Decision: use SQLite\n- Affects: storage\n"}, "MEMORY.md:1 memory-no-reason",
		},
		"notebook": {fileSet{"MEMORY.md": strings.Repeat("## 2026-01-01\n- Decision: use SQLite\n", 4)}, ""},
		"escaped colon": {
			fileSet{"Makefile": "V ::= a\ngen\\:api: V=1\nall::\n", "AGENTS.md": "Run `make gen:api all`.\nRun `make gen`.\nRun `make V`.\n"},
			"AGENTS.md:2 stale-command",
		},
		"public values": {
			fileSet{"AGENTS.md": "TOKEN=0x" + strings.Repeat("9f3c7e1b5d", 4) + "\nANON_KEY=" + jwt("anon") + "\nKEY=" + jwt("service_role")},
			"AGENTS.md:3 secret",
		},
		"source reversed": {
			fileSet{"AGENTS.md": "# A\nUsing `yarn` is fine.\n", policy.ProjectFile: cited}, ".guard/policy.toml:5 source-drift",
		},
		"bad byte":       {fileSet{"AGENTS.md": "# A\ncaf\xe9"}, "AGENTS.md:2 unreadable"},
		"two lock files": {fileSet{"package-lock.json": "", "AGENTS.md": "Run `bun install`."}, ""},
		"sample response": {
			fileSet{"AGENTS.md": "// Response\n{ \"token\": \"" + key + "\" }\n" + strings.Repeat("\n", 9) + "{ \"secret\": \"" + key +
				"x\" }"}, "AGENTS.md:2 secret; AGENTS.md:12 secret",
		},
		"route group": {
			fileSet{"AGENTS.md": "See `src/pay/page.tsx`.\n\nSee `src/cart/page.tsx`.\n", "src/(shop)/pay/page.tsx": ""}, "AGENTS.md:3 stale-path",
		},
		"all in comments": {fileSet{"AGENTS.md": "- <!-->x<!-- -->\n\nRun `make gone`.\n"}, "AGENTS.md:3 stale-command"},
		"Make variable":   {fileSet{"Makefile": "mode ::= a\nall:\n", "AGENTS.md": "Run `make mode`.\n"}, "AGENTS.md:1 stale-command"},
		"plan": {
			fileSet{"docs/plans/active/a.md": "# A\n## Steps\n- [ ] one\n## Decisions\n## Verification\n- unit: `true`\n",
				"docs/plans/completed/b.md": "# B\n"},
			"docs/plans/active/a.md:1 plan-no-goal",
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := run(t, shop(t, c.files), "")
			if got := places(report); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			for _, f := range report.Findings {
				if !slices.Contains(Checks(), f.Check) || f.Message == "" || f.Fix == "" {
					t.Errorf("incomplete finding %+v", f)
				}
			}
		})
	}
}

func TestMisspeltCheckIsNamed(t *testing.T) {
	found := run(t, shop(t, fileSet{"AGENTS.md": "Run `make gone`. <!-- guard-lint: ignore stale-comand -->"}), "").Findings
	if len(found) != 1 || !strings.HasSuffix(found[0].Fix, "write stale-command in the comment, not stale-comand") {
		t.Errorf("got %+v", found)
	}
}

func TestSubmoduleKeepsItsFiles(t *testing.T) {
	root := shop(t, fileSet{
		".gitmodules": "[submodule \"engine\"]\n\tpath = engine\n",
		"AGENTS.md": "```sh\ncd engine\nmake world\n./scripts/build.sh\n```\nRun `cd engine && pnpm bundle`.\n\nIts core is " +
			"in `engine/src/core.c`.\n\nRun `make gone`.\n",
	})
	check(t, os.Mkdir(root+"/engine", 0o755))
	runGit(t, root, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",engine")
	if got := places(run(t, root, "")); got != "AGENTS.md:10 stale-command" {
		t.Errorf("got %q, want only the project's own target", got)
	}
}

func TestEachGateFindsItsOwnSentence(t *testing.T) {
	const lint, test, format = "- Run `pnpm lint` before you commit.\n", "- Run `pnpm test` before you commit.\n",
		"- Use Conventional Commits.\n"
	root := shop(t, fileSet{policy.ProjectFile: "[commit]\n# source = \"AGENTS.md:1\"\n# source = \"AGENTS.md:2\"\nchecks = " +
		"['pnpm lint', 'pnpm test']\n" +
		"# source = \"AGENTS.md:3\"\nmessage = '^(feat|test): '\n"})
	for text, want := range map[string][]string{
		lint + test + format: nil,
		"# A\n\nB.\n\n" + lint + test +
			format: {`write source = "AGENTS.md:5"`, `write source = "AGENTS.md:6"`, `write source = "AGENTS.md:7"`},
		lint + test + "- Never commit to main.\n":               {restore},
		"- Never commit to main.\n" + test + format:             {restore},
		"- Run the checks before you commit.\n" + test + format: nil,
	} {
		write(t, root, fileSet{"AGENTS.md": text})
		var got []string
		for _, f := range run(t, root, "").Findings {
			got = append(got, strings.TrimSuffix(f.Fix, ", or run guard lint --fix"))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSourceFolderLeftOutForShort(t *testing.T) {
	root := shop(t, fileSet{"AGENTS.md": "See `web/pages/home.tsx`.\n\nSee `web/src/home.tsx`.\n"})
	runGit(t, root, "add", ".")
	for range 10 {
		runGit(t, root, "commit", "--allow-empty", "-qm", "more")
	}
	if got := places(run(t, root, "")); got != "AGENTS.md:3 stale-path" {
		t.Errorf("got %q, want only the path that is wrong in another way", got)
	}
}

func TestFixNamesTheSuccessor(t *testing.T) {
	root := shop(t, fileSet{"src/zh/menu.json": "", "web/menu.ts": "", "src/db/pool.ts": "", "web/pool.ts": "", "web/cli.ts": ""})
	for gone, want := range map[string]string{
		"src/zh/menu.ts": "did it move to src/zh/menu.json?", "src/App.tsx": "did it move to src/app.ts?",
		"src/dbs/pool.ts": "did it move to src/db/pool.ts?", "src/db/pools.ts": "did it move to src/db/pool.ts?",
		"src/pool.ts": "did it move to src/db/pool.ts?", "src/cli.ts": "correct the path, or remove the mention",
	} {
		write(t, root, fileSet{"AGENTS.md": "See `" + gone + "`."})
		if found := run(t, root, "").Findings; len(found) != 1 || found[0].Fix != want {
			t.Errorf("%s: got %+v, want %q", gone, found, want)
		}
	}
}

func TestLockBelowSpeaksOnlyForItsFolder(t *testing.T) {
	root := shop(t, fileSet{"AGENTS.md": "Run `npm install`.", "web/bun.lock": ""})
	for _, step := range []struct{ remove, want string }{{"pnpm-lock.yaml", ""}, {"package.json", "AGENTS.md:1 stale-command"}} {
		check(t, os.Remove(filepath.Join(root, step.remove)))
		if got := places(run(t, root, "")); got != step.want {
			t.Errorf("without %s: got %q, want %q", step.remove, got, step.want)
		}
	}
}

func TestNearestLockIsNamed(t *testing.T) {
	root := shop(t, fileSet{"web/bun.lock": "", "web/AGENTS.md": "```sh\ncd web\nyarn install\n```\n"})
	const want = "this says yarn, but web/bun.lock shows that the project uses bun"
	if found := run(t, root, "").Findings; len(found) != 1 || found[0].Message != want {
		t.Errorf("got %+v, want %q", found, want)
	}
}

func TestLinkLoop(t *testing.T) {
	root := shop(t, nil)
	check(t, os.Symlink("AGENTS.md", root+"/AGENTS.md"))
	if found := run(t, root, "").Findings; len(found) != 1 || found[0].Message != "the file is a link loop" {
		t.Errorf("got %+v", found)
	}
}

func TestSince(t *testing.T) {
	root := shop(t, fileSet{"web/context.md": "Web.", policy.ProjectFile: "[[commit.when]]\nchanged = \"src/**\"\nalso = \"docs/guide.md\"\n"})
	runGit(t, root, "add", ".")
	runGit(t, root, "commit", "-qm", "first")
	for _, step := range []struct {
		change fileSet
		want   string
	}{
		{fileSet{"web/README.md": "Prose is not code."}, ""},
		{fileSet{"web/src/new.ts": "", "src/app.ts": "changed"}, ".guard/policy.toml:1 companion; web/context.md:1 context-stale"},
		{fileSet{"web/context.md": "Web, and more.", "docs/guide.md": "changed"}, ""},
	} {
		write(t, root, step.change)
		if got := places(run(t, root, "HEAD")); got != step.want {
			t.Errorf("after %v: got %q, want %q", slices.Collect(maps.Keys(step.change)), got, step.want)
		}
	}
}

// BenchmarkLargeRepository reports lint's time as a multiple of that of git
// status plus git ls-files, on 50,000 files with 51 instruction files.
func BenchmarkLargeRepository(b *testing.B) {
	const text = "# Part %d\n\n- Run `pnpm test` and `make check` before you commit to part %[1]d.\n- Code is in `src/m1/`, " +
		"and starts at `src/m1/f1.ts`.\n" +
		"- Never use `any` in part %[1]d; see `docs/gone.md`.\n- Indent part %[1]d with 2 spaces.\n\n```sh\npnpm lint\npnpm dev\n```\n"
	all := fileSet{"AGENTS.md": strings.Repeat(fmt.Sprintf(text, 0), 9)}
	for i := range 50_000 {
		all[fmt.Sprintf("packages/p%d/src/m%d/f%d.ts", i%50, i/50%50, i)] = ""
	}
	for i := range 50 {
		all[fmt.Sprintf("packages/p%d/AGENTS.md", i)] = fmt.Sprintf(text, i+1)
		all[fmt.Sprintf("packages/p%d/package.json", i)] = `{"scripts":{"dev":"vite"}}`
	}
	root := shop(b, all)
	runGit(b, root, "add", ".")
	// With some history, lint asks git how old each fault is.
	for range 12 {
		runGit(b, root, "commit", "--allow-empty", "-qm", "more")
	}
	runGit(b, root, "status")
	var own, base time.Duration
	for b.Loop() {
		start := time.Now()
		run(b, root, "")
		own += time.Since(start)
		start = time.Now()
		runGit(b, root, "status")
		runGit(b, root, "ls-files")
		base += time.Since(start)
	}
	b.ReportMetric(float64(own)/float64(base), "x-git")
}

func TestDistantLockDecidesNothing(t *testing.T) {
	for lock, want := range map[string]string{"web/package-lock.json": "AGENTS.md:1 stale-command", "pkgs/a/b/package-lock.json": ""} {
		root := shop(t, fileSet{"AGENTS.md": "Use yarn.", lock: ""})
		for _, name := range []string{"package.json", "pnpm-lock.yaml", "web/package.json"} {
			check(t, os.Remove(filepath.Join(root, name)))
		}
		if got := places(run(t, root, "")); got != want {
			t.Errorf("%s: got %q, want %q", lock, got, want)
		}
	}
}

func TestLinkToAnUnusableFileIsOneFault(t *testing.T) {
	root := shop(t, fileSet{"CLAUDE.md": "caf\xe9"})
	check(t, os.Symlink("CLAUDE.md", filepath.Join(root, "AGENTS.md")))
	if got := places(run(t, root, "")); got != "CLAUDE.md:1 unreadable" {
		t.Errorf("got %q", got)
	}
}

func TestWhereACommandIsMeantToRun(t *testing.T) {
	root := shop(t, fileSet{
		"AGENTS.md":        "It runs `pnpm dev` in `web`.\n\nRun `pnpm gone` in `web`.\n\nRun `pnpm lost` in `shop`.\n",
		"sdk/package.json": "{}", "sdk/package-lock.json": "", "sdk/AGENTS.md": "Run `npm install`.\n\nRun `yarn install`.\n",
	})
	if got := places(run(t, root, "")); got != "AGENTS.md:3 stale-command; AGENTS.md:5 stale-command; sdk/AGENTS.md:3 stale-command" {
		t.Errorf("got %q", got)
	}
}

func TestSkillFolderThatIsNotUTF8(t *testing.T) {
	root := shop(t, fileSet{"AGENTS.md": "See the skills."})
	if os.MkdirAll(root+"/caf\xe9skills/a\xff", 0o755) != nil {
		t.Skip("this file system takes only UTF-8 names")
	}
	write(t, root, fileSet{"caf\xe9skills/a\xff/SKILL.md": "# A"})
	if got := places(run(t, root, "")); got != "caf\xe9skills/a\xff/SKILL.md:1 skill" {
		t.Errorf("got %q", got)
	}
	if !prose.Pattern("^caf\xe9\xff$").In("caf\xe9\xff") {
		t.Error("a pattern does not match the name that it quotes")
	}
}
