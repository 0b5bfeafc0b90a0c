package ancestry

import (
	"cmp"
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

func TestGrantsOfExecs(t *testing.T) {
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
		_, got := Read(interceptors.Action{
			Op: interceptors.Run, Stage: interceptors.Exec, Path: p.Path, Argv: p.Argv, Dir: p.Dir,
			Caller: p.Parent,
		})
		if want := (Grant{Lifted: by != "", By: by}); got != want {
			t.Errorf("%s: got %+v, want %+v", chain, got, want)
		}
	}
}

func TestGrantsOfGitDependency(t *testing.T) {
	for caller, lifted := range map[string]bool{"pnpm install > sh -c x": true, "bash": false} {
		a := interceptors.Action{
			Op: interceptors.Run, Stage: interceptors.Exec, Argv: []string{"npm", "install"}, Dir: "/home/u/store/v3/tmp/_tmp_1_a",
			Caller: chainOf(caller),
		}
		if _, got := Read(a); got.Lifted != lifted {
			t.Errorf("under %s: got %+v", caller, got)
		}
	}
}

func TestGrantsOfFileChanges(t *testing.T) {
	for _, c := range []struct {
		chain, file string
		want        Grant
	}{
		{"bash", ".env", Grant{}},
		{"git switch x", ".env", Grant{Lifted: true, By: "git switch"}},
		{"git stash > git reset --hard", ".env", Grant{Lifted: true, By: "git stash"}},
		{"git co x > git checkout x", ".env", Grant{Lifted: true, By: "git checkout"}},
		{"git switch x > /project/.git/hooks/post-checkout", ".env", Grant{}},
		{"git diff --output=.env", ".env", Grant{}},
		{"git apply", ".env", Grant{Lifted: true}},
		{"node .bin/lint-staged > git apply x", ".env", Grant{Lifted: true, By: "lint-staged"}},
		{"node .bin/lint-staged > prettier --write", ".env", Grant{}},
		{"sed -i x", "migrations/sedA1b2C3", Grant{Lifted: true}},
		{"sed -i x", "migrations/sedan.sql", Grant{}},
		{"touch x", "migrations/sedA1b2C3", Grant{}},
		{"vim x", "..env.example.swp", Grant{Lifted: true}},
		{"vim x", ".env", Grant{}},
		{"gofmt -w x", "a_test.go.123456", Grant{Lifted: true}},
		{"gofmt -w x", "a_test.go", Grant{}},
		{"ssh host", ".ssh/known_hosts.old", Grant{Lifted: true, By: "ssh"}},
		{"ssh host", ".ssh/config", Grant{}},
		{"lefthook run pre-commit", ".git/hooks/pre-push", Grant{Lifted: true, By: "lefthook"}},
		{"lefthook install", ".git/hooks/pre-push", Grant{}},
	} {
		if _, got := Read(interceptors.Action{
			Op: interceptors.Create, Stage: interceptors.SystemCall, Path: "/project/" + c.file,
			Caller: chainOf(c.chain),
		}); got != c.want {
			t.Errorf("%s writing %s: got %+v, want %+v", c.chain, c.file, got, c.want)
		}
	}
}

func TestEditorsBackupIsAChangeToTheFile(t *testing.T) {
	for caller, want := range map[string]interceptors.Op{
		"vim a_test.go": interceptors.Modify, "sed -i~ x a_test.go": interceptors.Modify, "mv a_test.go a_test.go~": interceptors.Create,
	} {
		got, c := Read(interceptors.Action{
			Op: interceptors.Create, Stage: interceptors.SystemCall, Path: "/project/a_test.go~", From: "/project/a_test.go",
			Caller: chainOf(caller),
		})
		if got.Op != want || c.Lifted || want == interceptors.Modify && (got.Path != "/project/a_test.go" || got.From != "") {
			t.Errorf("%s: got %+v, %+v", caller, got, c)
		}
	}
}

func TestVimsCopyStandsForTheEdit(t *testing.T) {
	for _, op := range []interceptors.Op{interceptors.Create, interceptors.Delete} {
		got, c := Read(interceptors.Action{
			Op: op, Stage: interceptors.SystemCall, Path: "/project/a_test.go~",
			Caller: chainOf("vim a_test.go"),
		})
		if got.Op != interceptors.Modify || got.Path != "/project/a_test.go" || c.Lifted {
			t.Errorf("%s: got %+v, %+v", op, got, c)
		}
	}
}

// exampleStep reads an example of the table of habits. "@" gives an exec's folder.
func exampleStep(example string) step {
	chain, call, isCall := strings.Cut(example, ": ")
	if !isCall {
		chain, dir, _ := strings.Cut(chain, " @")
		p := chainOf(chain)
		return stepOf(interceptors.Action{
			Op: interceptors.Run, Stage: interceptors.Exec, Path: p.Path, Argv: p.Argv, Dir: cmp.Or(dir, p.Dir), Caller: p.Parent,
		})
	}
	words := strings.Fields(call)
	a := interceptors.Action{Op: interceptors.Op(words[0]), Stage: interceptors.SystemCall, Caller: chainOf(chain)}
	if a.Path = "/project/" + words[len(words)-1]; words[0] == "move" {
		a.Op, a.From = interceptors.Create, "/project/"+words[1]
	}
	return stepOf(a)
}

func TestEachHabitsExamples(t *testing.T) {
	for i := range habits {
		h := &habits[i]
		if len(h.examples) == 0 || len(h.misses) == 0 {
			t.Errorf("the habit of %v %s needs an example and a miss", h.tools, h.by)
		}
		for _, example := range h.examples {
			s := exampleStep(example)
			a, grant := Read(s.Action)
			if s.habit() != h || !grant.Lifted && a.Op != interceptors.Modify {
				t.Errorf("%s: not decided by its own row: %s %s, %+v", example, a.Op, a.Path, grant)
			}
		}
		for _, miss := range h.misses {
			s := exampleStep(miss)
			if a, grant := Read(s.Action); s.habit() != nil || grant != (Grant{}) || a.Op != s.Op {
				t.Errorf("%s: got %s %s, %+v", miss, a.Op, a.Path, grant)
			}
		}
	}
}
