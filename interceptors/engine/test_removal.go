package engine

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/engine/content"
	"guard/interceptors/shell"
)

// maxNewTests is how many uncommitted test files are read for one that goes.
const maxNewTests = 200

// testIsAccountedFor reports whether deleting a test file hides no failure: it is
// written anew, its tests are in another file, or what it tests goes too.
func (j *judgement) testIsAccountedFor(r *rule, c *change) bool {
	if c.zone != inProject {
		return false
	}
	// The write is judged as an edit, by the rules on emptying and skipping.
	if last, ok := j.fate(c.path); ok && last.Op != shell.Delete && last.From == "" {
		return true
	}
	old, _ := j.textBefore(c)
	if old == "" {
		old, _ = c.tree.Read(c.tree.Root, "cat-file", "blob", "HEAD:"+c.rel)
	}
	return j.testsLiveOn(r, c, old) || j.subjectGoes(r, c)
}

// uncommitted returns the files in a worktree that are new, changed or gone.
func (j *judgement) uncommitted(at location) []string {
	paths, asked := j.unsaved[at.tree.Root]
	if !asked {
		// Where git fails, nothing is known to have moved.
		names, _, _ := at.tree.Uncommitted(context.Background())
		for _, name := range names {
			paths = append(paths, filepath.Join(at.tree.Root, name))
		}
		if j.unsaved == nil {
			j.unsaved = map[string][]string{}
		}
		j.unsaved[at.tree.Root] = paths
	}
	return paths
}

// inFlux returns the files that are uncommitted, or that the action's line or patch changes.
func (j *judgement) inFlux(at location) []string {
	paths := slices.Clone(j.uncommitted(at))
	for _, effect := range j.plannedEffects() {
		if !effect.Unknown {
			paths = append(paths, effect.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// finalText returns what a file will hold once the line or patch is through; "" where it is gone or unknown.
func (j *judgement) finalText(path string) string {
	last, planned := j.fate(path)
	switch {
	case planned && last.Content != nil:
		return *last.Content
	case planned && last.From == "":
		return ""
	case planned && exists(last.From):
		path = last.From
	}
	text, _ := content.Read(path)
	return text
}

// testsLiveOn looks for each of a file's tests in the new and changed test files.
// One of the same name, as app.test.ts is for app.test.js, may have them under new titles.
func (j *judgement) testsLiveOn(r *rule, c *change, old string) bool {
	missing := content.TestNames(old)
	count, read := len(missing), 0
	for _, path := range j.inFlux(c.location) {
		other := j.locate(path)
		if count == 0 || path == c.path || other.tree != c.tree || !r.keeps(c.globPath(), other.globPath()) {
			continue
		}
		if read++; read > maxNewTests {
			break
		}
		text := j.finalText(path)
		if content.EmptiesTests(old, text) || content.SwitchesOffMore(old, text) || j.at(*c, path).entry.Ignored != "" {
			continue
		}
		tests := content.TestNames(text)
		missing = slices.DeleteFunc(missing, func(name string) bool { return slices.Contains(tests, name) })
		if len(missing) == 0 || subjectName(path) == subjectName(c.path) && len(tests) >= count && !j.checked(c.tree).Committed(other.rel) {
			return true
		}
	}
	return false
}

// subjectName returns what a source file and its test have in common: cart for cart.js, cart_test.go, test_cart.py and CartTest.java.
func subjectName(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	for _, suffix := range [...]string{"_test", "_spec", "Tests", "Test"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return strings.ToLower(strings.TrimPrefix(name, "test_"))
}

func sameLanguage(a, b string) bool {
	family := func(path string) string {
		switch extension := filepath.Ext(path); extension {
		case ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
			return ".js"
		case ".exs":
			return ".ex"
		case ".bats":
			return ".sh"
		default:
			return extension
		}
	}
	return family(a) == family(b)
}

// subjectGoes reports whether the committed source that a test is named after is deleted, and not just moved.
func (j *judgement) subjectGoes(r *rule, c *change) bool {
	name := subjectName(c.path)
	isSubject := func(path string) bool {
		return subjectName(path) == name && sameLanguage(path, c.path) && !r.paths.Match(j.locate(path).globPath())
	}
	isGone := func(path string) bool {
		last, planned := j.fate(path)
		return planned && last.Op == shell.Delete || !planned && !exists(path)
	}
	if slices.ContainsFunc(j.inFlux(c.location), func(path string) bool {
		return isSubject(path) && !isGone(path) && !j.checked(c.tree).Committed(j.locate(path).rel)
	}) {
		return false
	}
	// Of several with that name, the test is of the nearest.
	namesakes, _ := c.tree.List("ls-files", "-z", "--with-tree=HEAD", "--", ":(icase)*"+name+".*")
	nearest, goes := -1, false
	for _, rel := range namesakes {
		path := filepath.Join(c.tree.Root, rel)
		switch near := sharedFolders(rel, c.rel); {
		case !isSubject(path) || near < nearest:
		case near > nearest:
			nearest, goes = near, isGone(path)
		default:
			goes = goes && isGone(path)
		}
	}
	return goes
}

func sharedFolders(a, b string) (count int) {
	theirs := strings.Split(filepath.Dir(b), "/")
	for name := range strings.SplitSeq(filepath.Dir(a), "/") {
		if slices.Contains(theirs, name) {
			count++
		}
	}
	return count
}
