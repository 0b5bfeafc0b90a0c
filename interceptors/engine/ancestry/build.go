package ancestry

import (
	"slices"
	"strings"
	"sync"
)

// builders is the one table of compilers, build tools and runners of package scripts.
var builders = sync.OnceValue(func() []string {
	return strings.Fields(`make gmake ninja cmake meson bazel buck2 scons just task rake gradle gradlew mvn mvnw ant sbt xcodebuild
		npm pnpm yarn bun turbo nx tsc esbuild vite webpack rollup parcel next astro eleventy jest vitest
		cargo rustc go cc c++ gcc g++ clang clang++ ld ar javac kotlinc dotnet swift swiftc zig ghc cabal stack mix dune protoc
		pytest tox nox build setup.py sphinx-build mkdocs hugo jekyll zola mdbook doxygen latexmk pdflatex xelatex`)
})

// Builds reports whether the tool's job is to make files from sources.
func (t Tool) Builds() bool {
	if !slices.Contains(builders(), t.Name) {
		return false
	}
	// These run some program for its own sake, and what that writes may be anything.
	switch sub := t.subcommand(); t.Name {
	case "go", "cargo", "dotnet", "swift":
		return sub != "run"
	case "npm", "pnpm", "yarn", "bun":
		return sub != "exec" && sub != "x" && sub != "dlx" && sub != "start"
	}
	return true
}

// IsShell reports whether a program of this name is a shell.
func IsShell(name string) bool {
	return name == "sh" || name == "bash" || name == "zsh" || name == "dash" || name == "fish"
}
