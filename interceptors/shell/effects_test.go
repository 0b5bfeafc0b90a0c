package shell

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

const deletesSource = "delete -r src"

// effectCases is also the fuzzer's seed.
var effectCases = []struct{ line, want string }{
	// Words.
	{`/bin/rm -Rf -- src`, deletesSource},
	{`\rm --recur "s"'r'c`, deletesSource},
	{`rm src`, ""},
	{`rm -rf {dist,src}`, "delete -r dist; delete -r src"},
	{`rm src/*.js`, "delete -r src/app.js"},
	{`rm -rf ~/x "$SET" ${UNSET:-src}`, "delete -r ~/x; delete -r dist; delete -r src"},
	{`rm -rf "$HOME/$UNSET"`, "delete -r ~"},
	{`rm -rf $UNSET "$UNSET"`, ""},
	{`rm -rf "$(./where)"`, "delete -r ?"},
	{`rm -rf "dist/$(./where)"`, "delete -r dist?"},
	{`rm -rf "dist/$(./where)/../.."`, "delete -r ?"},
	{`rm -rf "$(git rev-parse --show-toplevel)/src"`, deletesSource},
	{`rm -rf "$(dirname "$(realpath src/app.js)")"`, deletesSource},
	{`$(which rm) -rf src`, deletesSource},
	{`a=(dist src); rm -rf "${a[@]}"`, "delete -r dist; delete -r src"},
	{`f=src/app.js; rm -rf ${f%/*}`, deletesSource},

	// Guards against empty variables.
	{`rm -rf "${UNSET:?}/"`, ""},
	{`set -u; rm -rf "$UNSET/"`, ""},
	{`[ -n "$UNSET" ] && rm -rf "$UNSET/"`, ""},
	{`if [[ -z $UNSET ]]; then exit 1; fi; rm -rf "$UNSET/"`, ""},
	{`die() { exit 1; }; [ -d "$UNSET" ] || die; rm -rf "$UNSET/"`, ""},
	{`[ -z "$UNSET" ] && echo oops; rm -rf "$UNSET/"`, "delete -r /"},
	{`false && rm -rf src`, deletesSource},
	{`d=dist; bash -c 'rm -rf $d/'`, "delete -r /"},
	{`export d=dist; bash -c 'rm -rf $d/'`, "delete -r dist"},
	{`HOME=/x true; rm -rf ~`, "delete -r ~"},
	{`. ./vars.sh; rm -rf "$OUT/"`, "delete -r ?"},

	// Directories.
	{`cd src && rm -rf util`, "delete -r src/util"},
	{`(cd dist); rm -rf src`, deletesSource},
	{`cd dist | cat; rm -rf src`, deletesSource},
	{`pushd dist; popd; rm -rf src`, deletesSource},
	{`cd dist; cd -; rm -rf src`, deletesSource},
	{`cd missing; rm -rf src`, deletesSource},
	{`cd missing && rm -rf src`, "delete -r missing/src"},
	{`cd missing && { ls; rm -rf a; }; rm -rf b`, "delete -r missing/a; delete -r b"},
	{`cd missing && rm -rf * ./*.js`, "delete -r missing/*; delete -r missing/*.js"},
	{`cd "dist/$(./where)" && rm -rf *`, "delete -r dist?"},
	{`cd "$(./where)" && rm -rf *`, "delete -r ?"},
	{`vercel env pull`, "create .env.local"},
	{`cd missing || exit; rm -rf src`, "delete -r missing/src"},
	{`set -e; cd missing; rm -rf src`, "delete -r missing/src"},
	{`./make-it; cd missing; rm -rf src`, "delete -r missing/src"},
	{`cd "$UNSET" && rm -rf src`, deletesSource},
	{`cd "$(./where)" && rm -rf src`, "delete -r ?"},
	{`if ./x; then cd dist; else cd src; fi; rm -rf a`, "delete -r .?"},
	{`env -C src rm -rf util`, "delete -r src/util"},

	// Functions, traps and loops.
	{`f() { rm -rf "$1"; }; f src`, deletesSource},
	{`f() { rm -rf src; }`, ""},
	{`f() { local d=dist; f; }; d=src; f; rm -rf $d`, deletesSource},
	{`trap 'rm -rf "$d"' EXIT; d=src`, deletesSource},
	{`t=$(mktemp -d); trap 'rm -rf "$t"' EXIT; rm -rf "$t"/x "$t/$(./y)"`, ""},
	{`for d in dist src; do rm -rf $d; done`, "delete -r dist; delete -r src"},
	{`for i in $(seq 2); do rm -rf out$i; done`, "delete -r out1; delete -r out2"},
	{`case $SET in a) rm -rf src;; esac`, deletesSource},
	{`eval "rm -rf src"`, deletesSource},
	{`eval "$(ssh-agent)"`, ""},
	{`echo $(( $(rm -rf src) + 1 ))`, deletesSource},
	{`for d (src) rm -rf $d`, deletesSource},

	// Listings that feed a command.
	{`find src -name '*.js' -delete`, "delete -r src/app.js; delete -r src/util/date.js"},
	{`find . -name '*.pyc' -exec rm {} \;`, "delete -r src/util/date.pyc"},
	{`find . -name '*.orig' -delete`, ""},
	{`find . -type d -empty -delete`, ""},
	{`find . -path ./src -prune -o -name app.js -print0 | xargs -0 rm`, "delete -r dist/app.js"},
	{`find . -maxdepth 1 \( -name src -o -name x \) -exec rm -r {} +`, deletesSource},
	{`find src -name util -execdir rm -r {} \;`, "delete -r src/util"},
	{`find tests -type f ! -mtime +1 -exec sh -c 'rm "$1"' _ {} \;`, "delete -r tests/app.test.js"},
	{`find ~/missing -name '*.pdf' -delete`, "delete -r ~/missing?"},
	{`find tests -type f | while read -r f; do rm "$f"; done`, "delete -r tests/app.test.js"},
	{`find . -name nothing | while read -r f; do rm -rf "$f/"; done`, ""},
	{`rm $(find tests -type f)`, "delete -r tests/app.test.js"},
	{`fd -e pyc -x rm`, "delete -r src/util/date.pyc"},
	{`ls | grep '^s' | xargs rm -rf`, deletesSource},
	{`git ls-files tests | xargs -I{} rm {}`, "delete -r tests/app.test.js"},
	{`grep -rl x src | xargs rm`, "delete -r src?"},
	{`grep -rl '^PORT' . | xargs sed -i s/1/2/`, `modify .env="PORT=2\n"; modify .?`},
	{`rg -l PORT | xargs sed -i s/1/2/`, "modify .?"},
	{`./list | xargs rm -rf`, "delete -r ?"},
	{`parallel rm -rf ::: src`, deletesSource},

	// Writing.
	{`echo A=1 > .env`, `modify .env="A=1\n"`},
	{`printf '%s\n' a b >> .env`, `modify .env="PORT=1\na\nb\n"`},
	{`: > .env`, `modify .env=""`},
	{`> .env`, `modify .env=""`},
	{`./x 2> .env >/dev/null`, "modify .env"},
	{`./x 2>&1 >&2`, ""},
	{`{ echo a; echo b; } > new`, `create new="a\nb\n"`},
	{"cat > new <<E\n$SET\nE", `create new="dist\n"`},
	{"cat > new <<-'E'\n\t$SET `x`\nE", "create new=\"$SET `x`\\n\""},
	{`echo a | sudo tee -a .env`, `modify .env="PORT=1\na\n"`},
	{`sed -i '' 's/it(/it.skip(/;2d' tests/app.test.js`, `modify tests/app.test.js="it.skip('a')\n"`},
	{`sed -i '1a x' .env`, `modify .env="PORT=1\nx\n"`},
	{`sed -i 'y,a,b,' .env`, "modify .env"},
	{`sed s/1/2/ .env > t && mv t .env`, `create t="PORT=2\n"; modify .env="PORT=2\n"`},
	{`perl -pi -e 's/1/2/' .env`, `modify .env="PORT=2\n"`},
	{`truncate -s 0 .env`, `modify .env=""`},
	{`dd if=/dev/zero of=.env`, "modify .env"},
	{`shred -u .env`, "delete .env"},
	{`chmod 600 .env; chmod +x README.md`, "modify README.md"},
	{`touch .env new`, `create new=""`},
	{`curl -sSLo .env https://example.com/e`, "modify .env"},
	{`wget -P src https://example.com/e.js`, "create src/e.js"},

	// Copying and moving.
	{`cp .env src`, `create src/.env="PORT=1\n"`},
	{`cp -n README.md .env`, ""},
	{`install -m 644 -t src .env`, `create src/.env="PORT=1\n"`},
	{`mkdir x && cp .env x`, `create x; create x/.env="PORT=1\n"`},
	{`cp -r dist/. src`, "modify src/app.js"},
	{`cp -r src copy && rm -rf copy`, "create -r copy"},
	{`touch tests/new.test.js && rm tests/new.test.js`, `create tests/new.test.js=""`},
	{`mv src other`, "create -r other from src"},
	{`mv tests src`, "create -r src/tests from tests"},
	{`mkdir old; mv src old; rm -rf old`, "create old; create -r old/src from src; delete -r src"},
	{`ln -s .env e && echo > e`, `create e; modify .env="\n"`},
	{`ln -s src s && rm -rf s/util`, "create s; delete -r src/util"},
	{`rsync -a --delete dist/ src/`, "delete -r src/util; modify -r src?"},
	{`zip -rm a.zip src`, deletesSource},
	{`zip -r a.zip src`, ""},
	{`sops decrypt -i src/app.js`, "modify src/app.js"},
	{`rsync -an --delete dist/ src/`, ""},
	{`rsync -a --delete src/ host:app/`, ""},
	{`tar xzf a.tgz -C src`, "modify -r src?"},
	{`tar -xf a.tar .env`, "modify .env"},

	// Git.
	{`git -C src rm -r util`, "delete -r src/util"},
	{`git rm --cached .env`, ""},
	{`git rm '*.test.js'`, "delete -r tests/app.test.js"},
	{`git mv README.md src`, "create src/README.md from README.md"},
	{`git checkout v1 -- .`, "modify README.md; create old.js"},
	{`git restore -s v1 .`, "modify README.md; delete src/app.js; create old.js"},
	{"git apply <<E\n--- a/README.md\n+++ b/README.md\n@@ -2 +2 @@\n-two\n+2\nE", `modify README.md="one\n2\n"`},
	{"git apply -R <<E\n--- /dev/null\n+++ b/README.md\n@@ -0,0 +1 @@\n+x\nE", "delete README.md"},
	{"git apply --check <<E\n--- a/.env\n+++ /dev/null\nE", ""},
	{"git apply <<E\ndiff --git a/.env b/a b\nrename from .env\nrename to a b\nE", "create a b from .env"},
	{"patch -p0 <<E\n--- .env.orig\n+++ .env\n@@ -1 +1 @@\n-no\n+x\nE", "modify .env"},
	{`git diff | git apply`, "modify .?"},

	// Scripts.
	{"echo 'rm -rf $1' > s.sh; chmod +x s.sh; ./s.sh src", `create s.sh="rm -rf $1\n"; delete -r src`},
	{`echo 'rm -rf src' | sh`, deletesSource},
	{`echo 'rm -rf src' | sh -n`, ""},
	{`docker exec app rm -rf src 2> log`, "create log"},
	{`ssh host 'cd /srv && rm -rf src > x'`, ""},

	// Other languages.
	{`python3 -c "import shutil; shutil.rmtree('src', ignore_errors=True)"`, deletesSource},
	{`python3 -c "print('shutil.rmtree(\"src\")') # os.remove('.env')"`, ""},
	{`python3 -c "open('.env').read(); l.remove('src'); s.replace('a', 'b')"`, ""},
	{`python3 -c "open('.env', 'w').write('x')"`, `modify .env="x"`},
	{`python3 -c "open('.env', 'w').close()"`, `modify .env=""`},
	{"python3 - <<E\nwith open('.env', mode='a') as f:\n    f.write('x')\nE", `modify .env="PORT=1\nx"`},
	{"python3 <<E\np = Path('tests') / 'app.test.js'\np.write_text(p.read_text().replace('a', 'b'))\nE", "modify tests/app.test.js"},
	{"python3 <<E\nfor d in ['dist', 'src']:\n    shutil.rmtree(f'./{d}')\nE", "delete -r dist; delete -r src"},
	{`python3 -c "for f in glob.glob('tests/*.js'): os.remove(f)"`, "delete tests/app.test.js"},
	{`python3 -c "shutil.rmtree(os.path.expanduser('~/x')); shutil.rmtree(Path.home() / 'y')"`, "delete -r ~/x; delete -r ~/y"},
	{`python3 -c "subprocess.run(['rm', '-rf', 'util'], cwd='src', check=True)"`, "delete -r src/util"},
	{`python3 -c "os.system('rm -rf src')"`, deletesSource},
	{`python3 -c "shutil.rmtree(sys.argv[1])"`, ""},
	{`node -e "require('fs').rmSync('src', {recursive: true})"`, deletesSource},
	{`node -e "const fs = require('node:fs'); const f = path.join(process.cwd(), '.env'); fs.writeFileSync(f, 'x')"`, `modify .env="x"`},
	{`node -e "try { require('child_process').execSync('rm -rf src', {stdio: 'inherit'}) } catch (e) {}"`, deletesSource},
	{`node -e "for (const d of ['src']) { await fs.promises.rm(d, {recursive: true}) }"`, deletesSource},
	{`node -e "console.log(/x/.exec('rm -rf src')); process.stdout.write('.env')"`, ""},
	{`ruby -e 'FileUtils.rm_rf "src"; File.write(".env", "x")'`, `delete -r src; modify .env="x"`},
	{`perl -e 'unlink ".env"; open(my $f, ">", "README.md"); system "rm -rf src"'`, "delete .env; modify README.md; delete -r src"},
	{`php -r 'file_put_contents(".env", "x");'`, `modify .env="x"`},
}

func TestEffects(t *testing.T) {
	p := newProject(t)
	for _, c := range effectCases {
		if got := p.describe(effectsOf(p.analyze(t, c.line))); got != c.want {
			t.Errorf("%s\n got: %s\nwant: %s", c.line, got, c.want)
		}
	}
}

func TestArchivesAreListed(t *testing.T) {
	p := newProject(t)
	create := func(name string) *os.File {
		file, err := os.Create(filepath.Join(p.root, name))
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	tarFile, zipFile := create("a.tgz"), create("a.zip")
	zipped := gzip.NewWriter(tarFile)
	tarWriter, zipWriter := tar.NewWriter(zipped), zip.NewWriter(zipFile)
	_, err := zipWriter.Create("app.js")
	err = errors.Join(err, tarWriter.WriteHeader(&tar.Header{Name: "pkg/.env"}),
		tarWriter.Close(), zipped.Close(), tarFile.Close(), zipWriter.Close(), zipFile.Close())
	if err != nil {
		t.Fatal(err)
	}
	got := p.describe(effectsOf(p.analyze(t, "tar xzf a.tgz --strip-components=1; unzip -o a.zip -d src; unzip -l a.zip")))
	if want := "modify .env; modify src/app.js"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParsePatch(t *testing.T) {
	p := newProject(t)
	for body, want := range map[string]string{
		"*** Add File: a/b\n+x\n+*** Delete File: .env":                  `create a/b="x\n*** Delete File: .env\n"`,
		"*** Add File: .env\n+x":                                         `modify .env="x\n"`,
		"  *** Delete File: src/../.env  ":                               "delete .env",
		"*** Update File: README.md\n@@ one\n-two\n+2\n*** End of File":  `modify README.md="one\n2\n"`,
		"*** Update File: README.md\r\n@@\r\n-one \r\n+1\r":              `modify README.md="1\ntwo\n"`,
		"*** Update File: README.md\n@@\n+three":                         `modify README.md="one\ntwo\nthree\n"`,
		"*** Update File: README.md\n@@\n-absent\n *** Delete File: src": "modify README.md",
		"*** Update File: .env\n*** Move to: e\n@@\n-PORT=1\n+A=2":       `create e from .env="A=2\n"`,
	} {
		effects, err := ParsePatch("*** Begin Patch\n"+body+"\n*** End Patch\n", p.root)
		if got := p.describe(effects); err != nil || got != want {
			t.Errorf("%q\n got: %s, %v\nwant: %s", body, got, err, want)
		}
	}
	for _, text := range []string{"", "rm -rf src", "*** Begin Patch\n*** Update File: a\n@@\nbare\n*** End Patch"} {
		if _, err := ParsePatch(text, p.root); err == nil {
			t.Errorf("%q: no error", text)
		}
	}
}
