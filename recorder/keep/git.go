package keep

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"strconv"
	"strings"
	"time"

	"guard/interceptors/git"
	"guard/recorder/internal/gitread"
)

func (t *Tree) git(args ...string) git.Command {
	return t.Project.Command(context.Background(), args...)
}

func (t *Tree) listByGit(ctx context.Context, s *snapshot) error {
	args := []string{"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all"}
	if t.tooBroad {
		args = append(args, "--untracked-files=no")
	} else {
		args = append(args, "--untracked-files=all", "--ignored=matching")
	}
	return t.Project.Command(ctx, args...).Without(s.unseen).Stream(func(out *bufio.Reader) {
		for line, ok := gitread.Field(out); ok; line, ok = gitread.Field(out) {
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
			s.inHead[f[7]] = git.File{Mode: f[2], ID: f[5]}
			t.add(s, f[7])
		}
	case "u": // XY sub mode1 mode2 mode3 modeTree id1 id2 id3 path; stage 2 is HEAD's
		if f := strings.SplitN(rest, " ", 10); len(f) == 10 {
			s.inHead[f[9]] = git.File{Mode: f[3], ID: f[7]}
			t.add(s, f[9])
		}
	case "?":
		switch {
		case len(s.files) >= maxFiles:
			s.partial = true
		case isFolder:
			s.folders = append(s.folders, name)
		default:
			t.add(s, name)
		}
	case "!":
		if len(s.ignored) < maxFiles {
			t.addIgnored(s, name, isFolder)
		}
	}
}

// between returns what the earlier commit has at each path where the two differ.
func (t *Tree) between(earlier, later string) git.Listing {
	differing := git.Listing{}
	const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
	if earlier == "" {
		earlier = emptyTree
	} else if later == "" {
		later = emptyTree
	}
	// Where this fails, only the files that were seen written are recorded.
	changes, _ := gitread.Diff(context.Background(), t.Project, earlier, later)
	for _, c := range changes {
		differing[c.Path] = c.Before
	}
	return differing
}

// committedSince returns the paths in the commits that were made since a time, and that lead
// to tip but not to earlier, if there is one. Each has what the first such commit found there.
func committedSince(repo git.Project, since time.Time, tip, earlier string) git.Listing {
	names := git.Listing{}
	if tip == "" {
		return names
	}
	args := []string{"log", "-z", "--raw", "--no-abbrev", "--no-show-signature", "--no-renames", "--root", "--cc", "--format=",
		"--since=@" + strconv.FormatInt(since.Unix(), 10), tip}
	if earlier != "" {
		args = append(args, "^"+earlier)
	}
	log := repo.Command(context.Background(), append(args, "--")...)
	_ = gitread.Log(log, func(string) {}, func(c gitread.Change) { names[c.Path] = c.Before })
	return names
}

// BlobVersion returns the type and mode of a file that git has, with no content yet.
func BlobVersion(b git.File) Version {
	switch b.Mode {
	case "100644":
		return Version{Type: File, Perm: 0o644, Skipped: unreadable}
	case "100755":
		return Version{Type: File, Perm: 0o755, Skipped: unreadable}
	case "120000":
		return Version{Type: Link, Skipped: unreadable}
	}
	return Version{}
}

// withPermOf completes a version from git, which knows only the run bit, with the mode of the file that took its place.
func (v Version) withPermOf(now Version) Version {
	if v.Type == now.Type && v.Perm&0o100 == now.Perm&0o100 {
		v.Perm = now.Perm
	}
	return v
}

// fetch copies blobs out of a repository, as they would be checked out.
func (t *Tree) fetch(repo git.Project, blobs git.Listing) map[string]Version {
	versions := map[string]Version{}
	var names []string
	for name, b := range blobs {
		if versions[name] = BlobVersion(b); versions[name].Exists() {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return versions
	}
	forms := checkoutForms(repo, names)
	// A blob that git cannot give stays marked as unreadable.
	_ = readBlobs(repo.Command(context.Background(), "cat-file", "--batch"), blobs, func(name string, from *bufio.Reader, size int64) {
		v := versions[name]
		if v.Type == File && forms[name] == throughFilter {
			v.Skipped = filtered
		} else if size > maxText {
			v = t.holdStream(name, v, from)
		} else if content, err := io.ReadAll(from); err == nil {
			if v.Type == File {
				content = forms[name].checkOut(content)
			}
			v.Hash, v.Sealed, v.Skipped = hashOf(content), v.Type == File && isSecret(name, content), ""
			v, _ = t.hold(name, v, content).named()
		}
		versions[name] = v
	})
	return versions
}

func (t *Tree) holdStream(name string, v Version, content io.Reader) Version {
	if v.Sealed = isSecret(name, nil); v.Sealed && !t.Secrets {
		return Version{Type: v.Type, Perm: v.Perm, Skipped: secret}
	}
	temp, err := t.Store.spool(copyOf(content))
	if err == nil {
		v.Hash, err = t.held.putTemp(temp)
	}
	if v.Skipped, v.digest = "", v.Hash; err != nil {
		v.Hash, v.Skipped = "", noRoom
	}
	return v
}

// readBlobs has a git cat-file --batch give each blob that is a file or a link.
func readBlobs(batch git.Command, blobs git.Listing, take func(name string, content *bufio.Reader, size int64)) error {
	var names, ids []string
	for name, b := range blobs {
		if BlobVersion(b).Exists() {
			names, ids = append(names, name), append(ids, b.ID)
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
	asStored form = iota
	// withCRLFIfText: git leaves alone what is binary, or has a carriage return already.
	withCRLFIfText
	withCRLF
	// throughFilter: only the repository's own code could say, and it is not run.
	throughFilter
)

func (f form) checkOut(content []byte) []byte {
	if f == asStored || f == withCRLFIfText && bytes.ContainsAny(content, "\x00\r") {
		return content
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte("\r\n"))
}

func checkoutForms(repo git.Project, names []string) map[string]form {
	// Git fails for a key that is not set, and for "input", which converts nothing on the way out.
	auto, _ := repo.Command(context.Background(), "config", "--type=bool", "core.autocrlf").Line()
	attributes := map[string]map[string]string{}
	check := repo.Command(context.Background(), "check-attr", "-z", "--stdin", "filter", "working-tree-encoding", "eol", "text")
	_ = check.Input(strings.Join(names, "\x00")).Stream(func(out *bufio.Reader) {
		for name, ok := gitread.Field(out); ok; name, ok = gitread.Field(out) {
			attribute, _ := gitread.Field(out)
			if attributes[name] == nil {
				attributes[name] = map[string]string{}
			}
			attributes[name][attribute], _ = gitread.Field(out)
		}
	})
	forms := map[string]form{}
	for name, of := range attributes {
		isSet := func(attribute string) bool { return of[attribute] != "unspecified" && of[attribute] != "unset" }
		switch {
		case isSet("filter") || isSet("working-tree-encoding"):
			forms[name] = throughFilter
		case of["text"] == "unset", of["eol"] == "lf", of["eol"] != "crlf" && auto != "true":
		case of["text"] == "set", of["text"] == "unspecified" && of["eol"] == "crlf":
			forms[name] = withCRLF
		default:
			forms[name] = withCRLFIfText
		}
	}
	return forms
}
