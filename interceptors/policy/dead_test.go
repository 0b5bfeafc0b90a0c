package policy

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func newRepositorySite(t testing.TB) site {
	s := newSite(t)
	s.project.GitDir = s.project.Root + "/.git"
	s.project.CommonDir = s.project.GitDir
	for _, name := range []string{"migrations/001.sql", "web/.env", "web/src/Models/a.ts", "app/[id]/a.ts", "a – b/c", "go.sum"} {
		s.write(name, "")
	}
	s.write("package.json", `{"devDependencies": {"a": "1"}}`)
	return s
}

func (s site) warns(what, want string) {
	s.Helper()
	if got := s.load().Warnings; want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0], want)) {
		s.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestARuleThatCannotMatchIsWarnedOf(t *testing.T) {
	s := newRepositorySite(t)
	for keys, want := range map[string]string{
		`path = "*.sql"`:                                    `does not cover migrations/001.sql: write "**/*.sql"`,
		`path = "*.pem"`:                                    `has no such file: write "**/*.pem"`,
		`path = ".env"`:                                     `does not cover web/.env`,
		`path = "src/**"`:                                   `write "**/src/**"`,
		`path = "Migrations/**"`:                            `case from what is on disk: write "migrations/**"`,
		`path = "web/src/models/new.ts"`:                    `case from what is on disk: write "web/src/Models/new.ts"`,
		`path = "**/*.SQL"`:                                 "migrations/001.sql, since case matters",
		`path = "migrations\\**"`:                           `write "migrations/**"`,
		`path = 'migrations\\**'`:                           `write "migrations/**"`,
		`path = '.\web\src\*.ts'`:                           `write "web/src/*.ts"`,
		`path = "web//src"`:                                 `write "web/src"`,
		`path = "web/**.ts"`:                                `write "web/**/*.ts"`,
		`path = "“web/**”"`:                                 "U+201C",
		`path = "web／src"`:                                  `write "web/src"`,
		`path = "/migrations/**"`:                           `write "migrations/**" for the project's`,
		`command = "npm install –g"`:                        `write "npm install -g"`,
		`command = "git push —force"`:                       `write "git push --force"`,
		`command = "git commit -m ‘wip’"`:                   `write "git commit -m 'wip'"`,
		`command = "git\u200b push"`:                        "U+200B",
		`command = "Git push"`:                              `write "git push"`,
		`command = "$ make ship"`:                           `write "make ship"`,
		"command = 'make'\nin = 'Web/**'":                   `case from what is on disk: write "web/**"`,
		"command = 'git push'\nbranch = 'origin/main'":      `write "main"`,
		"path = 'package.json'\nkeys = 'devdependencies.*'": "differs in case",
		`path = ["./*.sql", "**/*.pem", "*.sum", "dist/**", "migrations", "*/src", 'app/\[id\]/**', "a – b/**", "~/x/*.a"]`: "",
		`command = ["Rscript a.R", "npm install -g"]`:                    "",
		"path = 'package.json'\nkeys = ['version', 'devDependencies.*']": "",
	} {
		// There a glob matches in any case.
		if runtime.GOOS == "darwin" && (strings.Contains(want, "case ") || strings.Contains(keys, "Git")) {
			continue
		}
		s.write(ProjectFile, "[[rule]]\nid = 'a'\n"+keys)
		s.warns(keys, want)
	}
}

func TestAPolicyThatIsNotReadIsWarnedOf(t *testing.T) {
	for name, want := range map[string]string{
		".guard/rules.toml":                 "move its rules to .guard/policy.toml",
		".guard/policy.yaml":                "write its rules as TOML in .guard/policy.toml",
		".guard/policy.toml.txt":            "is not read",
		".guard.toml":                       "is not read",
		"backend/.guard/policy.toml":        `in = "backend/**"`,
		"packages/a/.guard/policy.toml":     "only the repository's root",
		".guard/policy.toml.bak":            "",
		"node_modules/a/.guard/policy.toml": "",
		"testdata/a/.guard/policy.toml":     "",
	} {
		s := newRepositorySite(t)
		s.write(name, "[[rule]]\n")
		s.warns(name, want)
	}
	s := newRepositorySite(t)
	s.write(strings.TrimSuffix(UserFile(), "toml")+"yml", "")
	s.warns("the user's", "as TOML in "+UserFile())
}

func TestALaunchLooksAtOnlyTheTopOfALargeTree(t *testing.T) {
	s := newRepositorySite(t)
	for i := range 2 * maxGlimpsedTrees {
		s.write(fmt.Sprintf("d%d/inside", i), "")
	}
	if read := strings.Count(strings.Join(glimpse(s.project), "\n"), "/inside"); read == 0 || read > maxGlimpsedTrees {
		t.Errorf("%d folders were read", read)
	}
}
