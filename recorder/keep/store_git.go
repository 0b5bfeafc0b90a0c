package keep

import (
	"archive/tar"
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder/internal/gitread"
)

// StashRef is the Ref of every stash.
const StashRef = "refs/stash"

// KeepGit keeps what an action would destroy in a repository, and writes nothing
// there. e says who keeps it, and whose it is. With secrets unset, staged secrets are left out.
func (s Store) KeepGit(ctx context.Context, e Entry, stake interceptors.GitStake, secrets bool) error {
	repo := git.Find(stake.Dir)
	e.Path, e.Version = repo.Root, Version{Type: File, Perm: 0o600}
	switch {
	case repo.Root != files.Resolve(stake.Dir) || !repo.IsRepository():
		return nil
	case stake.Whole && repo.GitDir == filepath.Join(repo.Root, ".git"):
		e.Kind, e.Path = Repository, repo.GitDir
		_, err := s.keepWritten(e, func(to io.Writer) error { return archive(to, repo.GitDir) })
		return err
	}
	var d Dropped
	var err error
	if slices.Contains(stake.Refs, StashRef) {
		for _, stash := range gitread.Stashes(repo) {
			d.Refs = append(d.Refs, Tip{StashRef, stash.ID, stash.Message})
		}
	}
	if stake.Staged || stake.Whole {
		d.Staged, err = stagedIn(ctx, repo)
	}
	if stake.VacantSubmodules {
		err = cmp.Or(err, s.keepVacantSubmodules(ctx, e, repo, secrets))
	}
	return cmp.Or(s.keepRefs(ctx, e, repo, d.Refs, stake.Refs), s.keepStaged(ctx, e, repo, d.Staged, secrets), err)
}

func (s Store) keepVacantSubmodules(ctx context.Context, e Entry, repo git.Project, secrets bool) (failure error) {
	for _, sub := range gitread.Submodules(repo) {
		if !files.Exists(filepath.Join(sub.Root, ".git")) {
			staged, err := stagedIn(ctx, sub)
			failure = cmp.Or(failure, err, s.keepStaged(ctx, e, sub, staged, secrets))
		}
	}
	return failure
}

// Dropped is what a repository lets go of. Git has the objects until it next prunes.
type Dropped struct {
	Refs   []Tip
	Staged git.Listing
}

// Tip is where a ref pointed. Only a stash has a Message.
type Tip struct{ Ref, Commit, Message string }

// KeepDropped is [Store.KeepGit] for what has just happened.
func (s Store) KeepDropped(ctx context.Context, e Entry, repo git.Project, d Dropped, secrets bool) error {
	e.Path, e.Version = repo.Root, Version{Type: File, Perm: 0o600}
	return cmp.Or(s.keepRefs(ctx, e, repo, d.Refs, nil), s.keepStaged(ctx, e, repo, d.Staged, secrets))
}

// keepRefs packs what only these tips, and the refs of these names, lead to.
func (s Store) keepRefs(ctx context.Context, e Entry, repo git.Project, going []Tip, names []string) error {
	if len(going)+len(names) == 0 {
		return nil
	}
	refs, err := gitread.Command(ctx, repo, "for-each-ref", "--format=%(objectname) %(refname)").Lines()
	if err != nil {
		return err
	}
	var staying strings.Builder
	for _, ref := range refs {
		switch commit, name, _ := strings.Cut(ref, " "); {
		case name == StashRef:
		case slices.Contains(names, name):
			going = append(going, Tip{Ref: name, Commit: commit})
		default:
			staying.WriteString("^" + commit + "\n")
		}
	}
	if repo.GitDir == repo.CommonDir && filepath.Dir(repo.GitDir) != repo.Root {
		e.GitDir = repo.GitDir
	}
	// One command is seen at several stages.
	kept, _ := s.Entries(e.Task)
	for _, tip := range going {
		e.Kind, e.Ref, e.Commit, e.Message = Ref, tip.Ref, tip.Commit, tip.Message
		if slices.ContainsFunc(kept, func(k Entry) bool { return k.Path == e.Path && k.Ref == e.Ref && k.Commit == e.Commit }) {
			continue
		}
		pack := gitread.Command(ctx, repo, "pack-objects", "--revs", "--stdout", "-q").Input(e.Commit + "\n" + staying.String()).NoTimeout()
		_, failure := s.keepWritten(e, func(to io.Writer) error { return pipe(pack, to) })
		err = cmp.Or(err, failure)
	}
	return err
}

func pipe(command git.Command, to io.Writer) error {
	var written error
	err := command.Stream(func(out *bufio.Reader) { _, written = out.WriteTo(to) })
	return cmp.Or(written, err)
}

func stagedIn(ctx context.Context, repo git.Project) (git.Listing, error) {
	diff := gitread.Command(ctx, repo, "diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--diff-filter=AMT")
	changes, err := gitread.Changes(diff)
	staged := git.Listing{}
	for _, c := range changes {
		staged[c.Path] = c.After
	}
	return staged, err
}

func (s Store) keepStaged(ctx context.Context, e Entry, repo git.Project, staged git.Listing, secrets bool) error {
	if len(staged) == 0 {
		return nil
	}
	kept, _ := s.Entries(e.Task)
	for _, k := range kept {
		if name, ok := files.Within(repo.Root, k.Path); ok && k.Kind == Staged && staged[name].ID == k.Hash {
			delete(staged, name)
		}
	}
	var failure error
	batch := gitread.Command(ctx, repo, "cat-file", "--batch").NoTimeout()
	err := readBlobs(batch, staged, func(name string, content *bufio.Reader, _ int64) {
		e.Kind, e.Path, e.Version = Staged, filepath.Join(repo.Root, name), BlobVersion(staged[name])
		start, _ := content.Peek(keyHeader)
		if e.Sealed = e.Type == File && isSecret(name, start); secrets || !e.Sealed {
			_, err := s.KeepContent(e, content)
			failure = cmp.Or(failure, err)
		}
	})
	return cmp.Or(failure, err)
}

// archive writes a folder as a tar archive.
func archive(to io.Writer, dir string) error {
	w := tar.NewWriter(to)
	err := eachArchived(dir, func(header *tar.Header, path string) error {
		return archiveOne(w, header, func() (io.ReadCloser, error) { return openPlain(path) })
	})
	return cmp.Or(err, w.Close())
}

// eachArchived visits a folder and all in it, less its sockets and pipes.
func eachArchived(dir string, visit func(header *tar.Header, path string) error) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			// Git's locks come and go.
			return ignoreAbsent(err)
		}
		var target string
		if entry.Type() == fs.ModeSymlink {
			target, _ = os.Readlink(path)
		}
		header, err := tar.FileInfoHeader(info, target)
		if err != nil {
			return err
		}
		header.Name, _ = filepath.Rel(dir, path)
		return visit(header, path)
	})
}

func archiveOne(w *tar.Writer, header *tar.Header, open func() (io.ReadCloser, error)) error {
	if err := w.WriteHeader(header); err != nil || header.Typeflag != tar.TypeReg {
		return err
	}
	content, err := open()
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.CopyN(w, content, header.Size)
	return err
}

// Extract makes a kept Repository the git folder at path, where nothing may stand.
func (s Store) Extract(e Entry, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return errors.New("a repository is there already")
	}
	from, err := s.Open(e.Version)
	if err != nil {
		return err
	}
	defer from.Close()
	temp := path + ".guard-restore"
	defer os.RemoveAll(temp)
	if err := cmp.Or(os.RemoveAll(temp), os.MkdirAll(temp, 0o777), unarchive(from, temp)); err != nil {
		return err
	}
	// Damage shows only at the very end.
	if _, err := io.Copy(io.Discard, from); err != nil {
		return err
	}
	return os.Rename(filepath.Join(temp, ".git"), path)
}

// unarchive makes .git in dir. The archive of a submodule's is that of one file.
func unarchive(from io.Reader, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for r := tar.NewReader(from); err == nil; {
		var header *tar.Header
		if header, err = r.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			header.Name = filepath.Join(".git", header.Name)
			err = unarchiveOne(root, header, r)
		}
	}
	return err
}

func unarchiveOne(root *os.Root, header *tar.Header, content io.Reader) error {
	perm := header.FileInfo().Mode().Perm()
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(header.Name, perm|0o700)
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, header.Name)
	}
	f, err := root.OpenFile(header.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return cmp.Or(err, f.Close())
}

// Unpack gives a repository back a commit and all that it needs, from the Ref
// entries kept at the repository's path. It moves no ref.
func (s Store) Unpack(ctx context.Context, repo git.Project, commit string) error {
	whole := func() bool {
		return gitread.Command(ctx, repo, "rev-list", "--quiet", "--objects", commit, "--not", "--all").NoTimeout().Run() == nil
	}
	if whole() {
		return nil
	}
	entries, err := s.All()
	// Its own pack comes first. It lacks what another ref held, which may have gone since.
	for _, own := range []bool{true, false} {
		for _, e := range slices.Backward(entries) {
			if e.Kind != Ref || (e.Commit == commit) != own || !own && e.holder(git.Find(e.Path)).CommonDir != repo.CommonDir {
				continue
			}
			if err = s.unpack(ctx, repo, e); err == nil && whole() {
				return nil
			}
		}
	}
	return fmt.Errorf("commit %.12s cannot come back: %w", commit, cmp.Or(err, ErrGone))
}

func (s Store) unpack(ctx context.Context, repo git.Project, e Entry) error {
	pack, err := s.Open(e.Version)
	if err != nil {
		return err
	}
	defer pack.Close()
	repo, args := gitread.Aim(repo, "unpack-objects", "-q")
	cmd := repo.Git(ctx, args...)
	cmd.Stdin = pack
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git unpack-objects: %w: %s", err, strings.TrimSpace(string(out)))
	}
	return nil
}
