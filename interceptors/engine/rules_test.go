package engine_test

import (
	"strings"
	"testing"

	"guard/interceptors"
	"guard/interceptors/policy"
)

const projectRules = `
[[rule]]
id      = "no-yarn"
command = "yarn"

[[rule]]
id         = "not-here"
command    = "pnpm build"
in         = "src/**"
unless_env = "CI"

[[rule]]
id     = "docs-frozen"
path   = "docs/**"
except = "docs/drafts/**"

[[rule]]
id           = "generated"
path         = ["src/utils/**", "dist/api/**"]
unless_under = "pnpm codegen"

[[rule]]
id     = "no-log"
path   = "src/**/*.js"
adds   = 'console\.log\('
action = "warn"

[[rule]]
id      = "keep-expect"
path    = "tests/**"
removes = 'expect\('

[[rule]]
id   = "no-keys"
path = ["**/*.key", "~/notes/**"]

[[allow]]
rule    = "git-force-push"
command = "make deploy-pages"

[[allow]]
rule = "env-file"
path = ".env.test"

[[allow]]
rule = "git-discard"
path = "src/app.js"

[builtin]
git-drop-stash = "off"
git-delete-push = "deny"

[role.backend]
paths = ["src/**/*.js", "README.md"]

[role.writer]
paths = ["*.md"]
`

func TestProjectRules(t *testing.T) {
	s := newShop(t)
	s.usePolicy(projectRules)
	s.lines(`
		touch a && yarn add x  => no-yarn
		yarn --help  => no-yarn
		grep yarn README.md
		cd src && pnpm build  => not-here
		cd src/utils && pnpm build  => not-here
		pnpm build
		echo x > docs/new.md  => docs-frozen
		mv docs manual  => docs-frozen
		echo x > docs/drafts/new.md
		echo x > dist/api/a.js  => generated
		rm -rf dist/api  => generated
		echo x > dist/app.js
		pnpm codegen > src/utils/api.js
		echo x > a.key  => no-keys
		echo x > ~/notes/a  => no-keys
		echo x > node_modules/a/a.key
		echo A=1 > .env.test
		echo A=1 > .env.local  => env-file
		git reset --hard
		git clean -fd  => git-discard
		git stash clear
	`)
	if v := s.engine.Judge(s.line("git push -d origin x")); v.Decision != policy.Deny {
		t.Errorf("[builtin] left it at %s", v.Decision)
	}
	s.config.Env = append(s.config.Env, "CI=1")
	s.restart()
	s.lines(`cd src && pnpm build`)
}

func TestExceptionsReachACommandsChildren(t *testing.T) {
	s := newShop(t)
	s.usePolicy(projectRules)
	s.expect(s.exec("make deploy-pages", "sh", "git push -f"), "")
	s.expect(s.exec("make deploy", "sh", "git push -f"), "git-force-push")

	generator := []string{"node /opt/pnpm/bin/pnpm.cjs codegen", "sh", "node gen.js"}
	if v := s.expect(s.call(interceptors.Modify, "src/utils/date.js", generator...), ""); !v.Inherited {
		t.Error("a generator's output is not marked as inherited")
	}
	s.expect(s.rmtree("src/utils", generator...), "")
	s.expect(s.rmtree("migrations", generator...), "delete-source")
	s.expect(s.call(interceptors.Modify, "src/utils/date.js", "node gen.js"), "generated")
}

func TestExceptionsHoldWithoutTheKernelInterceptor(t *testing.T) {
	s := newShop(t)
	s.config.InSession = true
	s.usePolicy(projectRules)
	written := happened(interceptors.Action{Op: modify, Interceptor: interceptors.Audit, Path: s.path("src/utils/date.js")}, "")
	s.expect(written, "generated")
	// A line that is refused, or only judged, grants nothing.
	s.lines("pnpm run codegen && yarn  => no-yarn\npnpm run codegen")
	s.expect(written, "generated")
	s.allow("pnpm run codegen")
	s.expect(written, "")

	script := s.line("rm -r src/utils; git push -f")
	script.Interceptor = interceptors.Shell
	s.expect(script, "delete-source generated git-force-push")
	script.Within = []string{"cd . && pnpm codegen", "make deploy-pages"}
	s.expect(script, "")
}

func TestContentRules(t *testing.T) {
	s := newShop(t)
	s.usePolicy(projectRules)
	v := s.expect(s.edit(interceptors.Modify, "src/app.js", "a()\nconsole.log(1)\n"), "no-log")
	if v.Decision != policy.Warn || !strings.Contains(v.Reason(), "adds: console.log(1)") ||
		!strings.Contains(v.Reason(), "the work goes on") {
		t.Errorf("got %s: %s", v.Decision, v.Reason())
	}
	s.sh("echo 'console.log(1)' >>src/app.js")
	s.expect(s.edit(interceptors.Modify, "src/app.js", "if (a) {\r\n  console.log(1)\r\n}\r\n"), "")
	s.expect(s.edit(interceptors.Modify, "src/app.js", "console.log(1)\nconsole.log(1)\n"), "no-log")
	s.expect(s.edit(interceptors.Modify, "tests/app.test.js", "test('orders', () => { assert(orders) })\n"), "assertion-vague keep-expect")
	s.lines(`
		mv src/app.js src/main.js
		echo 'console.log(2)' > src/new.js  => no-log
		echo 'console.log(2)' > new.js
		rm tests/app.test.js  => keep-expect test-delete
	`)

	s.expect(s.call(interceptors.Modify, "src/app.js", "python3 x.py"), "")
	done := s.edit(interceptors.Modify, "src/app.js", "console.log(1)\n")
	s.expect(happened(done, ""), "no-log")
}

func TestRoles(t *testing.T) {
	s := newShop(t)
	s.config.Role = "backend"
	s.usePolicy(projectRules)
	s.lines(`
		mkdir -p src/api && echo x > src/api/a.js
		echo x > dist/a.css; rm -rf build; echo x > /tmp/a
		echo x > package.json  => role
		mv src/app.js app.js  => role
		git commit -am x
	`)
	s.expect(s.call(interceptors.Create, "README.md.tmp.42.17", "claude"), "")
	s.expect(s.call(interceptors.Create, "package.json.tmp.42.17", "claude"), "role")
	s.expect(s.call(interceptors.Create, ".codex", "codex", "bwrap"), "")
	s.expect(s.call(interceptors.Modify, "package.json", "git switch other"), "")

	narrowed := s.edit(interceptors.Modify, "src/app.js", "x")
	narrowed.Role = "writer"
	s.expect(narrowed, "role")
	narrowed.Path = s.path("README.md")
	s.expect(narrowed, "")
}

func TestAWildcardFolderCoversWhatIsInside(t *testing.T) {
	s := newShop(t)
	s.sh("mkdir -p packages/api/generated/v1; touch packages/api/generated/v1/a.ts; git add -f packages; git commit -qm api")
	s.usePolicy("[[rule]]\nid = 'generated'\npath = 'packages/*/generated'")
	s.lines(`
		echo x > packages/api/generated/v1/a.ts  => generated
		echo x > packages/web/generated/new.ts  => generated
		rm packages/api/generated/v1/a.ts  => generated
		echo x > packages/api/generated.ts
		echo x > packages/api/src/generated/a.ts
	`)
	s.expect(s.call(modify, "packages/api/generated/v1/a.ts", "node"), "generated")
}
