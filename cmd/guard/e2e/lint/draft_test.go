package lint_test

import (
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestInitDraftsOnlyWhatIsTrue(t *testing.T) {
	t.Parallel()
	const ci, generated = ".github/workflows/ci.yml", "// Code generated. DO NOT EDIT.\n"
	type files map[string]string
	for name, c := range map[string]struct {
		files       files
		says, omits []string
	}{
		"beside CLAUDE.md": {files{"CLAUDE.md": "Never log tokens.\n"}, []string{"Read `CLAUDE.md` too"}, nil},
		"script that cannot run": {
			files{"scripts/build.sh": "make\n", "scripts/test.sh": "#!/bin/sh\n"}, []string{"Test: `./scripts/test.sh`"}, []string{"build.sh"},
		},
		"wrapper package": {
			files{"Cargo.toml": "", "npm/package.json": `{"scripts":{"postinstall":"node install.js"}}`},
			[]string{"Install: `cargo fetch`\n"}, []string{"npm"},
		},
		"an install for each language": {files{"go.mod": "module a", "uv.lock": ""}, []string{"Install: `go mod download`, `uv sync`\n"}, nil},
		"folders that are no projects": {
			files{"rust/Cargo.toml": "", "rust/member/Cargo.toml": "", "api/docs/requirements.txt": "mkdocs", "demo/go.mod": "module a"},
			[]string{"Test: `cd rust && cargo test`\n"}, []string{"docs", "demo"},
		},
		"just": {
			files{
				"justfile": "gen_version := \"a:b\"\nbuild := 'x'\nalias gen := proto\nproto out='a:=b':\n  buf generate\nproto-lint:\n  buf lint\n" +
					"test name:\n  x\nlint *args:\n  x\n",
				"gen/go/a.go": generated, ".gitattributes": "gen/go/** linguist-generated=true\n",
			},
			[]string{`["just gen", "just proto"]`, `["gen/**"]`, "`just lint`"}, []string{"just build", "just test", "generated-2"},
		},
		"task": {
			files{"Taskfile.yml": "vars:\n  build: x\ntasks:\n  # First.\n  lint:\n    vars:\n      test: x\n\n  fmt:\n    cmd: x --write\n"},
			[]string{"Run `task lint` before", "`task fmt`"}, []string{"task build", "task test"},
		},
		"target in Latin-1": {files{"Makefile": "caf\xe9:\n\tx\ntest:\n\tx\n"}, []string{"`make test`"}, nil},
		"mise": {
			files{
				"go.mod": "module a", "package.json": `{"scripts":{"test:unit":"vitest run"}}`, ci: "- run: mise lint\n- run: mise run lint:js\n",
				"mise.toml": "[tasks]\ntest = 'go test ./...'\nlint.run = 'golangci-lint run'\n'lint:js'.depends = ['a']\n'lint:py' = 'ruff'\n",
			},
			[]string{"Test: `mise run test`, `npm run test:unit`\n", "Run `mise run lint`, `mise run lint:js` before"},
			[]string{"lint:py", "go vet"},
		},
		"mise's file tasks": {
			files{"mise-tasks/test/_default": "#!/bin/sh\n", ".mise/tasks/lint.sh": "#!/bin/sh\n", "mise-tasks/build": "not executable"},
			[]string{"Test: `mise run test`\n", "Lint: `mise run lint`\n"}, []string{"Build"},
		},
		"linters that Actions run": {
			files{"go.mod": "module a", ".golangci.yml": "", "ruff.toml": "",
				ci: "- uses: golangci/golangci-lint-action@v8\n- uses: astral-sh/ruff-action@v3\n"},
			[]string{"Run `golangci-lint run`, `ruff check .` before"}, nil,
		},
		"linter with arguments": {
			files{"go.mod": "module a", ".golangci.yml": "", ci: "- run: golangci-lint run --timeout 5m\n"},
			[]string{"Run `golangci-lint run` before"}, nil,
		},
		"one target for both languages": {
			files{"go.mod": "module a", "package.json": `{"scripts":{"test":"jest"}}`, "Makefile": "test:\n\tgo test\n\tnpm test\n"},
			[]string{"Test: `make test`\n"}, nil,
		},
		"stub script": {
			files{"package.json": `{"scripts":{"test":"echo 'not from here' && exit 1","build":"echo a && tsc"}}`}, []string{"Build"},
			[]string{"Test"},
		},
		"step commented out": {files{"go.mod": "module a", ci: "steps:\n  # - run: go vet ./...\n"}, nil, []string{"[commit]"}},
		"pixi":               {files{"pixi.lock": "", "pyproject.toml": "[tool.pytest]"}, []string{"`pixi install`"}, []string{"pytest"}},
		"another's generator": {
			files{"package.json": `{"scripts":{"db:generate":"x"}}`, "api/generated/a.ts": ""}, []string{"`api/generated/` by hand.\n"}, nil,
		},
		"beside migrations": {
			files{"migrations/001_a.go": "x", "migrations/001_a_test.go": "x", "migrations/migrations.go": "x", "migrations/init.sql": "x"},
			[]string{`["migrations/**/*_test.go", "migrations/migrations.go"]`}, nil,
		},
		"alembic": {
			files{"db/env.py": "x", "db/versions/001_a.py": "x", "db/versions/add_index.py": "revision = 'b'\ndown_revision = 'a'\n"},
			[]string{"db/versions/**"}, []string{"except"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := guardtest.New(t)
			for file, text := range c.files {
				p.Write(file, text)
			}
			p.Guard("init").Expect(0)
			p.Shell("cat AGENTS.md " + policyFile).Says(c.says...).Omits(c.omits...)
			p.Guard("lint", "--strict").Expect(0)
			p.Guard("rules", "test", "--project").Expect(0)
			p.Guard("rules", "suggest", "--json").Expect(0).Says(`"proposals": []`)
		})
	}
}
