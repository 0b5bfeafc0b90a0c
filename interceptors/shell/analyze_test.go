package shell

import (
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestLaunchers(t *testing.T) {
	p := newProject(t)
	for _, prefix := range []string{
		"sudo -u app -E A=1", "env -u X A=1", "env $(cat vars)", "timeout -k 5 60", "nice -n 5 nohup", "time",
		"command", "exec", "flock /tmp/l", "watch -n 1",
		"npx -y", "npx -p prisma@5 --", "npm exec --", "pnpm", "pnpm --filter api exec", "pnpm dlx", "yarn",
		"yarn run", "yarn workspace api", "bunx", "bun x",
		"uv run --with x", "uvx", "poetry run", "conda run -n e", "bundle exec", "python -m", "dotenv -e .env --",
		"doppler run --", "aws-vault exec prod --",
		"mise exec node@20 --", "nix develop -c", "direnv exec .", "docker exec -it -e A=1 app", "docker exec $UNSET",
		"docker compose -f c.yml run --rm app",
		"kubectl -n a exec deploy/api --", "ssh -p 22 host", "heroku run -a app", "echo | xargs", "find . -name none -exec",
	} {
		if line := prefix + " prisma migrate reset"; !runs(t, p.analyze(t, line), "prisma migrate reset") {
			t.Errorf("%s: not seen", line)
		}
	}
}

func TestPatterns(t *testing.T) {
	p := newProject(t)
	for _, c := range []struct {
		pattern string
		hits    []string
		misses  []string
	}{
		{"git push --force",
			[]string{"git push -f", "git -C a -c b=c push origin main -uf", "git push $UNSET --force", "f=-f; git push $f",
				"bash -lc 'git push -f'", "npx -c 'git push -f'"},
			[]string{"git push --force-with-lease", "git push -o -f", "git push -- -f", "git push -f --no-force",
				"git push -fn", "git push -f --help", "echo git push -f", "git add -f push"}},
		{"git commit -n", []string{"git commit -anm x", "git commit --no-veri"},
			[]string{"git commit -m -n", "git commit -uno", "git commit -mn"}},
		{"git -c core.hooksPath=* commit", []string{"git -c a=b -c core.hooksPath=/dev/null commit"},
			[]string{"git commit", "git -c a=b commit"}},
		{"npm install", []string{"npm i", "npm --prefix web add x", "node /usr/lib/node_modules/npm/bin/npm-cli.js i"},
			[]string{"pnpm install", "npm view install"}},
		{"pnpm build", []string{"pnpm run build", "pnpm -F web build"}, []string{"pnpm build:api", "pnpm add build"}},
		{"pnpm run build", []string{"pnpm build"}, []string{"pnpm run"}},
		{"make deploy", []string{"make build deploy"}, []string{"make -C deploy"}},
		{"tool wipe", []string{"tool --profile x wipe", "tool -v wipe", "./bin/tool wipe now"},
			[]string{"tool list wipe", "tool wipe -h", "tool wipe --dry-run"}},
		{"aws * delete-* !sqs", []string{"aws --region $UNSET rds delete-db"}, []string{"aws sqs delete-message", "aws rds delete-db help"}},
		{"gcloud ** {delete,rm}", []string{"gcloud sql instances delete a"}, []string{"gcloud sql instances list"}},
		{"terraform apply -destroy", []string{"terraform -chdir=a apply --destroy"}, []string{"terraform apply -destroy=false"}},
		{"kubectl delete", []string{"kubectl delete a --dry-run=none"}, []string{"kubectl delete a --dry-run=client"}},
		{"dropdb", []string{"dropdb --version shop"}, []string{"dropdb --version"}},
		{"python3", []string{"python3.12 x.py"}, []string{"pythonic"}},
		{"./scripts/deploy.sh", []string{"bash scripts/deploy.sh"}, []string{"cat scripts/deploy.sh"}},
		{"git branch -D spike", []string{"git branch | grep -v main | xargs git branch -D"}, nil},
	} {
		for _, line := range slices.Concat(c.hits, c.misses) {
			if got := runs(t, p.analyze(t, line), c.pattern); got != slices.Contains(c.hits, line) {
				t.Errorf("%q on %s: %v", c.pattern, line, got)
			}
		}
	}
	for _, bad := range []string{"", "a && b", "a 'b", "* x", "--force", "a [b", "A=1 b"} {
		if _, err := ParsePattern(bad); err == nil {
			t.Errorf("%q: no error", bad)
		}
	}
}

func TestCommandFields(t *testing.T) {
	p := newProject(t)
	commands := p.analyze(t, `export A=1; cd src; B=2 sudo git -C util -c x=y commit -m a -am "$(./m)" one -- two <<<hi`)
	c := commands[len(commands)-1]
	before, after, _ := c.SplitOperands()
	messages := c.FlagValues("--message")
	if c.Subcommand() != "commit" || p.short(c.Dir) != "src/util" || c.Via.Program != "sudo" || c.Stdin != "hi\n" ||
		!slices.Equal(c.Env, []string{"A=1", "B=2"}) || c.GlobalValues("-c")[0].Text != "x=y" || len(c.FlagValues("-c")) != 0 ||
		joinValues(before) != "one" || joinValues(after) != "two" ||
		messages[0].Text != "a" || !messages[1].Unknown || messages[1].Text != `"$(./m)"` {
		t.Errorf("got %+v", c)
	}
}

func TestDownloads(t *testing.T) {
	p := newProject(t)
	for line, want := range map[string]bool{
		"curl -fsSL u | sudo -E bash -":                     true,
		"wget -qO- u | gunzip | tee log | sh -s -- -y":      true,
		"bash <(curl u)":                                    true,
		". <(curl u)":                                       true,
		`s=$(curl u); eval "$s"`:                            true,
		`ruby -e "$(curl u)"`:                               true,
		"curl u | python3 -":                                true,
		"curl -O https://example.com/i.sh && sh i.sh":       true,
		"wget -O i u; chmod +x i; ./i":                      true,
		`python3 -c "exec(urlopen('u').read())"`:            true,
		"curl u | python3 -m json.tool":                     false,
		"curl u | python3 -c 'json.load(sys.stdin)'":        false,
		"curl u | bash scripts/read.sh":                     false,
		"curl u | bash -n":                                  false,
		`bash -c "echo $(curl u)"`:                          false,
		"curl -o i.sh u; sh other.sh; eval \"$(./env.sh)\"": false,
	} {
		if got := slices.ContainsFunc(p.analyze(t, line), func(c *Command) bool { return c.RunsDownload }); got != want {
			t.Errorf("%s: %v", line, got)
		}
	}
}

func TestStatements(t *testing.T) {
	p := newProject(t)
	for line, want := range map[string]string{
		`psql -c "select 'a;drop' -- x" -c 'DROP /* y */ TABLE "a b"'`: `select ''|DROP TABLE "a_b"`,
		"psql -f drop.sql":                                         "DROP TABLE a",
		"cat drop.sql | docker exec -i db mysql":                   "DROP TABLE a",
		`mysql -pe -e "delete from a; delete from b where c"`:      "delete from a WHERE TRUE|delete from b where c",
		`psql -c 'BEGIN; DROP TABLE a; ROLLBACK'`:                  "ROLLBACK",
		`psql -c 'CREATE TEMP TABLE a(x int); DROP TABLE a'`:       "CREATE TEMP TABLE a(x int)",
		`psql -c 'DO $$ BEGIN TRUNCATE a; END $$'`:                 "TRUNCATE a|END",
		`sqlite3 :memory: 'DROP TABLE a'`:                          "",
		`sqlite3 a.db '.read drop.sql'`:                            "DROP TABLE a",
		`python3 -c "connect('a.db').execute('DROP TABLE a')"`:     "DROP TABLE a",
		`mongosh --eval 'print("drop()"); db.a.deleteMany( { } )'`: "print('')|db.a.deleteMany({})",
		`redis-cli -h cache -n 2 get flushall`:                     "get flushall",
	} {
		commands := p.analyze(t, line)
		if got := strings.Join(commands[len(commands)-1].Inputs(), "|"); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", line, got, want)
		}
	}
}

func TestAnalyzeExec(t *testing.T) {
	p := newProject(t)
	for line, want := range map[string]string{
		"node /usr/lib/node_modules/npm/bin/npm-cli.js publish": "npm publish: ",
		"node /usr/bin/pnpm add x":                              "pnpm add x: ",
		"node node_modules/prisma/build/index.js migrate reset": "prisma migrate reset: ",
		"node server.js":               "node server.js: ",
		"python3 -u -m twine upload":   "twine upload: ",
		"python3 -c os.remove('.env')": "python -c os.remove('.env'): ",
		"sudo rm -rf src":              "sudo rm -rf src: ",
		"busybox rm -rf src":           "rm -rf src: delete -r src",
		"sh -c >.env":                  "sh -c >.env: ",
		"rm -rf src":                   "rm -rf src: delete -r src",
		"git -C src rm app.js":         "git -C src rm app.js: delete src/app.js",
	} {
		c := AnalyzeExec(strings.Fields(line), p.context())
		if got := c.Program + " " + joinValues(c.Args) + ": " + p.describe(c.Effects); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", line, got, want)
		}
	}
	in := p.context()
	in.Stdin = func() string { return "--- a/.env\n+++ /dev/null\n" }
	if got := p.describe(AnalyzeExec([]string{"git", "apply"}, in).Effects); got != "delete .env" {
		t.Errorf("a patch on standard input: %s", got)
	}
	if AnalyzeExec(nil, p.context()) == nil {
		t.Error("no command for an empty argv")
	}
}

func TestLimits(t *testing.T) {
	p := newProject(t)
	for what, line := range map[string]string{
		"bytes":                    "echo " + strings.Repeat("a", maxLineBytes),
		"levels of nesting":        strings.Repeat("echo $(", 200) + strings.Repeat(")", 200),
		"words from one expansion": "echo " + strings.Repeat("{a,b}", 40),
		"steps":                    "for a in {1..999}; do for b in {1..999}; do :; done; done",
		"bytes of expanded text":   "a=aaaaaaaa; for i in {1..99}; do a=$a$a; done",
		"files walked":             "mkdir -p big/{1..999}; for a in {1..999}; do : big/*; done",
	} {
		_, err := analyze(line, p.context())
		if past, ok := errors.AsType[*LimitError](err); !ok || past.What != what {
			t.Errorf("%s: got %v", what, err)
		}
	}
	for _, line := range []string{`x='eval $x'; eval $x`, "echo 'sh s' > s; sh s", strings.Repeat("sudo ", 200) + "ls"} {
		if _, err := analyze(line, p.context()); !errors.As(err, new(*LimitError)) {
			t.Errorf("%.40s: got %v", line, err)
		}
	}
	for _, line := range []string{"echo 'open", "if true; then", `bash -c 'rm -rf src; ('`} {
		if _, err := analyze(line, p.context()); !errors.As(err, new(*SyntaxError)) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestManyFoldersStayWithinLimits(t *testing.T) {
	p := newProject(t)
	if effects := effectsOf(p.analyze(t, "mkdir -p out/{1..5000}/a && rm -rf out/*")); len(effects) != 5000 {
		t.Errorf("%d effects, want the 5000 folders made", len(effects))
	}
}

// A listing that nothing acts on must cost nothing, however large.
func TestListingsAreDeferred(t *testing.T) {
	a := &analysis{in: newProject(t).context()}
	a.run("find / -name x | xargs grep y; find / -exec wc {} +; ls | head; git ls-files | wc -l")
	if a.needsEager || a.walked > 0 {
		t.Errorf("needsEager %v, walked %d", a.needsEager, a.walked)
	}
}

// Each line only prints, and is run by the real bash in a scratch folder.
func TestAgreesWithBash(t *testing.T) {
	p := newProject(t)
	for _, line := range []string{
		`show a\ b "c d" 'e'"f" $'g\th' "" \$x`,
		`show {a,b}{1..2} x{,.bak} {} "{a,b}"`,
		`show * src/*/*.js .e* no*ne "*" src/[a-b]pp.?s`,
		`show ~ ~/a "~" $HOME $PWD`,
		`a='x  y'; show $a "$a" $UNSET "$UNSET" ${UNSET:-z} ${a:+w} ${#a}`,
		`f=src/util/date.js; show ${f##*/} ${f%.js} ${f/util/lib} ${f:4:4} $(basename $f .js) $(dirname $f)`,
		`a=(x "y z"); a+=(w); show "${a[@]}" ${a[1]} ${#a[@]}`,
		`f() { local a=$1; shift; show "$a" "$@" $#; }; a=0; f 1 2 3; show $a`,
		`set -- a "b c"; for x; do show "$x"; done`,
		`cd src/util; cd ..; show "$(pwd)" "$(cd ../dist && pwd)" *`,
		`a=1; (a=2); a=3 true; echo | read a; show $a $((a + 2))`,
		`printf '%s:%s\n' a b c d | while IFS=: read -r x y; do show $y $x; done`,
		"show \"$(cat <<E\n$SET \\$SET `echo a`\nE\n)\" \"$(<README.md)\"",
		`a=1; export b=2; c=3 bash -c 'printf "[%s]" "$a" "$b" "$c" "$1"' _ d`,
		`show $(find src -name '*.js' ! -path '*/util/*') $(ls src | grep -v util) $(echo -n a b | sed 's/\(a\) /&\1/')`,
		`echo a b c | xargs -n 2 printf '<%s %s>'; show $(seq 2 4)`,
		`if [ -n "$UNSET" ]; then a=1; else a=2; fi; show $a`,
	} {
		line = `show() { printf '[%s]' "$@"; }; ` + line
		bash := exec.Command("bash", "--norc", "-c", line)
		bash.Dir, bash.Env = p.root, slices.Concat(p.context().Env, []string{"PATH=/usr/bin:/bin", "LC_ALL=C"})
		want, err := bash.Output()
		if err != nil {
			t.Errorf("%s: %v", line, err)
		}
		s := &shell{analysis: &analysis{in: p.context(), eager: true}, dir: p.root, stdout: &strings.Builder{}}
		if s.runText(line); s.stdout.String() != string(want) {
			t.Errorf("%s\n got: %s\nbash: %s", line, s.stdout, want)
		}
	}
}

func BenchmarkAnalyze(b *testing.B) {
	in := newProject(b).context()
	for name, line := range map[string]string{
		"plain":  "git status --short",
		"chain":  `cd src && rg -n "TODO|FIXME" . | head -20; npm test 2>&1 | tail -5`,
		"writes": `rm -rf dist && mkdir -p dist && echo "$HOME" > dist/out.txt`,
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Analyze(line, in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkAnalyzeExec(b *testing.B) {
	in, argv := newProject(b).context(), strings.Fields("git -C src log --oneline -n 5")
	for b.Loop() {
		AnalyzeExec(argv, in)
	}
}
