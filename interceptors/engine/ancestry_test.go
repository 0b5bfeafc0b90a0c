package engine

import (
	"strings"
	"testing"

	"guard/interceptors"
)

// chainOf builds a Process from command lines, the outermost first.
func chainOf(chain string) *interceptors.Process {
	var p *interceptors.Process
	for line := range strings.SplitSeq(chain, " > ") {
		argv := strings.Fields(line)
		p = &interceptors.Process{Path: argv[0], Argv: argv, Dir: "/project", Parent: p}
	}
	return p
}

func TestLineageOfExecs(t *testing.T) {
	for chain, by := range map[string]string{
		"bash > git reset --hard":                                              "",
		"git stash > /usr/lib/git-core/git reset --hard":                       "git stash",
		"git -C sub -c a=b rebase --continue > git commit -n":                  "git rebase",
		"git submodule update > /usr/lib/git-core/git-submodule update":        "git submodule",
		"/usr/lib/git-core/git-submodule update > git checkout -f":             "git submodule",
		"git shove > git push --force":                                         "",
		"git rebase -x x > sh -c x > git push --force":                         "",
		"git submodule--helper foreach -- git reset --hard > git reset --hard": "",
		"git commit > /project/.git/hooks/pre-commit > git reset --hard":       "",
		"git tidy > /usr/bin/git-tidy > git clean -fdx":                        "",
		"git stash > rm -rf src":                                               "",

		"node /project/node_modules/.bin/lint-staged > git -c a=b reset --hard": "lint-staged",
		"node ../lint-staged/bin/lint-staged.js > git stash drop":               "lint-staged",
		"node .bin/lint-staged > git push --force":                              "",
		"node .bin/lint-staged > sh -c x > git reset --hard":                    "",
		"node -e lint-staged > git reset --hard":                                "",
		"/usr/bin/pre-commit run > git checkout -- .":                           "pre-commit",
		"python3 -mpre_commit hook-impl > git checkout -- .":                    "pre_commit",
		"python3 -m pre_commit run > git apply x":                               "pre_commit",
		"lefthook run pre-commit > git checkout --force":                        "lefthook",
		"/project/scripts/pre-commit > git checkout -- .":                       "",

		"node /lib/pnpm.cjs view x > npm view x":            "pnpm",
		"pnpm exec npm ci > npm ci":                         "",
		"pnpm run setup > sh -c x > npm ci":                 "",
		"pnpm unpublish x > npm unpublish x":                "",
		"/usr/bin/npm view x > node /usr/bin/npm view x":    "npm",
		"/usr/bin/npm run x > node /lib/npm-cli.js publish": "",
	} {
		p := chainOf(chain)
		_, got := lineage(interceptors.Action{Op: interceptors.Run, Path: p.Path, Argv: p.Argv, Dir: p.Dir, Caller: p.Parent})
		if want := (cover{lifted: by != "", by: by}); got != want {
			t.Errorf("%s: got %+v, want %+v", chain, got, want)
		}
	}
}

func TestLineageOfGitDependency(t *testing.T) {
	for caller, lifted := range map[string]bool{"pnpm install > sh -c x": true, "bash": false} {
		a := interceptors.Action{Op: interceptors.Run, Argv: []string{"npm", "install"}, Dir: "/home/u/store/v3/tmp/_tmp_1_a", Caller: chainOf(caller)}
		if _, got := lineage(a); got.lifted != lifted {
			t.Errorf("under %s: got %+v", caller, got)
		}
	}
}

func TestLineageOfFileChanges(t *testing.T) {
	for _, c := range []struct {
		chain, file string
		want        cover
	}{
		{"bash", ".env", cover{}},
		{"git switch x", ".env", cover{lifted: true, by: "git switch"}},
		{"git stash > git reset --hard", ".env", cover{lifted: true, by: "git stash"}},
		{"git co x > git checkout x", ".env", cover{lifted: true, by: "git checkout"}},
		{"git switch x > /project/.git/hooks/post-checkout", ".env", cover{}},
		{"git diff --output=.env", ".env", cover{}},
		{"git apply", ".env", cover{lifted: true}},
		{"node .bin/lint-staged > git apply x", ".env", cover{lifted: true, by: "lint-staged"}},
		{"node .bin/lint-staged > prettier --write", ".env", cover{}},
		{"sed -i x", "migrations/sedA1b2C3", cover{lifted: true}},
		{"sed -i x", "migrations/sedan.sql", cover{}},
		{"touch x", "migrations/sedA1b2C3", cover{}},
		{"vim x", "..env.example.swp", cover{lifted: true}},
		{"vim x", ".env", cover{}},
		{"gofmt -w x", "a_test.go.123456", cover{lifted: true}},
		{"gofmt -w x", "a_test.go", cover{}},
		{"ssh host", ".ssh/known_hosts.old", cover{lifted: true, by: "ssh"}},
		{"ssh host", ".ssh/config", cover{}},
		{"lefthook run pre-commit", ".git/hooks/pre-push", cover{lifted: true, by: "lefthook"}},
		{"lefthook install", ".git/hooks/pre-push", cover{}},
	} {
		if _, got := lineage(interceptors.Action{Op: interceptors.Create, Path: "/project/" + c.file, Caller: chainOf(c.chain)}); got != c.want {
			t.Errorf("%s writing %s: got %+v, want %+v", c.chain, c.file, got, c.want)
		}
	}
}

func TestEditorsBackupIsAChangeToTheFile(t *testing.T) {
	for caller, want := range map[string]interceptors.Op{"vim a_test.go": interceptors.Modify, "sed -i~ x a_test.go": interceptors.Modify, "mv a_test.go a_test.go~": interceptors.Create} {
		got, c := lineage(interceptors.Action{Op: interceptors.Create, Path: "/project/a_test.go~", From: "/project/a_test.go", Caller: chainOf(caller)})
		if got.Op != want || c.lifted || want == interceptors.Modify && (got.Path != "/project/a_test.go" || got.From != "") {
			t.Errorf("%s: got %+v, %+v", caller, got, c)
		}
	}
}

func TestVimsCopyStandsForTheEdit(t *testing.T) {
	for _, op := range []interceptors.Op{interceptors.Create, interceptors.Delete} {
		got, c := lineage(interceptors.Action{Op: op, Path: "/project/a_test.go~", Caller: chainOf("vim a_test.go")})
		if got.Op != interceptors.Modify || got.Path != "/project/a_test.go" || c.lifted {
			t.Errorf("%s: got %+v, %+v", op, got, c)
		}
	}
}
