package keep

import (
	"bufio"
	"context"
	"io"
	"iter"
	"strconv"
	"strings"

	"guard/interceptors/git"
)

// blob is an entry of a commit. Mode is git's, in octal.
type blob struct{ mode, id string }

func (t *Tree) git(args ...string) git.Command {
	return t.project.Command(context.Background(), args...)
}

// field returns the next NUL-terminated field.
func field(out *bufio.Reader) (string, bool) {
	text, err := out.ReadString(0)
	return strings.TrimSuffix(text, "\x00"), err == nil
}

func (t *Tree) listByGit(s *snapshot) error {
	args := []string{"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all"}
	if t.tooBroad {
		args = append(args, "--untracked-files=no")
	} else {
		args = append(args, "--untracked-files=all", "--ignored=matching")
	}
	return t.git(args...).Stream(func(out *bufio.Reader) {
		for line, ok := field(out); ok; line, ok = field(out) {
			t.addStatus(s, line)
		}
	})
}

func (t *Tree) addStatus(s *snapshot, line string) {
	kind, rest, _ := strings.Cut(line, " ")
	name, isFolder := strings.CutSuffix(rest, "/")
	switch kind {
	case "#":
		if head, ok := strings.CutPrefix(rest, "branch.oid "); ok && head != "(initial)" {
			s.head = head
		}
	case "1": // XY sub modeHEAD modeIndex modeTree idHEAD idIndex path
		if f := strings.SplitN(rest, " ", 8); len(f) == 8 {
			s.inHead[f[7]] = blob{f[2], f[5]}
			t.add(s, f[7])
		}
	case "u": // XY sub mode1 mode2 mode3 modeTree id1 id2 id3 path; stage 2 is HEAD's
		if f := strings.SplitN(rest, " ", 10); len(f) == 10 {
			s.inHead[f[9]] = blob{f[3], f[7]}
			t.add(s, f[9])
		}
	case "?":
		if len(s.files) >= maxFiles {
			s.partial = true
		} else if !isFolder {
			t.add(s, name)
		}
	case "!":
		if len(s.ignored) < maxFiles {
			t.addIgnored(s, name, isFolder)
		}
	}
}

// rawChange is a line of git's --raw output. For a merge, from is the first parent's.
type rawChange struct{ from, to blob }

func rawChanges(out *bufio.Reader) iter.Seq2[string, rawChange] {
	return func(yield func(string, rawChange) bool) {
		for header, ok := field(out); ok; header, ok = field(out) {
			name, _ := field(out)
			// The parents' modes and the new one, their ids likewise, and a status.
			f := strings.Fields(strings.TrimLeft(header, ":\n"))
			if n := len(f) / 2; n >= 2 && !yield(name, rawChange{blob{f[0], f[n]}, blob{f[n-1], f[2*n-1]}}) {
				return
			}
		}
	}
}

// between returns what the earlier commit has at each path where the two differ.
func (t *Tree) between(earlier, later string) map[string]blob {
	differing := map[string]blob{}
	const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
	if earlier == "" {
		earlier = emptyTree
	} else if later == "" {
		later = emptyTree
	}
	// Where this fails, only the files that were seen written are recorded.
	_ = t.git("diff-tree", "-r", "-z", "--raw", "--no-renames", earlier, later).Stream(func(out *bufio.Reader) {
		for name, change := range rawChanges(out) {
			differing[name] = change.from
		}
	})
	return differing
}

// committedSince returns the paths in the commits that were made between two
// snapshots, with what the first such commit found there.
func (t *Tree) committedSince(from, to *snapshot) map[string]blob {
	names := map[string]blob{}
	if to.head == "" {
		return names
	}
	args := []string{"log", "-z", "--raw", "--no-abbrev", "--no-show-signature", "--no-renames", "--root", "--cc", "--format=",
		"--since=@" + strconv.FormatInt(from.began.Unix(), 10), to.head}
	if from.head != "" {
		args = append(args, "^"+from.head)
	}
	_ = t.git(append(args, "--")...).Stream(func(out *bufio.Reader) {
		for name, change := range rawChanges(out) {
			names[name] = change.from
		}
	})
	return names
}

// version returns the blob's type and mode, with no content yet.
func (b blob) version() Version {
	switch b.mode {
	case "100644":
		return Version{Type: File, Perm: 0o644, Skipped: unreadable}
	case "100755":
		return Version{Type: File, Perm: 0o755, Skipped: unreadable}
	case "120000":
		return Version{Type: Link, Skipped: unreadable}
	}
	return Version{}
}

// fetch copies blobs out of the repository, as they would be checked out.
func (t *Tree) fetch(blobs map[string]blob) map[string]Version {
	versions := map[string]Version{}
	var names, ids []string
	for name, b := range blobs {
		if versions[name] = b.version(); versions[name].Exists() {
			names, ids = append(names, name), append(ids, b.id)
		}
	}
	if len(names) == 0 {
		return versions
	}
	forms := t.checkoutForms(names)
	// A blob that git cannot give stays marked as unreadable.
	_ = t.git("cat-file", "--batch").Input(strings.Join(ids, "\n") + "\n").Stream(func(out *bufio.Reader) {
		for _, name := range names {
			content, ok := nextBlob(out)
			if !ok {
				continue
			}
			v := versions[name]
			if v.Skipped = ""; v.Type == File && forms[name] == throughFilter {
				v.Skipped = filtered
			} else if v.Type == File && forms[name] == withCRLF {
				text := strings.ReplaceAll(string(content), "\r\n", "\n")
				v = t.hold(v.holding(name, []byte(strings.ReplaceAll(text, "\n", "\r\n"))))
			} else {
				v = t.hold(v.holding(name, content))
			}
			versions[name] = v
		}
	})
	return versions
}

// nextBlob reads one answer of cat-file --batch, cut just past maxText.
func nextBlob(out *bufio.Reader) ([]byte, bool) {
	header, _ := out.ReadString('\n')
	f := strings.Fields(header)
	if len(f) != 3 {
		return nil, false
	}
	size, _ := strconv.Atoi(f[2])
	content := make([]byte, min(size, maxText+1))
	_, err := io.ReadFull(out, content)
	_, _ = out.Discard(size - len(content) + len("\n"))
	return content, err == nil
}

// readBlobs has a git cat-file --batch give each blob that is a file or a link.
func readBlobs(batch git.Command, blobs map[string]blob, take func(name string, content *bufio.Reader, size int64)) error {
	var names, ids []string
	for name, b := range blobs {
		if b.version().Exists() {
			names, ids = append(names, name), append(ids, b.id)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return batch.Input(strings.Join(ids, "\n") + "\n").Stream(func(out *bufio.Reader) {
		content := bufio.NewReader(nil)
		for _, name := range names {
			header, _ := out.ReadString('\n')
			if f := strings.Fields(header); len(f) == 3 {
				size, _ := strconv.ParseInt(f[2], 10, 64)
				content.Reset(io.LimitReader(out, size))
				take(name, content, size)
				_, _ = content.WriteTo(io.Discard)
				_, _ = out.Discard(len("\n"))
			}
		}
	})
}

// form is how a checked-out file differs from its blob.
type form int

const (
	withCRLF form = iota + 1
	// throughFilter: only the repository's own code could say, and it is not run.
	throughFilter
)

func (t *Tree) checkoutForms(names []string) map[string]form {
	forms := map[string]form{}
	attributes := t.git("check-attr", "-z", "--stdin", "filter", "working-tree-encoding", "eol")
	_ = attributes.Input(strings.Join(names, "\x00")).Stream(func(out *bufio.Reader) {
		for name, ok := field(out); ok; name, ok = field(out) {
			attribute, _ := field(out)
			value, _ := field(out)
			if attribute == "eol" && value == "crlf" {
				forms[name] = max(forms[name], withCRLF)
			} else if attribute != "eol" && value != "unspecified" && value != "unset" {
				forms[name] = throughFilter
			}
		}
	})
	return forms
}
