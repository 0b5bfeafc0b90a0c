// Package repo finds what a task did to a repository's index, refs and stashes,
// and puts them back. Watching only reads the repository.
package repo

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder/internal/gitread"
)

const (
	head     = "HEAD"
	branches = "refs/heads/"
	tags     = "refs/tags/"
	symbolic = "ref: "
)

// operations holds git's commands that can stop half-way, by the file that says one has.
var operations = [...]struct{ file, command string }{
	{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"},
}

// repository runs git in one worktree.
type repository struct{ git.Project }

func (r repository) git(args ...string) git.Command {
	return gitread.Command(context.Background(), r.Project, args...)
}

// state is a repository at one moment. It is taken before each of an agent's
// commands, so it starts no process and reads no large file.
type state struct {
	// index and packed are git's index and packed-refs. Git replaces those files
	// and never writes into them, so holding one open keeps that version.
	index, packed heldFile
	// entrance is the worktree's .git, by which it is told from a later one in its place.
	entrance heldFile
	// loose holds HEAD, and the branches and tags that have files of their own.
	loose map[string]string
	// stashes has the oldest first.
	stashes []gitread.Stash
	// unfinished is the operation that has stopped half-way, if any.
	unfinished string
	// digest and staged are what is known of the index, once that has been needed.
	digest *string
	staged entries
}

// heldFile is an open file, or none.
type heldFile struct{ *os.File }

func hold(path string) heldFile {
	f, _ := files.Open(path, 0)
	return heldFile{f}
}

func (f heldFile) content() io.Reader {
	if f.File == nil {
		return strings.NewReader("")
	}
	return io.NewSectionReader(f, 0, math.MaxInt64)
}

func (f heldFile) same(other heldFile) bool {
	a, errA := f.Stat()
	b, errB := other.Stat()
	return errA != nil && errB != nil || errA == nil && errB == nil && os.SameFile(a, b)
}

func (r repository) state() *state {
	s := &state{
		index: hold(filepath.Join(r.GitDir, "index")), loose: map[string]string{},
		stashes: gitread.Stashes(r.Project), unfinished: r.unfinished(),
	}
	s.entrance = hold(filepath.Join(r.Root, ".git"))
	if gitread.HasReftable(r.Project) {
		r.askForRefs(s.loose)
		return s
	}
	read := func(dir, name string) {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil && !strings.HasSuffix(name, ".lock") {
			s.loose[name] = strings.TrimSpace(string(text))
		}
	}
	read(r.GitDir, head)
	for _, folder := range []string{branches, tags} {
		_ = fs.WalkDir(os.DirFS(r.CommonDir), strings.TrimSuffix(folder, "/"), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				read(r.CommonDir, name)
			}
			return nil
		})
	}
	// Git packs a ref before it removes its file, so in this order none is missed.
	s.packed = hold(filepath.Join(r.CommonDir, "packed-refs"))
	return s
}

func (r repository) askForRefs(refs map[string]string) {
	lines, _ := r.git("for-each-ref", "--format=%(objectname) %(refname)", branches, tags).Lines()
	for _, line := range lines {
		id, name, _ := strings.Cut(line, " ")
		refs[name] = id
	}
	if branch, err := r.git("symbolic-ref", "--quiet", head).Line(); err == nil {
		refs[head] = symbolic + branch
	} else {
		refs[head], _ = r.git("rev-parse", head).Line()
	}
}

func (r repository) unfinished() string {
	for _, op := range operations {
		if files.Exists(filepath.Join(r.GitDir, op.file)) {
			return op.command
		}
	}
	return ""
}

func (s *state) same(other *state) bool {
	return s.entrance.same(other.entrance) && s.packed.same(other.packed) && maps.Equal(s.loose, other.loose) &&
		slices.Equal(s.stashes, other.stashes) && s.unfinished == other.unfinished && s.sameIndex(other)
}

// sameIndex reads the two only where git has written a new one.
func (s *state) sameIndex(other *state) bool {
	if s.index.same(other.index) {
		other.digest = cmp.Or(other.digest, s.digest)
		return true
	}
	return s.indexDigest() != "" && s.indexDigest() == other.indexDigest()
}

func (s *state) indexDigest() string {
	if s.digest == nil {
		s.digest = new(digestIndex(s.index.content()))
	}
	return *s.digest
}

func (s *state) close() {
	s.index.Close()
	s.packed.Close()
	s.entrance.Close()
}

// refs holds HEAD, the branches and the tags, by their full names.
type refs map[string]string

func (s *state) refs() refs {
	all := refs{}
	for lines := bufio.NewScanner(s.packed.content()); lines.Scan(); {
		if id, name, _ := strings.Cut(lines.Text(), " "); strings.HasPrefix(name, branches) || strings.HasPrefix(name, tags) {
			all[name] = id
		}
	}
	maps.Copy(all, s.loose)
	return all
}

// resolve returns the id that a ref's value comes to; "" for a branch with no commit.
func (all refs) resolve(value string) string {
	if name, ok := strings.CutPrefix(value, symbolic); ok {
		return all[name]
	}
	return value
}
