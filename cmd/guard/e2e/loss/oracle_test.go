package loss

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// The oracle knows nothing of guard's code or its store. It reads files, asks git, and runs guard restore.

// version is something that the person wrote.
type version struct {
	// name is where it was written, and mark its start, which no other has.
	name, mark, text string
	// places holds the files that have it now, and last those that last had it.
	places, last []string
	// born and gone are lines of the history.
	born, gone int
	// excuse says why it need not come back.
	excuse string
}

// walk visits the files and links below a folder, and its repositories, but not guard's own files.
func (w *world) walk(root string, file func(path, text string), repository func(gitDir string)) {
	guardtest.Check(w.T, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case path == w.Home+"/.local" || path == w.Bin:
			return fs.SkipDir
		case entry.IsDir() && entry.Name() == ".git":
			repository(path)
			repository(filepath.Join(path, "modules", submodule))
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			target, _ := os.Readlink(path)
			file(path, target)
		case entry.Type().IsRegular():
			text, _ := os.ReadFile(path)
			file(path, string(text))
		}
		return nil
	}))
}

// find returns the files that hold each version.
func (w *world) find() map[*version][]string {
	places := map[*version][]string{}
	w.walk(w.Base, func(path, text string) {
		name, _ := filepath.Rel(w.Dir, path)
		for _, v := range w.versions {
			if strings.HasPrefix(text, v.text) {
				places[v] = append(places[v], name)
			}
		}
	}, func(string) {})
	return places
}

// lookMidway notes where a step that is waiting for an answer has moved versions to, since its question has those names.
func (w *world) lookMidway() {
	for v, places := range w.find() {
		v.last = places
	}
}

// look notes which files hold each version, and asks for an excuse for those that have just left the last one.
func (w *world) look(excuse func(*version) string) {
	places := w.find()
	for _, v := range w.versions {
		was := len(v.places) > 0
		if v.places = places[v]; len(v.places) > 0 {
			v.last = v.places
		} else if was && v.excuse == "" {
			v.gone, v.excuse = len(w.history)-1, excuse(v)
		}
	}
}

// excuse says why guard need have no copy of a version that a step has destroyed.
// A yes is no excuse where the question promised a copy.
func (w *world) excuse(v *version, s step) string {
	for _, place := range v.last {
		for _, question := range w.approved {
			if strings.Contains(question, filepath.Base(place)) && strings.Contains(question, "cannot undo") {
				return "the person agreed to do without a copy"
			}
		}
	}
	uncovered := !slices.ContainsFunc(v.last, filepath.IsLocal) || w.tight && len(v.text) > largeSize
	if !w.kernel && s.job != "" && uncovered {
		return "a script destroyed it beyond the snapshot"
	}
	return ""
}

// inGit returns what a ref, a stash or the index of a repository reaches. The reflog does not count.
func (w *world) inGit(gitDir string) string {
	const script = `export GIT_DIR=$0 GIT_WORK_TREE=$0
		git rev-list --objects --no-object-names --all --indexed-objects $(git rev-list -g refs/stash -- 2>/dev/null) | git cat-file --batch`
	return w.Run(w.Command("sh", "-c", script, gitDir)).Stdout
}

// strike takes out the versions that are whole in a file or a repository below a folder.
func (w *world) strike(missing []*version, root string) []*version {
	in := func(text string) {
		missing = slices.DeleteFunc(missing, func(v *version) bool {
			at := strings.Index(text, v.mark)
			return at >= 0 && strings.HasPrefix(text[at:], v.text)
		})
	}
	w.walk(root, func(_, text string) { in(text) }, func(gitDir string) { in(w.inGit(gitDir)) })
	return missing
}

// listed is a line of guard restore --json.
type listed struct{ ID, Kind, Path, Ref string }

// judge fails the test for each version that neither the disk nor guard restore gives back.
func (w *world) judge() {
	missing := slices.DeleteFunc(slices.Clone(w.versions), func(v *version) bool { return v.excuse != "" })
	owed := len(missing)
	missing = w.strike(missing, w.Base)
	destroyed := len(missing)
	var copies []listed
	if result := w.Guard("restore", "--all", "--json"); result.Status == 0 {
		copies = guardtest.JSON[[]listed](result)
	}
	// A ref needs its repository, which may have to come back first.
	refs := slices.DeleteFunc(slices.Clone(copies), func(c listed) bool { return c.Kind != "ref" })
	// Most versions come from the copies of their last places, so those are tried first.
	for _, likely := range []bool{true, false} {
		copies = slices.DeleteFunc(copies, func(c listed) bool {
			wanted := slices.ContainsFunc(missing, func(v *version) bool {
				return !likely || c.Kind != "file" || slices.ContainsFunc(v.last, func(name string) bool { return w.Path(name) == c.Path })
			})
			if wanted {
				missing = w.strike(missing, w.restore(c))
			}
			return wanted
		})
	}
	for _, c := range refs {
		if len(missing) > 0 && !w.Exists(c.Path+"/.git/HEAD") {
			w.restoreElsewhere(c)
			missing = w.strike(missing, w.Base)
		}
	}
	w.T.Logf("%d versions, %d owed, %d destroyed, %d lost", len(w.versions), owed, destroyed, len(missing))
	if len(missing) == 0 {
		return
	}
	var report strings.Builder
	for _, v := range missing {
		fmt.Fprintf(&report, "LOST %s of %s: saved at %d, last in %q, gone from there at %d\n", v.mark, v.name, v.born, v.last, v.gone)
	}
	test := regexp.MustCompile(`/.*`).ReplaceAllString(w.T.Name(), "")
	w.T.Errorf("\n%s%s\nagain: go test ./cmd/guard/e2e/loss -run %s -seed %d -seeds 1", &report, strings.Join(w.history, "\n"), test, w.seed)
}

// restoreElsewhere brings back a ref whose repository has since been moved, or deleted and restored.
func (w *world) restoreElsewhere(c listed) {
	from := c.Path
	for !w.Exists(from) {
		from = filepath.Dir(from)
	}
	w.walk(w.Base, func(string, string) {}, func(gitDir string) {
		cmd := w.Command(guardtest.Binary(w.T), "restore", c.Ref, "--from", c.ID, "--to", filepath.Dir(gitDir))
		cmd.Dir = from
		w.Run(cmd)
	})
}

// restore brings one copy back, and returns the folder to look in.
func (w *world) restore(c listed) string {
	to := filepath.Join(w.Base, "restored", c.ID)
	cmd := w.Command(guardtest.Binary(w.T), "restore", c.Path, "--from", c.ID, "--to", to)
	if c.Kind == "ref" {
		// A submodule's git folder lies in the project's.
		to = strings.TrimSuffix(c.Path, "/"+submodule)
		cmd = w.Command(guardtest.Binary(w.T), "restore", c.Ref, "--from", c.ID)
		if w.Exists(c.Path) {
			cmd.Dir = c.Path
		}
	}
	if result := w.Run(cmd); result.Status != 0 {
		w.log("%s: %s%s", cmd, result.Stdout, result.Stderr)
	}
	return to
}
