package lint_test

import (
	"os"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestInitDraftsWhatPasses(t *testing.T) {
	t.Parallel()
	type files map[string]string
	for name, c := range map[string]struct {
		files       files
		says, omits []string
	}{
		"empty": {},
		"pnpm": {
			files{
				"package.json": `{"scripts":{"test":"vitest","lint":"eslint .","typecheck":"tsc","codegen":"x"}}`, "pnpm-lock.yaml": "",
				".github/workflows/ci.yml": "steps:\n  - run: pnpm lint\n", "src/generated/a.ts": "", "db/migrations/001_a.sql": "",
			},
			[]string{"`pnpm run test`", "Use pnpm", "`db/migrations/`", "run `pnpm run codegen`", "Run `pnpm run lint` before you commit"},
			[]string{"Build"},
		},
		"npm's default": {
			files{"package.json": `{"scripts":{"test":"echo \"Error: no test specified\""}}`, "package-lock.json": ""},
			[]string{"npm install"}, []string{"Test"},
		},
		"two locks": {files{"package.json": "{}", "yarn.lock": "", "package-lock.json": ""}, nil, []string{"manage dependencies"}},
		"go and make": {
			files{"go.mod": "module a", "Makefile": "test:\n\tgo test\n"}, []string{"`make test`", "`go vet ./...`"}, []string{"go test"},
		},
		"ignored lock": {files{"package.json": `{"scripts":{"build":"bun build a.ts"}}`}, []string{"`bun install`"}, []string{"`npm"}},
		"checks by folder": {
			files{
				"web/package.json": `{"scripts":{"lint":"eslint"}}`, "web-admin/package.json": `{"scripts":{"lint":"eslint"}}`,
				".github/workflows/ci.yml": "- run: npm run lint\n  working-directory: web-admin\n",
			},
			[]string{"When you change `web-admin/`, run `cd web-admin && npm run lint` before"}, []string{"When you change `web/`"},
		},
		"rust": {files{"Cargo.toml": ""}, []string{"`cargo test`"}, nil},
		"two projects": {
			files{"api/pyproject.toml": "[tool.pytest]", "api/uv.lock": "", "web/package.json": `{"scripts":{"build":"vite"}}`, "web/yarn.lock": ""},
			[]string{"`cd api && uv run pytest`", "`cd web && yarn run build`"}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := guardtest.New(t)
			for file, text := range c.files {
				p.Write(file, text)
			}
			p.Guard("init").Expect(0).Says("wrote AGENTS.md", "wrote "+policyFile)
			p.Shell("cat AGENTS.md").Says(c.says...).Omits(c.omits...)
			p.Guard("lint", "--strict").Expect(0)
			p.Guard("rules", "test", "--project").Expect(0)
			p.Guard("rules", "suggest", "--json").Expect(0).Says(`"proposals": []`)
		})
	}
}

func TestInitOverwritesNothing(t *testing.T) {
	t.Parallel()
	p := shop(t)
	p.Write("AGENTS.md", "Mine.\n")
	p.Guard("init").Expect(0).Says("kept AGENTS.md", "guard trust")
	p.Shell("cat AGENTS.md " + policyFile).Says("Mine.\nversion = 1").Omits("source  ")
	p.Guard("lint", "--strict").Expect(0)

	p.Write(policyFile, "# mine\n")
	guardtest.Check(t, os.Remove(p.Path("AGENTS.md")))
	guardtest.Check(t, os.Symlink("gone.md", p.Path("AGENTS.md")))
	p.Guard("init").Expect(0).Omits("wrote")
	if p.Exists("gone.md") || p.Read(policyFile) != "# mine\n" {
		t.Error("init wrote over something")
	}
}

func TestInitNamesTheFileThatItKeeps(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"AGENTS.override.md", "agents.md"} {
		p := shop(t)
		p.Write(name, "Mine.\n")
		p.Guard("init").Expect(0).Says("kept " + name).Omits("AGENTS.md")
	}
}
