package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"guard/interceptors/files"
	"guard/interceptors/git"
)

// checkoutName starts the name of a checkout's folder, and takes its maker's process id.
const checkoutName = "guard-checkout-%d-"

// checkout is a commit's tree in temp space. It is a repository of its own, which
// reads the project's objects, so that a check's git can change nothing of the user's.
type checkout struct {
	source git.Project
	// folder holds root, which has the project's own name: some tools go by that.
	folder, root string
	// linked lists the paths that are links to the real tree.
	linked []string
	// lacking lists the ignored paths that it does not have.
	lacking []string
}

func newCheckout(ctx context.Context, source git.Project, t *pendingCommit) (*checkout, error) {
	removeAbandoned()
	folder, err := os.MkdirTemp("", fmt.Sprintf(checkoutName, os.Getpid()))
	if err != nil {
		return nil, err
	}
	c := &checkout{source: source, folder: folder, root: filepath.Join(folder, filepath.Base(source.Root))}
	if err := c.fill(ctx, t); err != nil {
		removeFolder(folder)
		return nil, err
	}
	return c, nil
}

func (c *checkout) fill(ctx context.Context, t *pendingCommit) error {
	if err := os.MkdirAll(c.root, 0o700); err != nil {
		return err
	}
	// No link in the commit can lead a write out of a Root.
	root, err := os.OpenRoot(c.root)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := c.initialise(ctx, root, t.head); err != nil {
		return err
	}
	if err := c.writeFiles(ctx, root, t); err != nil {
		return err
	}
	if err := c.borrow(ctx, root); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(t.files)) {
		if file := t.files[name]; file.Mode == git.ModeSubmodule {
			if err := c.addSubmodule(ctx, name, file.ID); err != nil {
				return fmt.Errorf("the submodule %s: %w", name, err)
			}
		}
	}
	return nil
}

// addSubmodule checks out a submodule that the user has set up. A link would not do: git refuses to work around one.
func (c *checkout) addSubmodule(ctx context.Context, name, commit string) error {
	dir := filepath.Join(c.source.Root, name)
	inner := &checkout{source: git.Find(dir), root: filepath.Join(c.root, name)}
	if inner.source.Root != dir {
		return nil
	}
	// After a pull the commit may be yet to fetch, and the user's own checks have what is there.
	if inner.source.Command(ctx, "cat-file", "-e", commit+"^{commit}").Run() != nil {
		var err error
		if commit, err = inner.source.Command(ctx, "rev-parse", "HEAD").Line(); err != nil {
			return err
		}
	}
	t, err := readExisting(ctx, inner.source, commit)
	if err != nil {
		return err
	}
	if err := inner.fill(ctx, t); err != nil {
		return err
	}
	for _, link := range inner.linked {
		c.linked = append(c.linked, path.Join(name, link))
	}
	for _, lacking := range inner.lacking {
		c.lacking = append(c.lacking, path.Join(name, lacking))
	}
	return nil
}

func (c *checkout) git(ctx context.Context, input string, args ...string) error {
	return git.Project{Root: c.root}.Command(ctx, args...).NoTimeout().Input(input).Env("GIT_DEFAULT_REF_FORMAT=files").Run()
}

// initialise gives the checkout the project's history and refs, for checks such as a lint of what is new since main.
func (c *checkout) initialise(ctx context.Context, root *os.Root, head string) error {
	format, err := c.source.Command(ctx, "rev-parse", "--show-object-format").Line()
	if err != nil {
		return err
	}
	refs, err := c.source.Command(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes").Text()
	if err != nil {
		return err
	}
	if err := c.git(ctx, "", "init", "--quiet", "--template=", "--object-format="+format); err != nil {
		return err
	}
	texts := map[string]string{"objects/info/alternates": filepath.Join(c.source.CommonDir, "objects") + "\n", "packed-refs": refs}
	if head != "" {
		texts["HEAD"] = head + "\n"
	}
	// A check may ask which branch it is on.
	branch, err := c.source.Command(ctx, "symbolic-ref", "--quiet", "HEAD").Line()
	if err == nil && (head == "" || strings.Contains(refs+"\n", head+" "+branch+"\n")) {
		texts["HEAD"] = "ref: " + branch + "\n"
	}
	if shallow, err := files.Read(filepath.Join(c.source.CommonDir, "shallow")); err == nil {
		texts["shallow"] = string(shallow)
	}
	for name, text := range texts {
		if err := root.WriteFile(".git/"+name, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// writeFiles has git write what it has. The rest comes from the disk: what git
// commit has yet to add, and what only a filter such as Git LFS could bring back.
func (c *checkout) writeFiles(ctx context.Context, root *os.Root, t *pendingCommit) error {
	filtered, err := c.source.Command(ctx, "ls-files", "-z", "--", ".", ":(exclude,attr:!filter)").NoTimeout().List()
	if err != nil {
		return err
	}
	var entries strings.Builder
	added := map[string]bool{}
	for _, name := range t.fromDisk {
		added[name] = t.files[name].Mode != git.ModeSubmodule
	}
	for name, file := range t.files {
		if !added[name] {
			fmt.Fprintf(&entries, "%s %s\t%s\x00", file.Mode, file.ID, name)
		}
	}
	if err := c.git(ctx, entries.String(), "update-index", "-z", "--add", "--index-info"); err != nil {
		return err
	}
	if err := c.git(ctx, "", "checkout-index", "--all", "--force", "--index"); err != nil {
		return err
	}
	for _, name := range filtered {
		if file, kept := t.files[name]; kept && file == t.onDiskFiles[name] && !added[name] {
			// One that a sparse checkout lacks stays as git has it.
			if err := c.copy(root, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	var names strings.Builder
	for name, isFile := range added {
		if !isFile {
			continue
		}
		if err := c.copy(root, name); err != nil {
			return err
		}
		names.WriteString(name + "\x00")
	}
	return c.git(ctx, names.String(), "update-index", "-z", "--add", "--replace", "--stdin")
}

func (c *checkout) copy(root *os.Root, name string) error {
	from := filepath.Join(c.source.Root, name)
	info, err := os.Lstat(from)
	if err != nil || info.IsDir() {
		return err
	}
	if err := errors.Join(root.MkdirAll(path.Dir(name), 0o777), root.RemoveAll(name)); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return root.Symlink(target, name)
	}
	in, err := files.Open(from, 0)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// borrow links what a clone would install next: the ignored folders of dependencies.
func (c *checkout) borrow(ctx context.Context, root *os.Root) error {
	list := c.source.Command(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	ignored, _, err := list.NoTimeout().ListAround()
	if err != nil {
		return err
	}
	var excluded strings.Builder
	for _, name := range ignored {
		name = strings.TrimSuffix(name, "/")
		// A link fails where the commit has that name, or lacks the folder around it.
		if files.IsPackagesFolder(path.Base(name)) && root.Symlink(filepath.Join(c.source.Root, name), name) == nil {
			c.linked = append(c.linked, name)
			// A pattern that ends in a slash does not ignore a link.
			excluded.WriteString(path.Base(name) + "\n")
		} else if !files.IsLitter(name) {
			c.lacking = append(c.lacking, name)
		}
	}
	return errors.Join(root.MkdirAll(".git/info", 0o700), root.WriteFile(".git/info/exclude", []byte(excluded.String()), 0o600))
}

// removeFolder follows no link, and neither does the walk that opens the folders which a check left read-only.
func removeFolder(folder string) {
	if os.RemoveAll(folder) == nil {
		return
	}
	_ = filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(folder)
}

// removeAbandoned removes this user's checkouts whose guard was killed.
func removeAbandoned() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		var pid int
		if _, err := fmt.Sscanf(entry.Name(), checkoutName, &pid); err != nil || pid <= 0 || !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() {
			removeFolder(filepath.Join(os.TempDir(), entry.Name()))
		}
	}
}
