package draft

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"guard/proxy/briefing/internal/prose"
	"guard/proxy/briefing/internal/rulefile"
	"guard/proxy/briefing/internal/tree"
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
		return []string{"typecheck", "type-check", "check-types", "check:types"}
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
	// rewrites is set where it changes files, and so is no check.
	rewrites bool
}

func (t task) line() string { return rulefile.InFolder(t.dir, t.command) }

func (t task) ranBy(ci string) bool {
	plain := strings.NewReplacer(" run ", " ", " ./...", "", " .", "")
	// Neither "lint:fix" nor another folder's "lint" is this task.
	whole := func(text string) prose.Pattern { return prose.Pattern(`\b` + regexp.QuoteMeta(text) + `(?:$|[^\w:-])`) }
	return whole(strings.TrimPrefix(plain.Replace(t.command), "./")).In(plain.Replace(ci)) && (t.dir == "." || whole(t.dir).In(ci))
}

// mostProjects keeps the draft short.
const mostProjects = 4

// projects returns the root, and the folders near it that are projects in their own right.
func projects(t *tree.Tree) []string {
	const aside prose.Words = "examples|example|docs|samples|test|tests|e2e|scripts|tools|benchmarks"
	var dirs []string
	for _, file := range t.Manifests() {
		first, _, _ := strings.Cut(file, "/")
		if depth := strings.Count(file, "/"); depth >= 1 && depth <= 2 && !t.Exists(path.Base(file)) && !tree.Borrowed(file) && !aside.Has(first) && first[0] != '.' {
			dirs = append(dirs, path.Dir(file))
		}
	}
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)
	return append([]string{"."}, dirs[:min(len(dirs), mostProjects)]...)
}

// findTasks prefers the project's own entry points to its tools' usual commands.
func findTasks(t *tree.Tree) []task {
	var all []task
	for _, dir := range projects(t) {
		f := folder{t, dir}
		own := slices.Concat(f.runner("make"), f.runner("just"), f.runner("task"), f.scripts())
		for _, found := range slices.Concat(own, f.node(), f.python(), f.compiled(), f.others()) {
			// A Makefile's test stands for all that it runs, but two languages have a test each.
			wrapped := slices.IndexFunc(own, func(other task) bool { return other.purpose == found.purpose })
			if wrapped < 0 || own[wrapped] == found {
				all = append(all, found)
			}
		}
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

const rewriting prose.Words = "--fix|--write|--apply"

func (f folder) runner(program string) []task {
	var tasks []task
	for _, base := range tree.TaskFiles(program) {
		if !slices.Contains(f.tree.Named(base), path.Join(f.dir, base)) {
			continue
		}
		targets, _ := f.tree.Targets(program, path.Join(f.dir, base))
		for _, p := range purposes() {
			if at := slices.IndexFunc(p.names(), func(name string) bool { return slices.Contains(targets, name) }); at >= 0 {
				name := p.names()[at]
				recipe := prose.Pattern(`(?m)^ *` + name + `:.*(?:\n[\t ].*)*`).Regexp().FindString(f.text(base))
				tasks = append(tasks, task{p, f.dir, program + " " + name, rewriting.In(recipe)})
			}
		}
	}
	return tasks
}

func (f folder) scripts() []task {
	var tasks []task
	for _, p := range []purpose{build, test, lint} {
		for _, name := range []string{"scripts/" + p.names()[0], "script/" + p.names()[0], "scripts/" + p.names()[0] + ".sh"} {
			if f.text(name) != "" {
				tasks = append(tasks, task{p, f.dir, "./" + name, rewriting.In(f.text(name))})
			}
		}
	}
	return tasks
}

func (f folder) node() []task {
	manifest := f.tree.Package(path.Join(f.dir, "package.json"))
	if manifest == nil {
		return nil
	}
	manager := f.tree.NodeManager(f.dir)
	tasks := []task{f.task(install, manager+" install")}
	for _, p := range purposes() {
		for _, name := range p.names() {
			// npm init writes a test script that only fails.
			if line := manifest.Script(name); line != "" && !strings.Contains(line, "no test specified") {
				tasks = append(tasks, task{p, f.dir, manager + " run " + name, rewriting.In(line)})
				break
			}
		}
	}
	return tasks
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
	case f.has("requirements.txt"):
		tasks = []task{f.task(install, "pip install -r requirements.txt")}
	}
	manifests := f.text("pyproject.toml") + f.text("requirements.txt") + f.text("requirements-dev.txt") + f.text("Pipfile") + f.text("setup.cfg")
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
		tasks = append(tasks, f.task(build, "go build ./..."), f.task(test, "go test ./..."), f.task(lint, linter))
	}
	if f.has("Cargo.toml") {
		tasks = append(tasks, f.task(build, "cargo build"), f.task(test, "cargo test"), f.task(lint, "cargo clippy"), f.task(format, "cargo fmt"))
	}
	if f.has("pom.xml") {
		tasks = append(tasks, f.task(test, f.wrapper("mvnw", "mvn")+" test"))
	}
	if f.has("build.gradle") || f.has("build.gradle.kts") {
		tasks = append(tasks, f.task(build, f.wrapper("gradlew", "gradle")+" build"), f.task(test, f.wrapper("gradlew", "gradle")+" test"))
	}
	if f.has("Package.swift") {
		tasks = append(tasks, f.task(build, "swift build"), f.task(test, "swift test"))
	}
	if slices.ContainsFunc(f.tree.Under(f.dir), func(name string) bool {
		return (strings.HasSuffix(name, ".sln") || strings.HasSuffix(name, ".csproj")) && path.Dir(name) == f.dir
	}) {
		tasks = append(tasks, f.task(build, "dotnet build"), f.task(test, "dotnet test"))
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
