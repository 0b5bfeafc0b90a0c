package draft

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/cmd/guard/internal/instructions/tree"
	"guard/recorder/notes/prose"
)

// purpose is what a task is for.
type purpose string

const (
	install purpose = "Install"
	build   purpose = "Build"
	test    purpose = "Test"
	lint    purpose = "Lint"
	types   purpose = "Check types"
	format  purpose = "Format"
)

func purposes() []purpose { return []purpose{install, build, test, lint, types, format} }

// names returns what people call a script or target with this purpose.
func (p purpose) names() []string {
	switch p {
	case types:
		return []string{"typecheck", "type-check", "check-types", "check:types", "lint:types"}
	case test:
		return []string{"test", "test:unit", "test-unit"}
	case format:
		return []string{"format", "fmt"}
	case install:
		// make install puts a program on the system.
		return nil
	}
	return []string{strings.ToLower(string(p))}
}

// task is a command that the project is known to have.
type task struct {
	purpose      purpose
	dir, command string
	// body is what it runs, where the project defines that.
	body string
}

// rewrites reports whether it changes files, and so is no check.
func (t task) rewrites() bool { return prose.Words("--fix|--write|--apply").In(t.body) }

// ends reports whether it can pass by itself, unlike a watcher or npm's stand-in for tests.
func (t task) ends() bool {
	return !prose.Pattern(`(?i)watch(?:all)?(?:$|\s)|no test specified`).In(t.body)
}

// covers reports whether one of the project's entry points stands for another
// task. It does, unless it calls only the tools of other languages.
func (t task) covers(other task) bool {
	languages := []prose.Words{
		"npm|pnpm|yarn|bun|npx|node|vitest|jest|eslint|tsc", "go|golangci-lint|gofmt", "cargo", "uv|poetry|pipenv|pytest|ruff|python|python3",
	}
	called := slices.DeleteFunc(languages, func(tools prose.Words) bool { return !tools.In(t.body) })
	return t.purpose == other.purpose && (len(called) == 0 || slices.ContainsFunc(called, func(tools prose.Words) bool {
		return tools.In(other.command)
	}))
}

func (t task) line() string { return rulefile.InFolder(t.dir, t.command) }

func (t task) ranBy(ci string) bool {
	// A manager's "run" may be left out, but golangci-lint's is its subcommand.
	plain := strings.NewReplacer("-lint run", "-lint run", " run ", " ", " ./...", "", " .", "")
	// Neither "lint:fix" nor another folder's "lint" is this task.
	whole := func(text string) prose.Pattern { return prose.Pattern(`\b` + regexp.QuoteMeta(text) + `(?:$|[^\w:-])`) }
	return whole(strings.TrimPrefix(plain.Replace(t.command), "./")).In(plain.Replace(ci)) && (t.dir == "." || whole(t.dir).In(ci))
}

// mostProjects keeps the draft short.
const mostProjects = 4

// projects returns the root, and the folders near it that are projects in their own right.
func projects(t *tree.Tree) []string {
	const aside prose.Words = "examples|example|docs|samples|test|tests|e2e|scripts|tools|benchmarks|demo|demos|prototypes"
	var dirs []string
	for _, file := range t.Manifests() {
		folders := strings.Split(path.Dir(file), "/")
		// A manifest of the same kind above it most often stands for both.
		member := t.Exists(path.Base(file)) || len(folders) == 2 && t.Exists(path.Join(folders[0], path.Base(file)))
		if len(folders) <= 2 && !member && !tree.Borrowed(file) && !slices.ContainsFunc(folders, aside.Has) && folders[0][0] != '.' {
			dirs = append(dirs, path.Dir(file))
		}
	}
	slices.Sort(dirs)
	dirs = slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return folder{t, dir}.tasks() == nil })
	return append([]string{"."}, dirs[:min(len(dirs), mostProjects)]...)
}

type folder struct {
	tree *tree.Tree
	dir  string
}

func (f folder) has(name string) bool    { return f.tree.Exists(path.Join(f.dir, name)) }
func (f folder) text(name string) string { return f.tree.Text(path.Join(f.dir, name)) }

// usual holds a tool's usual commands.
type usual map[purpose]string

// given returns them as tasks, provided that the folder shows the tool.
func (f folder) given(shown bool, commands usual) (tasks []task) {
	for _, p := range purposes() {
		if shown && commands[p] != "" {
			tasks = append(tasks, task{purpose: p, dir: f.dir, command: commands[p]})
		}
	}
	return tasks
}

// tasks prefers the project's own entry points to its tools' usual commands.
func (f folder) tasks() []task {
	var own []task
	for _, tasks := range [][]task{f.runner("make"), f.runner("just"), f.runner("task"), f.named("mise run", f.tree.MiseTasks(f.dir)),
		f.scripts()} {
		// Two runners' tests are most often the same one.
		own = append(own, slices.DeleteFunc(tasks, func(found task) bool {
			return slices.ContainsFunc(own, func(entry task) bool { return entry.purpose == found.purpose })
		})...)
	}
	return append(own, slices.DeleteFunc(slices.Concat(f.compiled(), f.node(), f.python(), f.others()), func(found task) bool {
		return slices.ContainsFunc(own, func(entry task) bool { return entry.covers(found) })
	})...)
}

func (f folder) python() []task {
	commands, prefix := usual{}, ""
	switch {
	case f.has("uv.lock"):
		prefix, commands[install] = "uv run ", "uv sync"
	case f.has("poetry.lock"):
		prefix, commands[install] = "poetry run ", "poetry install"
	case f.has("Pipfile.lock"):
		prefix, commands[install] = "pipenv run ", "pipenv install --dev"
	case f.has("pdm.lock"):
		prefix, commands[install] = "pdm run ", "pdm install"
	case f.has("pixi.lock"):
		// Which of its environments holds a tool is not known.
		return f.given(true, usual{install: "pixi install"})
	case f.has("requirements.txt"):
		commands[install] = "pip install -r requirements.txt"
	}
	manifests := f.text("pyproject.toml") + f.text("requirements.txt") + f.text("requirements-dev.txt") + f.text("Pipfile") +
		f.text("setup.cfg")
	if prose.Words("pytest").In(manifests) || f.has("pytest.ini") {
		commands[test] = prefix + "pytest"
	} else if f.has("manage.py") {
		commands[test] = prefix + "python manage.py test"
	}
	if prose.Words("ruff").In(manifests) || f.has("ruff.toml") {
		commands[lint] = prefix + "ruff check ."
	}
	return f.given(true, commands)
}

func (f folder) compiled() []task {
	linter, gradle := "go vet ./...", f.wrapper("gradlew", "gradle")
	if f.has(".golangci.yml") || f.has(".golangci.yaml") {
		linter = "golangci-lint run"
	}
	dotnet := slices.ContainsFunc(f.tree.Under(f.dir), func(name string) bool {
		return (strings.HasSuffix(name, ".sln") || strings.HasSuffix(name, ".csproj")) && path.Dir(name) == f.dir
	})
	return slices.Concat(
		f.given(f.has("go.mod"), usual{install: "go mod download", build: "go build ./...", test: "go test ./...", lint: linter}),
		f.given(f.has("Cargo.toml"),
			usual{install: "cargo fetch", build: "cargo build", test: "cargo test", lint: "cargo clippy", format: "cargo fmt"}),
		f.given(f.has("pom.xml"), usual{test: f.wrapper("mvnw", "mvn") + " test"}),
		f.given(f.has("build.gradle") || f.has("build.gradle.kts"), usual{build: gradle + " build", test: gradle + " test"}),
		f.given(f.has("Package.swift"), usual{install: "swift package resolve", build: "swift build", test: "swift test"}),
		f.given(dotnet, usual{install: "dotnet restore", build: "dotnet build", test: "dotnet test"}),
	)
}

func (f folder) wrapper(script, program string) string {
	if f.has(script) {
		return "./" + script
	}
	return program
}

func (f folder) others() []task {
	gems, composer, pubspec := f.text("Gemfile"), f.text("composer.json"), f.text("pubspec.yaml")
	dart := "dart"
	if strings.Contains(pubspec, "sdk: flutter") {
		dart = "flutter"
	}
	return slices.Concat(
		f.given(gems != "", usual{install: "bundle install"}),
		f.given(strings.Contains(gems, "rspec"), usual{test: "bundle exec rspec"}),
		f.given(!strings.Contains(gems, "rspec") && f.has("bin/rails"), usual{test: "bin/rails test"}),
		f.given(strings.Contains(gems, "rubocop"), usual{lint: "bundle exec rubocop"}),
		f.given(composer != "", usual{install: "composer install"}),
		f.given(composer != "" && f.has("artisan"), usual{test: "php artisan test"}),
		f.given(strings.Contains(composer, "phpunit/phpunit") && !f.has("artisan"), usual{test: "vendor/bin/phpunit"}),
		f.given(f.has("mix.exs"), usual{install: "mix deps.get", test: "mix test"}),
		f.given(pubspec != "", usual{install: dart + " pub get", lint: dart + " analyze"}),
		f.given(pubspec != "" && f.has("test"), usual{test: dart + " test"}),
	)
}
