package git

import (
	"path"
	"slices"
	"strings"
)

// Entry is what git, and the usual names of things, say of one path.
type Entry struct {
	// Tracked is set for a file in the index.
	Tracked bool
	// Ignored is the name of the outermost ignored file or folder on the path.
	Ignored string
	// Output is set for what is ignored and can be made again.
	Output bool
	// Disposable is set for a dependency or build folder and all that is in it.
	// In other ignored folders, a file may still be too precious to be output.
	Disposable bool
	// HoldsTracked is set for a folder with tracked files in it.
	HoldsTracked bool
}

// Lookup classifies a path, which need not exist. It may have to wait for git.
func (s *State) Lookup(rel string) Entry {
	entry, _ := s.lookup(rel, true)
	return entry
}

// Cached is Lookup that reports false where it would have to ask git.
func (s *State) Cached(rel string) (Entry, bool) { return s.lookup(rel, false) }

func (s *State) lookup(rel string, wait bool) (Entry, bool) {
	if rel == "." {
		return Entry{}, true
	}
	now := s.now()
	files, ok := s.tracked(now, wait)
	if !ok {
		return Entry{}, false
	}
	i, found := slices.BinarySearch(files, rel)
	if found {
		return Entry{Tracked: true}, true
	}
	entry := Entry{HoldsTracked: holds(files[i:], rel)}
	top, node, ok := s.outermostIgnored(rel, now, wait)
	if node == nil {
		return entry, ok
	}
	entry.Ignored = path.Base(top)
	below := rel[len(top)-len(entry.Ignored):]
	if node.checkout {
		below = rel[len(top):]
	}
	for name := range strings.SplitSeq(below, "/") {
		if IsDependencyFolder(name) || IsBuildFolder(name) {
			entry.Output, entry.Disposable = true, true
			return entry, true
		}
	}
	entry.Output = !node.checkout && !isPrecious(rel)
	return entry, true
}

// holds reports whether any of the files, which all sort after dir, lie in it.
// Names such as dir.txt come between dir and dir/.
func holds(files []string, dir string) bool {
	for _, file := range files {
		if !strings.HasPrefix(file, dir) || file[len(dir)] > '/' {
			break
		}
		if file[len(dir)] == '/' {
			return true
		}
	}
	return false
}

// IsDependencyFolder reports whether a folder of this name holds only what a
// tool fetched or cached, whether or not anyone thought to ignore it.
func IsDependencyFolder(name string) bool {
	switch name {
	case "node_modules", "bower_components", "site-packages", "dist-packages", "__pycache__", "__pypackages__",
		".venv", ".tox", ".nox", ".eggs", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis",
		".ipynb_checkpoints", ".cache", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".vite",
		".angular", ".astro", ".docusaurus", ".nyc_output", ".pnpm-store", ".gradle", ".dart_tool",
		".stack-work", ".zig-cache", ".sass-cache", "CMakeFiles", "DerivedData":
		return true
	}
	return strings.HasSuffix(name, ".egg-info")
}

// IsBuildFolder reports whether a folder of this name holds output, given that
// it is ignored.
func IsBuildFolder(name string) bool {
	switch name {
	case "dist", "build", "_build", ".build", "out", ".output", "target", "obj", "coverage", "htmlcov",
		"vendor", "deps", "_deps", "venv", "Pods", ".terraform", ".yarn", ".expo", ".serverless", "cdk.out",
		"generated", "__generated__", "_site", "storybook-static", "zig-out", "dist-newstyle",
		"test-results", "playwright-report", "cache", "tmp", ".tmp", "temp", ".temp":
		return true
	}
	return strings.HasPrefix(name, "cmake-build-") || strings.HasPrefix(name, "bazel-")
}

// isPrecious reports whether an ignored file is of a kind that is ignored for
// being private or large, and not because it can be made again.
func isPrecious(rel string) bool {
	name := path.Base(rel)
	switch path.Ext(name) {
	case ".env", ".envrc", ".git", ".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".tfvars", ".tfstate",
		".sqlite", ".sqlite3", ".db3", ".duckdb", ".mdb", ".rdb", ".ibd":
		return true
	case ".db":
		return name != "Thumbs.db"
	}
	return strings.HasPrefix(name, ".env.") || name == ".dev.vars" || name == "PG_VERSION" || name == "WiredTiger" ||
		strings.HasPrefix(rel, "secrets/")
}

// IsLitter reports whether an untracked file is a by-product that nobody would
// miss: a backup, a log, an object file.
func IsLitter(rel string) bool {
	switch path.Ext(rel) {
	case ".orig", ".rej", ".bak", ".tmp", ".swp", ".swo", ".log", ".pid", ".pyc", ".pyo", ".o", ".class",
		".DS_Store", ".tsbuildinfo", ".eslintcache", ".coverage":
		return !isPrecious(rel)
	}
	return strings.HasSuffix(rel, "~") || path.Base(rel) == "nohup.out" || path.Base(rel) == "Thumbs.db"
}
