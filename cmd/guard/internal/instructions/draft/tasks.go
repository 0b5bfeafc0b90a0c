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

func findTasks(t *tree.Tree) []task {
	var all []task
	for _, dir := range projects(t) {
		all = append(all, folder{t, dir}.tasks()...)
	}
	return all
}

type folder struct {
	tree *tree.Tree
	dir  string
}

func (f folder) has(name string) bool    { return f.tree.Exists(path.Join(f.dir, name)) }
func (f folder) text(name string) string { return f.tree.Text(path.Join(f.dir, name)) }

func (f folder) task(p purpose, command string) task {
	return task{purpose: p, dir: f.dir, command: command}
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
	var tasks []task
	prefix := ""
	switch {
	case f.has("uv.lock"):
		prefix, tasks = "uv run ", []task{f.task(install, "uv sync")}
	case f.has("poetry.lock"):
		prefix, tasks = "poetry run ", []task{f.task(install, "poetry install")}
	case f.has("Pipfile.lock"):
		prefix, tasks = "pipenv run ", []task{f.task(install, "pipenv install --dev")}
	case f.has("pdm.lock"):
		prefix, tasks = "pdm run ", []task{f.task(install, "pdm install")}
	case f.has("pixi.lock"):
		// Which of its environments holds a tool is not known.
		return []task{f.task(install, "pixi install")}
	case f.has("requirements.txt"):
		tasks = []task{f.task(install, "pip install -r requirements.txt")}
	}
	manifests := f.text("pyproject.toml") + f.text("requirements.txt") + f.text("requirements-dev.txt") + f.text("Pipfile") +
		f.text("setup.cfg")
	if prose.Words("pytest").In(manifests) || f.has("pytest.ini") {
		tasks = append(tasks, f.task(test, prefix+"pytest"))
	} else if f.has("manage.py") {
		tasks = append(tasks, f.task(test, prefix+"python manage.py test"))
	}
	if prose.Words("ruff").In(manifests) || f.has("ruff.toml") {
		tasks = append(tasks, f.task(lint, prefix+"ruff check ."))
	}
	return tasks
}

func (f folder) compiled() []task {
	var tasks []task
	if f.has("go.mod") {
		linter := "go vet ./..."
		if f.has(".golangci.yml") || f.has(".golangci.yaml") {
			linter = "golangci-lint run"
		}
		tasks = append(tasks, f.task(install, "go mod download"), f.task(build, "go build ./..."), f.task(test, "go test ./..."),
			f.task(lint, linter))
	}
	if f.has("Cargo.toml") {
		tasks = append(tasks, f.task(install, "cargo fetch"), f.task(build, "cargo build"), f.task(test, "cargo test"),
			f.task(lint, "cargo clippy"), f.task(format, "cargo fmt"))
	}
	if f.has("pom.xml") {
		tasks = append(tasks, f.task(test, f.wrapper("mvnw", "mvn")+" test"))
	}
	if f.has("build.gradle") || f.has("build.gradle.kts") {
		tasks = append(tasks, f.task(build, f.wrapper("gradlew", "gradle")+" build"), f.task(test, f.wrapper("gradlew", "gradle")+" test"))
	}
	if f.has("Package.swift") {
		tasks = append(tasks, f.task(install, "swift package resolve"), f.task(build, "swift build"), f.task(test, "swift test"))
	}
	if slices.ContainsFunc(f.tree.Under(f.dir), func(name string) bool {
		return (strings.HasSuffix(name, ".sln") || strings.HasSuffix(name, ".csproj")) && path.Dir(name) == f.dir
	}) {
		tasks = append(tasks, f.task(install, "dotnet restore"), f.task(build, "dotnet build"), f.task(test, "dotnet test"))
	}
	return tasks
}

func (f folder) wrapper(script, program string) string {
	if f.has(script) {
		return "./" + script
	}
	return program
}

func (f folder) others() []task {
	var tasks []task
	add := func(shown bool, p purpose, command string) {
		if shown {
			tasks = append(tasks, f.task(p, command))
		}
	}
	gems, composer, pubspec := f.text("Gemfile"), f.text("composer.json"), f.text("pubspec.yaml")
	add(gems != "", install, "bundle install")
	add(strings.Contains(gems, "rspec"), test, "bundle exec rspec")
	add(!strings.Contains(gems, "rspec") && f.has("bin/rails"), test, "bin/rails test")
	add(strings.Contains(gems, "rubocop"), lint, "bundle exec rubocop")
	add(composer != "", install, "composer install")
	add(composer != "" && f.has("artisan"), test, "php artisan test")
	add(strings.Contains(composer, "phpunit/phpunit") && !f.has("artisan"), test, "vendor/bin/phpunit")
	add(f.has("mix.exs"), install, "mix deps.get")
	add(f.has("mix.exs"), test, "mix test")
	dart := "dart"
	if strings.Contains(pubspec, "sdk: flutter") {
		dart = "flutter"
	}
	add(pubspec != "", install, dart+" pub get")
	add(pubspec != "" && f.has("test"), test, dart+" test")
	add(pubspec != "", lint, dart+" analyze")
	return tasks
}
