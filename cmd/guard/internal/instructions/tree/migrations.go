package tree

import (
	"path"
	"slices"
	"strings"

	"guard/recorder/notes/prose"
)

// Migrations returns the folders below dir that hold database migrations.
func (t *Tree) Migrations(dir string) []string {
	const numbered prose.Pattern = `(?:^|/)[Vvm]?\d{3,}[^/]*[/.]|^V\d+__|^[0-9a-f]{12}_|^\d+[_-].*\.sql$`
	var found []string
	for _, folder := range t.Named("migrations", "Migrations", "migrate", "migration", "drizzle", "versions") {
		if !Within(dir, folder) || Borrowed(folder+"/x") || path.Base(folder) == "versions" && !t.Exists(path.Dir(folder)+"/env.py") ||
			slices.ContainsFunc(found, func(outer string) bool { return Within(outer, folder) }) {
			continue
		}
		if slices.ContainsFunc(t.Under(folder), func(file string) bool {
			return path.Ext(file) != ".md" && numbered.In(file[len(folder)+1:])
		}) {
			found = append(found, folder)
		}
	}
	slices.Sort(found)
	return found
}

// Bookkeeping returns the globs of the files in a folder of migrations that a
// tool rewrites whenever one is added.
func (t *Tree) Bookkeeping(folder string) []string {
	var globs []string
	for _, name := range []string{"meta/**", "migration_lock.toml", "atlas.sum", "mod.rs", "index.ts", "index.js", "README.md",
		"max_migration.txt"} {
		if t.Exists(path.Join(folder, strings.TrimSuffix(name, "/**"))) {
			globs = append(globs, folder+"/"+name)
		}
	}
	if slices.ContainsFunc(t.Under(folder), func(file string) bool { return strings.HasSuffix(file, "ModelSnapshot.cs") }) {
		globs = append(globs, folder+"/*ModelSnapshot.cs")
	}
	return globs
}

// TestSuffix ends the name of a test that lies beside the code.
const TestSuffix prose.Pattern = `[_.](?:test|spec)\.(?:go|[jt]s)$`

// Helpers returns the files in a folder of migrations that are none themselves:
// the code that loads them, their tests and their notes.
func (t *Tree) Helpers(folder string) []string {
	const ordered prose.Pattern = `(?:^|/)[Vvm]?\d|\d{3}|\.sql$`
	if !slices.Contains(t.Migrations(folder), folder) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.Under(folder)), func(file string) bool {
		// Alembic orders its migrations by what they say, whatever their names.
		migration := ordered.In(file[len(folder)+1:]) || path.Ext(file) == ".py" && strings.Contains(t.Text(file), "\ndown_revision")
		// An empty file only marks the folder, and is not worth naming.
		return migration && !TestSuffix.In(file) || t.Text(file) == ""
	})
}
