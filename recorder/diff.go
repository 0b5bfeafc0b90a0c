package recorder

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors"
	"guard/recorder/internal/snapshot"
	"guard/recorder/internal/textdiff"
)

// Changes returns what a task, session or undo changed in all, by path. A file
// that any of a session's tasks wrote is attributed.
func (s *Store) Changes(ref Ref) ([]File, error) {
	if ref.Kind != SessionRef {
		return s.Files(ref.ID)
	}
	tasks, err := s.TasksOf(ref)
	if err != nil {
		return nil, err
	}
	sum := map[string]File{}
	for _, task := range tasks {
		files, err := s.Files(task.ID)
		if err != nil {
			return nil, err
		}
		traceMoves(sum, files)
		for _, f := range files {
			if earlier, ok := sum[f.Path]; ok && earlier.Attributed == f.Attributed {
				sum[f.Path] = s.recount(earlier.then(f))
			} else if !earlier.Attributed {
				sum[f.Path] = f
			}
		}
	}
	files := slices.SortedFunc(maps.Values(sum), func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return slices.DeleteFunc(files, func(f File) bool { return !f.differs() }), nil
}

// traceMoves follows the files that a task moved back through the session's
// earlier tasks, to what they held when it began.
func traceMoves(earlier map[string]File, files []File) {
	origins := map[string]string{}
	for _, f := range earlier {
		if f.Attributed && !f.shared && f.after.Hash != "" {
			origins[f.after.Hash] = cmp.Or(f.origin, f.before.Hash)
		}
	}
	for i, f := range files {
		if origin, ok := origins[f.origin]; ok {
			files[i].origin = origin
		}
	}
}

func (s *Store) recount(f File) File {
	if before, after, err := s.contents(f); err == nil {
		f.Added, f.Removed = textdiff.Count(before, after)
	}
	return f
}

func (s *Store) contents(f File) (before, after []byte, err error) {
	shelf := s.dir.shelf(f.Task)
	if before, err = shelf.Get(f.before); err == nil {
		after, err = shelf.Get(f.after)
	}
	return before, after, err
}

// Patch returns a file's change as git diff would print it. The error says why
// there is none: the content was never copied, or has expired.
func (s *Store) Patch(f File) (string, error) {
	if f.Op == "" {
		return "", errImported
	}
	before, after, err := s.contents(f)
	if err != nil {
		return "", err
	}
	if f.Op == interceptors.Modify && f.before.Type != f.after.Type {
		var none snapshot.Version
		return patch(f.Path, f.before, none, before, nil) + patch(f.Path, none, f.after, nil, after), nil
	}
	return patch(f.Path, f.before, f.after, before, after), nil
}

func patch(path string, from, to snapshot.Version, before, after []byte) string {
	a, b := quotePath("a/"+path), quotePath("b/"+path)
	header := fmt.Sprintf("diff --git %s %s\n", a, b)
	switch {
	case !from.Exists():
		header, a = header+"new file mode "+gitMode(to)+"\n", "/dev/null"
	case !to.Exists():
		header, b = header+"deleted file mode "+gitMode(from)+"\n", "/dev/null"
	case gitMode(from) != gitMode(to):
		header += "old mode " + gitMode(from) + "\nnew mode " + gitMode(to) + "\n"
	}
	switch {
	case string(before) == string(after):
		return header
	case textdiff.IsBinary(before) || textdiff.IsBinary(after):
		return header + fmt.Sprintf("Binary files %s and %s differ\n", a, b)
	}
	return header + fmt.Sprintf("--- %s\n+++ %s\n%s", a, b, textdiff.Hunks(before, after))
}

func gitMode(v snapshot.Version) string {
	switch {
	case v.Type == snapshot.Link:
		return "120000"
	case v.Perm&0o100 != 0:
		return "100755"
	}
	return "100644"
}

func quotePath(path string) string {
	if strings.ContainsFunc(path, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return strconv.Quote(path)
	}
	return path
}
