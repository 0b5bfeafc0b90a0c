package repo

import (
	"cmp"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"guard/interceptors/git"
	"guard/interceptors/wording"
	"guard/recorder/internal/gitread"
)

// An entry is what the index has at a path: "MODE ID STAGE", several of them with
// commas between during a conflict, or noEntry.
const noEntry = "none"

// entries holds entries by path.
type entries map[string]string

func (e entries) at(path string) string { return cmp.Or(e[path], noEntry) }

func entryOf(f git.File) string {
	if f.Mode == "" || f.Mode == git.ModeAbsent {
		return noEntry
	}
	return f.Mode + " " + f.ID + " 0"
}

// listEntries reads the output of git ls-files --stage -z.
func listEntries(command git.Command) (entries, error) {
	records, err := command.List()
	all := entries{}
	for _, record := range records {
		entry, path, _ := strings.Cut(record, "\t")
		all[path] = strings.TrimPrefix(all[path]+","+entry, ",")
	}
	return all, err
}

// stagedIn asks git only once for a state.
func (r repository) stagedIn(s *state) (entries, error) {
	if s.staged == nil {
		all := s.refs()
		staged, err := r.staged(s.index, all.resolve(all[head]))
		if err != nil {
			return nil, err
		}
		s.staged = staged
	}
	return s.staged, nil
}

// staged returns the entries of a held index that differ from a commit.
// So a switch of branches comes to nothing, however many files it changes.
func (r repository) staged(index heldFile, commit string) (entries, error) {
	if index.File == nil {
		return nil, nil
	}
	file, err := os.CreateTemp("", "guard-index")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = io.Copy(file, index.content())
	if err = cmp.Or(err, file.Close()); err != nil {
		return nil, err
	}
	env := "GIT_INDEX_FILE=" + file.Name()
	if commit == "" {
		return listEntries(r.git("ls-files", "--stage", "-z").Env(env))
	}
	changes, err := gitread.Changes(r.git("diff-index", "--cached", "--raw", "-z", "--no-renames", commit, "--").Env(env))
	all := entries{}
	for _, c := range changes {
		all[c.Path] = entryOf(c.After)
	}
	// A path in conflict is listed like one that was removed.
	if err == nil && slices.ContainsFunc(changes, func(c gitread.Change) bool { return c.After.Mode == git.ModeAbsent }) {
		var conflicts entries
		conflicts, err = listEntries(r.git("ls-files", "--unmerged", "-z").Env(env))
		maps.Copy(all, conflicts)
	}
	return all, err
}

// committed returns a commit's files as entries; none for "".
func (r repository) committed(commit string) (entries, error) {
	all := entries{}
	if commit == "" {
		return all, nil
	}
	records, err := r.git("ls-tree", "-r", "-z", commit).List()
	for _, record := range records {
		about, path, _ := strings.Cut(record, "\t")
		if f := strings.Fields(about); len(f) == 3 {
			all[path] = entryOf(git.File{Mode: f[0], ID: f[2]})
		}
	}
	return all, err
}

// setEntries changes the index in one step.
func (r repository) setEntries(steps []Change) error {
	var removals, additions strings.Builder
	for _, step := range steps {
		// Removing a path first clears all the stages of a conflict. Git wants an id of the right length even for that.
		known := step.Before
		if known == noEntry {
			known = step.After
		}
		removals.WriteString("0 " + strings.Fields(known)[1] + "\t" + step.Name + "\x00")
		for entry := range strings.SplitSeq(step.After, ",") {
			if entry != noEntry {
				additions.WriteString(entry + "\t" + step.Name + "\x00")
			}
		}
	}
	return r.git("update-index", "-z", "--index-info").Input(removals.String() + additions.String()).Run()
}

// objectsOf returns the blobs that an entry names. A submodule's commit lies in another repository.
func objectsOf(entry string) (ids []string) {
	for stage := range strings.SplitSeq(entry, ",") {
		if f := strings.Fields(stage); len(f) == 3 && f[0] != "160000" {
			ids = append(ids, f[1])
		}
	}
	return ids
}

// NoteStaged tells of those of these versions of files, by path, that stay in the index
// because the task was not seen to stage them. The next commit would hold them.
func (p *Plan) NoteStaged(versions map[string]string) {
	if len(versions) == 0 {
		return
	}
	// Before the first commit git fails, and nothing is said.
	staged, _ := gitread.Changes(p.git("diff-index", "--cached", "--raw", "-z", "--no-renames", head, "--"))
	planned := map[string]bool{}
	for _, step := range p.Steps {
		planned[step.Name] = step.Kind == Index
	}
	for _, left := range p.Left {
		planned[left.Name] = left.Kind == Index
	}
	var paths []string
	for _, c := range staged {
		if versions[c.Path] == c.After.ID && !planned[c.Path] {
			paths = append(paths, c.Path)
		}
	}
	if len(paths) > 0 {
		p.Notes = append(p.Notes, "The task's version of "+wording.Few(paths, 5)+" stays staged. To unstage it: git restore --staged PATH")
	}
}
