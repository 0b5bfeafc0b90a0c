package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/hints"
	"guard/recorder/internal/textdiff"
	"guard/recorder/keep"
)

// Changes returns what a task, session or undo changed in all, by path. A file
// that any of a session's tasks wrote is attributed.
func (s *Store) Changes(ref Ref) ([]File, error) {
	if ref.Kind != SessionRef {
		return s.Files(ref.ID)
	}
	if session, _, _ := s.Session(ref.ID); session.FromHistory() {
		return nil, hints.Add(errImported, "guard show lists the files that it edited")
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
	return differing(sum), nil
}

// differing returns the files that are not as they were, by path.
func differing(byPath map[string]File) []File {
	files := slices.SortedFunc(maps.Values(byPath), func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return slices.DeleteFunc(files, func(f File) bool { return !f.differs() })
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
	kept := s.dir.kept()
	if before, err = kept.Text(f.before); err == nil {
		after, err = kept.Text(f.after)
	}
	return before, after, err
}

// Patch returns a file's change as git diff would print it. The error says why
// there is none: the content was never copied, has expired, or is of a kind for
// which git apply would refuse the whole patch.
func (s *Store) Patch(f File) (string, error) {
	if f.Op == "" {
		return "", errImported
	}
	before, after, err := s.contents(f)
	if err != nil {
		return "", err
	}
	same := string(before) == string(after)
	switch modified := f.Op == interceptors.Modify; {
	case modified && same && gitMode(f.before) == gitMode(f.after):
		return "", fmt.Errorf("only its mode changed, from %o to %o", f.before.Perm, f.after.Perm)
	case !same && (textdiff.IsBinary(before) || textdiff.IsBinary(after)):
		return "", errors.New("it is binary")
	case modified && f.before.Type != f.after.Type:
		var none keep.Version
		return patch(f.Path, f.before, none, before, nil) + patch(f.Path, none, f.after, nil, after), nil
	}
	return patch(f.Path, f.before, f.after, before, after), nil
}

func patch(path string, from, to keep.Version, before, after []byte) string {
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
	if string(before) == string(after) {
		return header
	}
	return header + fmt.Sprintf("--- %s\n+++ %s\n%s", a, b, textdiff.Hunks(before, after))
}

func gitMode(v keep.Version) string {
	switch {
	case v.Type == keep.Link:
		return "120000"
	case v.Perm&0o100 != 0:
		return "100755"
	}
	return "100644"
}

// quotePath escapes as git does, which reads octal but not Go's \x and \u.
func quotePath(path string) string {
	var escaped strings.Builder
	for _, b := range []byte(path) {
		if b < ' ' || b == '"' || b == '\\' {
			fmt.Fprintf(&escaped, `\%03o`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	if escaped.Len() == len(path) {
		return path
	}
	return `"` + escaped.String() + `"`
}
