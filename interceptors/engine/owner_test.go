package engine_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/interceptors"
	"guard/interceptors/files"
)

// stakes checks what an action would destroy: files as OWNER:PATH, and then what goes in git.
func (s *shop) stakes(a interceptors.Action, want string) {
	s.Helper()
	owners := map[interceptors.Owner]string{interceptors.AgentsOwn: "own", interceptors.Person: "person", interceptors.Secret: "secret"}
	short := strings.NewReplacer(s.root+"/", "", s.root, ".", s.home, "~", s.base, "..").Replace
	v := s.engine.Judge(a)
	var got []string
	for _, stake := range v.Stakes {
		got = append(got, owners[stake.Owner]+":"+short(stake.Path))
	}
	slices.Sort(got)
	for _, stake := range v.GitStakes {
		parts := slices.Clone(stake.Refs)
		if stake.Staged {
			parts = append(parts, "index")
		}
		if stake.Whole {
			parts = append(parts, "whole")
		}
		got = append(got, short(stake.Dir)+":"+strings.Join(parts, ","))
	}
	if strings.Join(got, " ") != want {
		s.Errorf("%s %s%s %v: stakes %q, want %q", a.Op, a.Line, a.Path, a.Argv, strings.Join(got, " "), want)
	}
	if quick, err := s.engine.Quick(a); err == nil && !slices.Equal(quick.Stakes, v.Stakes) {
		s.Errorf("%s %s %v: Quick stakes %v, and Judge %v", a.Op, a.Path, a.Argv, quick.Stakes, v.Stakes)
	}
}

func (s *shop) stakeLines(table string) {
	s.Helper()
	for row := range strings.Lines(strings.TrimSpace(table)) {
		text, want, _ := strings.Cut(strings.TrimSpace(row), "  => ")
		s.stakes(s.line(text), want)
	}
}

// run has a line of the test's own go ahead, runs it, and ends the tool call.
func (s *shop) run(line string) {
	s.Helper()
	s.engine.Allowed(s.line(line), s.engine.Judge(s.line(line)))
	s.sh(line)
	s.engine.Ledger().Settle()
}

// calls has a system call go ahead, and a script of the test's own stand in for it.
func (s *shop) calls(a interceptors.Action, script string) {
	s.Helper()
	s.engine.Allowed(a, s.expect(a, ""))
	s.sh(script)
	s.engine.Ledger().Settle()
}

func (s *shop) session(kernel bool) {
	s.config.InSession, s.config.KernelLive, s.config.Memory = true, kernel, s.base+"/memory"
	// File times come from a clock that is a tick behind.
	time.Sleep(30 * time.Millisecond)
	s.restart()
	time.Sleep(30 * time.Millisecond)
}

func TestEveryWayThatBytesGoHasItsStakes(t *testing.T) {
	s := newShop(t)
	s.sh(`printf 'data/\n*.log\n' >>.git/info/exclude; mkdir data; echo 1 >data/a.csv; echo 1 >data/run.log; echo 1 >old.bak
		git init -q nested; git init -q ~/api; cd ~/api; echo a >a; echo b >b; echo dist >.gitignore; git add .; git commit -qm a
		echo mine >>a; mkdir dist; echo 1 >dist/x`)
	s.stakeLines(`
		rm notes.txt README.md old.bak  => person:notes.txt person:old.bak
		: > src/app.js; echo x >> notes.txt; echo x > README.md  => person:notes.txt person:src/app.js
		mv README.md notes.txt  => person:notes.txt
		mv notes.txt moved.txt; chmod +x src/app.js
		rm -rf data dist node_modules  => person:data/a.csv
		cp .env.example .env  => secret:.env
		echo x > ~/Documents/letter.txt  => person:~/Documents/letter.txt
		rm -rf ~/api  => person:~/api/a ~/api:whole
		echo x > ~/api/b; rm -rf ~/api/dist ~/.cache/x /tmp/shop-x
		rm -rf ~/api/.git/objects  => ~/api:whole
		rm -rf nested  => nested:whole
		git clean -ffdx nested data  => person:data/a.csv nested:whole
		git reset --hard  => person:src/app.js
		git -C ~/api checkout .  => person:~/api/a
		git stash drop  => .:refs/stash
		git branch -D spike/cache  => .:refs/heads/spike/cache
		git branch -f feature/search main  => .:refs/heads/feature/search
	`)
	s.lines(`
		rm -rf ~/api/.git  => delete-outside
		rm ~/api/.git/HEAD  => delete-outside
		rm -f ~/api/.git/index.lock
	`)
	s.stakes(s.exec("sh", "rm -r data"), "person:data/a.csv")
	s.stakes(s.call(modify, "~/Documents/letter.txt", "python3 x.py"), "person:~/Documents/letter.txt")
	s.stakes(s.call(remove, "src/app.js", "git stash"), "person:src/app.js")
	s.stakes(s.call(remove, "README.md", "git switch spike/cache"), "")
	s.stakes(s.rename("README.md", "data/a.csv", "node x.js"), "person:data/a.csv")

	s.sh("git add src; echo more >>src/app.js")
	s.stakeLines(`
		git reset --hard  => person:src/app.js .:index
		git restore --staged src  => .:index
	`)
	s.usePolicy("")
	s.config.Policy.Rules = nil
	s.restart()
	s.stakeLines(`git checkout src  => person:src/app.js`)
}

func TestGitTakesIgnoredFilesWithItInSilence(t *testing.T) {
	s := newShop(t)
	s.sh(`git stash -uq; echo TODO.md >>.git/info/exclude; git worktree add -q ../second spike/cache
		git switch -qc tracks; git add -f .env; git commit -qm env; git switch -qc todo main; echo a >TODO.md; git add -f TODO.md
		git commit -qm todo; git switch -q main; echo A=1 >.env; echo mine >TODO.md`)
	s.lines(`
		git switch tracks  => git-discard
		git checkout tracks  => git-discard
		git merge tracks  => git-discard
		git switch todo
		git worktree remove ../second
	`)
	s.sh("cp .env ../second")
	s.lines(`git worktree remove ../second  => git-discard`)
	s.stakeLines(`
		git switch tracks  => secret:.env
		git switch todo  => person:TODO.md
		git worktree remove ../second  => secret:../second/.env
	`)
}

func TestTheAgentsOwnIsKnownByContent(t *testing.T) {
	s := newShop(t)
	s.session(false)
	s.engine.Ledger().Resume("first")
	s.run("mkdir lib; echo a >lib/a.js; echo b >lib/b.js; echo t >tests/try.test.js")
	s.run("echo x >>README.md; echo x >>notes.txt; echo a >~/Documents/new.txt")
	s.run("sh -c 'for f in lib/*; do date | tee -a $f; done' >/dev/null")
	s.lines(`
		rm -rf lib ~/Documents/new.txt
		git checkout README.md docs
		rm notes.txt  => delete-uncommitted
	`)
	s.stakeLines(`rm lib/a.js  => own:lib/a.js`)

	s.sh("cp lib/a.js ../copy; mv ../copy lib/a.js; echo mine >>lib/b.js; echo mine >>README.md")
	s.lines(`
		rm lib/a.js
		rm lib/b.js  => delete-uncommitted
		git checkout README.md  => git-discard
	`)
	s.run("echo x >>lib/b.js; mv lib/b.js b.js; mv lib/a.js lib/c.js; echo x >>docs/setup.md")
	s.lines(`rm b.js  => delete-uncommitted`)

	const ofAnEarlierTask = `
		rm lib/c.js tests/try.test.js ~/Documents/new.txt
		rm -rf lib/c.js
		git restore docs/setup.md
		rm -rf lib  => delete-source
		git restore docs  => git-discard
		git clean -fd lib  => git-discard`
	s.engine.Ledger().EndTask()
	s.lines(ofAnEarlierTask)
	s.session(false)
	s.engine.Ledger().Resume("second")
	s.lines(`rm lib/c.js  => delete-uncommitted`)
	s.engine.Ledger().Resume("first")
	s.lines(ofAnEarlierTask)
}

func TestWorkThatIsMovedStaysAPersons(t *testing.T) {
	s := newShop(t)
	s.sh("mkdir ~/Downloads ~/Documents/taxes; echo 1 >~/Downloads/a.pdf; echo 1 >~/Downloads/b.pdf; echo 1 >~/Documents/taxes/a")
	s.lines(`
		mv ~/Downloads/a.pdf docs && git clean -f docs  => git-discard
		mv ~/Downloads/a.pdf src && git clean -f docs
		mv ~/Downloads/a.pdf docs && git clean -fX docs
	`)
	s.session(false)
	s.run("mkdir s ../away; mv ~/Downloads/a.pdf s; mv ~/Downloads/b.pdf dist; mv ~/Documents/taxes ../away; mv notes.txt notes.bak")
	s.lines(`
		rm -rf s  => delete-source
		rm -rf dist  => delete-source
		rm dist/b.pdf  => delete-uncommitted
		rm notes.bak  => delete-uncommitted
		rm -rf ../away  => delete-outside
		rm -rf dist/app.js build
	`)
	s.stakeLines(`rm -rf dist ../away  => person:../away/taxes/a person:dist/b.pdf`)

	// Between file systems, mv writes a new file.
	s.session(true)
	s.calls(s.exec("sh", "mv "+s.path("~/Documents/letter.txt")+" letter.txt"), ":")
	s.calls(s.call(create, "letter.txt", "mv"), "cp ~/Documents/letter.txt .")
	s.expect(s.exec("sh", "rm letter.txt"), "delete-uncommitted")
}

func TestAWriteIsTheAgentsUntilItsFileIsClosed(t *testing.T) {
	s := newShop(t)
	s.session(true)
	a := s.call(create, "slow.txt", "node x.js")
	s.engine.Allowed(a, s.expect(a, ""))
	file, err := os.Create(a.Path)
	must(t, err)
	if !files.OpenForWriting(a.Path) {
		t.Skip("this system does not say whether a file is open")
	}
	s.engine.Ledger().Settle()
	fmt.Fprint(file, "late")
	must(t, file.Close())
	s.engine.Ledger().Settle()
	s.lines(`rm slow.txt`)
	s.sh("echo mine >>slow.txt")
	s.lines(`rm slow.txt  => delete-uncommitted`)
}

func TestWhatABuildWroteIsOutputWhileUnchanged(t *testing.T) {
	s := newShop(t)
	s.sh("printf 'public/\n*.key\n' >>.git/info/exclude; mkdir public")
	s.session(true)
	s.calls(s.call(create, "public/index.html", "make", "cp"), "echo 1 >public/index.html")
	if v, err := s.engine.Quick(s.call(create, "public/b.html", "make", "cp")); err != nil || !v.Writes[0].Output {
		t.Errorf("a build's write is off the quick path: %+v, %v", v, err)
	}
	s.session(true)
	s.lines(`rm -rf public`)
	s.stakeLines(`rm -rf public`)

	s.sh("echo mine >>public/index.html")
	s.lines(`rm -rf public  => delete-source`)
	s.expect(s.exec("npx claude", "claude", "bash", "rm -rf public"), "delete-source")
	s.expect(s.exec("npm start", "claude", "bash", "rm -rf public"), "delete-source")
	for _, a := range []interceptors.Action{
		s.exec("make clean", "sh", "rm -rf public"), s.rmtree("public", "npm run clean", "sh", "node rimraf"),
		s.call(remove, "public/index.html", "make", "rm"), s.exec("make", "git clean -fdX public"),
	} {
		s.expect(a, "")
		s.stakes(a, "person:public/index.html")
	}
	s.expect(s.exec("make clean", "rm notes.txt"), "delete-uncommitted")
	s.sh("echo 1 >public/tls.key")
	s.expect(s.exec("make clean", "rm -rf public"), "delete-source secret-file")
}

func TestAnUnseenBuildsFilesAreKeptAndPass(t *testing.T) {
	s := newShop(t)
	s.sh("echo 'site.*' >>.git/info/exclude")
	s.session(false)
	s.allow("make")
	s.sh("echo 1 >site.css")
	s.engine.Ledger().Settle()
	s.session(false)
	s.sh("echo 1 >site.txt")
	s.lines(`
		rm site.css
		rm site.txt  => delete-uncommitted
	`)
	s.stakeLines(`rm site.css  => own:site.css`)
}

func TestOutputIsDeclaredOrTagged(t *testing.T) {
	s := newShop(t)
	s.sh(`printf 'public/\nodd/\ndata/\n' >>.git/info/exclude; mkdir -p public odd loose data/temp ~/code/store ~/code/fake
		for d in public odd loose data/temp ~/code/store ~/code/fake; do echo 1 >$d/a; done; echo no >~/code/fake/CACHEDIR.TAG
		for d in odd loose ~/code/store; do echo 'Signature: 8a477f597d28d172789f06886806bc55' >$d/CACHEDIR.TAG; done`)
	s.lines(`
		rm -rf odd loose ~/code/store
		rm -rf ~/code/fake  => delete-outside
		rm -rf data/temp  => delete-source
		rm -rf public  => delete-source
	`)
	s.usePolicy(`output = ["public/**", "src/**"]`)
	s.lines(`
		rm -rf public
		rm src/app.js  => delete-uncommitted
	`)
	s.stakeLines(`rm -rf public odd loose ~/code/store`)
}

func TestAProgramsOwnFolderIsOutputOnlyForIt(t *testing.T) {
	s := newShop(t)
	s.sh("mkdir -p ~/.codex/sessions ~/.config/go ~/.config/nvim; touch ~/.codex/sessions/a ~/.config/go/env ~/.config/nvim/init.lua")
	for _, a := range []interceptors.Action{
		s.call(modify, "~/.codex/sessions/a", "codex"), s.call(modify, "~/.config/go/env", "codex", "go build", "compile"),
	} {
		if v, err := s.engine.Quick(a); err != nil || len(v.Stakes)+len(v.Traces) > 0 {
			t.Errorf("%s: %+v, %v", a.Path, v, err)
		}
	}
	s.stakes(s.call(modify, "~/.codex/sessions/a", "codex", "git fetch"), "")
	s.stakes(s.call(modify, "~/.config/nvim/init.lua", "codex"), "person:~/.config/nvim/init.lua")
	s.expect(s.exec("codex", "bash", "rm -r "+s.path("~/.codex/sessions")), "delete-outside")
	s.expect(s.call(remove, "~/Documents/letter.txt", "python3 -c x"), "delete-outside")
	s.expect(s.call(remove, "~/Documents/letter.txt", "tar xf a.tar"), "")

	s.sh("echo mine >~/.codex/AGENTS.md")
	s.session(true)
	s.calls(s.edit(modify, "~/.codex/AGENTS.md", "new"), ":")
	s.stakes(s.call(modify, "~/.codex/AGENTS.md", "codex"), "person:~/.codex/AGENTS.md")
}

func TestSecretsAskButForTheirOwnTool(t *testing.T) {
	s := newShop(t)
	s.sh("mkdir -p ~/.kube src/secrets; for f in ~/.kube/config server.key terraform.tfstate src/secrets/vault.js; do echo 1 >$f; done")
	s.lines(`
		echo new > server.key  => secret-file
		mv README.md terraform.tfstate  => delete-uncommitted secret-file
		rm -r ~/.kube  => delete-outside secret-file
		kubectl config view > ~/.kube/config  => secret-file
		mv server.key tls.key; chmod 640 terraform.tfstate
		echo new > src/secrets/vault.js
	`)
	s.stakeLines(`echo new > src/secrets/vault.js  => person:src/secrets/vault.js`)
	for name, tool := range map[string]string{
		"terraform.tfstate": "terraform apply", "~/.kube/config": "kubectl config use-context a", "~/.npmrc": "node npm-cli.js config set a=b",
	} {
		s.expect(s.call(modify, name, "bash", tool), "")
		s.stakes(s.call(modify, name, "bash", tool), "secret:"+name)
		s.expect(s.call(modify, name, "bash", "python3 x.py"), "secret-file")
	}
	s.expect(s.call(modify, "~/.npmrc", "npm run setup", "sh -c x"), "secret-file")
	s.session(false)
	s.run("echo 1 >test.key")
	s.lines(`echo 2 >test.key; rm test.key`)
}

func TestEditsThatGitStatusHides(t *testing.T) {
	s := newShop(t)
	s.sh(`git init -q ../lib; (cd ../lib; echo a >a; git add .; git commit -qm lib)
		git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qam lib; echo mine >>lib/a
		git update-index --skip-worktree README.md; git update-index --assume-unchanged package.json; echo mine >>README.md`)
	s.lines(`
		git reset --hard
		rm package.json
		rm README.md  => delete-uncommitted
		git reset --hard --recurse-submodules  => git-discard
		git -c submodule.recurse=true checkout -f  => git-discard
		git submodule foreach 'git checkout .'  => git-discard
		git submodule foreach git clean -fd
		git submodule update -f docs
	`)
	s.stakeLines(`git submodule update -f  => person:lib/a`)
}

func TestAWriteThroughAHardLinkMeetsTheWorkBehindIt(t *testing.T) {
	s := newShop(t)
	s.sh("ln notes.txt dist/notes; ln .env dist/env; echo 1 >dist/a; ln dist/a dist/b")
	s.session(true)
	s.stakes(s.call(modify, "dist/notes", "make", "cp"), "person:notes.txt")
	s.expect(s.call(modify, "dist/env", "node x.js"), "env-file")
	s.stakes(s.call(modify, "dist/a", "node x.js"), "person:dist/a")

	mode := s.call(modify, "dist/notes", "pnpm install")
	mode.ModeOnly = true
	for _, a := range []interceptors.Action{
		mode, s.call(modify, "dist/a", "cargo build", "rustc"), s.call(remove, "dist/notes", "rm"), s.rename("dist/a", "dist/notes", "mv"),
	} {
		s.stakes(a, "")
		if v, err := s.engine.Quick(a); err != nil || len(v.Sources())+len(v.Matches) > 0 {
			t.Errorf("%s %s is off the quick path: %+v, %v", a.Op, a.Path, v, err)
		}
	}
}
