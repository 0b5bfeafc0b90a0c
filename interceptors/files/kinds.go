package files

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// kind is what a name says of a file or folder. One name may have several.
type kind uint32

const (
	secret kind = 1 << iota
	secretFolder
	// template marks what is named after a secret, and made to be shared.
	template
	// sourceFile and sourceFolder tell a package called secrets from a folder of them.
	sourceFile
	sourceFolder
	data
	backup
	byProduct
	compiled
	dependency
	installed
	vendored
	// packages is what a clone installs before anything can run.
	packages
	fixture
	build
	versionControl
	cacheFolder
	sedTemp
	vimTemp
	gofmtTemp
	otherTemp
)

// kinds is the one table of names. A name is a pattern for [path.Match], and
// the examples are paths that the row decides.
var kinds = []struct {
	kind            kind
	names, examples string
}{
	{secret, `*.env .env.* .env-* .env_* .env~ *.envrc .dev.vars`, `.env web/.env.local prod.env .env.bak .ENV`},
	{secret, `*.pem *.key *.p12 *.pfx *.jks *.keystore *.kdbx *.ppk *.tfvars *.tfstate *.tfstate.backup
		id_rsa id_dsa id_ecdsa id_ed25519 id_rsa.* id_dsa.* id_ecdsa.* id_ed25519.*`, `tls/server.key terraform.tfstate id_rsa`},
	{secret, `.netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials .secrets .credentials`, `.npmrc`},
	{secret, crossed(`secret secrets .secrets credentials .credentials service-account`, `.json .yaml .yml .toml .ini .txt`) +
		` secret secrets credentials service-account`, `config/secrets.yml credentials.json`},
	{secretFolder, `secrets .secrets .ssh .aws .gnupg .kube`, `secrets/api secrets/keys.py deploy/prod/secrets/db src/secrets/token`},
	{template, `*.example *.sample *.template *.dist *.pub`, `.env.example id_rsa.pub secrets/db.sample`},
	{sourceFile, `*.go *.js *.jsx *.mjs *.ts *.tsx *.py *.rb *.rs *.java *.kt *.cs *.c *.h *.cpp *.swift *.php`, `src/secrets/vault.js`},
	{sourceFolder, `src lib pkg internal`, `internal/secrets/store.go`},

	{data, `*.db *.db3 *.sqlite *.sqlite3 *.duckdb *.mdb *.rdb *.ibd PG_VERSION WiredTiger *.git .env.*`,
		`dev.db data/PG_VERSION mirror.git .env.example`},
	{backup, `*.orig *.rej *.bak *.tmp *.swp *.swo *~`, `a.go.orig notes.md~`},
	{byProduct, `*.log *.pid nohup.out *.pyc *.pyo *.o *.class .DS_Store Thumbs.db *.tsbuildinfo .eslintcache .coverage`,
		`debug.log src/a.o img/Thumbs.db`},
	{compiled, `*.a *.so *.dylib *.dll *.exe *.lo *.la *.rlib *.gch *.pch *.gcda *.gcno *.js.map *.css.map
		a.out coverage.out coverage.xml lcov.info`, `libshop.so app.js.map`},

	{dependency, `node_modules bower_components site-packages dist-packages __pycache__ __pypackages__ *.egg-info
		.venv .tox .nox .eggs .pytest_cache .mypy_cache .ruff_cache .hypothesis .ipynb_checkpoints .cache
		.next .nuxt .svelte-kit .turbo .parcel-cache .vite .angular .astro .docusaurus .nyc_output .pnpm-store
		.gradle .dart_tool .stack-work .zig-cache .sass-cache CMakeFiles DerivedData`, `node_modules shop.egg-info`},
	{build | installed, `venv .terraform`, `venv`},
	{build | vendored, `vendor Pods`, `vendor`},
	{build, `dist build _build .build out .output target obj coverage htmlcov deps _deps .yarn .expo .serverless cdk.out
		generated __generated__ _site storybook-static zig-out dist-newstyle test-results playwright-report
		cache tmp .tmp temp .temp logs cmake-build-* bazel-*`, `dist cmake-build-debug`},
	{packages, `node_modules bower_components __pypackages__ .venv venv vendor Pods deps .yarn .pnp.* .bundle .dart_tool .terraform`,
		`node_modules .venv`},
	{fixture, `fixtures __fixtures__ fixture testdata test-data test_data __mocks__ __snapshots__`, `testdata`},
	{versionControl, `.git .hg .svn`, `.git`},
	{cacheFolder, `cache caches Caches tmp .tmp temp .npm .ccache .Trash Trash`, `Caches .npm`},

	{sedTemp, `sed[^.][^.][^.][^.][^.][^.]`, `sedA1b2C3`},
	// 4913 is how vim finds out whether it may create files in a folder.
	{vimTemp, `4913 .*.sw? .sw?`, `4913 .ci.yml.swp`},
	{gofmtTemp, `*.go[0-9]*[0-9] *.go.[0-9]*[0-9]`, `main.go.4077 main.go4077`},
	{otherTemp, `.tmp* *.tmp`, `.tmpX81a b7.tmp`},
}

func crossed(stems, extensions string) string {
	var names []string
	for stem := range strings.FieldsSeq(stems) {
		for extension := range strings.FieldsSeq(extensions) {
			names = append(names, stem+extension)
		}
	}
	return strings.Join(names, " ")
}

// kindIndex is the table in the form for looking up, since each step of each
// written path goes through it.
type kindIndex struct {
	byName, byExtension map[string]kind
	patterns            []kindPattern
}

type kindPattern struct {
	kind         kind
	text, prefix string
}

var indexOfKinds = sync.OnceValue(func() kindIndex {
	index := kindIndex{byName: map[string]kind{}, byExtension: map[string]kind{}}
	for _, row := range kinds {
		for name := range strings.FieldsSeq(row.names) {
			switch wildcard := strings.IndexAny(name, "*?["); {
			case wildcard < 0:
				index.byName[name] |= row.kind
			case name == "*"+path.Ext(name) && !strings.ContainsAny(name[1:], "*?["):
				index.byExtension[name[1:]] |= row.kind
			default:
				index.patterns = append(index.patterns, kindPattern{row.kind, name, name[:wildcard]})
			}
		}
	}
	return index
})

// names reports whether a name is of one of these kinds.
func (k kind) names(name string) bool {
	index := indexOfKinds()
	if (index.byName[name]|index.byExtension[path.Ext(name)])&k != 0 {
		return true
	}
	for i := range index.patterns {
		if p := &index.patterns[i]; p.kind&k != 0 && strings.HasPrefix(name, p.prefix) {
			if ok, _ := path.Match(p.text, name); ok {
				return true
			}
		}
	}
	return false
}

// IsSecret reports whether the file at a path from the project's root is likely
// to hold credentials.
func IsSecret(rel string) bool {
	dir, name := path.Split(strings.ToLower(rel))
	if template.names(name) {
		return false
	}
	if secret.names(name) {
		return true
	}
	folders := strings.Split(dir, "/")
	at := slices.IndexFunc(folders, IsSecretFolder)
	return at >= 0 && (!sourceFile.names(name) || !slices.ContainsFunc(folders[:at], sourceFolder.names))
}

// IsTemplate reports whether a file is named as one that is made to be shared: .env.example.
func IsTemplate(rel string) bool { return template.names(path.Base(rel)) }

// IsSecretFolder reports whether a folder of this name holds credentials.
func IsSecretFolder(name string) bool { return secretFolder.names(name) }

// IsPrecious reports whether a file is a secret or a database: one that is
// ignored for being private or large, and not because it can be made again.
func IsPrecious(rel string) bool {
	name := path.Base(rel)
	return IsSecret(rel) || data.names(name) && name != "Thumbs.db"
}

// IsLitter reports whether an untracked file is a by-product that nobody would
// miss: a backup, a log, an object file.
func IsLitter(rel string) bool { return (backup | byProduct).names(path.Base(rel)) && !IsPrecious(rel) }

// IsByProduct reports whether an untracked file is a log or an object file. Unlike a backup, it holds nobody's work.
func IsByProduct(rel string) bool { return byProduct.names(path.Base(rel)) && !IsPrecious(rel) }

// IsCompiled reports whether a file of this name is a build's, given that it is ignored.
func IsCompiled(rel string) bool {
	return (byProduct | compiled).names(path.Base(rel)) && !IsPrecious(rel)
}

// IsDependencyFolder reports whether a folder of this name holds only what a
// tool fetched or cached, whether or not anyone thought to ignore it.
func IsDependencyFolder(name string) bool { return dependency.names(name) }

// IsBuildFolder reports whether a folder of this name holds output, given that
// it is ignored.
func IsBuildFolder(name string) bool { return build.names(name) }

// IsInstalledFolder reports whether a folder of this name is a tool's to fill,
// so that a walk need not go into it.
func IsInstalledFolder(name string) bool { return (dependency | installed).names(name) }

// IsPackagesFolder reports whether an ignored folder of this name holds installed packages, and not a cache.
func IsPackagesFolder(name string) bool { return packages.names(name) }

// IsFixture reports whether a path from the project's root lies in a folder of tests' data.
func IsFixture(rel string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(rel), "/"), fixture.names)
}

// IsToolFolder is [IsInstalledFolder], and the folders of version control.
func IsToolFolder(name string) bool { return (dependency | installed | versionControl).names(name) }

// IsForeignFolder reports whether a folder of this name holds nothing that the
// project's people wrote, even where it is committed, as vendor often is.
func IsForeignFolder(name string) bool {
	return (dependency | installed | versionControl | vendored).names(name)
}

// TempEditor returns the program that gives such a name to a file that it makes
// beside the one that it is saving: "sed", "vim", "gofmt", or "".
func TempEditor(name string) string {
	switch {
	case sedTemp.names(name):
		return "sed"
	case vimTemp.names(name):
		return "vim"
	case gofmtTemp.names(name):
		return "gofmt"
	}
	return ""
}

// IsTempFor reports whether other looks like a file that an editor makes beside
// file on the way to replacing it: ci.yml.tmp.81, .ci.yml.swp, sedA1b2C3.
func IsTempFor(file, other string) bool {
	if path.Dir(file) != path.Dir(other) {
		return false
	}
	name := path.Base(other)
	before, after, named := strings.Cut(name, path.Base(file))
	if named && strings.Trim(before, ".#") == "" {
		return strings.ContainsAny(after, "0123456789~#") || strings.Contains(after, "tmp") ||
			strings.HasPrefix(after, ".sw") || after == ".bak"
	}
	// Any other name that holds a file's own is the temp of that file.
	return (sedTemp | otherTemp).names(name) || name == "4913"
}
